//! Reduces depths to pyramids, which culling tests boxes against.

use dapple_rhi::Access::{self, Read, Write};
use dapple_shaders::{
    Program,
    limits::{PYRAMID_LEVELS, PYRAMID_PASS_LEVELS},
    shared::{self, CAMERA_VIEW, PyramidPass},
};

use crate::{
    Result,
    features::is_receiver_culled,
    frame::{Commands, Frame},
};

/// For this frame's second phase, and the next frame's first.
pub(crate) fn of_camera(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let accesses = frame.accesses([Read(&frame.targets.visibility), Write(&frame.targets.pyramid)]);
    record(commands, frame, "depth pyramid", &accesses, &[(CAMERA_VIEW, &frame.plan.drawn_views[..1])])
}

pub(crate) fn of_receivers(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let accesses = frame.accesses([Write(&frame.memory.receivers)]);
    let runs: Vec<_> = frame.plan.like_shadow_views().filter(|(_, views)| is_receiver_culled(&views[0])).collect();
    record(commands, frame, "receiver pyramids", &accesses, &runs)
}

/// Each run is of views of one size, with the index of its first.
fn record(
    commands: &mut Commands,
    frame: &Frame,
    name: &'static str,
    accesses: &[Access],
    runs: &[(u32, &[shared::View])],
) -> Result<()> {
    for first_level in (0..PYRAMID_LEVELS).step_by(PYRAMID_PASS_LEVELS as usize) {
        // A test never goes past a level of 2×2 texels.
        let is_needed =
            |view: &shared::View| view.size.iter().any(|&side| side > 1 << (view.pyramid_shift + first_level));
        let mut needed = runs.iter().filter(|(_, views)| first_level == 0 || is_needed(&views[0])).peekable();
        if needed.peek().is_none() {
            break;
        }
        let mut pass = commands.encoder.compute(name, accesses);
        pass.bind(commands.pipelines.compute(Program::DEPTH_PYRAMID, &[])?, &[]);
        for &(first_view, views) in needed {
            pass.push(&PyramidPass { views: frame.memory.drawn_views.address().into(), first_view, first_level });
            // A workgroup ends with one texel of its last level.
            let side = 1 << (views[0].pyramid_shift + first_level + PYRAMID_PASS_LEVELS - 1);
            let [across, down] = views[0].size.map(|pixels| pixels.div_ceil(side));
            pass.dispatch([across, down, views.len() as u32]);
        }
    }
    Ok(())
}
