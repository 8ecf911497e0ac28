//! Culls every view of a batch together: groups, then objects, then the runs of large ones, then clusters.

use dapple_shaders::{
    Program,
    shared::{
        CAMERA_VIEW, CULL_BY_OCCLUSION, CULL_BY_VIEW, CULL_LISTS_BRANCHES, CULL_LISTS_LARGE, CULL_NOTES_DRAWN,
        CULL_REQUESTS_PAGES, CULL_SKIPS_DRAWN, CULL_SKIPS_GROUPS, CULL_SPARES_LINES, CullPass, NONE,
    },
};

use super::{
    Stage,
    batches::{Batch, FirstStep, Phase, Target},
    facets,
};
use crate::{
    Result,
    gpu::{Commands, PassBuilder, PipelineKey},
    resident::materials::flag,
};

pub(super) fn pipelines(first: FirstStep, has_branches: bool, phase: Phase) -> impl Iterator<Item = PipelineKey> {
    steps(first, has_branches).map(move |(_, program)| pipeline(program, phase))
}

fn steps(first: FirstStep, has_branches: bool) -> impl Iterator<Item = (&'static str, Program)> {
    let skipped = match first {
        FirstStep::Groups => 0,
        FirstStep::Objects => 1,
        FirstStep::Clusters { .. } => 2,
    };
    let all = [
        ("cull groups", Program::CULL_GROUPS),
        ("cull objects", Program::CULL_OBJECTS),
        ("cull runs", Program::CULL_RUNS),
        ("cull clusters", Program::CULL_CLUSTERS),
    ];
    all.into_iter().skip(skipped).filter(move |step| has_branches || step.1 != Program::CULL_RUNS)
}

fn pipeline(program: Program, phase: Phase) -> PipelineKey {
    PipelineKey::new(program, [(phase == Phase::Shadows).into()])
}

pub(super) fn record(commands: &mut Commands, stage: Stage, batch: &Batch) -> Result<()> {
    let Stage { frame, plan, .. } = stage;
    for (index, (name, program)) in steps(batch.first_step, batch.has_branches).enumerate() {
        let mut pass = commands.pass(if batch.phase == Phase::Shadows { "cull casters" } else { name });
        let push = constants(&mut pass, stage, batch);
        let is_last = batch.phase == Phase::Second && program == Program::CULL_CLUSTERS;
        let facets = is_last.then(|| facets::join(&mut pass, frame, plan)).flatten();
        pass.indirect(&frame.lists.headers);
        let mut pass = pass.compute();
        if let Some((list, push)) = facets {
            pass.dispatch_list(Program::STORE_FACETS, &[], &push, &frame.lists, list)?;
        }
        let list = match index {
            0 => batch.view_list,
            _ if program == Program::CULL_OBJECTS => Some(batch.lists.surviving_groups),
            _ if program == Program::CULL_RUNS => Some(batch.lists.surviving_branches),
            _ => Some(batch.lists.surviving_runs),
        };
        let key = pipeline(program, batch.phase);
        match list {
            Some(list) => pass.dispatch_list(key, &[], &push, &frame.lists, list)?,
            None => pass.dispatch(key, &[], &push, batch.first_step.workgroups(&frame.resident.objects.groups))?,
        }
    }
    Ok(())
}

pub(super) fn counting_pipeline() -> PipelineKey {
    pipeline(Program::COUNT_IDS, Phase::First)
}

/// For the objects that a batch's lens shows.
pub(super) fn count_ids(commands: &mut Commands, stage: Stage, batch: &Batch) -> Result<()> {
    let mut pass = commands.pass("number clusters");
    let push = constants(&mut pass, stage, batch);
    pass.dispatch(counting_pipeline(), &[], &push, FirstStep::Objects.workgroups(&stage.frame.resident.objects.groups))
}

fn constants(pass: &mut PassBuilder, stage: Stage, batch: &Batch) -> CullPass {
    let Stage { frame, plan, table, casters, .. } = stage;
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
    let has_second_target =
        batch.lists.raster.iter().any(|it| matches!(it.key.target, Target::Fragments | Target::Tints));
    let lists = pass.write_linked(&frame.lists.first);
    let scene = pass.read_linked(&frame.scene_buffers.tables);
    CullPass {
        objects: scene.objects,
        materials: scene.materials,
        ids: if is_camera { pass.write_linked(&plan.ids.record) } else { pass.read_linked(&plan.ids.record) },
        groups: pass.read(&frame.scene_buffers.groups),
        group_members: pass.read(&frame.scene_buffers.group_members),
        views: if is_camera { pass.read_linked(table) } else { pass.write_linked(table) },
        casters: casters.map(|it| pass.read_linked(it)).unwrap_or_default(),
        survivors: lists.at(batch.lists.surviving_groups),
        cluster_lists: lists.at(batch.lists.first_cluster_list),
        triangle_counts: plan.counters.triangles(pass),
        large_clusters: lists.at(plan.facets.clusters.unwrap_or(0)),
        group_count: groups.count(),
        first_view: CAMERA_VIEW + u32::from(!is_camera),
        pyramid_view: if uses_last_pyramid { CAMERA_VIEW + 1 } else { CAMERA_VIEW },
        flags: tests
            | flag(batch.phase != Phase::First || plan.second_phase.is_none(), CULL_REQUESTS_PAGES)
            | flag(batch.first_step != FirstStep::Groups, CULL_SKIPS_GROUPS)
            | flag(batch.has_branches, CULL_LISTS_BRANCHES)
            | flag(is_camera && groups.has_lines(), CULL_SPARES_LINES)
            | flag(batch.phase == Phase::First && plan.facets.clusters.is_some(), CULL_LISTS_LARGE),
        first_fragment_list: if has_second_target { groups.bins.len() as u32 } else { NONE },
        runs_each: if let FirstStep::Clusters { runs_each } = batch.first_step { runs_each } else { 0 },
        fixed_function_edge: batch.split.fixed_function_edge(),
        depth_offset: frame.camera.frustum_of(batch.phase == Phase::FirstPerson).depth_offset(largest_bias),
    }
}
