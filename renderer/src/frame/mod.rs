//! The frame, as three lists: prepare, record, commit.
//!
//! This is the one place that knows every feature. It calls them in written order, and hands each the results of those
//! that it depends on. There is no graph compiler: barriers follow from what each pass declares.

mod changes;
mod demand;
mod paging;
mod state;
mod submit;

use std::sync::Arc;

use crate::{
    Point, Result, View,
    features::{
        Frame, PipelineNeeds, Prepare, Purpose,
        deform::{self, Deform, DeformPlan},
        host::{HeldPass, HostPlan, PassResources},
        lighting::{self, Environments, LightingPlan, ResidentEnvironment},
        outputs::{self, Canvases, OutputsPlan, ViewOutputs, debug_view},
        overlays::{self, LineLayer, Overlays, OverlaysPlan},
        page_requests::{PageRequests, PageRequestsPlan},
        post::{
            self, Accumulation, HistogramPlan, Histograms, MotionPlan, Taa, TaaPlan, VertexCopies, VertexCopiesPlan,
            ViewMotion, tonemap,
        },
        refit::{self, Refit, RefitPlan},
        shadows::{self, ShadowPlan, Shadows, ViewShadows},
        transparency::{self, Between, TransparencyPlan, ViewTransparency},
        visibility::{self, ViewVisibility, VisibilityPlan},
    },
    gpu::{Commands, Gpu, PipelineKey},
    resident::PROGRAMS,
};

pub(crate) use demand::Demand;
pub(crate) use state::DeviceState;
pub(crate) use submit::Job;

/// What the features keep on one device, for all views.
#[derive(Default)]
pub(crate) struct Features {
    pub refit: Refit,
    pub deform: Deform,
    pub shadows: Shadows,
    pub environments: Environments,
    pub overlays: Overlays,
    pub host: PassResources,
    pub vertex_copies: VertexCopies,
    pub canvases: Canvases,
    pub page_requests: PageRequests,
}

/// What the features keep for one view, at one size.
pub(crate) struct ViewFeatures {
    pub visibility: ViewVisibility,
    pub shadows: ViewShadows,
    pub environment: Option<Arc<ResidentEnvironment>>,
    pub transparency: ViewTransparency,
    pub line_layer: Option<LineLayer>,
    pub outputs: ViewOutputs,
    pub histograms: Histograms,
    pub motion: ViewMotion,
    pub taa: Taa,
}

/// What each feature has decided for one sample.
struct Plans<'a> {
    vertex_copies: VertexCopiesPlan<'a>,
    refit: RefitPlan<'a>,
    deform: DeformPlan<'a>,
    transparency: Option<TransparencyPlan<'a>>,
    shadows: ShadowPlan<'a>,
    visibility: VisibilityPlan<'a>,
    lighting: LightingPlan,
    overlays: OverlaysPlan<'a>,
    host: HostPlan<'a>,
    outputs: OutputsPlan<'a>,
    histogram: HistogramPlan<'a>,
    accumulation: Accumulation,
    motion: MotionPlan<'a>,
    taa: TaaPlan<'a>,
    page_requests: PageRequestsPlan<'a>,
}

/// Takes all the memory that the frame needs. A refusal here leaves the view's last picture as it was.
fn prepare<'a>(
    cx: &mut Prepare,
    shared: &'a mut Features,
    own: &'a mut ViewFeatures,
    passes: &'a mut [HeldPass],
) -> Result<Plans<'a>> {
    shared.environments.hold(cx.gpu, cx.view, &mut own.environment)?;
    let vertex_copies = shared.vertex_copies.prepare(cx)?;
    let refit = shared.refit.prepare(cx)?;
    let deform = shared.deform.prepare(cx)?;
    let mut shadows = shared.shadows.prepare(cx, &mut own.shadows)?;
    let visibility = own.visibility.prepare(cx, shadows.views())?;
    let transparency = own.transparency.prepare(cx, visibility.fragment_demand())?;
    let transparent_lobes = transparency.as_ref().map_or(0, TransparencyPlan::lobes);
    let lighting = lighting::prepare(cx, own.environment.as_deref(), &shadows.lights, transparent_lobes)?;
    let overlays = shared.overlays.prepare(cx, &mut own.line_layer)?;
    let host = shared.host.prepare(cx, passes)?;
    let outputs = own.outputs.prepare(cx, |is_last_sample| host.wanted_outputs(is_last_sample))?;
    let histogram = own.histograms.prepare(cx)?;
    let accumulation = Accumulation::prepare(cx)?;
    let motion = own.motion.prepare(cx)?;
    let taa = own.taa.prepare(cx)?;
    let page_requests = shared.page_requests.prepare(cx);
    shadows.take_pool(cx)?;
    Ok(Plans {
        vertex_copies,
        refit,
        deform,
        transparency,
        shadows,
        visibility,
        lighting,
        overlays,
        host,
        outputs,
        histogram,
        accumulation,
        motion,
        taa,
        page_requests,
    })
}

fn record(commands: &mut Commands, frame: &Frame, plans: &mut Plans) -> Result<()> {
    let mut host = |commands: &mut Commands, point| plans.host.record(commands, frame, plans.outputs.images(), point);
    frame.uploads.record(commands);
    plans.page_requests.open(commands);
    frame.resident.objects.scatter(commands)?;
    plans.deform.completions.record(commands, frame)?;
    plans.vertex_copies.record(commands)?;
    plans.refit.upload(commands, frame);
    if frame.sample == 0 {
        host(commands, Point::BeforeFrame)?;
    }
    plans.refit.record(commands, frame)?;
    plans.deform.record(commands, frame)?;
    plans.lighting.cull_lights(commands, frame)?;
    plans.visibility.draw_camera(commands, frame)?;
    let transparency = plans.transparency.as_ref();
    transparency.iter().try_for_each(|plan| plan.gather(commands, frame, &plans.visibility))?;
    if frame.purpose == Purpose::Counting {
        return plans.visibility.read_back(commands, frame);
    }
    transparency.iter().try_for_each(|plan| plan.sort(commands, frame, &plans.visibility))?;
    plans.lighting.bin_lights(commands, frame)?;
    plans.shadows.record(commands, frame, &plans.visibility)?;
    plans.overlays.decals.record(commands, frame)?;
    plans.lighting.shade(commands, frame)?;
    plans.outputs.record(commands, frame)?;
    plans.motion.record(commands, frame, plans.outputs.images().motion.as_ref())?;
    host(commands, Point::AfterOpaque)?;
    let sprites = &plans.overlays.sprites;
    sprites.sort(commands, frame)?;
    let followed = transparency.and_then(|plan| plan.followed.as_ref());
    if let Some(plan) = transparency {
        let between: Between = &|commands, round| sprites.draw_among(commands, frame, round);
        plan.record(
            commands,
            frame,
            &plans.visibility,
            plans.outputs.picked(),
            (!sprites.is_empty()).then_some(between),
        )?;
        plans.outputs.record_transparent(commands, frame)?;
        plans.motion.record_transparent(commands, frame, plans.outputs.images().motion.as_ref(), followed)?;
    }
    sprites.draw_elsewhere(commands, frame, transparency.map(TransparencyPlan::outside).as_ref())?;
    host(commands, Point::AfterTransparent)?;
    plans.histogram.record(commands, frame)?;
    if frame.purpose == Purpose::Picture {
        debug_view::record(commands, frame, plans.visibility.split)?;
        plans.accumulation.record(commands, frame)?;
        if frame.is_last_sample() {
            plans.taa.record(commands, frame, plans.motion.previous.as_ref(), followed)?;
            host(commands, Point::Post)?;
            tonemap::record(commands, frame)?;
            plans.overlays.lines.record(commands, frame)?;
            host(commands, Point::AfterFinish)?;
        }
    }
    plans.page_requests.read_back(commands, frame, plans.shadows.keeps_nothing())?;
    plans.visibility.read_back(commands, frame)?;
    plans.histogram.read_back(commands, frame)
}

/// Notes what the device will hold once the submitted frame has run.
fn commit(plans: Plans, purpose: Purpose) {
    plans.vertex_copies.commit();
    plans.visibility.commit();
    plans.outputs.commit();
    // It stopped early and ran no pass of the host's, so the frame that follows does the rest again.
    if purpose == Purpose::Counting {
        return;
    }
    plans.refit.commit();
    plans.deform.commit();
    plans.shadows.commit();
    plans.overlays.commit();
    plans.host.commit();
    plans.histogram.commit();
    plans.motion.commit();
    plans.taa.commit();
    plans.page_requests.commit();
}

/// Every pipeline that frames may ask for, to compile them ahead. One that is left out is compiled by its first frame.
fn pipelines(needs: &PipelineNeeds) -> impl Iterator<Item = PipelineKey> {
    let of_features = [
        refit::pipelines(needs),
        deform::pipelines(needs),
        visibility::pipelines(needs),
        shadows::pipelines(needs),
        lighting::pipelines(needs),
        transparency::pipelines(needs),
        overlays::pipelines(needs),
        outputs::pipelines(needs),
        post::pipelines(needs),
    ];
    of_features.into_iter().flatten().chain(PROGRAMS.map(PipelineKey::from))
}

impl ViewFeatures {
    fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            visibility: ViewVisibility::new(gpu, size)?,
            shadows: ViewShadows::default(),
            environment: None,
            transparency: ViewTransparency::default(),
            line_layer: None,
            outputs: ViewOutputs::default(),
            histograms: Histograms::default(),
            motion: ViewMotion::default(),
            taa: Taa::default(),
        })
    }

    /// Gives back all that is no part of its last picture, and that a frame with these settings can make again.
    fn release_caches(&mut self, view: &View) {
        self.shadows = ViewShadows::default();
        self.environment = None;
        self.transparency.release();
        self.visibility.release_attachments();
        self.line_layer = None;
        self.outputs.images.depth = None;
        self.histograms.clear();
        self.taa.release_if_unused(view);
        self.motion.release_if_unused(view);
        self.motion.forget_objects();
    }

    /// The next frame owes nothing to earlier ones.
    pub fn forget_frames(&mut self) {
        self.motion.forget_frames();
        self.taa.forget_frames();
        self.transparency.forget_frames();
    }
}
