//! The pipelines of a frame that take long to compile, so that they can be made side by side before it is recorded.

use dapple_shaders::Program;

use super::Frame;
use crate::{
    features::{lighting::shade, transparency::oit, visibility::rasterise},
    gpu::PipelineKey,
};

/// One that is left out is made when a pass asks for it.
pub(crate) fn costly(frame: &Frame, is_software: bool) -> Vec<PipelineKey> {
    let plan = frame.plan;
    let mut programs = Vec::new();
    // Ahead of need, or the frame in which a light becomes restless would stall.
    if !plan.shadow_views.is_empty() && frame.view.may_cull_shadows_by_receivers() && !is_software {
        programs.push(Program::MARK_RECEIVERS);
    }
    let mut keys: Vec<_> = frame.scene.shade_bins().iter().map(|bin| shade::pipeline(frame, bin)).collect();
    keys.extend(oit::pipelines(frame));
    keys.extend(frame.view.has_ssao().then(|| PipelineKey::new(Program::SSAO, &[0])));
    for batch in plan.batches().filter(|batch| !batch.raster_lists.is_empty()) {
        programs.extend([Program::CULL_OBJECTS, Program::CULL_CLUSTERS]);
        programs.extend((!batch.skips_groups).then_some(Program::CULL_GROUPS));
        keys.extend(rasterise::pipelines(frame, batch));
    }
    keys.into_iter().chain(programs.into_iter().map(|program| PipelineKey::new(program, &[]))).collect()
}
