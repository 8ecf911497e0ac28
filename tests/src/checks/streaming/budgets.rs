//! A budget decides how sharp a paged model is, and never whether it is drawn.

use dapple::{Artifact, StreamingMode};

use super::{budget_for, draw_until_settled, held, streamed};
use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    rule::Rule,
    scenes::market,
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case(
        "coarser",
        EXTREMES,
        "What does not fit is evenly coarser, says so, and owes nothing to earlier frames.",
        coarser,
    ),
    Case(
        "lowered",
        ONCE,
        "A budget that is lowered under live frames is met in three, and raised again heals.",
        lowered,
    ),
    Case(
        "giving-way",
        ONCE,
        "Pages that are not needed leave for those that are, and for any other asset.",
        giving_way,
    ),
    Case("samples", ONCE, "A picture of many samples is drawn under any budget that has room for one.", samples),
    Case("cuts", ONCE, "With room for one place, live frames come to each of many in turn, and lose no room.", cuts),
    Case("elsewhere", ONCE, "A place that fits is sharp after one that does not, though both ask alike.", elsewhere),
];

/// Large enough that its pages are worth more than the padding of a device.
fn large(model: &Artifact) -> Shot {
    let mut shot = market::shot(model);
    (shot.view.mip_bias, shot.view.lod) = (-1.0, 0.5);
    shot
}

fn coarser(context: &mut Context) -> Result<Outcome> {
    let whole = market::opaque()?;
    let shot = large(&whole.paged(false)?);
    let mut stage = streamed(context, &shot, StreamingMode::Settled)?;
    let sharp = stage.draw()?.color;
    let needed = stage.renderer.residency().needed;
    let budget = budget_for(stage.renderer, needed / 3)?;
    stage.renderer.set_budget(Some(budget));
    let first = stage.draw()?;
    let steps = first.statistics.page_coarsening;
    let mut outcome = Outcome::default();
    outcome.measure("steps of coarsening", steps, Bound::Between(1.0, 4.0));
    outcome.measure(
        "share of the budget that is held",
        held(stage.renderer) as f64 / budget as f64,
        Bound::AtMost(1.0),
    );
    let again = stage.draw()?;
    outcome.compare("again", Rule::IDENTICAL, &again.color, &first.color, None);
    outcome.measure("shadow pages that it draws again", again.statistics.shadow_pages_drawn, Bound::Exactly(0.0));
    stage.settings()?.camera = market::behind();
    stage.draw()?;
    stage.settings()?.camera = market::front();
    outcome.compare("after-a-cut", Rule::IDENTICAL, &stage.draw()?.color, &first.color, None);
    stage.renderer.set_budget(None);
    outcome.compare("raised", Rule::IDENTICAL, &stage.draw()?.color, &sharp, None);
    drop(stage);

    let mut stage = streamed(context, &shot, StreamingMode::Settled)?;
    stage.renderer.set_budget(Some(budget));
    outcome.compare("from-the-start", Rule::IDENTICAL, &stage.draw()?.color, &first.color, None);
    let least = budget_for(stage.renderer, 0)?;
    stage.renderer.set_budget(Some(least));
    outcome.measure(
        "steps with no room at all",
        stage.draw()?.statistics.page_coarsening,
        Bound::MoreThan(steps.into()),
    );
    drop(stage);

    let mut biased = large(&whole);
    biased.view.mip_bias += steps as f32;
    biased.view.lod *= (steps as f32).exp2();
    outcome.compare("as-a-bias", Rule::IDENTICAL, &first.color, &context.draw(&biased)?.color, Some(&sharp));
    Ok(outcome)
}

fn lowered(context: &mut Context) -> Result<Outcome> {
    let mut stage = streamed(context, &large(&market::whole()?.paged(false)?), StreamingMode::Live)?;
    let sharp = draw_until_settled(&mut stage)?;
    let needed = stage.renderer.residency().needed;
    let budget = budget_for(stage.renderer, needed / 3)?;
    stage.renderer.set_budget(Some(budget));
    let mut most = 0;
    for frame in 0..40 {
        stage.draw()?;
        most = if frame < 2 { 0 } else { held(stage.renderer).max(most) };
    }
    let (coarse, short) = (stage.draw()?.color, stage.renderer.residency());
    let mut outcome = Outcome::default();
    outcome.measure("share of the budget that is held from then on", most as f64 / budget as f64, Bound::AtMost(1.0));
    outcome.measure(
        "share of the room that is used",
        short.resident as f64 / short.room as f64,
        Bound::Between(0.4, 1.0),
    );
    outcome.measure("octaves that are lacking", short.missing_octaves, Bound::Between(1.0, 4.0));
    outcome.require("it says that nothing more is coming", short.coming == 0 && short.missing > 0);
    outcome.compare("at-rest", Rule::IDENTICAL, &stage.draw()?.color, &coarse, None);
    stage.renderer.set_budget(None);
    outcome.compare("raised", Rule::IDENTICAL, &draw_until_settled(&mut stage)?, &sharp, Some(&coarse));
    Ok(outcome)
}

fn giving_way(context: &mut Context) -> Result<Outcome> {
    let whole = market::opaque()?;
    let mut stage = streamed(context, &large(&whole.paged(false)?), StreamingMode::Live)?;
    let cameras = [market::front(), market::behind()];
    let (mut expected, mut most_needed) = (Vec::new(), 0);
    stage.settings()?.shadows = false;
    for camera in cameras {
        stage.settings()?.camera = camera;
        (0..10).try_for_each(|_| stage.draw().map(drop))?;
        expected.push(draw_until_settled(&mut stage)?);
        most_needed = stage.renderer.residency().needed.max(most_needed);
    }
    let both = stage.renderer.residency().resident;
    let budget = budget_for(stage.renderer, most_needed + (both - most_needed) / 2)?;
    stage.renderer.set_budget(Some(budget));
    let mut outcome = Outcome::default();
    for (turn, index) in [0, 1, 0].into_iter().enumerate() {
        stage.settings()?.camera = cameras[index];
        let picture = draw_until_settled(&mut stage)?;
        outcome.compare(
            &format!("cut-{turn}"),
            Rule::IDENTICAL,
            &picture,
            &expected[index],
            Some(&expected[1 - index]),
        );
    }
    let before = stage.renderer.residency().resident;
    outcome.require("both views' pages never fitted together", before < both);
    let side = 512;
    stage.add_texture(dapple::Texture::color(side, side, vec![255; (4 * side * side) as usize])?)?;
    outcome.require("pages have left for a texture", stage.renderer.residency().resident < before);
    outcome.require("within the budget", held(stage.renderer) <= budget);
    Ok(outcome)
}

fn samples(context: &mut Context) -> Result<Outcome> {
    let whole = market::opaque()?;
    let mut stage = streamed(context, &large(&whole.paged(false)?), StreamingMode::Settled)?;
    // More than the reserve has staging for, if each kept its own.
    stage.settings()?.samples = 16;
    let sharp = stage.draw()?.color;
    let needed = stage.renderer.residency().needed;
    let (mut outcome, mut steps) = (Outcome::default(), Vec::new());
    for room in [0, needed / 3, needed + needed / 4] {
        let budget = budget_for(stage.renderer, room)?;
        stage.renderer.set_budget(Some(budget));
        let frame = stage.draw()?;
        steps.push((frame.statistics.page_coarsening, frame.color));
    }
    outcome.require("each is sharper than the last", steps.is_sorted_by(|a, b| a.0 > b.0));
    outcome.compare("with-room", Rule::IDENTICAL, &steps[2].1, &sharp, Some(&steps[1].1));
    Ok(outcome)
}

fn cuts(context: &mut Context) -> Result<Outcome> {
    let (whole, cameras) = market::gallery(&[1024; 3], 0.3)?;
    let mut shot = market::shot(&whole.paged(false)?);
    (shot.view.camera, shot.view.shadows) = (cameras[0], false);
    let mut stage = streamed(context, &shot, StreamingMode::Live)?;
    let sharp = draw_until_settled(&mut stage)?;
    let needed = stage.renderer.residency().needed;
    let budget = budget_for(stage.renderer, needed + needed / 4)?;
    stage.renderer.set_budget(Some(budget));
    let (room, mut pictures) = (stage.renderer.residency().room, Vec::new());
    for &camera in cameras.iter().cycle().skip(1).take(2 * cameras.len()) {
        stage.settings()?.camera = camera;
        pictures.push(draw_until_settled(&mut stage)?);
    }
    let mut outcome = Outcome::of(Rule::IDENTICAL, &pictures[pictures.len() - 1], &sharp, &pictures[0]);
    outcome.measure("share of the room that one place needs", needed as f64 / room as f64, Bound::Between(0.55, 1.0));
    let left = stage.renderer.residency().room as f64 / room as f64;
    outcome.measure("share of the room that is left", left, Bound::MoreThan(0.95));
    Ok(outcome)
}

/// An image of odd size needs all its levels to be exact, and none but its last once it is coarsened.
fn elsewhere(context: &mut Context) -> Result<Outcome> {
    let (whole, cameras) = market::gallery(&[1023, 255], 16.0)?;
    let [mut of_whole, mut of_paged] = [&whole, &whole.paged(false)?].map(market::shot);
    (of_whole.view.camera, of_paged.view.camera) = (cameras[1], cameras[0]);
    (of_whole.view.shadows, of_paged.view.shadows) = (false, false);
    let expected = context.draw(&of_whole)?.color;
    let mut stage = streamed(context, &of_paged, StreamingMode::Settled)?;
    stage.draw()?;
    let needed = stage.renderer.residency().needed;
    let budget = budget_for(stage.renderer, needed / 3)?;
    stage.renderer.set_budget(Some(budget));
    let crowded = stage.draw()?;
    stage.settings()?.camera = cameras[1];
    let picture = stage.draw()?.color;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &picture, &expected, &crowded.color);
    outcome.measure("steps of coarsening at the first", crowded.statistics.page_coarsening, Bound::Exactly(1.0));
    Ok(outcome)
}
