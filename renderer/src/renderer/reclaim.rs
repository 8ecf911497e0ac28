//! Makes room when a budget refuses, so that asking for less never fails.
//!
//! Frames keep memory that the scene as it is now may not need: tables that grew for a crowd, the maps of a light that
//! has gone, a picture of another size. A refusal gives that back, the cheapest to lose first, and tries again. After
//! the last step the renderer holds what a new one would, whatever edits have led there.

use dapple_rhi::{Category, Error::OverBudget};
use slotmap::SlotMap;

use super::{Renderer, views::HeldView};
use crate::{
    Error, Light, Result, View, ViewId,
    frame::{self, Job, Purpose},
    gpu::{Demand, Gpu, Wanted},
    scene::Scene,
};

/// What the memory is wanted for.
#[derive(Clone, Copy)]
pub(super) enum Claim<'a> {
    /// To draw a view with these settings, or to read it.
    View(ViewId, &'a View),
    /// For a moment, after which less is held than before.
    Passing,
    /// For good. It gets only what frames can spare, so that the last accepted state still draws.
    Lasting,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Nothing that can be read is lost.
    Caches,
    /// Those again, with whatever pictures and slots the settings and the scene have left behind.
    Outdated,
}

/// Each view's settings, as one claim sees them.
#[derive(Clone, Copy)]
struct Settings<'a> {
    views: &'a SlotMap<ViewId, HeldView>,
    claim: Claim<'a>,
}

impl Renderer {
    /// Runs `work` on the device, and again each time that a refusal can be answered with more room.
    pub(super) fn with_room<T>(
        &mut self,
        claim: Claim,
        mut work: impl FnMut(&mut Gpu, &mut Scene) -> Result<T>,
    ) -> Result<T> {
        let Self { link, scene, views, .. } = self;
        let settings = Settings { views, claim };
        let mut result = link.run(scene, &mut work);
        let is_worth_trying = |gpu: &Gpu| match claim {
            Claim::Lasting => settings.demand(gpu, scene).has_fallen_from(gpu.peak_demand),
            _ => true,
        };
        if result.is_ok() || !link.gpu.as_ref().is_some_and(is_worth_trying) {
            return result;
        }
        for step in [Step::Caches, Step::Outdated] {
            if !result.as_ref().is_err_and(|error| room_may_help(error, link.options.capacities.shadow_bytes)) {
                break;
            }
            match link.run(scene, |gpu, scene| make_room(gpu, scene, settings, step)) {
                Ok(true) => result = link.run(scene, &mut work),
                // Either there was nothing to give, or the frames themselves have no room.
                Ok(false) => continue,
                Err(error) if error.is_out_of_memory() => continue,
                Err(error) => return Err(error),
            }
            link.reclaims += 1;
        }
        result
    }

    /// Notes what a picture has just needed.
    pub(super) fn note_demand(&mut self) {
        if let Some(gpu) = &mut self.link.gpu {
            let settings = Settings { views: &self.views, claim: Claim::Passing };
            gpu.peak_demand = gpu.peak_demand.max(settings.demand(gpu, &self.scene));
        }
    }
}

impl<'a> Settings<'a> {
    fn of(self, id: ViewId) -> &'a View {
        match self.claim {
            Claim::View(claimed, view) if claimed == id => view,
            _ => &self.views[id].settings,
        }
    }

    fn demand(self, gpu: &Gpu, scene: &Scene) -> Demand {
        Demand::of(scene, gpu.views.keys().map(|id| self.of(id)))
    }
}

fn room_may_help(error: &Error, shadow_limit: Option<u64>) -> bool {
    match *error {
        Error::Device(OverBudget { asked, limit, .. }) => asked <= limit,
        Error::ShadowMemory { wanted, .. } => shadow_limit.is_none_or(|limit| wanted <= limit),
        _ => false,
    }
}

/// Returns whether anything was given back.
fn make_room(gpu: &mut Gpu, scene: &mut Scene, settings: Settings, step: Step) -> Result<bool> {
    let in_use: Vec<_> = gpu.views.keys().collect();
    if step == Step::Outdated && !(release_outdated(gpu, scene, settings) | scene.pack()?) {
        return Ok(false);
    }
    gpu.release_caches(|id| settings.of(id))?;
    if let Claim::Lasting = settings.claim {
        reserve(gpu, scene, settings, &in_use)?;
        gpu.peak_demand = settings.demand(gpu, scene);
    }
    Ok(true)
}

/// Gives back the pictures of views that have been resized, and outputs that are no longer asked for. A picture is
/// kept if the one that is to follow it cannot fit anyway.
fn release_outdated(gpu: &mut Gpu, scene: &mut Scene, settings: Settings) -> bool {
    let ledger = gpu.device.ledger();
    let of_models = ledger.by_category.iter().filter(|(it, _)| matches!(it, Category::Geometry | Category::Textures));
    let held = ledger.live + ledger.retiring + ledger.staging;
    let for_frames = gpu.device.available_bytes().saturating_add(held - of_models.map(|(_, bytes)| bytes).sum::<u64>());

    let mut has_released = false;
    for id in gpu.views.keys().collect::<Vec<_>>() {
        let (view, [width, height]) = (settings.of(id), gpu.views[id].size);
        let gives_way = match settings.claim {
            Claim::View(claimed, _) if claimed == id => frame::least_bytes(gpu, scene, view) <= for_frames,
            _ => view.pixels() <= u64::from(width * height),
        };
        if view.size() != [width, height] && gives_way {
            gpu.release_view(id);
            if let Some(texture) = scene.capture_of(id) {
                gpu.scene.release_texture(texture);
                scene.forget_captured(texture);
            }
            has_released = true;
        } else if !view.outputs && gpu.views[id].outputs.surfaces.is_some() {
            gpu.views[id].outputs.trim(Wanted { depth: false, surfaces: false });
            has_released = true;
        }
    }
    has_released
}

/// Takes again what these views' frames need.
fn reserve(gpu: &mut Gpu, scene: &mut Scene, settings: Settings, views: &[ViewId]) -> Result<()> {
    if scene.shining_lights().try_for_each(Light::validate).is_err() {
        return Ok(());
    }
    for &id in views {
        // A picture of another size is not given up for this.
        let fits = |view: &&View| view.validate().is_ok() && gpu.views.get(id).is_none_or(|it| it.size == view.size());
        if let Some(view) =
            [Some(settings.of(id)), settings.views[id].rendered.as_ref()].into_iter().flatten().find(fits)
        {
            gpu.scene.catch_up(&gpu.device, &gpu.pipelines, scene)?;
            frame::render(gpu, scene, Job { id, view, purpose: Purpose::Reserving })?;
        }
    }
    Ok(())
}
