//! Makes room when a budget refuses, so that asking for less never fails.
//!
//! Frames keep memory that the scene as it is now may not need: tables that grew for a crowd, the pages of lights that
//! have gone, a picture of another size. A refusal gives that back, the cheapest to lose first, and tries again. After
//! the last step the renderer holds what a new one would, whatever edits have led there.

use dapple_rhi::{Category, Error::OverBudget};

use super::world::World;
use crate::{
    Error, Renderer, Result, View, ViewId,
    features::Purpose,
    frame::{Demand, DeviceState},
};

/// Pages give way first. A refusal names one allocation, and more may follow, so each try gives back twice as much as the
/// last, and the last gives back all.
const PAGE_TRIES: u32 = 6;

/// What the memory is wanted for.
#[derive(Clone, Copy)]
pub(super) enum Claim<'a> {
    /// To draw a view with these settings, or to read it.
    View(ViewId, &'a View),
    /// For a swap that ends with less held than before it.
    Passing,
    /// For good. It gets only what frames can spare, so that the last accepted state still draws.
    Lasting,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Shadow pages, tables and work lists. Nothing that a caller can read is lost.
    Caches,
    /// The caches, and also pictures of a view's old size, outputs that are no longer wanted, and gaps among slots.
    Outdated,
}

impl Renderer {
    /// Runs `work` on the device, and again each time that a refusal can be answered with more room.
    pub(super) fn with_memory<T>(
        &mut self,
        claim: Claim,
        mut work: impl FnMut(&mut DeviceState, &mut World) -> Result<T>,
    ) -> Result<T> {
        let is_lasting = matches!(claim, Claim::Lasting);
        if is_lasting && self.device.state().is_some_and(|state| state.is_short_of_memory) {
            unless_refused(self.run(|state, world| reserve(state, world, claim, &views_in_use(state))))?;
        }
        let mut result = self.run(&mut work);
        for tries in 1..=PAGE_TRIES {
            let Err(Error::Device(OverBudget { asked, limit, .. })) = result else { break };
            let wanted = if tries < PAGE_TRIES { asked << (tries - 1) } else { u64::MAX };
            if asked > limit || !self.device.state_mut().is_some_and(|state| state.give_back_pages(wanted)) {
                break;
            }
            result = self.run(&mut work);
        }
        let may_spare = |state: &DeviceState| claim.demand(state, &self.world).has_fallen_from(state.peak_demand);
        let is_worth_trying = result.is_err() && (!is_lasting || self.device.state().is_some_and(may_spare));
        for step in [Step::Caches, Step::Outdated].into_iter().filter(|_| is_worth_trying) {
            if !result.as_ref().is_err_and(room_may_help) {
                break;
            }
            if unless_refused(self.run(|state, world| make_room(state, world, claim, step)))? == Some(true) {
                self.reclaims += 1;
                result = self.run(&mut work);
            }
        }
        if matches!(claim, Claim::View(..)) && result.as_ref().is_err_and(Error::is_out_of_memory) {
            result = self.run(|state, world| with_coarser_shadows(state, |state| work(state, world)));
        }
        // A frame that is refused may still have grown some of its tables.
        if let Some(state) = self.device.state_mut().filter(|_| matches!(claim, Claim::View(..))) {
            state.peak_demand = state.peak_demand.max(claim.demand(state, &self.world));
        }
        result
    }
}

impl<'a> Claim<'a> {
    /// A view's settings, as this claim sees them.
    fn settings(self, world: &'a World, id: ViewId) -> &'a View {
        match self {
            Self::View(claimed, view) if claimed == id => view,
            _ => &world.views[id].settings,
        }
    }

    fn demand(self, state: &DeviceState, world: &'a World) -> Demand {
        Demand::of(
            &world.scene,
            &state.resident,
            &state.features.deform,
            state.views.keys().map(|id| self.settings(world, id)),
        )
    }
}

/// The last resort: the pool of shadow pages takes only what is left.
fn with_coarser_shadows<T>(state: &mut DeviceState, work: impl FnOnce(&mut DeviceState) -> Result<T>) -> Result<T> {
    state.features.shadows.release();
    state.features.shadows.may_be_short = true;
    let result = work(state);
    state.features.shadows.may_be_short = false;
    result
}

/// `None` if the frames themselves have no room.
fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_out_of_memory() => Ok(None),
        result => result.map(Some),
    }
}

fn views_in_use(state: &DeviceState) -> Vec<ViewId> {
    state.views.keys().collect()
}

fn room_may_help(error: &Error) -> bool {
    matches!(*error, Error::Device(OverBudget { asked, limit, .. }) if asked <= limit)
}

/// Returns whether anything was given back.
fn make_room(state: &mut DeviceState, world: &mut World, claim: Claim, step: Step) -> Result<bool> {
    let in_use = views_in_use(state);
    if step == Step::Outdated {
        let has_released = release_outdated(state, world, claim);
        let has_packed = world.scene.pack()?;
        if !has_released && !has_packed {
            return Ok(false);
        }
    }
    state.release_caches(&world.scene, |id| claim.settings(world, id))?;
    if let Claim::Lasting = claim {
        reserve(state, world, claim, &in_use)?;
    }
    Ok(true)
}

/// Gives back the pictures of views that have been resized, and outputs that are no longer asked for. A picture is
/// kept if the one that is to follow it cannot fit anyway.
fn release_outdated(state: &mut DeviceState, world: &mut World, claim: Claim) -> bool {
    let device = &state.gpu.device;
    let ledger = device.ledger();
    let of_models = ledger.by_category.iter().filter(|(it, _)| matches!(it, Category::Geometry | Category::Textures));
    let held = ledger.live + ledger.retiring + ledger.staging;
    let for_frames = device.available_bytes().saturating_add(held - of_models.map(|(_, bytes)| bytes).sum::<u64>());

    let mut has_released = false;
    for id in world.views.keys().collect::<Vec<_>>() {
        let view = claim.settings(world, id);
        let is_outdated = |[width, height]: [u32; 2]| {
            let gives_way = || match claim {
                Claim::View(claimed, _) if claimed == id => state.least_bytes(&world.scene, view) <= for_frames,
                _ => view.pixels() <= u64::from(width * height),
            };
            view.size() != [width, height] && gives_way()
        };
        let has_old_picture = state.views.get(id).is_some_and(|held| is_outdated(held.targets.size));
        let captured = world.views[id].capture.as_ref().and_then(|it| state.resident.textures.image(it.texture));
        let has_old_capture = captured.is_some_and(|image| is_outdated(image.size()));
        if has_old_picture {
            state.release_view(id);
        }
        let had_outputs = state.views.get_mut(id).is_some_and(|held| held.features.outputs.release_unwanted(view));
        if let Some(capture) = world.views[id].capture.as_mut().filter(|_| has_old_capture) {
            state.resident.rebind_texture(&world.scene, capture.texture, None);
            capture.last = None;
        }
        has_released |= has_old_picture || has_old_capture || had_outputs;
    }
    has_released
}

/// Takes again what these views' frames need.
fn reserve(state: &mut DeviceState, world: &mut World, claim: Claim, views: &[ViewId]) -> Result<()> {
    let has_valid_lights = world.scene.lights.validate().is_ok();
    let reserved = views.iter().filter(|_| has_valid_lights).try_for_each(|&id| {
        // A picture of another size is not given up for this.
        let has_its_size = |view: &View| state.views.get(id).is_none_or(|held| held.targets.size == view.size());
        let choices = [Some(claim.settings(world, id)), world.views[id].rendered.as_ref()];
        let chosen = choices.into_iter().flatten().find(|view| view.validate().is_ok() && has_its_size(view)).cloned();
        match chosen {
            Some(view) => world.render(state, id, &view, Purpose::Reserving),
            None => Ok(()),
        }
    });
    state.peak_demand = state.peak_demand.max(claim.demand(state, world));
    state.is_short_of_memory = false;
    reserved
}
