//! The public face: handles in, pictures out.

mod assets;
mod custom_materials;
mod exposure;
mod frames;
mod hosting;
mod instances;
mod passes;
mod reclaim;
mod requests;
mod threads;
mod views;
mod window;
mod windows;

use dapple_rhi::{DeviceInfo, DeviceOptions, LedgerReport, SubmitTimings};
use slotmap::SlotMap;

use crate::{Event, Options, Recovery, Result, ViewId, gpu::DeviceSlot, scene::Scene};
use views::HeldView;
use window::HeldWindow;

pub use assets::Map;
pub use hosting::ViewImage;
pub use window::WindowId;

/// Every Vulkan device, with what it offers or lacks.
pub fn devices(options: &DeviceOptions) -> Result<Vec<DeviceInfo>> {
    Ok(dapple_rhi::devices(options)?)
}

/// A scene, its views, and the device that draws them.
///
/// Edits are cheap and take effect at the next [`render`](Self::render), which does not wait for the device. The same
/// calls on the same device give the same bytes. A call that fails changes nothing, and handles, edits and settings
/// all outlive a lost device.
pub struct Renderer {
    scene: Scene,
    views: SlotMap<ViewId, HeldView>,
    windows: SlotMap<WindowId, HeldWindow>,
    link: DeviceSlot,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("device", &self.device_info().name).finish_non_exhaustive()
    }
}

/// The device.
impl Renderer {
    /// Opens a device, with an empty scene.
    pub fn new(options: &Options) -> Result<Self> {
        let scene = Scene::default();
        Ok(Self::with_link(DeviceSlot::open(options, &scene, None)?, scene))
    }

    fn with_link(link: DeviceSlot, scene: Scene) -> Self {
        Self { link, scene, views: SlotMap::default(), windows: SlotMap::default() }
    }

    /// The device, or the one that was lost, and the features in use on it.
    pub fn device_info(&self) -> &DeviceInfo {
        &self.link.info
    }

    /// Every byte that the renderer holds on the device: none while it is lost.
    pub fn ledger(&self) -> LedgerReport {
        self.link.gpu.as_ref().map(|gpu| gpu.device.ledger()).unwrap_or_default()
    }

    /// Changes the most bytes that the renderer may hold. What it already holds stays, even over a lower limit.
    pub fn set_budget(&mut self, bytes: Option<u64>) {
        self.link.options.device.budget = bytes;
        if let Some(gpu) = &self.link.gpu {
            gpu.device.set_budget(bytes);
        }
    }

    /// How often memory was so short that shadow maps, tables and work lists were given back and made again at their
    /// exact size. That costs about what a first frame does, so a count that rises in every frame asks for more budget.
    pub fn reclaim_count(&self) -> u64 {
        self.link.reclaims
    }

    /// Waits for everything that has been rendered, and frees what was removed.
    pub fn wait(&mut self) -> Result<()> {
        self.link.run(&mut self.scene, |gpu, _| gpu.wait())
    }

    /// Turns timestamps around each pass on or off. They are off at first.
    pub fn set_timing(&mut self, on: bool) {
        self.link.timing = on;
        if let Some(gpu) = &mut self.link.gpu {
            gpu.queue.set_timing(on);
        }
    }

    /// The timings of the submits that have finished since the last call. Each sample of a picture is one submit.
    pub fn take_timings(&mut self) -> Vec<SubmitTimings> {
        self.link.gpu.as_mut().map(|gpu| gpu.queue.take_timings()).unwrap_or_default()
    }

    /// What has happened since the last call, oldest first. Only the latest 1,024 events are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.link.events.take()
    }
}

/// Loss and recovery.
impl Renderer {
    /// Changes what happens when the device is lost.
    pub fn set_recovery(&mut self, recovery: Recovery) {
        self.link.options.recovery = recovery;
    }

    /// Whether the device has been lost and not yet replaced.
    pub fn is_lost(&self) -> bool {
        self.link.gpu.as_ref().is_none_or(|gpu| gpu.device.loss().is_some())
    }

    /// A drill: the next call that needs the device finds it lost.
    pub fn lose_device(&mut self) {
        self.link.inject_loss();
    }

    /// Makes one attempt to replace a lost device. It does nothing if the device is well. A host's device is replaced
    /// only by [`recover_on`](Self::recover_on).
    pub fn recover(&mut self) -> Result<()> {
        self.link.recover(&self.scene)
    }

    /// Chooses the device for later recoveries, by its index or a part of its name. `None` takes the best.
    pub fn set_recovery_device(&mut self, device: Option<String>) {
        self.link.options.device.device = device;
    }
}
