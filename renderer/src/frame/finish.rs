//! Averages a picture's samples, and tone-maps it.

use dapple_rhi::Access::{Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::IMAGE_TILE,
    shared::{FinishPass, TONEMAP_ACES, TONEMAP_AGX, TONEMAP_NEUTRAL, TONEMAP_NONE},
};

use super::{Commands, Frame};
use crate::{Result, Tonemap};

/// After the last sample, the colour holds the mean.
pub(super) fn add_sample(commands: &mut Commands, frame: &Frame) -> Result<()> {
    if frame.view.samples > 1 { record(commands, frame, frame.view.samples) } else { Ok(()) }
}

pub(super) fn tone_map(commands: &mut Commands, frame: &Frame) -> Result<()> {
    record(commands, frame, 1)
}

fn record(commands: &mut Commands, frame: &Frame, sample_count: u32) -> Result<()> {
    let Frame { view, plan, memory, targets, .. } = frame;
    let accesses = [Write(&memory.sums), WriteImage(&targets.color), WriteImage(&targets.picture)];
    let mut pass = commands.encoder.compute("finish", &accesses);
    pass.bind(commands.pipelines.compute(Program::TONEMAP, &[])?, &[&targets.set]);
    pass.push(&FinishPass {
        background: view.background_over().into(),
        sums: memory.sums.address().into(),
        sample_index: plan.sample,
        sample_count,
        tonemap: match view.tonemap {
            Tonemap::Neutral => TONEMAP_NEUTRAL,
            Tonemap::Aces => TONEMAP_ACES,
            Tonemap::Agx => TONEMAP_AGX,
            Tonemap::None => TONEMAP_NONE,
        },
        padding: 0,
    });
    pass.dispatch(frame.tiles(IMAGE_TILE));
    Ok(())
}
