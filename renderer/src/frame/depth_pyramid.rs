//! Reduces the camera's depth so far, for this frame's second phase and the next frame's first.

use dapple_rhi::Access::{Read, Write};
use dapple_shaders::{
    Program,
    limits::{PYRAMID_LEVELS, PYRAMID_PASS_LEVELS, PYRAMID_TEXEL},
    shared::PyramidPass,
};

use super::{Commands, Frame};
use crate::Result;

pub(super) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let (camera, pyramid) = (frame.memory.drawn_views.address().into(), frame.targets.pyramid.address().into());
    let accesses = frame.accesses([Read(&frame.targets.visibility), Write(&frame.targets.pyramid)]);
    for first_level in (0..PYRAMID_LEVELS).step_by(PYRAMID_PASS_LEVELS as usize) {
        let mut pass = commands.encoder.compute("depth pyramid", &accesses);
        pass.bind(commands.pipelines.compute(Program::DepthPyramid, &[])?, &[]);
        pass.push(&PyramidPass { camera, pyramid, first_level, padding: 0 });
        // A workgroup ends with one texel of its last level.
        pass.dispatch(frame.tiles(PYRAMID_TEXEL << (first_level + PYRAMID_PASS_LEVELS - 1)));
    }
    Ok(())
}
