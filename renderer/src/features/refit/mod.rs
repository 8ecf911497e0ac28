//! Brings edited meshes up to date on the device, at the start of a frame.
//!
//! The vertices that the host has updated are uploaded, and its passes may then write more. What follows from the
//! positions is made here in compute, and only near those that have moved: automatic normals, and each cluster's AABB
//! and longest edge. Every later pass then reads the mesh like any other.

mod passes;

use std::collections::BTreeMap;

use crate::{
    Result,
    features::{PipelineNeeds, Prepare, Subject},
    gpu::{Gpu, Links, PipelineKey},
    resident::{ResidentScene, models::upload_in_steps},
    scene::{EditedPrimitive, PrimitiveId, Scene, VertexChanges},
};
use passes::{Job, PROGRAMS, Subset, Work};

/// The edits that no submitted frame has taken in yet.
#[derive(Default)]
pub(crate) struct Refit {
    pending: BTreeMap<PrimitiveId, Pending>,
}

#[derive(Default)]
struct Pending {
    /// The model's contents that were edited. They may have been replaced since.
    asset: u64,
    changes: VertexChanges,
}

pub(crate) struct RefitPlan<'a> {
    own: &'a mut Refit,
    work: Option<Work>,
}

impl Refit {
    /// For a new device, which has every edited primitive's vertices and nothing that follows from them.
    pub fn new(scene: &Scene, resident: &ResidentScene) -> Self {
        let mut refit = Self::default();
        scene.every_edited().for_each(|id| refit.restart(resident, id));
        refit
    }

    pub fn note(&mut self, resident: &ResidentScene, id: PrimitiveId, changes: VertexChanges) {
        if changes.is_empty() {
            return;
        }
        let asset = resident.models[id.model].asset;
        let pending = self.pending.entry(id).or_default();
        if pending.asset != asset {
            *pending = Pending { asset, ..Pending::default() };
        }
        pending.changes.add(changes);
    }

    /// The primitive has just been uploaded whole.
    pub fn restart(&mut self, resident: &ResidentScene, id: PrimitiveId) {
        self.pending.remove(&id);
        self.note(resident, id, VertexChanges::everywhere());
    }

    /// For when a frame has no room to stage them all at once. They then have no motion.
    pub fn upload_ahead(&mut self, gpu: &mut Gpu, scene: &Scene, resident: &ResidentScene) -> Result<()> {
        self.forget_replaced(resident);
        for (id, Pending { changes, .. }) in &mut self.pending {
            for placed in resident.models[id.model].every_place(&scene.models[id.model], id.index) {
                upload_in_steps(gpu, placed.buffer(), placed.regions(&changes.ranges))?;
            }
            *changes = VertexChanges { is_written: changes.is_written, ..VertexChanges::everywhere() };
        }
        Ok(())
    }

    pub fn prepare(&mut self, cx: &mut Prepare) -> Result<RefitPlan<'_>> {
        let Subject { scene, resident, .. } = **cx;
        self.forget_replaced(resident);
        if self.pending.is_empty() {
            return Ok(RefitPlan { own: self, work: None });
        }
        let mut links = Links::default();
        let mut lists = Vec::new();
        let mut jobs = Vec::with_capacity(self.pending.len());
        for (&id, Pending { changes, .. }) in &self.pending {
            let Some(EditedPrimitive { blocks, has_auto_normals, .. }) = scene.edited(id) else { continue };
            for placed in resident.models[id.model].every_place(&scene.models[id.model], id.index) {
                links.address::<u64>(placed.buffer());
                cx.statistics.uploaded_bytes +=
                    placed.regions(&changes.ranges).iter().map(|it| it.1.len() as u64).sum::<u64>();
            }

            let blocks = blocks.as_ref().filter(|_| !changes.is_everywhere);
            let clusters = Subset::new(blocks.and_then(|it| it.clusters_of(changes.moved())), &mut lists);
            let near = || Subset::new(blocks.and_then(|it| it.neighbours_of(changes.moved())), &mut lists);
            jobs.push(Job { id, is_written: changes.is_written, clusters, normals: has_auto_normals.then(near) });
        }
        cx.statistics.uploaded_bytes += size_of_val(&lists[..]) as u64;
        let work = Work { jobs, lists: cx.upload("refitted clusters", &lists)?, buffers: links.with(()) };
        Ok(RefitPlan { own: self, work: Some(work) })
    }

    fn forget_replaced(&mut self, resident: &ResidentScene) {
        self.pending.retain(|id, pending| resident.models.get(id.model).is_some_and(|it| it.asset == pending.asset));
    }
}

impl RefitPlan<'_> {
    pub fn commit(self) {
        self.own.pending.clear();
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    PROGRAMS.into_iter().filter(|_| needs.has_edited_meshes).map(PipelineKey::from).collect()
}
