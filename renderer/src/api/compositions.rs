//! Several views in rectangles of one picture, window or image.

use dapple_rhi::{HostImage, Image, Presented};

use super::reclaim::Claim;
use crate::{
    Composition, Error, Picture, Renderer, Request, Result, WindowId, features::outputs::read_level,
    frame::DeviceState, scene::Scene,
};

/// Compositions. Each call lays the views' last pictures out anew, so render them first. Any that were lost with the
/// device are drawn again.
impl Renderer {
    /// Shows a composition with one present, just as [`present`](Self::present) shows a view: with the bytes that
    /// [`read_composition`](Self::read_composition) gives, stretched if it is not the window's size.
    pub fn present_composition(&mut self, composition: &Composition, window: WindowId) -> Result<Presented> {
        let held = self.window(window)?.clone();
        self.with_canvas(composition, |state, _, canvas| held.present(state, window, canvas))
    }

    /// The composed picture. It waits for the device.
    pub fn read_composition(&mut self, composition: &Composition) -> Result<Picture> {
        let read = self.with_canvas(composition, |state, scene, it| read_level(&mut state.gpu, it, 0)?.wait(scene))?;
        self.device.note_finished_work();
        Ok(read)
    }

    /// What [`read_composition`](Self::read_composition) gives, without waiting.
    pub fn request_composition(&mut self, composition: &Composition) -> Result<Request<Picture>> {
        self.with_canvas(composition, |state, _, canvas| {
            Ok(state.requests.hold(read_level(&mut state.gpu, canvas, 0)?))
        })
    }

    /// Copies a composition into the host's image, just as [`copy_to_host`](Self::copy_to_host) copies a picture.
    ///
    /// # Safety
    ///
    /// As for [`Queue::copy_to_host`](dapple_rhi::Queue::copy_to_host).
    #[allow(unsafe_code)]
    pub unsafe fn copy_composition_to_host(&mut self, composition: &Composition, to: &HostImage) -> Result<u64> {
        // SAFETY: the caller's promises are the same.
        self.with_canvas(composition, |state, _, canvas| Ok(unsafe { state.gpu.queue.copy_to_host(canvas, to) }?))
    }

    /// Runs `work` on a device with an image that holds the composition.
    fn with_canvas<T>(
        &mut self,
        composition: &Composition,
        work: impl Fn(&mut DeviceState, &Scene, &Image) -> Result<T>,
    ) -> Result<T> {
        composition.validate()?;
        let settings = composition.viewports.iter().map(|viewport| self.world.last_settings(viewport.view));
        let settings = settings.collect::<Result<Vec<_>>>()?;
        self.with_memory(Claim::Lasting, |state, world| {
            for (viewport, settings) in composition.viewports.iter().zip(&settings) {
                world.restore_picture(state, viewport.view, settings)?;
            }
            let DeviceState { gpu, features, views, .. } = state;
            let picture_of = |view| Ok(&views.get(view).ok_or(Error::NotRendered)?.targets.picture);
            let canvas = features.canvases.compose(gpu, composition, picture_of)?;
            work(state, &world.scene, &canvas)
        })
    }
}
