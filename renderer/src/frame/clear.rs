//! Empties the visibility buffer, and the shadow maps that will be drawn.

use dapple_rhi::Access;
use dapple_shaders::{Program, shared::ClearPass};

use super::{Commands, Frame};
use crate::Result;

/// Each of a workgroup's 256 threads writes four words, eight times.
const WORDS_PER_WORKGROUP: u32 = 256 * 4 * 8;

pub(super) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let accesses = frame.accesses(frame.shadow_pages().chain([&frame.targets.visibility]).map(Access::Write));
    let mut pass = commands.encoder.compute("clear", &accesses);
    pass.bind(commands.pipelines.compute(Program::Clear, &[])?, &[]);

    let (camera, shadows) = frame.plan.drawn_views.split_at(1);
    let mut first_view = 0;
    for views in std::iter::once(camera).chain(shadows.chunk_by(|a, b| a.size == b.size)) {
        let ([width, height], words_per_pixel) = (views[0].size, if first_view == 0 { 2 } else { 1 });
        pass.push(&ClearPass { views: frame.memory.drawn_views.address().into(), first_view, words_per_pixel });
        let workgroups = (width * height * words_per_pixel).div_ceil(WORDS_PER_WORKGROUP).min(65_535);
        pass.dispatch([workgroups, 1, views.len() as u32]);
        first_view += views.len() as u32;
    }
    Ok(())
}
