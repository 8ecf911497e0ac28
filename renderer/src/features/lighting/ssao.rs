//! Finds how much of the environment's light reaches each pixel.

use dapple_rhi::Access::{Read, Write};
use dapple_shaders::{Program, limits::PIXEL_TILE, shared::SsaoPass};

use crate::{
    Result,
    frame::{Commands, Frame},
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, memory, targets, .. } = frame;
    if !view.has_ssao() {
        return Ok(());
    }
    let accesses = frame.accesses([Read(&targets.visibility), Write(&memory.gathered_light), Write(&memory.openness)]);
    for adds_up in [0, 1] {
        let mut pass = commands.encoder.compute("occlude", &accesses);
        pass.bind(commands.pipelines.compute(Program::SSAO, &[adds_up])?, &[]);
        pass.push(&SsaoPass {
            frame: memory.shading.address().into(),
            gathered: memory.gathered_light.address().into(),
            ambient_occlusion: memory.openness.address().into(),
        });
        pass.dispatch(frame.tiles(PIXEL_TILE));
    }
    Ok(())
}
