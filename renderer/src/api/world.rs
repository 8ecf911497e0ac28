//! All that a renderer knows on the CPU, and so keeps through a lost device.

use slotmap::SlotMap;

use super::{settling::Settlement, uploads::PendingUploads};
use crate::{
    Error, Options, Result, StreamingMode, TextureId, View, ViewId,
    features::{Purpose, host::ViewPasses},
    frame::{DeviceState, Job},
    gpu::{Derived, Gpu},
    scene::Scene,
    types::Eye,
};

#[derive(Default)]
pub(crate) struct World {
    pub scene: Scene,
    pub views: SlotMap<ViewId, HeldView>,
    pub uploads: PendingUploads,
    /// Counts the pictures that have gone into captures.
    pub captures_made: u64,
    pub streaming: StreamingMode,
    pub settlement: Option<Settlement>,
}

pub(crate) struct HeldView {
    pub settings: View,
    /// The settings of its last picture, so that one which is lost with the device can be drawn again.
    pub rendered: Option<View>,
    /// Under auto exposure, as its last picture left it.
    pub eye: Option<Eye>,
    pub capture: Option<Capture>,
    pub passes: ViewPasses,
}

/// The texture that a view's pictures go into.
pub(crate) struct Capture {
    pub texture: TextureId,
    /// `None` while it is white.
    pub last: Option<CapturedPicture>,
}

/// What it takes to draw a capture again after a loss.
pub(crate) struct CapturedPicture {
    /// Its place among all captures, since one may show another.
    pub order: u64,
    pub settings: View,
}

impl World {
    pub fn view(&self, id: ViewId) -> Result<&HeldView> {
        self.views.get(id).ok_or(Error::Removed("view"))
    }

    pub fn view_mut(&mut self, id: ViewId) -> Result<&mut HeldView> {
        self.views.get_mut(id).ok_or(Error::Removed("view"))
    }

    /// Brings a device up to date with the models, materials and textures.
    pub fn hand_over_assets(&mut self, state: &mut DeviceState) {
        let changes = self.scene.take_asset_changes();
        state.apply_assets(&self.scene, &changes);
        self.scene.refresh_objects_of(&std::mem::take(&mut state.resident.materials.effects.regrouped));
    }

    /// Hands the scene's changes to the device, and has it render a view.
    pub fn render(&mut self, state: &mut DeviceState, id: ViewId, view: &View, purpose: Purpose) -> Result<()> {
        self.hand_over_assets(state);
        self.make_written_whole(state, id)?;
        if purpose == Purpose::Picture {
            let passes = self.views[id].passes.as_mut_slice();
            state.features.host.declare_writes(&state.gpu, &self.scene, &mut state.resident, passes)?;
            for write in passes.iter().flat_map(|pass| &pass.vertex_writes) {
                state.features.refit.note(&state.resident, write.id(), self.scene.note_vertex_write(write));
            }
        }
        state.update_textures(&self.scene)?;
        let changes = self.scene.take_object_changes();
        let held = &mut self.views[id];
        let capture = held.capture.as_mut().filter(|_| purpose == Purpose::Picture);
        let job = Job { id, view, purpose, capture: capture.as_ref().map(|capture| capture.texture) };
        state.render(&self.scene, changes, held.passes.as_mut_slice(), job)?;
        if let Some(capture) = capture {
            self.captures_made += 1;
            capture.last = Some(CapturedPicture { order: self.captures_made, settings: view.clone() });
        }
        Ok(())
    }

    /// The same, after any captures that were lost with the device, since the view may show them.
    pub fn draw(&mut self, state: &mut DeviceState, id: ViewId, view: &View, purpose: Purpose) -> Result<()> {
        // They may show each other too, and each round mends one more link of such a chain.
        const MOST_ROUNDS: usize = 4;
        self.scene.lights.validate()?;
        let lost = self.lost_captures(state);
        let is_only_this = matches!(lost[..], [(only, _)] if only == id);
        let rounds = if is_only_this { 0 } else { lost.len().min(MOST_ROUNDS) };
        for (other, settings) in std::iter::repeat_n(&lost, rounds).flatten() {
            self.render_with_pages(state, *other, settings, Purpose::Picture)?;
        }
        self.render_with_pages(state, id, view, purpose)
    }

    fn render_with_pages(&mut self, state: &mut DeviceState, id: ViewId, view: &View, purpose: Purpose) -> Result<()> {
        let waits = self.streaming == StreamingMode::Settled && purpose != Purpose::Prefetching;
        match waits && !state.resident.streaming.is_complete() {
            true => self.render_settled(state, id, view, purpose),
            false => self.render(state, id, view, purpose),
        }
    }

    /// What a view's last picture was drawn with.
    pub fn last_settings(&self, id: ViewId) -> Result<View> {
        // Its exposure has been chosen already.
        Ok(View { auto_exposure: None, ..self.view(id)?.rendered.clone().ok_or(Error::NotRendered)? })
    }

    /// Draws a view's last picture again, if the device does not hold it.
    pub fn restore_picture(&mut self, state: &mut DeviceState, id: ViewId, view: &View) -> Result<()> {
        if state.has_picture(id) { Ok(()) } else { self.draw(state, id, view, Purpose::Picture) }
    }

    /// Oldest first.
    fn lost_captures(&self, state: &DeviceState) -> Vec<(ViewId, View)> {
        let mut lost = Vec::new();
        for (id, held) in &self.views {
            let capture = held.capture.as_ref().filter(|it| state.resident.textures.get(it.texture).is_none());
            lost.extend(capture.and_then(|capture| capture.last.as_ref()).map(|last| (id, last)));
        }
        lost.sort_by_key(|(_, last)| last.order);
        lost.into_iter().map(|(id, last)| (id, last.settings.clone())).collect()
    }
}

impl Derived for DeviceState {
    type Truth = World;

    fn build(gpu: Gpu, options: &Options, world: &World) -> Result<Self> {
        Self::new(gpu, options, &world.scene)
    }

    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn gpu_mut(&mut self) -> &mut Gpu {
        &mut self.gpu
    }

    fn has_finished_a_frame(&self) -> bool {
        self.views.values().any(|state| state.features.visibility.feedback.has_reported())
    }
}
