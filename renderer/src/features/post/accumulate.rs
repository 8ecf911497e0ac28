//! Averages a picture's samples. After the last, the view's colour holds their mean.

use dapple_rhi::Category;
use dapple_shaders::{Program, limits::IMAGE_TILE, shared::AccumulatePass};

use crate::{
    Result,
    features::{Frame, Prepare},
    gpu::{Buffer, Commands},
};

pub(crate) struct Accumulation {
    /// The sum so far, in full floats. `None` for a picture of one sample.
    sums: Option<Buffer>,
}

impl Accumulation {
    pub fn prepare(cx: &mut Prepare) -> Result<Self> {
        // Scratch keeps its contents from one sample to the next, since nothing else is drawn between them.
        let sums = (cx.view.samples > 1).then(|| cx.scratch("sample sums", Category::Targets, 16 * cx.view.pixels()));
        Ok(Self { sums: sums.transpose()? })
    }

    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(sums) = &self.sums else { return Ok(()) };
        let mut pass = commands.pass("accumulate");
        let push =
            AccumulatePass { sums: pass.write(sums), sample_index: frame.sample, sample_count: frame.view.samples };
        pass.write_image(&frame.targets.color);
        pass.dispatch(Program::ACCUMULATE, &[&frame.targets.set], &push, frame.tiles(IMAGE_TILE))
    }
}
