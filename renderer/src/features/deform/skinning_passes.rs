//! Poses the skins and morph targets of the instances whose pose has changed: tracks, then joints, then vertices.

use dapple_rhi::Access::Write;
use dapple_shaders::{
    Program,
    limits::POSE_THREADS,
    shared::{MorphAttributesPass, PosePass, SkinningPass},
};

use crate::{
    Result,
    frame::{Commands, Frame},
    gpu::dispatch_rows,
};

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let posed = &frame.scene.posed;
    if posed.runs.is_empty() {
        return Ok(());
    }
    let runs = || posed.runs.iter().filter_map(|run| Some((frame.scene.rig(run.model)?, posed.posing(run.first), run)));
    let accesses = frame.accesses([Write(&posed.memory)]);
    for finds_joints in [false, true] {
        let mut pass = commands.encoder.compute("pose", &accesses);
        pass.bind(commands.pipelines.compute(Program::POSE, &[finds_joints.into()])?, &[]);
        for (rig, posings, run) in runs().filter(|(.., run)| !finds_joints || run.finds_joints) {
            let each = if finds_joints { rig.record.joint_count } else { rig.record.track_count };
            pass.push(&PosePass { rig: rig.record, posings, count: run.count, padding: 0 });
            pass.dispatch(dispatch_rows(run.count.saturating_mul(each).div_ceil(POSE_THREADS), 1));
        }
    }
    let mut pass = commands.encoder.compute("deform", &accesses);
    pass.bind(commands.pipelines.compute(Program::SKINNING, &[])?, &[]);
    for (rig, posings, run) in runs() {
        for part in &rig.parts {
            pass.push(&SkinningPass { posings, count: run.count, ..part.deform });
            pass.dispatch(dispatch_rows(run.count * part.deform.cluster_count, 1));
        }
    }
    for (rig, posings, run) in runs() {
        for attributes in rig.parts.iter().filter_map(|part| part.attributes).map(|it| it.pass) {
            pass.bind(commands.pipelines.compute(Program::MORPH_ATTRIBUTES, &[])?, &[]);
            pass.push(&MorphAttributesPass { posings, count: run.count, ..attributes });
            pass.dispatch(dispatch_rows(run.count * attributes.vertex_count.div_ceil(POSE_THREADS), 1));
        }
    }
    Ok(())
}
