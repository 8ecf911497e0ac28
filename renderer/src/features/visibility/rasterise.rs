//! Draws a batch's clusters, in compute and through the fixed-function rasteriser. Both write the same buffers.

use dapple_rhi::Set;
use dapple_shaders::{
    Program,
    limits::GUARD_BAND,
    shared::{self, DrawCommand, WRITE_DEPTH, WRITE_ID, WRITE_SHADOW, WRITE_VISIBILITY},
};

use super::{
    VisibilityPlan,
    batches::{Batch, Phase, RasterList},
    raster_choice::RasterSplit,
};
use crate::{
    MaterialShader, Result, View,
    features::{Frame, PipelineNeeds},
    gpu::{Commands, PassBuilder, PipelineKey},
    resident::{
        ResidentScene,
        materials::{MaterialKind, RasterBin},
    },
};

/// What a raster pass writes.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    ShadowDepth,
    /// With one 64-bit atomic.
    DepthAndId,
    /// Without those atomics, depth is drawn first, and then the largest id at that depth.
    Depth,
    Id,
}

/// Draws every list of a batch, to one output.
struct RasterJob<'a> {
    frame: &'a Frame<'a>,
    plan: &'a VisibilityPlan<'a>,
    batch: &'a Batch,
    output: Output,
}

pub(super) fn record(commands: &mut Commands, frame: &Frame, plan: &VisibilityPlan, batch: &Batch) -> Result<()> {
    let [clusters, tiles, fixed_function] = match batch.phase {
        Phase::Shadows => ["shadow clusters", "shadow tiles", "shadow fixed function"],
        _ => ["camera clusters", "camera tiles", "camera fixed function"],
    };
    for &output in outputs(batch.phase, plan.has_int64_atomics) {
        let job = RasterJob { frame, plan, batch, output };
        if plan.split.uses_compute() {
            job.in_compute(commands, clusters, &[Program::RASTER_CLUSTERS])?;
            job.in_compute(commands, tiles, &[Program::RASTER_TILES, Program::RASTER_SPILLED])?;
        }
        if plan.split.uses_fixed_function() {
            job.in_fixed_function(commands, fixed_function)?;
        }
    }
    Ok(())
}

impl RasterJob<'_> {
    fn in_compute(&self, commands: &mut Commands, name: &'static str, programs: &[Program]) -> Result<()> {
        let mut pass = commands.pass(name);
        let push = self.declare(&mut pass);
        pass.indirect(&self.frame.lists.headers);
        let mut pass = pass.compute();
        for &program in programs {
            for list in &self.batch.raster_lists {
                let work = match program {
                    Program::RASTER_TILES => list.tiles,
                    Program::RASTER_SPILLED => list.spilled,
                    _ => list.clusters,
                };
                pass.dispatch_list(
                    self.pipeline(program, list),
                    &self.sets(list)?,
                    &push(list),
                    &self.frame.lists,
                    work,
                )?;
            }
        }
        Ok(())
    }

    fn in_fixed_function(&self, commands: &mut Commands, name: &'static str) -> Result<()> {
        let lists = &self.batch.raster_lists;
        let mut pass = commands.pass(name);
        let push = self.declare(&mut pass);
        pass.indirect(&self.plan.draws);
        let mut draws =
            pass.raster([0, 1].map(|axis| lists.iter().map(|list| list.key.target.size[axis]).fold(1, u32::max)));
        for list in lists {
            let size = list.key.target.size;
            draws.bind(self.pipeline(Program::RASTER_FIXED, list), &self.sets(list)?, &push(list))?;
            // The viewport is the whole guard band, so the hardware clips exactly the triangles that compute cannot
            // snap.
            draws.raw.viewport(size.map(|side| (side / 2) as f32 - GUARD_BAND as f32), [2.0 * GUARD_BAND as f32; 2]);
            draws.raw.scissor(size);
            draws.raw.cull_back_faces(!list.key.bin.double_sided);
            draws.raw.draw_indirect(&self.plan.draws, (list.draw * size_of::<DrawCommand>()) as u64);
        }
        Ok(())
    }

    /// Returns what makes each list's push constants.
    fn declare(&self, pass: &mut PassBuilder) -> impl Fn(&RasterList) -> shared::RasterPass + use<> {
        let scene = pass.read_linked(&self.frame.scene_buffers.tables);
        let views = pass.write_linked(self.plan.table_of(self.batch));
        let lists = pass.write_linked(&self.frame.lists.first);
        let frustum = self.frame.camera.frustum_of(self.batch.phase == Phase::FirstPerson);
        move |list| shared::RasterPass {
            scene,
            views,
            clusters: lists.at(list.clusters),
            tiles: lists.at(list.tiles),
            spilled: lists.at(list.spilled),
            double_sided: list.key.bin.double_sided.into(),
            depth_offset: frustum.depth_offset(list.depth_bias()),
        }
    }

    fn pipeline(&self, program: Program, list: &RasterList) -> PipelineKey {
        let shader = self.frame.resident.materials.custom.shader(list.key.bin.custom);
        pipeline(program, self.output, self.frame.view, list.key.bin, shader)
    }

    fn sets(&self, list: &RasterList) -> Result<Vec<&Set>> {
        self.frame.resident.materials.sets(list.key.bin.table, &[], list.key.bin.custom)
    }
}

pub(super) fn batch_pipelines(
    plan: &VisibilityPlan,
    view: &View,
    resident: &ResidentScene,
    batch: &Batch,
) -> Vec<PipelineKey> {
    let bins = batch.raster_lists.iter().map(|list| list.key.bin);
    let kinds = bins.map(|bin| (bin, resident.materials.custom.shader(bin.custom)));
    every_pipeline(plan.split, outputs(batch.phase, plan.has_int64_atomics), view, kinds)
}

pub(super) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let phases = [Phase::First].into_iter().chain(needs.view.shadows.then_some(Phase::Shadows));
    let all: Vec<_> = phases.flat_map(|phase| outputs(phase, needs.device.features.int64_atomics)).copied().collect();
    let bin = |kind: &MaterialKind, fades| RasterBin { masked: kind.is_masked, fades, ..RasterBin::default() };
    let kinds = [false].into_iter().chain(needs.has_fades.then_some(true));
    let kinds = kinds.flat_map(|fades| needs.materials.iter().map(move |it| (bin(it, fades), it.raster_shader())));
    every_pipeline(RasterSplit::choose(needs.view.raster, needs.device), &all, needs.view, kinds)
}

/// `kinds` are each bin, and the shader with which it discards.
fn every_pipeline<'a>(
    split: RasterSplit,
    outputs: &[Output],
    view: &View,
    kinds: impl Iterator<Item = (RasterBin, Option<&'a MaterialShader>)>,
) -> Vec<PipelineKey> {
    let in_compute = [Program::RASTER_CLUSTERS, Program::RASTER_TILES, Program::RASTER_SPILLED];
    let programs = in_compute.into_iter().filter(|_| split.uses_compute());
    let programs = programs.chain(split.uses_fixed_function().then_some(Program::RASTER_FIXED));
    let mut keys = Vec::new();
    for (bin, shader) in kinds {
        for program in programs.clone() {
            keys.extend(outputs.iter().map(|&output| pipeline(program, output, view, bin, shader)));
        }
    }
    keys
}

fn pipeline(
    program: Program,
    output: Output,
    view: &View,
    bin: RasterBin,
    shader: Option<&MaterialShader>,
) -> PipelineKey {
    let write = match output {
        Output::ShadowDepth => WRITE_SHADOW,
        Output::DepthAndId => WRITE_VISIBILITY,
        Output::Depth => WRITE_DEPTH,
        Output::Id => WRITE_ID,
    };
    let is_clipped = output != Output::ShadowDepth && view.clip_plane.is_some();
    let fades = output == Output::ShadowDepth && bin.fades;
    PipelineKey::new(program, [write, bin.masked.into(), is_clipped.into(), fades.into()]).with_material(shader)
}

fn outputs(phase: Phase, has_int64_atomics: bool) -> &'static [Output] {
    match phase {
        Phase::Shadows => &[Output::ShadowDepth],
        _ if has_int64_atomics => &[Output::DepthAndId],
        _ => &[Output::Depth, Output::Id],
    }
}
