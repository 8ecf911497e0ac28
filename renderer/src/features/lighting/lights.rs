//! Marks, for each tile of the picture, the point and spot lights that reach it.

use dapple_rhi::Access::{Read, Write};
use dapple_shaders::{Program, limits::LIGHT_TILE, shared::LightTilesPass};

use crate::{
    Result,
    frame::{Commands, Frame},
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    if frame.plan.shading.local_light_count == 0 {
        return Ok(());
    }
    let accesses = frame.accesses([Read(&frame.targets.visibility), Write(&frame.memory.light_masks)]);
    let mut pass = commands.encoder.compute("bin lights", &accesses);
    pass.bind(commands.pipelines.compute(Program::LIGHT_TILES, &[])?, &[]);
    pass.push(&LightTilesPass {
        frame: frame.memory.shading.address().into(),
        masks: frame.memory.light_masks.address().into(),
    });
    pass.dispatch(frame.tiles(LIGHT_TILE));
    Ok(())
}
