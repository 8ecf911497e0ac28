//! Culls every view of a batch together: groups, then objects, then clusters.

use dapple_shaders::{
    Program,
    limits::{GROUP_OBJECTS, RUNS_PER_WORKGROUP},
    shared::{
        CAMERA_VIEW, CULL_BY_OCCLUSION, CULL_BY_VIEW, CULL_LISTS_LARGE, CULL_NOTES_DRAWN, CULL_SKIPS_DRAWN,
        CULL_SKIPS_GROUPS, CULL_SPARES_LINES, CullPass, NONE,
    },
};

use super::{
    VisibilityPlan,
    batches::{Batch, FirstStep, Phase, Target},
    facets,
};
use crate::{
    Result,
    features::Frame,
    gpu::{Commands, PassBuilder, dispatch_rows},
    resident::materials::flag,
};

const GROUPS_PER_WORKGROUP: u32 = 64;

/// What sizes a step's dispatch.
enum Work {
    /// So many workgroups for each view.
    EachView(u32),
    List(usize),
}

pub(super) fn programs(first: FirstStep) -> impl Iterator<Item = Program> {
    let skipped = match first {
        FirstStep::Groups => 0,
        FirstStep::Objects => 1,
        FirstStep::Clusters { .. } => 2,
    };
    [Program::CULL_GROUPS, Program::CULL_OBJECTS, Program::CULL_CLUSTERS].into_iter().skip(skipped)
}

pub(super) fn record(commands: &mut Commands, frame: &Frame, plan: &VisibilityPlan, batch: &Batch) -> Result<()> {
    let group_count = frame.resident.objects.groups.count();
    let mut step = |name, program: Program, work| {
        let mut pass = commands.pass(name);
        let push = constants(&mut pass, frame, plan, batch);
        let is_last = batch.phase == Phase::Second && program == Program::CULL_CLUSTERS;
        let facets = is_last.then(|| facets::join(&mut pass, frame, plan)).flatten();
        pass.indirect(&frame.lists.headers);
        let mut pass = pass.compute();
        if let Some((list, push)) = facets {
            pass.dispatch_list(Program::STORE_FACETS, &[], &push, &frame.lists, list)?;
        }
        match work {
            Work::EachView(count) => pass.dispatch(program, &[], &push, dispatch_rows(count, batch.views.len() as u32)),
            Work::List(list) => pass.dispatch_list(program, &[], &push, &frame.lists, list),
        }
    };
    match batch.first_step {
        FirstStep::Groups => {
            step("cull groups", Program::CULL_GROUPS, Work::EachView(group_count.div_ceil(GROUPS_PER_WORKGROUP)))?;
            step("cull objects", Program::CULL_OBJECTS, Work::List(batch.lists.surviving_groups))?;
        }
        FirstStep::Objects => step("cull objects", Program::CULL_OBJECTS, Work::EachView(group_count))?,
        FirstStep::Clusters { runs_each } => {
            let workgroups = group_count * GROUP_OBJECTS * runs_each / RUNS_PER_WORKGROUP;
            return step("cull clusters", Program::CULL_CLUSTERS, Work::EachView(workgroups));
        }
    }
    step("cull clusters", Program::CULL_CLUSTERS, Work::List(batch.lists.surviving_runs))
}

fn constants(pass: &mut PassBuilder, frame: &Frame, plan: &VisibilityPlan, batch: &Batch) -> CullPass {
    let has_last_pyramid = plan.own.pyramid_camera.is_some() && plan.second_phase.is_some();
    let tests = match batch.phase {
        _ if !frame.view.cull => 0,
        Phase::First => CULL_BY_VIEW | CULL_NOTES_DRAWN | flag(has_last_pyramid, CULL_BY_OCCLUSION),
        Phase::Second => CULL_BY_VIEW | CULL_BY_OCCLUSION | CULL_SKIPS_DRAWN,
        Phase::FirstPerson | Phase::Shadows => CULL_BY_VIEW,
    };
    let uses_last_pyramid = batch.phase == Phase::First && tests & CULL_BY_OCCLUSION != 0;
    // Both phases must judge a cluster alike, though only one has lists for what is transparent.
    let (groups, is_camera) = (&frame.resident.objects.groups, batch.phase != Phase::Shadows);
    let largest_bias =
        if is_camera { groups.bins_in_use().map(|bin| bin.depth_bias()).fold(0.0, f32::max) } else { 0.0 };
    let fragments = batch.kinds.iter().position(|kind| kind.target == Target::Fragments);
    let lists = pass.write_linked(&frame.lists.first);
    let scene = pass.read_linked(&frame.scene_buffers.tables);
    CullPass {
        objects: scene.objects,
        materials: scene.materials,
        cluster_owners: scene.cluster_owners,
        groups: pass.read(&frame.scene_buffers.groups),
        group_members: pass.read(&frame.scene_buffers.group_members),
        views: pass.read_linked(plan.table_of(batch)),
        survivors: lists.at(batch.lists.surviving_groups),
        cluster_lists: lists.at(batch.lists.first_cluster_list),
        triangle_counts: plan.counters.triangles(pass),
        drawn: plan.counters.drawn_clusters(pass),
        large_clusters: lists.at(plan.facets.clusters.unwrap_or(0)),
        group_count: groups.count(),
        first_view: batch.views.start,
        pyramid_view: if uses_last_pyramid { plan.views.len() as u32 } else { CAMERA_VIEW },
        flags: tests
            | flag(batch.first_step != FirstStep::Groups, CULL_SKIPS_GROUPS)
            | flag(is_camera && groups.has_lines(), CULL_SPARES_LINES)
            | flag(batch.phase == Phase::First && plan.facets.clusters.is_some(), CULL_LISTS_LARGE),
        first_fragment_list: fragments.map_or(NONE, |kind| (kind * groups.bins.len()) as u32),
        runs_each: if let FirstStep::Clusters { runs_each } = batch.first_step { runs_each } else { 0 },
        fixed_function_edge: batch.split.fixed_function_edge(),
        depth_offset: frame.camera.frustum_of(batch.phase == Phase::FirstPerson).depth_offset(largest_bias),
    }
}
