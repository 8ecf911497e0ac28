//! The frame: planned on the CPU, then recorded as a list of passes.

mod demand;
mod pipelines;
mod state;
mod update;

use std::sync::Arc;

use dapple_rhi::{Access, DeviceKind, Encoder, Set};
use dapple_shaders::shared;

use crate::{
    Error, Point, Result, View, ViewId,
    features::{
        Inputs, LastPicture, Plan, Targets,
        deform::{displacement_pass, skinning_passes},
        host::{Chain, HostPasses},
        lighting::{ResidentEnvironment, lights, shade, ssao},
        outputs::{debug_view, passes},
        post::{TaaHistory, histogram, taa, tonemap},
        shadows::{Lighting, Rules, ShadowMaps, ShadowView, admit_shadows, receivers},
        transparency::{ForwardDraw, OitTargets, oit},
        visibility::{Batch, clear, cull, depth_pyramid, feedback, rasterise},
    },
    gpu::{FrameMemory, Pipelines},
    resident::{ResidentScene, materials::CustomBin},
    scene::Scene,
};

pub(crate) use demand::Demand;
pub(crate) use state::DeviceState;

/// What a frame is for, which decides how far it goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// It takes the memory that a picture will need, and draws nothing.
    Reserving,
    /// One sample, without the host's passes, that ends with its histogram. It overwrites the view's last picture.
    Metering,
    Picture,
}

/// One view's frames.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub id: ViewId,
    pub view: &'a View,
    pub purpose: Purpose,
}

/// What passes read. Nothing in it changes while a frame is recorded.
pub(crate) struct Frame<'a> {
    pub view: &'a View,
    pub plan: &'a Plan,
    pub scene: &'a ResidentScene,
    pub memory: &'a FrameMemory,
    pub targets: &'a Targets,
    pub local_shadows: &'a ShadowMaps,
    pub forward_draws: &'a [ForwardDraw],
}

/// What passes record into.
pub(crate) struct Commands<'a> {
    pub encoder: Encoder<'a>,
    pub pipelines: &'a mut Pipelines,
}

fn record(commands: &mut Commands, frame: &Frame, passes: &mut HostPasses) -> Result<()> {
    let plan = frame.plan;
    if plan.sample == 0 {
        passes.record(commands, frame, Point::BeforeFrame)?;
    }
    update::record(commands, frame)?;
    skinning_passes::record(commands, frame)?;
    displacement_pass::record(commands, frame)?;
    clear::camera(commands, frame)?;
    draw(commands, frame, &plan.first_phase)?;
    if let Some(newly_visible) = &plan.second_phase {
        depth_pyramid::of_camera(commands, frame)?;
        draw(commands, frame, newly_visible)?;
    }
    lights::record(commands, frame)?;
    if plan.receiver_bytes > 0 {
        receivers::record(commands, frame)?;
        depth_pyramid::of_receivers(commands, frame)?;
    }
    clear::shadows(commands, frame)?;
    for batch in &plan.shadow_batches {
        draw(commands, frame, batch)?;
    }
    ssao::record(commands, frame)?;
    shade::record(commands, frame)?;
    passes::record(commands, frame, &passes.chain)?;
    passes.record(commands, frame, Point::AfterOpaque)?;
    oit::record(commands, frame)?;
    passes.record(commands, frame, Point::AfterTransparent)?;
    histogram::record(commands, frame)?;
    if plan.purpose == Purpose::Metering {
        return Ok(());
    }
    debug_view::record(commands, frame)?;
    tonemap::add_sample(commands, frame)?;
    if frame.is_last_sample() {
        taa::record(commands, frame)?;
        passes.record(commands, frame, Point::Post)?;
        tonemap::tone_map(commands, frame)?;
        passes.record(commands, frame, Point::AfterFinish)?;
    }
    Ok(())
}

fn draw(commands: &mut Commands, frame: &Frame, batch: &Batch) -> Result<()> {
    cull::record(commands, frame, batch)?;
    rasterise::record(commands, frame, batch)
}

/// Submits one frame for each sample of a view. If the first cannot be, the view keeps its last picture.
pub(crate) fn render(gpu: &mut DeviceState, scene: &Scene, job: Job) -> Result<()> {
    let Job { id, view, purpose } = job;
    let mut targets = match gpu.views.get(id) {
        Some(targets) if targets.size == view.size() => gpu.views.remove(id).ok_or(Error::NotRendered)?,
        _ => Targets::new(&gpu.device, &gpu.pipelines, view.size())?,
    };
    let grows_tiles = !gpu.is_short_of_memory;
    let mut result = render_into(gpu, &mut targets, scene, job, grows_tiles);
    // Tile lists grow only for speed, so they give way when memory is short.
    let is_short = matches!(result, Err(Error::Device(ref error)) if error.is_out_of_memory());
    if is_short && grows_tiles && targets.feedback.wants_tiles() {
        result = render_into(gpu, &mut targets, scene, job, false);
    }
    if result.is_ok() && purpose == Purpose::Picture {
        gpu.is_short_of_memory = false;
    }
    if result.is_ok() || !gpu.views.contains_key(id) {
        gpu.views.insert(id, targets);
    }
    result
}

/// The least that a view's frames take, whatever the scene's size.
pub(crate) fn least_bytes(gpu: &DeviceState, scene: &Scene, view: &View) -> u64 {
    let lighting = Lighting::new(scene, view, gpu.scene.groups.bounds);
    Targets::bytes(view.size())
        + lighting.cascades.iter().chain(&lighting.local_views).map(ShadowView::bytes).sum::<u64>()
}

fn render_into(gpu: &mut DeviceState, targets: &mut Targets, scene: &Scene, job: Job, grows_tiles: bool) -> Result<()> {
    let Job { id, view, purpose } = job;
    hold_environment(gpu, targets, view)?;
    let DeviceState {
        capacities, device, queue, pipelines, scene: resident, local_shadows, frame_memory, passes, ..
    } = gpu;
    let memory = match frame_memory {
        Some(memory) => memory,
        None => frame_memory.insert(FrameMemory::new(device)?),
    };
    let mut lighting = Lighting::new(scene, view, resident.groups.bounds);
    if view.shadows {
        let held = targets.cascades.bytes() + local_shadows.bytes();
        admit_shadows(device, capacities, held, [&lighting.cascades, &lighting.local_views])?;
        targets.cascades.place(device, capacities, &mut lighting.cascades)?;
        local_shadows.place(device, capacities, &mut lighting.local_views)?;
    }
    let lighting = &lighting;
    let chain = Chain::ready(&scene.passes, passes, id, device, pipelines.bundle())?;
    let wanted = passes::wanted(view, &chain, true);
    let mut passes = HostPasses { chain, device, scene };
    targets.outputs.grow(device, pipelines, view.size(), wanted)?;
    targets.history.take_if(|_| !view.taa);
    if view.taa && targets.history.is_none() {
        targets.history = Some(TaaHistory::new(device, pipelines, view.size())?);
    }
    targets.history.iter_mut().try_for_each(|history| history.fit(device, resident))?;
    let forward_draws = &oit::draws(resident, view)[..];
    targets.transparency.take_if(|_| resident.transparent.is_empty());
    if !forward_draws.is_empty() {
        OitTargets::fit(&mut targets.transparency, device, pipelines, &targets.color, oit::needs(forward_draws))?;
    }

    for sample in 0..view.samples {
        targets.feedback.collect()?;
        let rules = Rules {
            may_keep: view.shadow_cache || sample > 0,
            // Transparent surfaces are not in the visibility buffer, so they mark no receivers.
            may_draw_part: view.may_cull_shadows_by_receivers() && forward_draws.is_empty(),
            settings: (view.raster, view.cull),
        };
        let of_cascades = targets.cascades.cache.decide(records(&lighting.cascades), &resident.casters, rules);
        let of_locals = local_shadows.cache.decide(records(&lighting.local_views), &resident.casters, rules);
        let extents: Vec<_> = of_cascades.iter().chain(&of_locals).map(|decision| decision.extent).collect();
        let inputs = Inputs {
            device,
            capacities,
            scene: resident,
            targets,
            view,
            lighting,
            extents: &extents,
            forward_draws,
            sample,
            purpose,
            grows_tiles,
        };
        let plan = Plan::new(&inputs, memory)?;
        if purpose == Purpose::Reserving {
            return Ok(());
        }

        let frame = Frame { view, plan: &plan, scene: resident, memory, targets, local_shadows, forward_draws };
        pipelines.prepare(pipelines::costly(&frame, device.info().kind == DeviceKind::Software))?;
        let mut commands = Commands { encoder: queue.begin()?, pipelines };
        record(&mut commands, &frame, &mut passes)?;
        let pending = feedback::record(&mut commands, &frame)?;
        let histogram = histogram::read_back(&mut commands, &frame)?;
        commands.encoder.submit()?;

        resident.mark_submitted();
        passes.chain.mark_submitted();
        targets.feedback.expect(pending);
        targets.histograms.extend(histogram);
        targets.pyramid_camera = plan.second_phase.is_some().then_some(plan.shading.camera);
        if view.shadows {
            targets.cascades.cache.mark_submitted(records(&lighting.cascades), &of_cascades, &resident.casters, rules);
            local_shadows.cache.mark_submitted(records(&lighting.local_views), &of_locals, &resident.casters, rules);
        }
        if purpose == Purpose::Metering {
            targets.drawn = None;
            return Ok(());
        }
        targets.drawn = (sample + 1 == view.samples).then_some(LastPicture {
            background: view.premultiplied_background(),
            distance_from_depth: plan.shading.distance_from_depth,
            camera: plan.shading.camera,
            has_surfaces: wanted.surfaces,
            era: scene.owners.era,
        });
    }
    targets.outputs.trim(wanted);
    taa::advance(view, targets, resident);
    Ok(())
}

/// Gives a view its environment: the one that it or another view has, or else a new one.
fn hold_environment(gpu: &mut DeviceState, targets: &mut Targets, view: &View) -> Result<()> {
    let own = targets.environment.take();
    let Some(wanted) = &view.environment else { return Ok(()) };
    let others = gpu.views.values().filter_map(|other| other.environment.clone());
    targets.environment = Some(match own.into_iter().chain(others).find(|it| it.holds(wanted)) {
        Some(held) => held,
        None => Arc::new(ResidentEnvironment::new(&gpu.device, &mut gpu.queue, &mut gpu.pipelines, wanted)?),
    });
    Ok(())
}

fn records<'a>(views: &'a [ShadowView]) -> impl Iterator<Item = &'a shared::View> {
    views.iter().map(|view| &view.record)
}

impl<'a> Frame<'a> {
    /// A pass's own accesses, and reads of the scene and the frame's constants, which nearly every shader makes.
    pub fn accesses(&self, own: impl IntoIterator<Item = Access<'a>>) -> Vec<Access<'a>> {
        let constants = self.scene.buffers().into_iter().chain(self.memory.constants());
        own.into_iter().chain(constants.map(Access::Read)).collect()
    }

    /// A texture table, a pass's own sets, and the textures of any custom material.
    pub fn sets<const OWN: usize>(
        &self,
        table: u32,
        own: [&'a Set; OWN],
        custom: Option<&'a CustomBin>,
    ) -> Result<Vec<&'a Set>> {
        let (table, custom) = (self.scene.texture_set(table)?, custom.map(CustomBin::set).transpose()?);
        Ok([table].into_iter().chain(own).chain(custom).collect())
    }

    pub fn is_last_sample(&self) -> bool {
        self.plan.sample + 1 == self.view.samples
    }

    /// A workgroup for each square of the picture.
    pub fn tiles(&self, side: u32) -> [u32; 3] {
        [self.view.width.div_ceil(side), self.view.height.div_ceil(side), 1]
    }

    pub fn shadow_pages(&self) -> impl Iterator<Item = &'a dapple_rhi::Buffer> + use<'a> {
        self.targets.cascades.pages().iter().chain(self.local_shadows.pages())
    }
}
