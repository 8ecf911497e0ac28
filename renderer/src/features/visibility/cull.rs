//! Culls every view of a batch together: groups, then instances, then clusters.

use dapple_rhi::Access::{Indirect, Read, Write};
use dapple_shaders::{
    Program,
    shared::{
        CAMERA_VIEW, CULL_BY_OCCLUSION, CULL_BY_VIEW, CULL_NOTES_DRAWN, CULL_SKIPS_DRAWN, CULL_SKIPS_GROUPS, CullPass,
        DrawCommand, WorkList,
    },
};

use super::batches::{Batch, Phase};
use crate::{
    Result,
    frame::{Commands, Frame},
    gpu::{dispatch_rows, list_offset},
};

const GROUPS_PER_WORKGROUP: u32 = 64;

enum Work {
    Direct([u32; 3]),
    Listed(usize),
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
    if batch.raster_lists.is_empty() {
        return Ok(());
    }
    let (memory, push) = (frame.memory, constants(frame, batch));
    let accesses = frame.accesses([
        Read(&frame.targets.pyramid),
        Read(&memory.receivers),
        Indirect(&memory.lists),
        Write(&memory.lists),
        Write(&memory.items),
        Write(&memory.draws),
        Write(&memory.triangle_counts),
        Write(&memory.drawn_clusters),
    ]);
    let for_each_view = |workgroups| Work::Direct(dispatch_rows(workgroups, batch.views.len() as u32));
    let groups = ("cull groups", Program::CULL_GROUPS, for_each_view(push.group_count.div_ceil(GROUPS_PER_WORKGROUP)));
    let instances = if batch.skips_groups { for_each_view(push.group_count) } else { Work::Listed(batch.survivors) };
    let steps = (!batch.skips_groups).then_some(groups).into_iter().chain([
        ("cull instances", Program::CULL_OBJECTS, instances),
        ("cull clusters", Program::CULL_CLUSTERS, Work::Listed(batch.survivors + 1)),
    ]);
    for (name, program, work) in steps {
        let mut pass = commands.encoder.compute(name, &accesses);
        pass.bind(commands.pipelines.compute(program, &[])?, &[]);
        pass.push(&push);
        match work {
            Work::Direct(workgroups) => pass.dispatch(workgroups),
            Work::Listed(list) => pass.dispatch_indirect(&memory.lists, list_offset(list)),
        }
    }
    Ok(())
}

fn constants(Frame { view, plan, scene, memory, targets, .. }: &Frame, batch: &Batch) -> CullPass {
    let last_camera = plan.drawn_views.len() as u32;
    let (flags, pyramid_view) = match (batch.phase, targets.pyramid_camera) {
        _ if !view.cull => (0, CAMERA_VIEW),
        (Phase::First, Some(_)) => (CULL_BY_VIEW | CULL_BY_OCCLUSION | CULL_NOTES_DRAWN, last_camera),
        (Phase::First, None) => (CULL_BY_VIEW | CULL_NOTES_DRAWN, CAMERA_VIEW),
        (Phase::Second, _) => (CULL_BY_VIEW | CULL_BY_OCCLUSION | CULL_SKIPS_DRAWN, CAMERA_VIEW),
        (Phase::Shadows, _) => (CULL_BY_VIEW, CAMERA_VIEW),
    };
    let (groups, group_members) = scene.group_tables();
    CullPass {
        scene: scene.tables(),
        groups,
        group_members,
        views: memory.drawn_views.address().into(),
        survivors: memory.lists.at::<WorkList, _>(batch.survivors),
        cluster_lists: memory.lists.at::<WorkList, _>(batch.cluster_lists()),
        draws: memory.draws.at::<DrawCommand, _>(batch.first_draw),
        triangle_counts: memory.triangle_counts.address().into(),
        drawn: memory.drawn_clusters.address().into(),
        group_count: scene.groups.groups.len() as u32,
        first_view: batch.views.start,
        pyramid_view,
        flags: flags | if batch.skips_groups { CULL_SKIPS_GROUPS } else { 0 },
        fixed_function_edge: plan.fixed_function_edge,
        padding: 0,
    }
}
