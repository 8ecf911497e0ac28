//! Empties the visibility buffer, and the shadow maps that will be drawn.

use dapple_rhi::Access::{self, Read, Write};
use dapple_shaders::{
    Program,
    shared::{self, CAMERA_VIEW, ClearPass},
};

use crate::{
    Result,
    frame::{Commands, Frame},
};

/// Each of a workgroup's 256 threads writes four words, eight times.
const WORDS_PER_WORKGROUP: u32 = 256 * 4 * 8;

pub(crate) fn camera(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let accesses = frame.accesses([Write(&frame.targets.visibility)]);
    record(commands, frame, &accesses, [(CAMERA_VIEW, &frame.plan.drawn_views[..1])])
}

pub(crate) fn shadows(commands: &mut Commands, frame: &Frame) -> Result<()> {
    if frame.plan.shadow_batches.is_empty() {
        return Ok(());
    }
    let accesses = frame.accesses(frame.shadow_pages().map(Write).chain([Read(&frame.memory.receivers)]));
    record(commands, frame, &accesses, frame.plan.like_shadow_views())
}

fn record<'a>(
    commands: &mut Commands,
    frame: &Frame,
    accesses: &[Access],
    runs: impl IntoIterator<Item = (u32, &'a [shared::View])>,
) -> Result<()> {
    let mut pass = commands.encoder.compute("clear", accesses);
    pass.bind(commands.pipelines.compute(Program::CLEAR, &[])?, &[]);
    for (first_view, views) in runs {
        let ([width, height], words_per_pixel) = (views[0].size, if first_view == CAMERA_VIEW { 2 } else { 1 });
        pass.push(&ClearPass { views: frame.memory.drawn_views.address().into(), first_view, words_per_pixel });
        let workgroups = (width * height * words_per_pixel).div_ceil(WORDS_PER_WORKGROUP).min(65_535);
        pass.dispatch([workgroups, 1, views.len() as u32]);
    }
    Ok(())
}
