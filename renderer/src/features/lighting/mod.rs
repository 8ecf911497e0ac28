//! Lights the visibility buffer: each pixel once, in compute.
//!
//! Lamps are first culled to the view, and binned into tiles of the picture. Under an environment (IBL), screen-space
//! ambient occlusion finds how much of its light reaches each pixel. Shading then rebuilds each pixel's triangle, takes
//! barycentrics and their gradients from it, reads the material, and sums the lights with their shadows.

mod dfg_table;
mod ibl;
mod lights;
mod shade;
mod ssao;

use dapple_shaders::{Program, shared};

use crate::{
    Bounds, Fog, Result, View,
    features::{Frame, PipelineNeeds, Prepare, Subject, shadows::ShadowedLights},
    gpu::{Commands, PipelineKey},
};
use dfg_table::DFG_TABLE;
use lights::Lamps;
use shade::ShadePlan;
use ssao::Ssao;

pub(crate) use ibl::{Environments, ResidentEnvironment};

pub(crate) struct LightingPlan {
    lamps: Option<Lamps>,
    ssao: Option<Ssao>,
    shade: ShadePlan,
}

/// `environment` is the view's own. `transparent_lobes` are those of the transparent phase, which is
/// lit by the same code.
pub(crate) fn prepare(
    cx: &mut Prepare,
    environment: Option<&ResidentEnvironment>,
    shadowed: &ShadowedLights,
    transparent_lobes: u32,
) -> Result<LightingPlan> {
    describe_view(cx);
    if let Some((resident, settings)) = environment.zip(cx.view.environment.as_ref()) {
        cx.constants.environment = resident.record(settings);
    }
    let lamps = lights::prepare(cx, shadowed)?;
    let ssao = Ssao::prepare(cx)?;
    let shade = ShadePlan::new(cx);
    if environment.is_some() || shade.lobes() | transparent_lobes != 0 {
        let table = cx.upload("DFG table", &DFG_TABLE)?;
        cx.constants.dfg_table = cx.links.address(&table);
    }
    Ok(LightingPlan { lamps, ssao, shade })
}

impl LightingPlan {
    pub fn cull_lights(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.lamps.iter().try_for_each(|lamps| lamps.cull(commands, frame))
    }

    pub fn bin_lights(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.lamps.iter().try_for_each(|lamps| lamps.bin(commands, frame))
    }

    /// Fills the view's colour.
    pub fn shade(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        self.ssao.iter().try_for_each(|ssao| ssao.record(commands, frame))?;
        self.shade.record(commands, frame)
    }
}

pub(crate) fn pipelines(needs: &PipelineNeeds) -> Vec<PipelineKey> {
    let mut keys = shade::pipelines(needs);
    keys.extend([Program::CULL_LIGHTS, Program::LIGHT_TILES].map(PipelineKey::from));
    keys.extend(needs.view.environment.as_ref().map(|_| Program::PREFILTER.into()));
    keys.extend(ssao::pipelines(needs.view));
    keys
}

/// The view's settings that shading reads.
fn describe_view(cx: &mut Prepare) {
    let Subject { view, resident, camera, .. } = **cx;
    let fog = view.fog.unwrap_or(Fog::new(0.0));
    let sky = view.sky.unwrap_or_default();
    let constants = &mut cx.constants;
    constants.ambient = view.ambient.into();
    constants.exposure = view.exposure;
    constants.mode = view.shading.constant();
    constants.pattern_size = pattern_size(view, resident.objects.groups.bounds());
    constants.noise = camera.jitter.x + 0.5;
    constants.atmosphere = shared::Atmosphere {
        fog_color: fog.color.into(),
        fog_density: fog.density,
        zenith: sky.zenith.into(),
        horizon: sky.horizon.into(),
        ground: sky.ground.into(),
        has_sky: view.sky.is_some().into(),
    };
}

/// A model's radius, or a metre in a world so large that it is seen from within. It is a power of two, so that patterns
/// stay put while the scene changes a little.
fn pattern_size(view: &View, scene: Option<Bounds>) -> f32 {
    let size = |scene: Bounds| match view.camera.position.distance(scene.center()) < scene.radius() {
        true => scene.radius().min(1.0),
        false => scene.radius(),
    };
    scene.map_or(1.0, size).max(1e-12).log2().round().exp2()
}
