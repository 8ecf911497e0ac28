//! Screen-space ambient occlusion: how much of the environment's light the picture's own surfaces keep from each pixel.

use dapple_rhi::Category;
use dapple_shaders::{Program, limits::PIXEL_TILE, shared::SsaoPass};

use crate::{
    Result, View,
    features::{Frame, Prepare},
    gpu::{Buffer, Commands, PipelineKey},
};

pub(super) struct Ssao {
    /// For each pixel's own few directions, the light that arrives and all that would in the open.
    gathered: Buffer,
    /// For each pixel, the share that arrives, over its neighbours' directions too.
    ambient_occlusion: Buffer,
}

impl Ssao {
    pub fn prepare(cx: &mut Prepare) -> Result<Option<Self>> {
        if !cx.view.has_ssao() {
            return Ok(None);
        }
        let gathered = cx.scratch("SSAO samples", Category::Targets, 8 * cx.view.pixels())?;
        let ambient_occlusion = cx.scratch("ambient occlusion", Category::Targets, 4 * cx.view.pixels())?;
        cx.constants.ambient_occlusion = cx.links.address(&ambient_occlusion);
        cx.pipelines.extend(pipelines(cx.view));
        Ok(Some(Self { gathered, ambient_occlusion }))
    }

    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        for step in pipelines(frame.view) {
            let mut pass = commands.pass("ssao");
            let push = SsaoPass {
                frame: pass.read_linked(&frame.constants),
                gathered: pass.write(&self.gathered),
                ambient_occlusion: pass.write(&self.ambient_occlusion),
            };
            pass.dispatch(step, &[], &push, frame.tiles(PIXEL_TILE))?;
        }
        Ok(())
    }
}

/// One gathers, and the next adds up neighbours.
pub(super) fn pipelines(view: &View) -> Vec<PipelineKey> {
    let steps = [false, true].into_iter().filter(|_| view.has_ssao());
    steps.map(|adds_up| PipelineKey::new(Program::SSAO, [adds_up.into()])).collect()
}
