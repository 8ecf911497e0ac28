//! Turns the visibility buffer into images of depth, normals and object ids, if anything reads them.

use dapple_rhi::Access::{Read, Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::{IMAGE_TILE, PIXEL_TILE},
    shared::OutputPass,
};

use super::images::WantedOutputs;
use crate::{
    Needs, Result, View,
    features::host::Chain,
    frame::{Commands, Frame},
};

/// Earlier samples make only what their own passes read.
pub(crate) fn wanted(view: &View, chain: &Chain, is_last_sample: bool) -> WantedOutputs {
    let needs = chain.needs(|point| is_last_sample || point.is_for_each_sample());
    WantedOutputs {
        depth: needs >= Needs::Depth,
        surfaces: needs >= Needs::Surfaces || (view.outputs && is_last_sample),
    }
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame, chain: &Chain) -> Result<()> {
    let Frame { view, memory, targets, .. } = frame;
    let wanted = wanted(view, chain, frame.is_last_sample());
    let push = OutputPass { frame: memory.shading.address().into(), ..Default::default() };
    if let Some(depth) = targets.outputs.depth.as_ref().filter(|_| wanted.depth) {
        let accesses = frame.accesses([Read(&targets.visibility), Write(&depth.words)]);
        let mut pass = commands.encoder.compute("depth output", &accesses);
        pass.bind(commands.pipelines.compute(Program::OUTPUT_DEPTH, &[])?, &[]);
        pass.push(&OutputPass { depths: depth.words.address().into(), ..push });
        pass.dispatch(frame.tiles(IMAGE_TILE));
        drop(pass);
        let mut pass = commands.encoder.transfer("depth output", &[Read(&depth.words), WriteImage(&depth.image)]);
        pass.copy_to_image(&depth.words, &[0], &depth.image);
    }
    if let Some(surfaces) = targets.outputs.surfaces.as_ref().filter(|_| wanted.surfaces) {
        let own = [Read(&targets.visibility), WriteImage(&surfaces.normals), WriteImage(&surfaces.objects)];
        let mut pass = commands.encoder.compute("surface outputs", &frame.accesses(own));
        pass.bind(commands.pipelines.compute(Program::OUTPUT_SURFACES, &[])?, &[&surfaces.set]);
        pass.push(&push);
        pass.dispatch(frame.tiles(PIXEL_TILE));
    }
    Ok(())
}
