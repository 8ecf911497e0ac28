//! Finds the triangle in each pixel, and the depth in each texel of a shadow map.
//!
//! Every view goes the same way. Culling narrows groups of objects down to objects and then to clusters, through work
//! lists that never leave the device. Two rasterisers draw the survivors: a software one in compute, and the hardware
//! one. The camera is culled in two phases against a depth pyramid (Hi-Z): first against the last frame's, and then,
//! for what that hid, against this frame's. A shadow map may be culled against a pyramid of its receivers.

mod batches;
mod clear;
mod cull;
mod depth_pyramid;
mod feedback;
mod raster_choice;
mod rasterise;

use dapple_rhi::Category;
use dapple_shaders::{
    Program, Ref,
    limits::PYRAMID_TEXEL,
    shared::{self, CAMERA_VIEW, TriangleCounts},
};
use glam::Vec3;

use crate::{
    Error, Result,
    features::{Frame, PipelineNeeds, Prepare, Subject},
    gpu::{Buffer, Commands, Gpu, Linked, Links, PipelineKey},
};
use batches::{Batch, Batcher, Phase};
use feedback::{Feedback, PendingReport};

pub(crate) use depth_pyramid::pyramid_bytes;
pub(crate) use raster_choice::RasterSplit;

/// What one view keeps between frames.
pub(crate) struct ViewVisibility {
    pyramid: Buffer,
    /// The camera that the pyramid was made from, if it holds anything.
    pyramid_camera: Option<shared::View>,
    pub feedback: Feedback,
}

pub(crate) struct VisibilityPlan<'a> {
    own: &'a mut ViewVisibility,
    pub split: RasterSplit,
    /// The camera, and then the shadow views that are drawn.
    views: Vec<shared::View>,
    /// `views` on the device, followed by the last frame's camera. It leads to the visibility buffer and the pyramid.
    camera_table: Linked<Ref<shared::View>>,
    /// The same table, as it leads to the shadow maps and their receivers.
    shadow_table: Linked<Ref<shared::View>>,
    /// With a table of its own, in which the lens stands where the camera would.
    first_person: Option<(Batch, Linked<Ref<shared::View>>)>,
    first_phase: Batch,
    second_phase: Option<Batch>,
    shadow_batches: Vec<Batch>,
    /// The hardware rasteriser's indirect draws.
    draws: Buffer,
    triangle_counts: Buffer,
    /// A bit for each cluster that the camera's first phase drew.
    drawn_clusters: Buffer,
    has_int64_atomics: bool,
    report: Option<PendingReport>,
}

impl ViewVisibility {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let pyramid = Buffer::new(&gpu.device, "depth pyramid", Category::Targets, Self::bytes(size))?;
        Ok(Self { pyramid, pyramid_camera: None, feedback: Feedback::default() })
    }

    pub fn bytes(size: [u32; 2]) -> u64 {
        pyramid_bytes(size, PYRAMID_TEXEL)
    }

    pub fn move_origin(&mut self, to: Vec3) {
        self.pyramid_camera.iter_mut().for_each(|camera| camera.origin = (Vec3::from(camera.origin) - to).into());
    }

    /// Plans the camera's view, and `shadow_views`.
    pub fn prepare(
        &mut self,
        cx: &mut Prepare,
        shadow_views: &Linked<Vec<shared::View>>,
    ) -> Result<VisibilityPlan<'_>> {
        self.feedback.collect()?;
        let Subject { view, resident, targets, camera, .. } = **cx;
        let with_addresses = |record: shared::View, links: &mut Links| shared::View {
            target: links.address(&targets.visibility),
            pyramid: links.address(&self.pyramid),
            pyramid_shift: PYRAMID_TEXEL.ilog2(),
            ..record
        };
        cx.constants.camera = with_addresses(camera.record, &mut cx.links);
        let mut camera_links = Links::default();
        let mut shadow_links = Links::default();
        let mut views = vec![with_addresses(camera.record, &mut camera_links)];
        views.extend(shadow_links.include(shadow_views));
        views[1..].sort_by_key(dispatch_key);

        let mut batcher = Batcher {
            groups: &resident.objects.groups,
            tuning: &cx.gpu.capacities.tuning,
            feedback: cx.has_memory_to_spare.then_some(&self.feedback),
            cull: view.cull,
            lists: &mut cx.lists,
            draws: Vec::new(),
        };
        let first_person = camera.first_person.map(|it| (batcher.camera(&it.record, Phase::FirstPerson), it.record));
        let first_phase = batcher.camera(&camera.record, Phase::First);
        let second_phase = view.cull.then(|| batcher.camera(&camera.record, Phase::Second));
        let shadow_batches = batcher.shadows(&mut views[1..]);
        let draws = batcher.draws;
        cx.statistics.further_batches = shadow_batches.len().saturating_sub(1) as u32;

        // It is always there, so that a view's second frame needs no more memory than its first.
        let pyramid_camera = with_addresses(self.pyramid_camera.unwrap_or(camera.record), &mut camera_links);
        let table = cx.upload("drawn views", &[&views[..], &[pyramid_camera]].concat())?;
        let first_person = first_person.map(|(batch, record)| {
            let table = cx.upload("first-person view", &[with_addresses(record, &mut camera_links)])?;
            Ok::<_, Error>((batch, camera_links.clone().stored_in(&table)))
        });
        let first_person = first_person.transpose()?;
        let mut zeroed = |name, bytes| {
            let buffer = cx.scratch(name, Category::WorkLists, bytes)?;
            cx.uploads.fill(&buffer, bytes, 0);
            Ok::<_, Error>(buffer)
        };
        let plan = VisibilityPlan {
            triangle_counts: zeroed("triangle counts", size_of::<[TriangleCounts; 2]>() as u64)?,
            drawn_clusters: zeroed("drawn clusters", resident.objects.cluster_mask_bytes())?,
            draws: cx.upload("draw commands", &draws)?,
            split: RasterSplit::choose(view.raster, cx.gpu.device.info()),
            has_int64_atomics: cx.gpu.device.info().features.int64_atomics,
            camera_table: camera_links.stored_in(&table),
            shadow_table: shadow_links.stored_in(&table),
            views,
            first_person,
            first_phase,
            second_phase,
            shadow_batches,
            report: None,
            own: self,
        };
        for batch in plan.batches().filter(|batch| !batch.raster_lists.is_empty()) {
            cx.pipelines.extend(cull::programs(batch.skips_groups).map(PipelineKey::from));
            cx.pipelines.extend(rasterise::batch_pipelines(&plan, view, resident, batch));
        }
        Ok(plan)
    }
}

impl VisibilityPlan<'_> {
    /// Fills the visibility buffer.
    pub fn draw_camera(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let camera = [ViewRun { first: CAMERA_VIEW, views: &self.views[..1] }];
        clear::record(commands, &self.camera_table, &camera)?;
        self.first_person.iter().try_for_each(|(batch, _)| self.draw(commands, frame, batch))?;
        self.draw(commands, frame, &self.first_phase)?;
        if let Some(newly_visible) = &self.second_phase {
            depth_pyramid::record(commands, "depth pyramid", &self.camera_table, &camera)?;
            self.draw(commands, frame, newly_visible)?;
        }
        Ok(())
    }

    /// Fills the shadow maps that are stale. Their receivers must have been marked.
    pub fn draw_shadow_views(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let mut runs = Vec::new();
        let mut first = CAMERA_VIEW + 1;
        for views in self.views[1..].chunk_by(|a, b| dispatch_key(a) == dispatch_key(b)) {
            runs.push(ViewRun { first, views });
            first += views.len() as u32;
        }
        let with_receivers: Vec<_> = runs.iter().copied().filter(|run| has_pyramid(&run.views[0])).collect();
        depth_pyramid::record(commands, "receiver pyramids", &self.shadow_table, &with_receivers)?;
        clear::record(commands, &self.shadow_table, &runs)?;
        self.shadow_batches.iter().try_for_each(|batch| self.draw(commands, frame, batch))
    }

    /// Copies back the statistics, and what the tile lists wanted.
    pub fn read_back(&mut self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.report = Some(feedback::record(commands, frame, self)?);
        Ok(())
    }

    pub fn commit(self) {
        self.own.feedback.expect(self.report);
        self.own.pyramid_camera = self.second_phase.map(|_| self.views[0]);
    }

    fn draw(&self, commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
        if batch.raster_lists.is_empty() {
            return Ok(());
        }
        cull::record(commands, frame, self, batch)?;
        rasterise::record(commands, frame, self, batch)
    }

    fn batches(&self) -> impl Iterator<Item = &Batch> {
        let first_person = self.first_person.iter().map(|(batch, _)| batch);
        first_person.chain([&self.first_phase]).chain(&self.second_phase).chain(&self.shadow_batches)
    }

    fn table_of(&self, batch: &Batch) -> &Linked<Ref<shared::View>> {
        match (batch.phase, &self.first_person) {
            (Phase::Shadows, _) => &self.shadow_table,
            (Phase::FirstPerson, Some((_, table))) => table,
            _ => &self.camera_table,
        }
    }
}

/// Consecutive views that one dispatch can take, with one for each Z.
#[derive(Clone, Copy)]
struct ViewRun<'a> {
    /// An index into the table of views.
    first: u32,
    views: &'a [shared::View],
}

/// Views with equal keys can share a dispatch.
fn dispatch_key(view: &shared::View) -> ([u32; 2], bool) {
    (view.size, has_pyramid(view))
}

fn has_pyramid(view: &shared::View) -> bool {
    view.pyramid != Default::default()
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let programs = cull::programs(false).chain([Program::CLEAR, Program::DEPTH_PYRAMID]);
    programs.map(PipelineKey::from).chain(rasterise::pipelines(needs)).collect()
}
