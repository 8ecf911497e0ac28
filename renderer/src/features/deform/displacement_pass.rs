//! Moves the vertices of custom materials, when anything that they depend on has changed.

use dapple_rhi::Access::Write;
use dapple_shaders::{Program, limits::POSE_THREADS, shared::DisplacePass};

use crate::{
    Result,
    frame::{Commands, Frame},
    gpu::{PipelineKey, dispatch_rows},
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let (scene, parts) = (frame.scene, &frame.scene.custom_parts);
    if parts.runs().is_empty() {
        return Ok(());
    }
    let mut pass = commands.encoder.compute("displace", &frame.accesses([Write(&parts.vertices)]));
    for run in parts.runs() {
        let bin = scene.custom().bin(run.bin);
        let pipeline = commands.pipelines.compute_for(PipelineKey::new(Program::DISPLACE, &[]).of(Some(bin)))?;
        pass.bind(pipeline, &[scene.texture_set(0)?, bin.set()?]);
        pass.push(&DisplacePass { scene: scene.tables(), displaced: parts.job(run.first) });
        let [across, rows, _] = dispatch_rows(run.most_vertices.div_ceil(POSE_THREADS), 1);
        pass.dispatch([across, run.count, rows]);
    }
    Ok(())
}
