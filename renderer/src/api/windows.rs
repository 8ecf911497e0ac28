//! Showing pictures in windows.

use std::sync::Arc;

use dapple_rhi::{Device, Image, PresentMode, Presented, Swapchain, Window};

use super::reclaim::Claim;
use crate::{Error, Renderer, Result, ViewId, WindowId, frame::DeviceState};

/// All that is needed to make its swapchain, on any device.
#[derive(Clone)]
pub(super) struct HeldWindow {
    handle: Arc<dyn Window>,
    size: [u32; 2],
    mode: PresentMode,
}

impl HeldWindow {
    fn swapchain(&self, device: &Device) -> Result<Swapchain> {
        Ok(device.swapchain(Arc::clone(&self.handle), self.size, self.mode)?)
    }

    pub fn present(&self, state: &mut DeviceState, window: WindowId, picture: &Image) -> Result<Presented> {
        if !state.swapchains.contains_key(window) {
            state.swapchains.insert(window, self.swapchain(&state.gpu.device)?);
        }
        Ok(state.swapchains[window].present(&mut state.gpu.queue, picture)?)
    }
}

/// Windows. They outlive a lost surface and a lost device. On macOS, add them and present on the main thread.
impl Renderer {
    /// Adds a window of `size` pixels, which may be zero. It is kept alive until it is removed.
    ///
    /// ```
    /// # use {dapple::{PresentMode, Renderer, ViewId, Window}, std::sync::Arc};
    /// fn show(renderer: &mut Renderer, view: ViewId, window: Arc<impl Window + 'static>) -> dapple::Result<()> {
    ///     let window = renderer.add_window(window, [1280, 720], PresentMode::Fifo)?;
    ///     renderer.render(view)?;
    ///     renderer.present(view, window)?;
    ///     renderer.remove_window(window)
    /// }
    /// ```
    pub fn add_window(
        &mut self,
        window: Arc<impl Window + 'static>,
        size: [u32; 2],
        mode: PresentMode,
    ) -> Result<WindowId> {
        let held = HeldWindow { handle: window, size, mode };
        let swapchain = self.with_memory(Claim::Lasting, |state, _| held.swapchain(&state.gpu.device))?;
        let id = self.windows.insert(held);
        if let Some(state) = self.device.state_mut() {
            state.swapchains.insert(id, swapchain);
        }
        Ok(id)
    }

    /// Tells the renderer a window's new size. While a side is zero, the window takes no memory and shows nothing.
    pub fn resize_window(&mut self, window: WindowId, size: [u32; 2]) -> Result<()> {
        let (held, swapchain) = self.window_mut(window)?;
        held.size = size;
        if let Some(swapchain) = swapchain {
            swapchain.resize(size);
        }
        Ok(())
    }

    /// Asks for another present mode, from the next picture on.
    pub fn set_present_mode(&mut self, window: WindowId, mode: PresentMode) -> Result<()> {
        let (held, swapchain) = self.window_mut(window)?;
        held.mode = mode;
        if let Some(swapchain) = swapchain {
            swapchain.set_present_mode(mode);
        }
        Ok(())
    }

    /// The mode in use after any fall-back. It is `None` until a picture has been shown with the present settings.
    pub fn present_mode(&self, window: WindowId) -> Result<Option<PresentMode>> {
        self.window(window)?;
        Ok(self.device.state().and_then(|state| state.swapchains.get(window)?.present_mode()))
    }

    /// Waits for a window's pictures, and lets go of it.
    pub fn remove_window(&mut self, window: WindowId) -> Result<()> {
        self.windows.remove(window).ok_or(Error::Removed("window"))?;
        if let Some(state) = self.device.state_mut() {
            state.swapchains.remove(window);
        }
        Ok(())
    }

    /// Shows a view's last picture, with the bytes that [`read_picture`](Self::read_picture) gives, stretched if it is
    /// not the window's size. A picture that was lost with the device is drawn again.
    pub fn present(&mut self, view: ViewId, window: WindowId) -> Result<Presented> {
        let held = self.window(window)?.clone();
        let settings = self.world.last_settings(view)?;
        self.with_memory(Claim::Lasting, |state, world| {
            world.restore_picture(state, view, &settings)?;
            let picture = state.views[view].targets.picture.clone();
            held.present(state, window, &picture)
        })
    }

    pub(super) fn window(&self, window: WindowId) -> Result<&HeldWindow> {
        self.windows.get(window).ok_or(Error::Removed("window"))
    }

    fn window_mut(&mut self, window: WindowId) -> Result<(&mut HeldWindow, Option<&mut Swapchain>)> {
        let held = self.windows.get_mut(window).ok_or(Error::Removed("window"))?;
        Ok((held, self.device.state_mut().and_then(|state| state.swapchains.get_mut(window))))
    }
}
