//! Notes where the picture's pixels will read the shadow maps that are drawn in part.

use dapple_rhi::Access::{Read, Write};
use dapple_shaders::{Program, limits::PIXEL_TILE, shared::MarkReceiversPass};

use crate::{
    Result,
    frame::{Commands, Frame},
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let memory = frame.memory;
    let accesses =
        frame.accesses([Read(&frame.targets.visibility), Read(&memory.light_masks), Write(&memory.receivers)]);
    let mut pass = commands.encoder.compute("mark receivers", &accesses);
    pass.bind(commands.pipelines.compute(Program::MARK_RECEIVERS, &[])?, &[]);
    pass.push(&MarkReceiversPass {
        frame: memory.shading.address().into(),
        views: memory.shadow_views.address().into(),
    });
    pass.dispatch(frame.tiles(PIXEL_TILE));
    Ok(())
}
