//! The windows that pictures are shown in.

use std::sync::Arc;

use dapple_rhi::{Device, PresentMode, Swapchain, Window};

use crate::Result;

slotmap::new_key_type! {
    /// Names a window of a renderer.
    pub struct WindowId;
}

/// All that is needed to make its swapchain, on any device.
#[derive(Clone)]
pub(crate) struct HeldWindow {
    pub handle: Arc<dyn Window>,
    pub size: [u32; 2],
    pub mode: PresentMode,
}

impl HeldWindow {
    pub fn swapchain(&self, device: &Device) -> Result<Swapchain> {
        Ok(device.swapchain(Arc::clone(&self.handle), self.size, self.mode)?)
    }
}
