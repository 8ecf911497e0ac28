//! Reduces the camera's depths to a pyramid (Hi-Z), which culling tests boxes against.

use dapple_shaders::{
    Program,
    limits::{PYRAMID_LEVELS, PYRAMID_PASS_LEVELS, PYRAMID_TEXEL},
    shared::PyramidPass,
};

use super::VisibilityPlan;
use crate::{Result, gpu::Commands};

/// As the shaders lay one out.
pub(super) fn pyramid_bytes(size: [u32; 2]) -> u64 {
    let [width, height] = size.map(|side| u64::from(side.div_ceil(PYRAMID_TEXEL)));
    (4 * width * (2 * height + u64::from(PYRAMID_LEVELS))).next_multiple_of(16)
}

pub(super) fn record(commands: &mut Commands, plan: &VisibilityPlan) -> Result<()> {
    let size = plan.camera.size;
    // A test never goes past a level of 2×2 texels.
    let is_needed =
        |&first_level: &u32| first_level == 0 || size.iter().any(|&side| side > PYRAMID_TEXEL << first_level);
    for first_level in (0..PYRAMID_LEVELS).step_by(PYRAMID_PASS_LEVELS as usize).take_while(is_needed) {
        let mut pass = commands.pass("depth pyramid");
        let push = PyramidPass { views: pass.write_linked(&plan.camera_table), first_level, padding: 0 };
        // A workgroup ends with one texel of its last level.
        let [across, down] =
            size.map(|pixels| pixels.div_ceil(PYRAMID_TEXEL << (first_level + PYRAMID_PASS_LEVELS - 1)));
        pass.dispatch(Program::DEPTH_PYRAMID, &[], &push, [across, down, 1])?;
    }
    Ok(())
}
