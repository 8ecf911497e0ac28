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
    Result, View, ViewId,
    gpu::{Drawn, Gpu, Pipelines, ResidentScene, ShadowMaps, Targets},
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

/// Submits one frame for each sample of a view.
pub(crate) fn render(gpu: &mut Gpu, scene: &Scene, id: ViewId, view: &View) -> Result<()> {
    let Gpu { options, device, queue, pipelines, scene: resident, local_shadows, frame_memory: memory, views } = gpu;
    if views.get(id).is_none_or(|targets| targets.size != view.size()) {
        views.insert(id, Targets::new(device, pipelines, view.size())?);
    }
    let targets = &mut views[id];
    let mut lighting = Lighting::new(scene, view, resident.groups.bounds);
    if view.shadows {
        targets.cascades.place(device, &options.capacities, 0, &mut lighting.cascades)?;
        local_shadows.place(device, &options.capacities, targets.cascades.bytes(), &mut lighting.local_views)?;
    }
    let conditions = (resident.caster_revision, view.raster, view.cull);

    for sample in 0..view.samples {
        targets.feedback.collect()?;
        let may_keep = view.shadow_cache || sample > 0;
        let shadows = [(&targets.cascades, &lighting.cascades), (&*local_shadows, &lighting.local_views)];
        let stale = shadows.into_iter().flat_map(|(maps, views)| {
            let is_stale = move |&(index, view): &(usize, _)| !(may_keep && maps.holds(index, view, conditions));
            views.iter().enumerate().filter(is_stale).map(|(_, view)| view.record)
        });
        let (capacities, lighting) = (&options.capacities, &lighting);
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
