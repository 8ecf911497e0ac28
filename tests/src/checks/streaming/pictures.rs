//! Where its pages fit, a paged model's picture has the bytes of the whole one's.

use dapple::{DebugView, Renderer, Shading, StreamingMode, View};
use glam::{Affine3A, Vec3};

use super::{draw_until_settled, streamed, without_pages};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EVERY_PATH, EXTREMES, ONCE},
    context::Setup,
    rule::Rule,
    scenes::market,
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case("exact", EVERY_PATH, "A settled picture has the bytes of the whole model's, from a part of its pages.", exact),
    Case("settings", ONCE, "So it has with samples, every triangle, a mip bias or no culling.", settings),
    Case("history", ONCE, "Settling leaves no trace in TAA or in motion vectors.", history),
    Case("live", EXTREMES, "Live frames come to the same bytes, shadows included, and say what they lack.", live),
    Case(
        "compact",
        EXTREMES,
        "A compact model looks the same in a fraction of the bytes, and streams as exactly.",
        compact,
    ),
];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("pages-of-unlisted-casters", ONCE, "Casters that overflow their lists still get their pages.", unlisted)];

fn exact(context: &mut Context) -> Result<Outcome> {
    let whole = market::whole()?;
    let paged = whole.paged(false)?;
    let mut stage = context.stage(Setup::Default, &market::shot(&whole))?;
    let expected = [stage.draw()?.color, stage.draw_changed(|it| it.camera = market::behind())?.color];
    drop(stage);
    let control = without_pages(context, &paged)?;

    let mut stage = streamed(context, &market::shot(&paged), StreamingMode::Settled)?;
    let first = stage.draw()?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &first.color, &expected[0], &control);
    let residency = stage.renderer.residency();
    outcome.measure(
        "share of the pages that is resident",
        residency.resident as f64 / residency.all as f64,
        Bound::Between(0.05, 0.5),
    );
    outcome.measure("steps of coarsening", first.statistics.page_coarsening, Bound::Exactly(0.0));
    let in_assets: u64 = stage.renderer.ledger().by_asset.iter().map(|asset| asset.bytes).sum();
    outcome.require("the ledger charges them to their model", in_assets > residency.resident);
    for (name, camera, expected) in
        [("cut", market::behind(), &expected[1]), ("and-back", market::front(), &expected[0])]
    {
        stage.settings()?.camera = camera;
        outcome.compare(name, Rule::IDENTICAL, &stage.draw()?.color, expected, None);
    }
    Ok(outcome)
}

fn settings(context: &mut Context) -> Result<Outcome> {
    type Change = fn(&mut View);
    let changes: [(&str, Change); 6] = [
        ("samples", |it| it.samples = 4),
        ("every-triangle", |it| it.lod = 0.0),
        ("mip-bias", |it| it.mip_bias = -1.3),
        ("unculled", |it| it.cull = false),
        ("levels", |it| it.debug = Some(DebugView::Levels)),
        ("wobble", |it| it.shading = Shading::Wobble),
    ];
    let whole = market::whole()?;
    let paged = whole.paged(false)?;
    let mut outcome = Outcome::default();
    for (name, change) in changes {
        let [mut of_whole, mut of_paged] = [&whole, &paged].map(market::shot);
        [&mut of_whole, &mut of_paged].into_iter().for_each(|shot| change(&mut shot.view));
        let expected = context.draw(&of_whole)?.color;
        let control = streamed(context, &of_paged, StreamingMode::Live)?.draw()?.color;
        let picture = streamed(context, &of_paged, StreamingMode::Settled)?.draw()?.color;
        outcome.compare(name, Rule::IDENTICAL, &picture, &expected, Some(&control));
    }
    Ok(outcome)
}

fn history(context: &mut Context) -> Result<Outcome> {
    let walk = |mut stage: Stage| -> Result<_> {
        (stage.settings()?.taa, stage.settings()?.motion) = (true, true);
        for frame in 0..4 {
            stage.settings()?.camera.position.z -= 0.5;
            stage
                .renderer
                .set_transform(stage.instances[0], Affine3A::from_translation(Vec3::X * 0.05 * frame as f32))?;
            stage.renderer.render(stage.views[0])?;
        }
        Ok((stage.read(stage.views[0])?.color, stage.renderer.read_motion(stage.views[0])?.pixels))
    };
    let whole = market::opaque()?;
    let shot = market::shot(&whole.paged(false)?);
    let expected = walk(context.stage(Setup::Default, &market::shot(&whole))?)?;
    let control = walk(streamed(context, &shot, StreamingMode::Live)?)?;
    let settled = walk(streamed(context, &shot, StreamingMode::Settled)?)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &settled.0, &expected.0, &control.0);
    outcome.require("the motion vectors are the same", settled.1 == expected.1);
    Ok(outcome)
}

fn live(context: &mut Context) -> Result<Outcome> {
    let whole = market::whole()?;
    let expected = context.draw(&market::shot(&whole))?.color;
    let (shelf, paged) = market::Shelf::of(&whole)?;
    *shelf.trouble() = market::Trouble::Stalled;
    let mut stage = streamed(context, &market::shot(&paged), StreamingMode::Live)?;
    (0..4).try_for_each(|_| stage.draw().map(drop))?;
    let stalled = stage.draw()?.color;
    let lacking = stage.renderer.residency();
    *shelf.trouble() = market::Trouble::None;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &draw_until_settled(&mut stage)?, &expected, &stalled);
    outcome.require("frames go on while no read returns", lacking.resident == 0 && lacking.missing == lacking.needed);
    outcome.measure("octaves that they say they lack", lacking.missing_octaves, Bound::MoreThan(2.0));
    outcome.measure(
        "shadow pages drawn once all is there",
        stage.draw()?.statistics.shadow_pages_drawn,
        Bound::Exactly(0.0),
    );
    Ok(outcome)
}

fn mean_difference(picture: &Bitmap, reference: &Bitmap) -> f64 {
    let pairs = picture.pixels.as_flattened().iter().zip(reference.pixels.as_flattened());
    pairs.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * picture.pixels.len()) as f64
}

fn compact(context: &mut Context) -> Result<Outcome> {
    let whole = market::whole()?;
    let expected = context.draw(&market::shot(&whole))?.color;
    let (plain, compact) = (whole.paged(false)?, whole.paged(true)?);
    let plain_bytes = streamed(context, &market::shot(&plain), StreamingMode::Live)?.renderer.residency().all;
    let control = without_pages(context, &compact)?;
    let mut stage = streamed(context, &market::shot(&compact), StreamingMode::Settled)?;
    let picture = stage.draw()?.color;
    stage.renderer.finish_uploads()?;
    let residency = stage.renderer.residency();
    let mut outcome = Outcome::of(Rule::IDENTICAL, &picture, &stage.draw()?.color, &control);
    outcome.require("the reference had every page", residency.resident == residency.all);
    outcome.compare("against-the-whole", Rule::Shown, &picture, &expected, None);
    outcome.measure("mean difference from the whole", mean_difference(&picture, &expected), Bound::AtMost(1.5));
    outcome.measure("and without pages", mean_difference(&control, &expected), Bound::MoreThan(4.0));
    let most = if stage.renderer.device_info().features.block_compression { 0.3 } else { 0.95 };
    outcome.measure("share of the bytes", residency.all as f64 / plain_bytes as f64, Bound::AtMost(most));
    Ok(outcome)
}

fn unlisted(context: &mut Context) -> Result<Outcome> {
    let whole = market::whole()?;
    let paged = whole.paged(false)?;
    let (expected, control) = (context.draw(&market::shot(&whole))?.color, without_pages(context, &paged)?);
    let mut options = context.own_options();
    let tuning = dapple::testing::tuning(&mut options);
    (tuning.eager_page_bytes, tuning.first_casters) = (0, 1);
    options.streaming = StreamingMode::Live;
    let mut renderer = Renderer::new(&options)?;
    let mut stage = Stage::new(&mut renderer, &market::shot(&paged))?;
    let first = stage.draw()?.statistics;
    stage.renderer.wait()?;
    let asked = stage.renderer.residency().needed;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &draw_until_settled(&mut stage)?, &expected, &control);
    outcome.measure("parts of maps that took the slow path", first.further_batches, Bound::MoreThan(0.0));
    let mut listed = streamed(context, &market::shot(&paged), StreamingMode::Live)?;
    listed.draw()?;
    listed.renderer.wait()?;
    let share = asked as f64 / listed.renderer.residency().needed as f64;
    outcome.measure("share that they ask for of what listed ones do", share, Bound::Between(0.99, 1.1));
    Ok(outcome)
}
