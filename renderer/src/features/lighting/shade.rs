//! Lights every pixel: in one dispatch, or in one for each texture table, set of layers and custom shader.

use dapple_rhi::Access::{Indirect, Read, Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{BIN_COUNT, BIN_FILL, BIN_PLACE, ShadePass, WorkList},
};

use crate::{
    Result,
    frame::{Commands, Frame},
    gpu::{PipelineKey, list_offset},
    resident::materials::ShadeBin,
};

pub(crate) fn pipeline(frame: &Frame, bin: &ShadeBin) -> PipelineKey {
    let custom = bin.custom.map(|custom| frame.scene.custom().bin(custom));
    PipelineKey::new(Program::SHADE, &[bin.layers, frame.view.environment.is_some().into()]).of(custom)
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { plan, scene, memory, targets, .. } = frame;
    let bin_count = scene.shade_bins().len() as u32;
    let tile_lists = memory.lists.at::<WorkList, _>(plan.first_shade_list);
    let push = ShadePass { frame: memory.shading.address().into(), tile_lists, bin_count, bin: 0 };
    if bin_count > 1 {
        bin_pixels(commands, frame, &push)?;
    }

    let inputs = frame.shadow_pages().chain([
        &targets.visibility,
        &memory.light_masks,
        &memory.openness,
        &memory.lists,
        &memory.items,
    ]);
    let accesses = frame.accesses(inputs.map(Read).chain([Indirect(&memory.lists), WriteImage(&targets.color)]));
    let mut pass = commands.encoder.compute("shade", &accesses);
    for (bin, key) in (0..).zip(scene.shade_bins()) {
        let custom = key.custom.map(|custom| scene.custom().bin(custom));
        let sets = frame.sets(key.table, [&targets.set], custom)?;
        pass.bind(commands.pipelines.compute_for(pipeline(frame, key))?, &sets);
        pass.push(&ShadePass { bin, ..push });
        if bin_count > 1 {
            pass.dispatch_indirect(&memory.lists, list_offset(plan.first_shade_list + bin as usize));
        } else {
            pass.dispatch(frame.tiles(PIXEL_TILE));
        }
    }
    Ok(())
}

fn bin_pixels(commands: &mut Commands, frame: &Frame, push: &ShadePass) -> Result<()> {
    let accesses =
        frame.accesses([Read(&frame.targets.visibility), Write(&frame.memory.lists), Write(&frame.memory.items)]);
    let each_bin = [push.bin_count.div_ceil(PIXEL_TILE * PIXEL_TILE), 1, 1];
    for step in [BIN_COUNT, BIN_PLACE, BIN_FILL] {
        let mut pass = commands.encoder.compute("bin pixels", &accesses);
        pass.bind(commands.pipelines.compute(Program::BIN_PIXELS, &[step])?, &[]);
        pass.push(push);
        pass.dispatch(if step == BIN_PLACE { each_bin } else { frame.tiles(PIXEL_TILE) });
    }
    Ok(())
}
