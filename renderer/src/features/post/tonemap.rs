//! Averages a picture's samples, and tone-maps it.

use dapple_rhi::Access::{ReadImage, Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::IMAGE_TILE,
    shared::{AccumulatePass, TONEMAP_ACES, TONEMAP_AGX, TONEMAP_NEUTRAL, TONEMAP_NONE, TonemapPass},
};

use crate::{
    Result, Tonemap,
    frame::{Commands, Frame},
};

/// After the last sample, the colour holds the mean.
pub(crate) fn add_sample(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, plan, memory, targets, .. } = frame;
    if view.samples <= 1 {
        return Ok(());
    }
    let mut pass = commands.encoder.compute("finish", &[Write(&memory.sums), WriteImage(&targets.color)]);
    pass.bind(commands.pipelines.compute(Program::ACCUMULATE, &[])?, &[&targets.set]);
    pass.push(&AccumulatePass {
        sums: memory.sums.address().into(),
        sample_index: plan.sample,
        sample_count: view.samples,
    });
    pass.dispatch(frame.tiles(IMAGE_TILE));
    Ok(())
}

pub(crate) fn tone_map(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, targets, .. } = frame;
    let mut pass = commands.encoder.compute("finish", &[ReadImage(&targets.color), WriteImage(&targets.picture)]);
    pass.bind(commands.pipelines.compute(Program::TONEMAP, &[])?, &[&targets.set]);
    pass.push(&TonemapPass {
        background: view.premultiplied_background().into(),
        tonemap: match view.tonemap {
            Tonemap::Neutral => TONEMAP_NEUTRAL,
            Tonemap::Aces => TONEMAP_ACES,
            Tonemap::Agx => TONEMAP_AGX,
            Tonemap::None => TONEMAP_NONE,
        },
    });
    pass.dispatch(frame.tiles(IMAGE_TILE));
    Ok(())
}
