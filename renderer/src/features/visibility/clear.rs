//! Empties the visibility buffer.

use dapple_shaders::{Program, shared::ClearPass};

use super::VisibilityPlan;
use crate::{Result, gpu::Commands};

/// Each of a workgroup's 256 threads writes two pixels, eight times.
const PIXELS_PER_WORKGROUP: u32 = 256 * 2 * 8;

pub(super) fn record(commands: &mut Commands, plan: &VisibilityPlan) -> Result<()> {
    let mut pass = commands.pass("clear");
    let push = ClearPass { views: pass.write_linked(&plan.camera_table) };
    let [width, height] = plan.camera.size;
    pass.dispatch(Program::CLEAR, &[], &push, [(width * height).div_ceil(PIXELS_PER_WORKGROUP).min(65_535), 1, 1])
}
