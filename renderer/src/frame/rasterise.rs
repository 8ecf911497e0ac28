//! Draws a batch's clusters, in compute and through the fixed-function rasteriser. Both fill the same words.

use dapple_rhi::Access::{self, Indirect, Read, Write};
use dapple_shaders::{
    Program,
    limits::GUARD_BAND,
    shared::{DrawCommand, RasterPass, WRITE_DEPTH, WRITE_ID, WRITE_SHADOW, WRITE_VISIBILITY, WorkList},
};

use super::{
    Commands, Frame,
    batches::{Batch, RasterList},
    memory::list_offset,
};
use crate::Result;

/// One trip over some lists, writing one kind of word.
struct Sweep<'a> {
    lists: Vec<&'a RasterList>,
    write: u32,
    /// Of its passes: clusters, tiles and fixed function.
    names: [&'static str; 3],
    accesses: Vec<Access<'a>>,
}

pub(super) fn record(commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
    let camera_writes: &[u32] =
        if frame.plan.has_int64_atomics { &[WRITE_VISIBILITY] } else { &[WRITE_DEPTH, WRITE_ID] };
    for &write in camera_writes.iter().chain(&[WRITE_SHADOW]) {
        let sweep = Sweep::new(frame, batch, write);
        if sweep.lists.is_empty() {
            continue;
        }
        if frame.plan.fixed_function_edge != 0.0 {
            in_compute(commands, frame, &sweep)?;
        }
        if frame.plan.fixed_function_edge >= 0.0 {
            in_fixed_function(commands, frame, &sweep)?;
        }
    }
    Ok(())
}

impl<'a> Sweep<'a> {
    fn new(frame: &Frame<'a>, batch: &'a Batch, write: u32) -> Self {
        let (memory, is_camera) = (frame.memory, write != WRITE_SHADOW);
        let mut accesses = frame.accesses([
            Indirect(&memory.lists),
            Write(&memory.lists),
            Write(&memory.items),
            Indirect(&memory.draws),
            Read(&memory.draws),
        ]);
        let names = if is_camera {
            accesses.push(Write(&frame.targets.visibility));
            ["camera clusters", "camera tiles", "camera fixed function"]
        } else {
            accesses.extend(frame.shadow_pages().map(Write));
            ["shadow clusters", "shadow tiles", "shadow fixed function"]
        };
        let lists = batch.raster_lists.iter().filter(|list| list.key.target.is_camera == is_camera).collect();
        Self { lists, write, names, accesses }
    }
}

fn in_compute(commands: &mut Commands, frame: &Frame, sweep: &Sweep) -> Result<()> {
    type Step = (Program, bool, fn(&RasterList) -> usize);
    let small: &[Step] = &[(Program::RasterClusters, false, |list| list.clusters)];
    let large: &[Step] =
        &[(Program::RasterTiles, false, |list| list.tiles), (Program::RasterClusters, true, |list| list.spilled)];
    for (name, steps) in sweep.names.into_iter().zip([small, large]) {
        let mut pass = commands.encoder.compute(name, &sweep.accesses);
        for &(program, spilled, work) in steps {
            for &list in &sweep.lists {
                let constants = [sweep.write, list.key.bin.masked.into(), spilled.into()];
                pass.bind(
                    commands.pipelines.compute(program, &constants)?,
                    &[frame.scene.texture_set(list.key.bin.table)?],
                );
                pass.push(&push_constants(frame, list));
                pass.dispatch_indirect(&frame.memory.lists, list_offset(work(list)));
            }
        }
    }
    Ok(())
}

fn in_fixed_function(commands: &mut Commands, frame: &Frame, sweep: &Sweep) -> Result<()> {
    let area = [0, 1].map(|axis| sweep.lists.iter().map(|list| list.key.target.size[axis]).fold(1, u32::max));
    let mut pass = commands.encoder.raster(sweep.names[2], area, &sweep.accesses);
    for &list in &sweep.lists {
        let (bin, size) = (list.key.bin, list.key.target.size);
        let pipeline = commands.pipelines.fixed_function(&[sweep.write, bin.masked.into()])?;
        pass.bind(pipeline, &[frame.scene.texture_set(bin.table)?]);
        pass.push(&push_constants(frame, list));
        // The viewport is the whole guard band, so the hardware clips exactly the triangles that compute cannot snap.
        pass.viewport(size.map(|side| (side / 2) as f32 - GUARD_BAND as f32), [2.0 * GUARD_BAND as f32; 2]);
        pass.scissor(size);
        pass.cull_back_faces(!bin.double_sided);
        pass.draw_indirect(&frame.memory.draws, (list.draw * size_of::<DrawCommand>()) as u64);
    }
    Ok(())
}

fn push_constants(Frame { scene, memory, .. }: &Frame, list: &RasterList) -> RasterPass {
    RasterPass {
        scene: scene.tables(),
        views: memory.drawn_views.address().into(),
        clusters: memory.lists.at::<WorkList, _>(list.clusters),
        tiles: memory.lists.at::<WorkList, _>(list.tiles),
        spilled: memory.lists.at::<WorkList, _>(list.spilled),
        double_sided: list.key.bin.double_sided.into(),
        padding: 0,
    }
}
