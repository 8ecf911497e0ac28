//! Culls every view of a batch together: groups, then instances, then clusters.

use dapple_rhi::Access::{Indirect, Read, Write};
use dapple_shaders::{
    Program,
    limits::DISPATCH_ROW,
    shared::{CULL_BY_OCCLUSION, CULL_BY_VIEW, CULL_NOTES_DRAWN, CULL_SKIPS_DRAWN, CullPass, DrawCommand, WorkList},
};

use super::{Commands, Frame, batches::Batch, memory::list_offset};
use crate::Result;

const GROUPS_PER_WORKGROUP: u32 = 64;

pub(super) fn record(commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
    if batch.raster_lists.is_empty() {
        return Ok(());
    }
    let (memory, push) = (frame.memory, constants(frame, batch));
    let accesses = frame.accesses([
        Read(&frame.targets.pyramid),
        Indirect(&memory.lists),
        Write(&memory.lists),
        Write(&memory.items),
        Write(&memory.draws),
        Write(&memory.triangle_counts),
        Write(&memory.drawn_clusters),
    ]);
    let steps = [
        ("cull groups", Program::CullGroups, None),
        ("cull instances", Program::CullInstances, Some(batch.survivors)),
        ("cull clusters", Program::CullClusters, Some(batch.survivors + 1)),
    ];
    for (name, program, list) in steps {
        let mut pass = commands.encoder.compute(name, &accesses);
        pass.bind(commands.pipelines.compute(program, &[])?, &[]);
        pass.push(&push);
        if let Some(list) = list {
            pass.dispatch_indirect(&memory.lists, list_offset(list));
        } else {
            let workgroups = push.group_count.div_ceil(GROUPS_PER_WORKGROUP);
            pass.dispatch([workgroups.min(DISPATCH_ROW), workgroups.div_ceil(DISPATCH_ROW), batch.views.len() as u32]);
        }
    }
    Ok(())
}

fn constants(Frame { view, plan, scene, memory, targets, .. }: &Frame, batch: &Batch) -> CullPass {
    let (flags, pyramid_view) = match (view.cull, batch.is_second_phase, targets.pyramid_camera) {
        (false, ..) => (0, 0),
        (true, true, _) => (CULL_BY_VIEW | CULL_BY_OCCLUSION | CULL_SKIPS_DRAWN, 0),
        (true, false, Some(_)) => (CULL_BY_VIEW | CULL_BY_OCCLUSION | CULL_NOTES_DRAWN, plan.drawn_views.len() as u32),
        (true, false, None) => (CULL_BY_VIEW | CULL_NOTES_DRAWN, 0),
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
        pyramid: targets.pyramid.address().into(),
        drawn: memory.drawn_clusters.address().into(),
        group_count: scene.groups.groups.len() as u32,
        first_view: batch.views.start,
        pyramid_view,
        flags,
        fixed_function_edge: plan.fixed_function_edge,
        padding: 0,
    }
}
