//! Pages that cannot be read, and a device that is lost.

use dapple::{Event, Renderer, StreamingMode};

use super::{draw_until_settled, streamed, without_pages};
use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    rule::Rule,
    scenes::market::{self, Shelf, Trouble},
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case(
        "unreadable",
        ONCE,
        "Pages that cannot be read are named, the rest is drawn, and a retry heals it.",
        unreadable,
    ),
    Case("damaged", ONCE, "A damaged page is named, and the coarser data stays in its place.", damaged),
];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("pages", ONCE, "A new device reads the same pages, and checks them again.", loss)];

fn failures(renderer: &mut Renderer) -> Vec<String> {
    let events = renderer.take_events().into_iter();
    events.filter(|event| matches!(event, Event::PageFailed { .. })).map(|event| event.to_string()).collect()
}

fn unreadable(context: &mut Context) -> Result<Outcome> {
    let whole = market::whole()?;
    let expected = context.draw(&market::shot(&whole))?.color;
    let (shelf, paged) = Shelf::of(&whole)?;
    let coarsest = without_pages(context, &paged)?;
    let mut outcome = Outcome::default();
    for (name, mode) in [("settled", StreamingMode::Settled), ("live", StreamingMode::Live)] {
        *shelf.trouble() = Trouble::Unreadable;
        let mut stage = streamed(context, &market::shot(&paged), mode)?;
        outcome.compare(name, Rule::IDENTICAL, &draw_until_settled(&mut stage)?, &coarsest, Some(&expected));
        let told = failures(stage.renderer);
        let names = |what: &str| told.iter().any(|it| it.contains("market.dapple") && it.contains(what));
        outcome
            .require(format!("{name}: events name the file and the pages"), names("images[") && names("primitives["));
        outcome.require(format!("{name}: what failed is reported"), stage.renderer.residency().failed > 0);
        stage.draw()?;
        outcome.require(format!("{name}: none is told of twice"), failures(stage.renderer).is_empty());
        *shelf.trouble() = Trouble::None;
        stage.renderer.retry_pages();
        outcome.compare(&format!("{name}-retried"), Rule::IDENTICAL, &draw_until_settled(&mut stage)?, &expected, None);
    }
    Ok(outcome)
}

fn damaged(context: &mut Context) -> Result<Outcome> {
    let whole = market::opaque()?;
    let (shelf, paged) = Shelf::of(&whole)?;
    let mut shot = market::shot(&paged);
    shot.view.camera = market::behind();
    // The cloth that this camera sees.
    let levels = paged.images[3].paged.iter().flat_map(|it| &it.textures).flat_map(|it| &it.levels);
    let Some(&dapple::compiler::Page::Stored { offset, .. }) = levels.skip(3).flatten().next() else {
        return Err(crate::Error::Missing("stored page"));
    };
    let mut stage = streamed(context, &shot, StreamingMode::Settled)?;
    let sound = stage.draw()?.color;
    drop(stage);
    *shelf.trouble() = Trouble::Damaged(offset + 100..offset + 101);
    let mut stage = streamed(context, &shot, StreamingMode::Settled)?;
    let picture = stage.draw()?.color;
    let told = failures(stage.renderer);
    let mut outcome = Outcome::default();
    outcome.require(
        "one event names the level",
        matches!(&told[..], [it] if it.contains("images[3]") && it.contains("level 3")),
    );
    outcome.compare("damaged", Rule::Shown, &picture, &sound, None);
    let gaps = picture.pixels.iter().zip(&sound.pixels).map(|(a, b)| f64::from(a[1].abs_diff(b[1])));
    let mean = gaps.sum::<f64>() / sound.pixels.len() as f64;
    outcome.measure("mean difference, which is that of a blur", mean, Bound::Between(0.5, 12.0));
    Ok(outcome)
}

fn loss(context: &mut Context) -> Result<Outcome> {
    let whole = market::opaque()?;
    let expected = context.draw(&market::shot(&whole))?.color;
    let (shelf, paged) = Shelf::of(&whole)?;
    let mut options = context.own_options();
    dapple::testing::tuning(&mut options).eager_page_bytes = 0;
    let mut renderer = Renderer::new(&options)?;
    let mut stage = Stage::new(&mut renderer, &market::shot(&paged))?;
    stage.draw()?;
    *shelf.trouble() = Trouble::Damaged(0..u64::MAX);
    stage.renderer.lose_device();
    let damaged = stage.draw()?.color;
    let has_noticed = !failures(stage.renderer).is_empty();
    *shelf.trouble() = Trouble::None;
    stage.renderer.lose_device();
    let mut outcome = Outcome::of(Rule::IDENTICAL, &stage.read(stage.views[0])?.color, &expected, &damaged);
    outcome.require("a file that was changed meanwhile is noticed", has_noticed);
    Ok(outcome)
}
