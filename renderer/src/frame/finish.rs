//! Adds a sample to its picture, and after the last one tone-maps it.

use dapple_rhi::Access::{Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{FinishPass, TONEMAP_ACES, TONEMAP_AGX, TONEMAP_NEUTRAL, TONEMAP_NONE},
};

use super::{Commands, Frame};
use crate::{Result, Tonemap};

pub(super) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, plan, memory, targets, .. } = frame;
    let accesses = [Write(&memory.sums), WriteImage(&targets.color), WriteImage(&targets.picture)];
    let mut pass = commands.encoder.compute("finish", &accesses);
    pass.bind(commands.pipelines.compute(Program::Finish, &[])?, &[&targets.set]);
    pass.push(&FinishPass {
        background: view.background_over().into(),
        sums: memory.sums.address().into(),
        sample_index: plan.sample,
        sample_count: view.samples,
        tonemap: match view.tonemap {
            Tonemap::Neutral => TONEMAP_NEUTRAL,
            Tonemap::Aces => TONEMAP_ACES,
            Tonemap::Agx => TONEMAP_AGX,
            Tonemap::None => TONEMAP_NONE,
        },
        padding: 0,
    });
    pass.dispatch(frame.tiles(PIXEL_TILE));
    Ok(())
}
