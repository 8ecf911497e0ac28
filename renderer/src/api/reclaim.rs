//! Makes room when a budget refuses, so that asking for less never fails.
//!
//! Frames keep memory that the scene as it is now may not need: tables that grew for a crowd, the maps of a light that
//! has gone, a picture of another size. A refusal gives that back, the cheapest to lose first, and tries again. After
//! the last step the renderer holds what a new one would, whatever edits have led there.

use dapple_rhi::{Category, Error::OverBudget};
use slotmap::SlotMap;

use super::views::HeldView;
use crate::{
    Error, Light, Renderer, Result, View, ViewId,
    features::Targets,
    frame::{self, Demand, DeviceState, Job, Purpose},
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
        mut work: impl FnMut(&mut DeviceState, &mut Scene) -> Result<T>,
    ) -> Result<T> {
        let Self { link, scene, views, .. } = self;
        let (settings, is_lasting) = (Settings { views, claim }, matches!(claim, Claim::Lasting));
        if is_lasting && link.gpu.as_ref().is_some_and(|gpu| gpu.is_short_of_memory) {
            unless_refused(link.run(scene, |gpu, scene| reserve(gpu, scene, settings, &views_in_use(gpu))))?;
        }
        let mut result = link.run(scene, &mut work);
        let may_spare = |gpu: &DeviceState| settings.demand(gpu, scene).has_fallen_from(gpu.peak_demand);
        let is_worth_trying = result.is_err() && (!is_lasting || link.gpu.as_ref().is_some_and(may_spare));
        for step in [Step::Caches, Step::Outdated].into_iter().filter(|_| is_worth_trying) {
            if !result.as_ref().is_err_and(|error| room_may_help(error, link.options.capacities.shadow_bytes)) {
                break;
            }
            if unless_refused(link.run(scene, |gpu, scene| make_room(gpu, scene, settings, step)))? == Some(true) {
                link.reclaims += 1;
                result = link.run(scene, &mut work);
            }
        }
        // A frame that is refused may still have grown some of its tables.
        if let Some(gpu) = link.gpu.as_mut().filter(|_| matches!(claim, Claim::View(..))) {
            gpu.peak_demand = gpu.peak_demand.max(settings.demand(gpu, scene));
        }
        result
    }
}

impl<'a> Settings<'a> {
    fn of(self, id: ViewId) -> &'a View {
        match self.claim {
            Claim::View(claimed, view) if claimed == id => view,
            _ => &self.views[id].settings,
        }
    }

    fn demand(self, gpu: &DeviceState, scene: &Scene) -> Demand {
        Demand::of(scene, &gpu.scene, gpu.views.keys().map(|id| self.of(id)))
    }
}

/// `None` if the frames themselves have no room.
fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_out_of_memory() => Ok(None),
        result => result.map(Some),
    }
}

fn views_in_use(gpu: &DeviceState) -> Vec<ViewId> {
    gpu.views.keys().collect()
}

fn room_may_help(error: &Error, shadow_limit: Option<u64>) -> bool {
    match *error {
        Error::Device(OverBudget { asked, limit, .. }) => asked <= limit,
        Error::ShadowMemory { wanted, .. } => shadow_limit.is_none_or(|limit| wanted <= limit),
        _ => false,
    }
}

/// Returns whether anything was given back.
fn make_room(gpu: &mut DeviceState, scene: &mut Scene, settings: Settings, step: Step) -> Result<bool> {
    let in_use = views_in_use(gpu);
    if step == Step::Outdated && !(release_outdated(gpu, scene, settings) | scene.pack()?) {
        return Ok(false);
    }
    gpu.release_caches(|id| settings.of(id))?;
    if let Claim::Lasting = settings.claim {
        reserve(gpu, scene, settings, &in_use)?;
    }
    Ok(true)
}

/// Gives back the pictures of views that have been resized, and outputs that are no longer asked for. A picture is
/// kept if the one that is to follow it cannot fit anyway.
fn release_outdated(gpu: &mut DeviceState, scene: &mut Scene, settings: Settings) -> bool {
    let ledger = gpu.device.ledger();
    let of_models = ledger.by_category.iter().filter(|(it, _)| matches!(it, Category::Geometry | Category::Textures));
    let held = ledger.live + ledger.retiring + ledger.staging;
    let for_frames = gpu.device.available_bytes().saturating_add(held - of_models.map(|(_, bytes)| bytes).sum::<u64>());

    let mut has_released = false;
    for id in settings.views.keys() {
        let (view, capture) = (settings.of(id), scene.capture_of(id));
        let is_outdated = |[width, height]: [u32; 2]| {
            let gives_way = || match settings.claim {
                Claim::View(claimed, _) if claimed == id => frame::least_bytes(gpu, scene, view) <= for_frames,
                _ => view.pixels() <= u64::from(width * height),
            };
            view.size() != [width, height] && gives_way()
        };
        let has_old_picture = gpu.views.get(id).is_some_and(|targets| is_outdated(targets.size));
        let old_capture = capture.filter(|&it| gpu.scene.texture(it).is_some_and(|image| is_outdated(image.size())));
        if has_old_picture {
            gpu.release_view(id);
        }
        if let Some(texture) = old_capture {
            gpu.scene.release_texture(texture);
            scene.forget_captured(texture);
        }
        let had_surfaces = gpu.views.get_mut(id).filter(|_| !view.outputs).is_some_and(Targets::release_surfaces);
        has_released |= has_old_picture || old_capture.is_some() || had_surfaces;
    }
    has_released
}

/// Takes again what these views' frames need.
fn reserve(gpu: &mut DeviceState, scene: &mut Scene, settings: Settings, views: &[ViewId]) -> Result<()> {
    let has_valid_lights = scene.shining_lights().try_for_each(Light::validate).is_ok();
    let reserved = views.iter().filter(|_| has_valid_lights).try_for_each(|&id| {
        // A picture of another size is not given up for this.
        let fits = |view: &&View| view.validate().is_ok() && gpu.views.get(id).is_none_or(|it| it.size == view.size());
        let choices = [Some(settings.of(id)), settings.views[id].rendered.as_ref()];
        let Some(view) = choices.into_iter().flatten().find(fits) else { return Ok(()) };
        gpu.scene.catch_up(&gpu.device, &gpu.pipelines, scene)?;
        frame::render(gpu, scene, Job { id, view, purpose: Purpose::Reserving })
    });
    gpu.peak_demand = gpu.peak_demand.max(settings.demand(gpu, scene));
    gpu.is_short_of_memory = false;
    reserved
}
