//! What a host can say and learn of paged models.

use dapple_compiler::Primitive;

use super::{reclaim::Claim, world::World};
use crate::{
    Camera, Error, Event, ModelId, Renderer, Residency, Result, StreamingMode, View, ViewId, error::ensure,
    features::Purpose, frame::DeviceState, scene::PrimitiveId, types::Retention,
};

const MOST_PRIORITY: u8 = 8;

/// Paged models.
///
/// A model from [`Artifact::open`](crate::Artifact::open) keeps only its coarsest geometry and its smallest mips on the
/// device. The rest is read as pictures ask for it, into whatever room the budget has left. None of these calls does
/// anything to a model that is not paged.
impl Renderer {
    /// Changes whether frames wait for pages.
    pub fn set_streaming(&mut self, mode: StreamingMode) {
        (self.device.options.streaming, self.world.streaming) = (mode, mode);
        self.world.settlement = None;
        self.device.state_mut().into_iter().for_each(|state| state.resident.streaming.set_coarsening(0));
    }

    /// How much of their pages is there, and what is lacking. It does not wait, so in live mode it tells of a frame or two
    /// ago, unless it follows [`wait`](Self::wait).
    pub fn residency(&self) -> Residency {
        let Some(DeviceState { gpu, resident, .. }) = self.device.state() else { return Residency::default() };
        let (needs, [all, there]) = (resident.streaming.needs(), resident.streaming.all_and_resident_bytes());
        let room = resident.streaming.room(&gpu.device).bytes;
        Residency {
            all,
            resident: there,
            room,
            needed: needs.bytes,
            missing: needs.missing_bytes,
            coming: needs.within(room).missing_bytes,
            failed: needs.failed_bytes,
            missing_octaves: needs.missing_octaves,
        }
    }

    /// Keeps every page of a model on the device, seen or not, and spares it any coarsening. They are loaded as those that
    /// a frame needs are. It is refused if they have no room; if the room shrinks later, the pin waits for it to return.
    pub fn set_pinned(&mut self, model: ModelId, is_pinned: bool) -> Result<()> {
        let retention = Retention { is_pinned, ..self.world.scene.model(model)?.retention };
        let takes_room = is_pinned && self.model(model)?.is_paged();
        if let Some(DeviceState { gpu, resident, .. }) = self.device.state().filter(|_| takes_room) {
            let (wanted, limit) =
                (resident.streaming.pinned_bytes_with(model), resident.streaming.room(&gpu.device).bytes);
            if wanted > limit {
                return Err(Error::Limit { what: "bytes of pinned pages", wanted, limit });
            }
        }
        self.set_retention(model, retention);
        Ok(())
    }

    /// From 0, the default, to 8. Where not all pages fit, a model stays that many octaves sharper than one of priority 0.
    /// Its pages are also read sooner.
    pub fn set_priority(&mut self, model: ModelId, priority: u8) -> Result<()> {
        ensure!(priority <= MOST_PRIORITY, "a priority of {priority} is more than {MOST_PRIORITY}");
        let retention = Retention { priority, ..self.world.scene.model(model)?.retention };
        self.set_retention(model, retention);
        Ok(())
    }

    /// Finds what a view would need from another camera, as before a cut, and has later frames load it into the room that
    /// they do not need themselves. It is wanted for 600 frames.
    ///
    /// It costs about one sample of the view, and waits for nothing. It uses the view's targets, so call it before
    /// rendering the view, not between that and reading it.
    pub fn prefetch(&mut self, view: ViewId, camera: Camera) -> Result<()> {
        let settings = View { camera, ..self.view(view)?.clone() };
        settings.validate()?;
        self.with_memory(Claim::View(view, &settings), |state, world| match state.resident.streaming.is_complete() {
            true => Ok(()),
            false => world.draw(state, view, &settings, Purpose::Prefetching),
        })
    }

    /// Lets the pages that gave an [`Event::PageFailed`] be read again, as when a source has come back.
    pub fn retry_pages(&mut self) {
        self.world.settlement = None;
        self.device.state_mut().into_iter().for_each(|state| state.resident.streaming.forget_failures());
    }

    /// A frame's step of streaming.
    pub(super) fn advance_pages(&mut self) -> Result<()> {
        if self
            .device
            .state()
            .is_some_and(|state| state.resident.streaming.is_empty() && state.features.page_requests.is_empty())
        {
            return Ok(());
        }
        match self.run(|state, _| state.advance_pages()) {
            // The frame can do without, and finds out for itself whether it has room.
            Err(error) if error.is_out_of_memory() => Ok(()),
            result => result,
        }
    }

    pub(super) fn report_failed_pages(&mut self) {
        let failures = self.device.state_mut().map(|state| std::mem::take(&mut state.resident.streaming.failures));
        for (model, error) in failures.into_iter().flatten() {
            self.device.events.push(Event::PageFailed { model, error: error.into() });
        }
    }

    /// Edits work on whole primitives. `read` is there if this one is still paged.
    pub(super) fn make_whole(&mut self, id: PrimitiveId, read: Option<Primitive>) -> Result<()> {
        let Some(whole) = read else { return Ok(()) };
        let replacement = self.with_memory(Claim::Lasting, |state, _| {
            state.resident.models[id.model].upload_replacement(&mut state.gpu, &whole, false)
        })?;
        self.world.swap_geometry(self.device.state_mut(), id, whole, replacement);
        Ok(())
    }

    fn set_retention(&mut self, model: ModelId, retention: Retention) {
        self.world.scene.models[model].retention = retention;
        self.world.settlement = None;
        self.device.state_mut().into_iter().for_each(|state| state.resident.streaming.set_retention(model, retention));
    }
}

impl World {
    /// Displacement and a host's passes write vertices, which pages do not share between their clusters.
    pub(super) fn make_written_whole(&mut self, state: &mut DeviceState, view: ViewId) -> Result<()> {
        if !state.resident.streaming.has_geometry() {
            return Ok(());
        }
        let displacing = state.resident.materials.custom.displacing();
        let displaced = displacing.flat_map(|material| self.scene.slots_with_material(material));
        let objects = displaced.filter_map(|slot| self.scene.objects.get(slot));
        let mut written: Vec<_> = objects.map(|it| PrimitiveId { model: it.model, index: it.primitive }).collect();
        let of_passes = self.views[view].passes.as_mut_slice().iter().flat_map(|pass| pass.written_primitives());
        written.extend(of_passes.filter_map(|(model, primitive)| self.scene.primitive_id(model, primitive).ok()));
        for id in written {
            let Some(whole) = self.scene.read_if_paged(id)? else { continue };
            let replacement = state.resident.models[id.model].upload_replacement(&mut state.gpu, &whole, false)?;
            self.swap_geometry(Some(state), id, whole, replacement);
        }
        Ok(())
    }
}
