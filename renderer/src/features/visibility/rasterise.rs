//! Draws a batch's clusters, in compute and through the fixed-function rasteriser. Both fill the same words.

use dapple_rhi::Access::{self, Indirect, Read, Write};
use dapple_shaders::{
    Program,
    limits::GUARD_BAND,
    shared::{DrawCommand, RasterPass, WRITE_DEPTH, WRITE_ID, WRITE_SHADOW, WRITE_VISIBILITY, WorkList},
};

use super::batches::{Batch, Phase, RasterList};
use crate::{
    Result,
    features::Plan,
    frame::{Commands, Frame},
    gpu::{PipelineKey, list_offset},
    resident::materials::CustomBin,
};

/// One trip over some lists, writing one kind of word.
struct Sweep<'a> {
    lists: &'a [RasterList],
    write: u32,
    /// Of its passes: clusters, tiles and fixed function.
    names: [&'static str; 3],
    accesses: Vec<Access<'a>>,
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
    for &write in writes(frame.plan, batch) {
        let sweep = Sweep::new(frame, batch, write);
        if frame.plan.uses_compute() {
            in_compute(commands, frame, &sweep)?;
        }
        if frame.plan.uses_fixed_function() {
            in_fixed_function(commands, frame, &sweep)?;
        }
    }
    Ok(())
}

pub(crate) fn pipelines(frame: &Frame, batch: &Batch) -> Vec<PipelineKey> {
    let compute = [Program::RASTER_CLUSTERS, Program::RASTER_TILES, Program::RASTER_SPILLED];
    let programs = compute.into_iter().filter(|_| frame.plan.uses_compute());
    let mut keys = Vec::new();
    for program in programs.chain(frame.plan.uses_fixed_function().then_some(Program::RASTER_FIXED)) {
        for list in &batch.raster_lists {
            keys.extend(writes(frame.plan, batch).iter().map(|&write| pipeline(frame, program, write, list)));
        }
    }
    keys
}

fn custom<'a>(frame: &Frame<'a>, list: &RasterList) -> Option<&'a CustomBin> {
    list.key.bin.custom.map(|bin| frame.scene.custom().bin(bin))
}

fn pipeline(frame: &Frame, program: Program, write: u32, list: &RasterList) -> PipelineKey {
    let is_clipped = write != WRITE_SHADOW && frame.view.clip_plane.is_some();
    PipelineKey::new(program, &[write, list.key.bin.masked.into(), is_clipped.into()]).of(custom(frame, list))
}

fn writes(plan: &Plan, batch: &Batch) -> &'static [u32] {
    match batch.phase {
        _ if batch.raster_lists.is_empty() => &[],
        Phase::Shadows => &[WRITE_SHADOW],
        _ if plan.has_int64_atomics => &[WRITE_VISIBILITY],
        _ => &[WRITE_DEPTH, WRITE_ID],
    }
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
            accesses.extend(frame.shadow_pages().map(Write).chain([Read(&memory.receivers)]));
            ["shadow clusters", "shadow tiles", "shadow fixed function"]
        };
        Self { lists: &batch.raster_lists, write, names, accesses }
    }
}

fn in_compute(commands: &mut Commands, frame: &Frame, sweep: &Sweep) -> Result<()> {
    type Step = (Program, fn(&RasterList) -> usize);
    let small: &[Step] = &[(Program::RASTER_CLUSTERS, |list| list.clusters)];
    let large: &[Step] = &[(Program::RASTER_TILES, |list| list.tiles), (Program::RASTER_SPILLED, |list| list.spilled)];
    for (name, steps) in sweep.names.into_iter().zip([small, large]) {
        let mut pass = commands.encoder.compute(name, &sweep.accesses);
        for &(program, work) in steps {
            for list in sweep.lists {
                let sets = frame.sets(list.key.bin.table, [], custom(frame, list))?;
                pass.bind(commands.pipelines.compute_for(pipeline(frame, program, sweep.write, list))?, &sets);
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
    for list in sweep.lists {
        let (bin, size) = (list.key.bin, list.key.target.size);
        let key = pipeline(frame, Program::RASTER_FIXED, sweep.write, list);
        pass.bind(commands.pipelines.raster_for(key)?, &frame.sets(bin.table, [], custom(frame, list))?);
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
