//! The frame: planned on the CPU, then recorded as a list of passes.

mod batches;
mod bin_lights;
mod cascades;
mod clear;
mod cull;
mod depth_pyramid;
mod feedback;
mod finish;
mod lighting;
mod memory;
mod plan;
mod projection;
mod rasterise;
mod shade;
mod update;

use dapple_rhi::{Access, Encoder};

pub(crate) use feedback::Feedback;
pub(crate) use memory::FrameMemory;

use crate::{
    Error, Result, View, ViewId,
    gpu::{Drawn, Gpu, Pipelines, ResidentScene, ShadowMaps, Targets, admit_shadows},
    scene::Scene,
};
use lighting::Lighting;
use plan::{Inputs, Plan};

/// What passes read. Nothing in it changes while a frame is recorded.
struct Frame<'a> {
    view: &'a View,
    plan: &'a Plan,
    scene: &'a ResidentScene,
    memory: &'a FrameMemory,
    targets: &'a Targets,
    local_shadows: &'a ShadowMaps,
}

/// What passes record into.
struct Commands<'a> {
    encoder: Encoder<'a>,
    pipelines: &'a mut Pipelines,
}

fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    update::record(commands, frame);
    clear::record(commands, frame)?;
    for batch in &frame.plan.batches {
        cull::record(commands, frame, batch)?;
        rasterise::record(commands, frame, batch)?;
    }
    if let Some(newly_visible) = &frame.plan.second_phase {
        depth_pyramid::record(commands, frame)?;
        cull::record(commands, frame, newly_visible)?;
        rasterise::record(commands, frame, newly_visible)?;
    }
    bin_lights::record(commands, frame)?;
    shade::record(commands, frame)?;
    finish::record(commands, frame)
}

/// Submits one frame for each sample of a view. If the first cannot be, the view keeps its last picture.
pub(crate) fn render(gpu: &mut Gpu, scene: &Scene, id: ViewId, view: &View) -> Result<()> {
    let mut targets = match gpu.views.get(id) {
        Some(targets) if targets.size == view.size() => gpu.views.remove(id).ok_or(Error::NotRendered)?,
        _ => Targets::new(&gpu.device, &gpu.pipelines, view.size())?,
    };
    let mut result = render_into(gpu, &mut targets, scene, view);
    // Tile lists grow only for speed, so they give way when memory is short.
    if matches!(result, Err(Error::Device(ref error)) if error.is_out_of_memory()) && targets.feedback.forget_tiles() {
        result = render_into(gpu, &mut targets, scene, view);
    }
    if result.is_ok() || !gpu.views.contains_key(id) {
        gpu.views.insert(id, targets);
    }
    result
}

fn render_into(gpu: &mut Gpu, targets: &mut Targets, scene: &Scene, view: &View) -> Result<()> {
    let Gpu { capacities, device, queue, pipelines, scene: resident, local_shadows, frame_memory, .. } = gpu;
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
    let conditions = (resident.caster_revision, view.raster, view.cull);

    for sample in 0..view.samples {
        targets.feedback.collect()?;
        let may_keep = view.shadow_cache || sample > 0;
        let shadows = [(&targets.cascades, &lighting.cascades), (&*local_shadows, &lighting.local_views)];
        let stale = shadows.into_iter().flat_map(|(maps, views)| {
            let is_stale = move |&(index, view): &(usize, _)| !(may_keep && maps.holds(index, view, conditions));
            views.iter().enumerate().filter(is_stale).map(|(_, view)| view.record)
        });
        let plan =
            Plan::new(&Inputs { device, capacities, scene: resident, targets, view, lighting, sample }, stale, memory)?;

        let mut commands = Commands { encoder: queue.begin()?, pipelines };
        let frame = Frame { view, plan: &plan, scene: resident, memory, targets, local_shadows };
        record(&mut commands, &frame)?;
        let pending = feedback::record(&mut commands, &frame)?;
        commands.encoder.submit()?;

        resident.mark_submitted();
        targets.feedback.expect(pending);
        targets.pyramid_camera = plan.second_phase.is_some().then_some(plan.shading.camera);
        if view.shadows {
            targets.cascades.mark_submitted(&lighting.cascades, conditions);
            local_shadows.mark_submitted(&lighting.local_views, conditions);
        }
        let drawn = Drawn { background: view.background_over(), distance_from_depth: plan.shading.distance_from_depth };
        targets.drawn = (sample + 1 == view.samples).then_some(drawn);
    }
    Ok(())
}

impl<'a> Frame<'a> {
    /// A pass's own accesses, and reads of the scene and the frame's constants, which nearly every shader makes.
    fn accesses(&self, own: impl IntoIterator<Item = Access<'a>>) -> Vec<Access<'a>> {
        let constants = self.scene.buffers().into_iter().chain(self.memory.constants());
        own.into_iter().chain(constants.map(Access::Read)).collect()
    }

    /// A workgroup for each square of the picture.
    fn tiles(&self, side: u32) -> [u32; 3] {
        [self.view.width.div_ceil(side), self.view.height.div_ceil(side), 1]
    }

    fn shadow_pages(&self) -> impl Iterator<Item = &'a dapple_rhi::Buffer> + use<'a> {
        self.targets.cascades.pages().iter().chain(self.local_shadows.pages())
    }
}
