//! Empties the visibility buffer, and the shadow maps that will be drawn.

use dapple_shaders::{
    Program, Ref,
    shared::{self, CAMERA_VIEW, ClearPass},
};

use super::ViewRun;
use crate::{
    Result,
    gpu::{Commands, Linked},
};

/// Each of a workgroup's 256 threads writes four words, eight times.
const WORDS_PER_WORKGROUP: u32 = 256 * 4 * 8;

pub(super) fn record(commands: &mut Commands, table: &Linked<Ref<shared::View>>, runs: &[ViewRun]) -> Result<()> {
    if runs.is_empty() {
        return Ok(());
    }
    let mut pass = commands.pass("clear");
    let views = pass.write_linked(table);
    let mut pass = pass.compute();
    for run in runs {
        let [width, height] = run.views[0].size;
        let words_per_pixel = if run.first == CAMERA_VIEW { 2 } else { 1 };
        let workgroups = (width * height * words_per_pixel).div_ceil(WORDS_PER_WORKGROUP).min(65_535);
        let push = ClearPass { views, first_view: run.first, words_per_pixel };
        pass.dispatch(Program::CLEAR, &[], &push, [workgroups, 1, run.views.len() as u32])?;
    }
    Ok(())
}
