//! The passes of a refit, each with a dispatch for every primitive that needs it.

use std::ops::Range;

use dapple_rhi::Access;
use dapple_shaders::{
    Program, Ref,
    limits::BLOCK_VERTICES,
    shared::{AutoNormalsPass, ConfinePass, CopySplitsPass, RefitPass},
};

use super::RefitPlan;
use crate::{
    Result,
    features::Frame,
    gpu::{Buffer, Commands, Dispatches, Linked, dispatch_rows},
    resident::models::PrimitiveAddresses,
    scene::{PrimitiveId, host_vertex_count},
};

pub(super) const PROGRAMS: [Program; 4] =
    [Program::CONFINE_VERTICES, Program::AUTO_NORMALS, Program::COPY_SPLITS, Program::REFIT_CLUSTERS];

pub(super) struct Work {
    pub jobs: Vec<Job>,
    /// Every job's lists, end to end.
    pub lists: Buffer,
    /// Those that hold the primitives.
    pub buffers: Linked<()>,
}

pub(super) struct Job {
    pub id: PrimitiveId,
    pub is_written: bool,
    pub clusters: Subset,
    /// Blocks of vertices, if it has automatic normals.
    pub normals: Option<Subset>,
}

/// Which of a primitive's clusters or blocks a dispatch is for.
pub(super) enum Subset {
    All,
    /// A range of the frame's lists.
    Listed(Range<usize>),
}

impl Subset {
    pub fn new(indices: Option<Vec<u32>>, lists: &mut Vec<u32>) -> Self {
        let Some(indices) = indices else { return Self::All };
        // The address of a list is promised to be a multiple of 8.
        lists.resize(lists.len().next_multiple_of(2), 0);
        lists.extend(&indices);
        Self::Listed(lists.len() - indices.len()..lists.len())
    }

    /// The list's address, or zero for all `total` of them, and how many there are.
    fn resolve(&self, lists: Ref<u32>, total: usize) -> (Ref<u32>, u32) {
        match self {
            Self::All => (Ref::default(), total as u32),
            Self::Listed(range) => (lists.at(range.start), range.len() as u32),
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Listed(range) if range.is_empty())
    }
}

impl RefitPlan<'_> {
    /// Follows the copies that keep earlier vertices, and comes before the host's passes.
    pub fn upload(&self, commands: &mut Commands, frame: &Frame) {
        let updated = self.own.pending.iter().filter(|(_, it)| it.changes.ranges.iter().any(|it| !it.is_empty()));
        let places = updated.flat_map(|(id, pending)| {
            let places = frame.resident.models[id.model].every_place(&frame.scene.models[id.model], id.index);
            places.map(|placed| (placed, &pending.changes.ranges[..]))
        });
        let updated: Vec<_> = places.collect();
        if updated.is_empty() {
            return;
        }
        let accesses: Vec<_> = updated.iter().map(|(placed, _)| Access::Write(placed.buffer())).collect();
        let mut pass = commands.encoder.transfer("update vertices", &accesses);
        updated.iter().for_each(|(placed, ranges)| pass.upload_ranges(placed.buffer(), &placed.regions(ranges)));
    }

    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(work) = &self.work else { return Ok(()) };
        work.confine(commands, frame)?;
        work.make_normals(commands, frame)?;
        work.copy_splits(commands, frame)?;
        work.refit_clusters(commands, frame)
    }
}

impl Work {
    fn confine(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        if !self.jobs.iter().any(|job| job.is_written) {
            return Ok(());
        }
        let (mut pass, _) = self.begin(commands, frame, "confine vertices");
        for &Job { id, .. } in self.jobs.iter().filter(|job| job.is_written) {
            let PrimitiveAddresses { record: primitive, vertices, .. } = addresses(frame, id);
            let bounds = frame.scene.models[id.model].primitive_bounds[id.index as usize];
            let count = host_vertex_count(frame.scene.primitive(id)) as u32;
            let (low, high) = (bounds.min.into(), bounds.max.into());
            let push = ConfinePass { primitive, vertices, low, high, count, padding: 0 };
            pass.dispatch(Program::CONFINE_VERTICES, &[], &push, dispatch_rows(count.div_ceil(BLOCK_VERTICES), 1))?;
        }
        Ok(())
    }

    fn make_normals(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        if !self.jobs.iter().any(Job::makes_normals) {
            return Ok(());
        }
        let (mut pass, lists) = self.begin(commands, frame, "auto normals");
        for Job { id, normals, .. } in self.jobs.iter().filter(|job| job.makes_normals()) {
            let wedges = frame.resident.models[id.model].geometry.wedges.get(&id.index);
            let Some((wedges, normals)) = wedges.zip(normals.as_ref()) else { continue };
            let PrimitiveAddresses { record: primitive, vertices, .. } = addresses(frame, *id);
            let vertex_count = host_vertex_count(frame.scene.primitive(*id)) as u32;
            let (blocks, count) = normals.resolve(lists, vertex_count.div_ceil(BLOCK_VERTICES) as usize);
            let (starts, wedges) = (wedges.starts, wedges.corners);
            let push = AutoNormalsPass { primitive, vertices, starts, wedges, blocks, count, vertex_count };
            pass.dispatch(Program::AUTO_NORMALS, &[], &push, dispatch_rows(count, 1))?;
        }
        Ok(())
    }

    fn copy_splits(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let count = |job: &Job| frame.scene.primitive(job.id).split_from.len() as u32;
        let jobs = || self.jobs.iter().filter(|job| (job.is_written || job.makes_normals()) && count(job) > 0);
        if jobs().next().is_none() {
            return Ok(());
        }
        let (mut pass, _) = self.begin(commands, frame, "copy split vertices");
        for job @ &Job { id, .. } in jobs() {
            let PrimitiveAddresses { record: primitive, vertices, .. } = addresses(frame, id);
            let sources = frame.resident.models[id.model].placed(&frame.scene.models[id.model], id.index).split_from();
            let push = CopySplitsPass {
                primitive,
                vertices,
                sources,
                count: count(job),
                first_copy: host_vertex_count(frame.scene.primitive(id)) as u32,
            };
            pass.dispatch(Program::COPY_SPLITS, &[], &push, dispatch_rows(push.count.div_ceil(BLOCK_VERTICES), 1))?;
        }
        Ok(())
    }

    /// The pass is there even with no cluster to refit, since it is what later passes wait for.
    fn refit_clusters(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let (mut pass, lists) = self.begin(commands, frame, "refit clusters");
        for Job { id, clusters, .. } in self.jobs.iter().filter(|job| !job.clusters.is_empty()) {
            let PrimitiveAddresses { record: primitive, vertices, .. } = addresses(frame, *id);
            let (clusters, count) = clusters.resolve(lists, frame.scene.primitive(*id).clusters.len());
            let push = RefitPass { primitive, positions: vertices.into(), clusters, count, padding: 0 };
            pass.dispatch(Program::REFIT_CLUSTERS, &[], &push, dispatch_rows(count, 1))?;
        }
        Ok(())
    }

    /// Later passes do not declare a model's geometry, but they do declare the scene's tables or the posed vertices
    /// that those lead to. So writing the tables here puts a barrier, which covers all memory, before each of them.
    fn begin<'c>(&self, commands: &'c mut Commands, frame: &Frame, name: &'static str) -> (Dispatches<'c>, Ref<u32>) {
        let mut pass = commands.pass(name);
        pass.write_linked(&self.buffers);
        pass.write_linked(&frame.scene_buffers.tables);
        let lists = pass.read(&self.lists);
        (pass.compute(), lists)
    }
}

impl Job {
    fn makes_normals(&self) -> bool {
        self.normals.as_ref().is_some_and(|blocks| !blocks.is_empty())
    }
}

fn addresses(frame: &Frame, id: PrimitiveId) -> PrimitiveAddresses {
    frame.resident.models[id.model].geometry.primitives[id.index as usize]
}
