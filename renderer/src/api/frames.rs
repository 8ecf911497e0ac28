//! A frame of several views and of immediate draws, and the matrices that it is drawn with.

use crate::{CameraMatrices, ClipSpace, Draw, InstanceId, Renderer, Result, ViewId, types::Frustum};

/// Frames.
impl Renderer {
    /// Draws each view in turn, after one step of any uploads, with `draws` beside the instances. They are in every one
    /// of these views and their shadows, and in no later frame.
    ///
    /// The nth draw of a model takes over from the last frame's nth. One that has not changed uploads nothing and keeps
    /// its shadow maps, and one that has moved costs what [`set_transform`](Self::set_transform) does.
    ///
    /// Every view and draw is checked first. If the device then fails a view, those before it have been drawn.
    pub fn render_frame(&mut self, views: &[ViewId], draws: &[Draw]) -> Result<()> {
        views.iter().try_for_each(|&view| self.view(view)?.validate())?;
        if let Some(state) = self.device.state_mut() {
            state.enter_frame(views);
        }
        self.advance_uploads(self.device.options.capacities.upload_bytes.max(1))?;
        self.advance_pages()?;
        if !draws.is_empty() || !self.world.scene.drawn.is_empty() {
            // After the uploads, since a model's new contents may have other clips.
            self.world.scene.check_draws(draws)?;
            self.world.scene.set_draws(draws)?;
        }
        views.iter().try_for_each(|&view| self.render_view(view))
    }

    /// Which of the last frame's draws an instance stands for, if picking has named one.
    pub fn draw_index(&self, instance: InstanceId) -> Option<usize> {
        self.world.scene.drawn.iter().position(|&drawn| drawn == instance)
    }

    /// A view's matrices, without jitter. A near or far plane that its camera leaves open is fitted to the scene of the
    /// last frame; in perspective, an open far plane is at infinity.
    pub fn view_matrices(&self, view: ViewId, clip_space: ClipSpace) -> Result<CameraMatrices> {
        let view = self.view(view)?;
        view.validate()?;
        let bounds =
            self.device.state().and_then(|state| state.resident.objects.groups.bounds()).or_else(|| self.bounds());
        Ok(CameraMatrices::of(view, &Frustum::of_camera(view, bounds), clip_space))
    }
}
