//! Lights every pixel: in one dispatch, or, where the textures do not fit one table, in one for each table.

use dapple_rhi::Access::{Indirect, Read, Write, WriteImage};
use dapple_shaders::{
    Program,
    limits::PIXEL_TILE,
    shared::{BIN_COUNT, BIN_FILL, BIN_PLACE, ShadePass, WorkList},
};

use super::{Commands, Frame, memory::list_offset};
use crate::Result;

pub(super) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { plan, scene, memory, targets, .. } = frame;
    let table_count = scene.texture_table_count();
    let tile_lists = memory.lists.at::<WorkList, _>(plan.first_table_list);
    let push = ShadePass { frame: memory.shading.address().into(), tile_lists, table_count, table: 0 };
    if table_count > 1 {
        bin_pixels(commands, frame, &push)?;
    }

    let inputs = frame.shadow_pages().chain([&targets.visibility, &memory.light_masks, &memory.lists, &memory.items]);
    let accesses = frame.accesses(inputs.map(Read).chain([Indirect(&memory.lists), WriteImage(&targets.color)]));
    let mut pass = commands.encoder.compute("shade", &accesses);
    for table in 0..table_count {
        pass.bind(commands.pipelines.compute(Program::Shade, &[])?, &[scene.texture_set(table)?, &targets.set]);
        pass.push(&ShadePass { table, ..push });
        if table_count > 1 {
            pass.dispatch_indirect(&memory.lists, list_offset(plan.first_table_list + table as usize));
        } else {
            pass.dispatch(frame.tiles(PIXEL_TILE));
        }
    }
    Ok(())
}

fn bin_pixels(commands: &mut Commands, frame: &Frame, push: &ShadePass) -> Result<()> {
    let accesses =
        frame.accesses([Read(&frame.targets.visibility), Write(&frame.memory.lists), Write(&frame.memory.items)]);
    let each_table = [push.table_count.div_ceil(PIXEL_TILE * PIXEL_TILE), 1, 1];
    for step in [BIN_COUNT, BIN_PLACE, BIN_FILL] {
        let mut pass = commands.encoder.compute("bin pixels", &accesses);
        pass.bind(commands.pipelines.compute(Program::BinPixels, &[step])?, &[]);
        pass.push(push);
        pass.dispatch(if step == BIN_PLACE { each_table } else { frame.tiles(PIXEL_TILE) });
    }
    Ok(())
}
