//! Showing pictures in a window, whatever happens to it.

use std::sync::Arc;

use ash::vk;

use crate::{
    Device, Error, Image, PresentMode, Queue, Window,
    device::context::Context,
    error::require,
    present::{raw_swapchain::RawSwapchain, surface::Surface},
};

/// A window that is being dragged can outdate one swapchain after another. The next picture will try again.
const ATTEMPTS: u32 = 3;

/// What became of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presented {
    /// It is on its way to the screen.
    Shown,
    /// The window has no area, is hidden, or is changing too fast. Present again later.
    Skipped,
}

/// Shows pictures in a window. It makes its images and its surface again whenever they stop fitting.
///
/// Like any resource it belongs to one device: after a loss, drop it before making another for the same window.
pub struct Swapchain {
    raw: Option<RawSwapchain>,
    surface: Option<Arc<Surface>>,
    window: Arc<dyn Window>,
    context: Arc<Context>,
    size: [u32; 2],
    mode: PresentMode,
}

impl Device {
    /// Prepares to present to a window of `size` pixels, which may be zero. On macOS, use it on the main thread.
    pub fn swapchain(&self, window: Arc<dyn Window>, size: [u32; 2], mode: PresentMode) -> Result<Swapchain, Error> {
        let surface = Arc::new(Surface::new(&self.context, &window)?);
        let context = Arc::clone(&self.context);
        Ok(Swapchain { raw: None, surface: Some(surface), window, context, size, mode })
    }
}

impl Swapchain {
    /// Tells it the window's size. While a side is zero, it holds no images and shows nothing.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
        self.raw.take_if(|raw| raw.config.size != size);
    }

    /// Asks for another mode, from the next picture on.
    pub fn set_present_mode(&mut self, mode: PresentMode) {
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.raw = None;
        }
    }

    /// The mode in use after any fall-back, while it holds images.
    pub fn present_mode(&self) -> Option<PresentMode> {
        self.raw.as_ref().map(|raw| raw.config.mode)
    }

    /// Shows level 0 of `picture`, after all that has been submitted, stretched if it is not the window's size.
    ///
    /// Its values are taken as sRGB-encoded and arrive unchanged, whatever the window's format. It takes one submit.
    pub fn present(&mut self, queue: &mut Queue, picture: &Image) -> Result<Presented, Error> {
        require!(Arc::ptr_eq(&self.context, &queue.context), "the swapchain belongs to another device");
        self.context.calls.check_loss()?;
        for attempt in 1..=ATTEMPTS {
            let error = match self.try_present(queue, picture) {
                Ok(true) => return self.context.instance.messages.take().map(|()| Presented::Shown),
                Ok(false) => break,
                Err(error) => error,
            };
            self.raw = None;
            match error {
                Error::Vulkan { result: vk::Result::ERROR_OUT_OF_DATE_KHR, .. } => {}
                Error::Vulkan { result: vk::Result::ERROR_SURFACE_LOST_KHR, .. } => {
                    self.surface = None;
                    if attempt == ATTEMPTS {
                        return Err(Error::Window { reason: "its surface is lost as soon as it is made".to_owned() });
                    }
                }
                error => return Err(error),
            }
        }
        Ok(Presented::Skipped)
    }

    fn try_present(&mut self, queue: &mut Queue, picture: &Image) -> Result<bool, Error> {
        if self.size.contains(&0) {
            return Ok(false);
        }
        self.raw.take_if(|raw| raw.is_suboptimal);
        let surface = match &mut self.surface {
            Some(surface) => surface,
            none => none.insert(Arc::new(Surface::new(&self.context, &self.window)?)),
        };
        let raw = match &mut self.raw {
            Some(raw) => raw,
            none => {
                let Some(config) = surface.choose(self.size, self.mode)? else { return Ok(false) };
                none.insert(RawSwapchain::new(surface, config)?)
            }
        };
        raw.present(queue, picture)
    }
}

impl std::fmt::Debug for Swapchain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Swapchain").field("size", &self.size).field("mode", &self.mode).finish_non_exhaustive()
    }
}
