//! Finds the triangle in each pixel, and the depth in each texel of a shadow map.
//!
//! Every view goes the same way. Culling narrows groups of objects down to objects and then to the clusters of their
//! cuts, through work lists that never leave the device. Two rasterisers draw the survivors: a software one in compute, and the hardware
//! one. The camera is culled in two phases against a depth pyramid (Hi-Z): first against the last frame's, and then,
//! for what that hid, against this frame's. Shadow views are made on the device by `shadows`, and are culled
//! against the pages that are wanted of them, or against a pyramid of their receivers.
//!
//! Transparent surfaces go the same way too. Their texels of full alpha are drawn with the opaque ones, and once the
//! visibility buffer is whole, what lies in front of it is gathered as fragments for `transparency` to sort.

mod attachments;
mod batches;
mod clear;
mod counters;
mod cull;
mod depth_pyramid;
mod facets;
mod feedback;
mod hardware;
mod ids;
mod lists;
mod occlusion;
mod passes;
mod raster_choice;
mod raster_pipelines;
mod software;

use std::ops::Range;

use dapple_rhi::Category;
use dapple_shaders::{Program, Ref, limits::PYRAMID_TEXEL, shared};
use glam::Vec3;

use crate::{
    DeviceInfo, Error, Result, View,
    features::{Frame, PipelineNeeds, Prepare, Purpose, Subject},
    gpu::{Buffer, Commands, Gpu, Linked, Links, PipelineKey},
};
use attachments::CameraAttachments;
use batches::{Batch, Batcher, FirstStep, Phase};
use depth_pyramid::pyramid_bytes;
use facets::Facets;
use feedback::{Feedback, PendingReport};
use ids::{ClusterIds, Numbering};
use lists::ListLayout;
use passes::Stage;
use raster_pipelines::Drawn;

pub(crate) use counters::CounterBuffer;
pub(crate) use feedback::FragmentDemand;
pub(crate) use raster_choice::RasterSplit;

/// What one view keeps between frames.
pub(crate) struct ViewVisibility {
    pyramid: Buffer,
    /// The camera that the pyramid was made from, if it holds anything.
    pyramid_camera: Option<shared::View>,
    attachments: Option<CameraAttachments>,
    pub feedback: Feedback,
}

/// The views that the device will make for this frame's shadows.
pub(crate) struct ShadowViews {
    /// Where their table starts, in the buffer that also holds their tables of pages and their pyramids. The first is
    /// at its second place.
    pub table: (Buffer, u64),
    /// What those tables lead to, once it has its memory.
    pub pool: Option<Buffer>,
    /// How many there can be, and about how many there are when every page is drawn.
    pub most: u32,
    pub likely: u32,
    pub casters: Linked<Ref<shared::Casters>>,
    /// It starts with the `PageCounts`, which are read back with the rest.
    pub counts: Buffer,
}

pub(crate) struct VisibilityPlan<'a> {
    own: &'a mut ViewVisibility,
    pub split: RasterSplit,
    camera: shared::View,
    /// That on the device, followed by the last frame's camera. It leads to the visibility buffer and the pyramid.
    camera_table: Linked<Ref<shared::View>>,
    /// With a table of its own, in which the lens stands where the camera would.
    first_person: Option<(Batch, Linked<Ref<shared::View>>)>,
    first_phase: Batch,
    second_phase: Option<Batch>,
    shadows: Option<Batch>,
    page_counts: Option<Buffer>,
    /// The hardware rasteriser's indirect draws.
    draws: Buffer,
    /// Where its work lists end among the frame's, which of them are the camera's, and how many draws are.
    list_count: usize,
    camera_lists: Range<usize>,
    camera_draws: usize,
    pub counters: CounterBuffer,
    ids: ClusterIds,
    facets: Facets,
    keeps_pyramid: bool,
    has_int64_atomics: bool,
    report: Option<PendingReport>,
}

impl ViewVisibility {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let pyramid = Buffer::new(&gpu.device, "depth pyramid", Category::Targets, pyramid_bytes(size))?;
        Ok(Self { pyramid, pyramid_camera: None, attachments: None, feedback: Feedback::default() })
    }

    /// What no frame of a view can do without.
    pub fn least_bytes(view: &View, device: &DeviceInfo) -> u64 {
        let split = RasterSplit::choose(view.raster, device);
        let of_camera = u64::from(split.uses_fixed_function()) * CameraAttachments::BYTES_PER_PIXEL * view.pixels();
        pyramid_bytes(view.size()) + of_camera
    }

    pub fn move_origin(&mut self, to: Vec3) {
        self.pyramid_camera.iter_mut().for_each(|camera| camera.origin = (Vec3::from(camera.origin) - to).into());
    }

    /// The next frame culls, and sizes its lists, as a first one does.
    pub fn forget_frames(&mut self) {
        self.pyramid_camera = None;
        self.feedback.forget_sizes();
    }

    pub fn release_attachments(&mut self) {
        self.attachments = None;
    }

    /// Plans the camera's view, and those that `shadows` will make.
    pub fn prepare(&mut self, cx: &mut Prepare, shadows: Option<&ShadowViews>) -> Result<VisibilityPlan<'_>> {
        self.feedback.collect()?;
        let Subject { view, resident, targets, camera, scene_buffers, .. } = **cx;
        let has_two_phases = view.cull && occlusion::is_worth_culling(cx, &cx.gpu.capacities.tuning);
        let with_addresses = |record: shared::View, links: &mut Links| shared::View {
            target: links.address(&targets.visibility),
            pyramid: if has_two_phases { links.address(&self.pyramid) } else { Default::default() },
            streams: scene_buffers.streams,
            pyramid_shift: PYRAMID_TEXEL.ilog2(),
            ..record
        };
        cx.constants.camera = with_addresses(camera.record, &mut cx.links);

        let (has_tints, first_list) = (cx.has_tints(), cx.lists.next());
        let device = cx.gpu.device.info();
        let split = RasterSplit::choose(view.raster, device);
        let (numbering, bound) = (Numbering::new(cx), cx.cut_bound);
        cx.statistics.detail_coarsening = bound.coarsening;
        let layout = ListLayout {
            tuning: &cx.gpu.capacities.tuning,
            feedback: cx.has_memory_to_spare.then_some(&self.feedback),
            bound,
            ids: numbering.capacity,
            largest_index: device.largest_index,
            lists: &mut cx.lists,
            draws: Vec::new(),
        };
        let mut batcher =
            Batcher { groups: &resident.objects.groups, most_clusters: resident.objects.most_clusters, layout };
        let first_person =
            camera.first_person.map(|it| (batcher.camera(view.size(), Phase::FirstPerson, true, split), it.record));
        let first_phase = batcher.camera(view.size(), Phase::First, !has_two_phases, split);
        let second_phase = has_two_phases.then(|| batcher.camera(view.size(), Phase::Second, true, split));
        let (camera_lists, camera_draws) = (first_list..batcher.layout.lists.next(), batcher.layout.draws.len());
        let shadow_batch =
            shadows.map(|it| batcher.shadows(it, has_tints, RasterSplit::for_shadows(view.raster, device)));
        let draws = batcher.layout.draws;

        // The second is always there, so that a view's second frame needs no more memory than its first.
        let mut camera_links = Links::default();
        let cameras = [camera.record, self.pyramid_camera.unwrap_or(camera.record)];
        let table = cx.upload("drawn views", &cameras.map(|record| with_addresses(record, &mut camera_links)))?;
        let first_person = first_person.map(|(batch, record)| {
            let table = cx.upload("first-person view", &[with_addresses(record, &mut camera_links)])?;
            Ok::<_, Error>((batch, camera_links.clone().stored_in(&table)))
        });
        let first_person = first_person.transpose()?;
        self.attachments.take_if(|_| !split.uses_fixed_function());
        if split.uses_fixed_function() && self.attachments.is_none() {
            self.attachments = Some(CameraAttachments::new(cx.gpu, view.size())?);
        }
        let counters = CounterBuffer::new(cx, numbering.zeroed_bytes())?;
        let plan = VisibilityPlan {
            ids: ClusterIds::new(cx, numbering, &counters)?,
            facets: Facets::new(cx, &counters)?,
            counters,
            draws: cx.upload("draw commands", &draws)?,
            list_count: cx.lists.next(),
            camera_lists,
            camera_draws,
            split,
            has_int64_atomics: cx.gpu.device.info().features.int64_atomics,
            keeps_pyramid: has_two_phases && cx.purpose != Purpose::Counting,
            camera: camera.record,
            camera_table: camera_links.stored_in(&table),
            first_person,
            first_phase,
            second_phase,
            shadows: shadow_batch,
            page_counts: shadows.map(|it| it.counts.clone()),
            report: None,
            own: self,
        };
        // A later frame may turn to two phases, and must not stall then.
        cx.pipelines.extend(view.cull.then(|| Program::DEPTH_PYRAMID.into()));
        for batch in plan.batches().filter(|batch| !batch.lists.raster.is_empty()) {
            cx.pipelines.extend(cull::pipelines(batch.first_step, batch.has_branches, batch.phase));
            for list in &batch.lists.raster {
                let drawn =
                    Drawn { view, bin: list.key.bin, shader: resident.materials.custom.shader(list.key.bin.custom) };
                drawn.add_pipelines(list, cx.gpu.device.info(), &mut cx.pipelines);
            }
        }
        Ok(plan)
    }
}

impl ShadowViews {
    /// The views, as they lead to their pages.
    fn table(&self) -> Linked<Ref<shared::View>> {
        let mut links = Links::default();
        self.pool.iter().for_each(|pool| _ = links.address::<u64>(pool));
        let first = links.address::<Ref<_>>(&self.table.0).after(self.table.1);
        links.with(first)
    }
}

impl VisibilityPlan<'_> {
    /// How many transparent fragments the latest frame to report had.
    pub fn fragment_demand(&self) -> Option<FragmentDemand> {
        self.own.feedback.fragments()
    }

    /// Copies back the statistics, and how much room was wanted.
    pub fn read_back(&mut self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.report = Some(feedback::record(commands, frame, self)?);
        Ok(())
    }

    pub fn commit(self) {
        self.own.feedback.expect(self.report);
        self.own.pyramid_camera = self.keeps_pyramid.then_some(self.camera);
    }

    fn world_batches(&self) -> impl Iterator<Item = &Batch> + Clone {
        [&self.first_phase].into_iter().chain(&self.second_phase)
    }

    /// The first-person lens's comes last, since the hardware gives up the world's depths for it.
    fn camera_batches(&self) -> impl Iterator<Item = &Batch> {
        self.world_batches().chain(self.first_person.iter().map(|(batch, _)| batch))
    }

    fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.camera_batches().chain(&self.shadows)
    }

    fn table_of(&self, batch: &Batch) -> &Linked<Ref<shared::View>> {
        match (batch.phase, &self.first_person) {
            (Phase::FirstPerson, Some((_, table))) => table,
            _ => &self.camera_table,
        }
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let phases = [Phase::First].into_iter().chain(needs.view.shadows.then_some(Phase::Shadows));
    let others = [Program::CLEAR, Program::DEPTH_PYRAMID, Program::STORE_FACETS].map(PipelineKey::from);
    phases
        .flat_map(|phase| cull::pipelines(FirstStep::Groups, true, phase))
        .chain(ids::pipelines())
        .chain(others)
        .chain(raster_pipelines::pipelines(needs))
        .collect()
}
