//! Paged models. The reference is the same model, whole; the control is most often what is there before any page is.

pub mod budgets;
pub mod failures;
pub mod hosts;
pub mod pictures;

use dapple::{Artifact, Renderer, StreamingMode};

use crate::{
    Bitmap, Context, Error, Result,
    context::Setup,
    scenes::market,
    stage::{Shot, Stage},
};

/// The least that streaming keeps free.
const RESERVE: u64 = 2 << 20;
/// A live view that takes longer is stuck.
const MOST_FRAMES: u32 = 400;

/// On the renderer that loads no page unasked, with none of an earlier check's settings.
fn streamed<'a>(context: &'a mut Context, shot: &Shot, mode: StreamingMode) -> Result<Stage<'a>> {
    let empty = context.stage(Setup::Streaming, &Shot::new(shot.view.clone()))?;
    empty.renderer.set_budget(None);
    empty.renderer.set_streaming(mode);
    empty.renderer.take_events();
    drop(empty);
    context.stage(Setup::Streaming, shot)
}

/// A view's first live frame, which no page has reached.
fn without_pages(context: &mut Context, paged: &Artifact) -> Result<Bitmap> {
    Ok(streamed(context, &market::shot(paged), StreamingMode::Live)?.draw()?.color)
}

/// A budget that leaves about this much room for pages, beside what frames hold now.
fn budget_for(renderer: &mut Renderer, room: u64) -> Result<u64> {
    renderer.wait()?;
    Ok(renderer.ledger().live - renderer.residency().resident + RESERVE + room)
}

fn held(renderer: &Renderer) -> u64 {
    let ledger = renderer.ledger();
    ledger.live + ledger.retiring + ledger.staging
}

/// Draws live frames until one lacks nothing that could come, and then the one that shows what came last.
fn draw_until_settled(stage: &mut Stage) -> Result<Bitmap> {
    let mut complete = 0;
    for _ in 0..MOST_FRAMES {
        let picture = stage.draw()?.color;
        stage.renderer.wait()?;
        complete = if stage.renderer.residency().missing == 0 { complete + 1 } else { 0 };
        if complete == 2 {
            return Ok(picture);
        }
    }
    Err(Error::Wrong("a live view never got its pages"))
}
