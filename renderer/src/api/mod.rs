//! [`Renderer`]: handles in, pictures out.
//!
//! An edit changes the `World`, which is all on the CPU. This layer then hands the changes to the `DeviceState`, and is
//! the only one that writes to both.

mod assets;
mod compositions;
mod custom_materials;
mod exposure;
mod frames;
mod geometry;
mod hosting;
mod instances;
mod looks;
mod materials;
mod origin;
mod overlays;
mod passes;
mod pipelines;
mod posing;
mod reclaim;
mod requests;
mod settling;
mod streaming;
pub mod testing;
mod textures;
mod threads;
mod uploads;
mod views;
mod windows;
mod world;

use dapple_rhi::Device;
use slotmap::SlotMap;

use crate::{
    DeviceInfo, DeviceOptions, Event, HostDevice, LedgerReport, Options, Recovery, Result, SubmitTimings, WindowId,
    frame::DeviceState, gpu::DeviceSlot,
};
use windows::HeldWindow;
use world::World;

pub use hosting::ViewImage;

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
    world: World,
    windows: SlotMap<WindowId, HeldWindow>,
    device: DeviceSlot<DeviceState>,
    /// How often caches have been given back for want of memory.
    reclaims: u64,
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
        Self::open(options, None)
    }

    fn open(options: &Options, host: Option<HostDevice>) -> Result<Self> {
        let world = World { streaming: options.streaming, ..World::default() };
        Ok(Self { device: DeviceSlot::open(options, &world, host)?, world, windows: SlotMap::default(), reclaims: 0 })
    }

    /// Runs `work` on the device, and again on its successor if it is lost meanwhile.
    fn run<T>(&mut self, work: impl FnMut(&mut DeviceState, &mut World) -> Result<T>) -> Result<T> {
        let result = self.device.run(&mut self.world, work);
        self.report_failed_pages();
        result
    }

    /// Follows every edit of a model, a material or a texture. A lost device's successor is built from the scene
    /// itself.
    fn hand_over_assets(&mut self) {
        match self.device.state_mut() {
            Some(state) => self.world.hand_over_assets(state),
            None => drop(self.world.scene.take_asset_changes()),
        }
    }

    /// The device, or the one that was lost, and the features in use on it.
    pub fn device_info(&self) -> &DeviceInfo {
        self.device.info()
    }

    /// Every byte that the renderer holds on the device: none while it is lost.
    pub fn ledger(&self) -> LedgerReport {
        self.device.device().map(Device::ledger).unwrap_or_default()
    }

    /// Changes the most bytes that the renderer may hold. Pages give way to a lower limit within a few frames. All else that it
    /// already holds stays.
    pub fn set_budget(&mut self, bytes: Option<u64>) {
        self.device.options.device.budget = bytes;
        self.world.settlement = None;
        if let Some(state) = self.device.state_mut() {
            state.gpu.device.set_budget(bytes);
            state.resident.streaming.forget_padding();
        }
    }

    /// How often memory was so short that shadow maps, tables and work lists were given back and made again at their
    /// exact size. That costs about what a first frame does, so a count that rises in every frame asks for more budget.
    pub fn reclaim_count(&self) -> u64 {
        self.reclaims
    }

    /// Waits for everything that has been rendered, and frees what was removed.
    pub fn wait(&mut self) -> Result<()> {
        self.run(|state, _| state.wait())
    }

    /// Turns timestamps around each pass on or off. They are off at first.
    pub fn set_timing(&mut self, on: bool) {
        self.device.set_timing(on);
    }

    /// The timings of the submits that have finished since the last call. Each sample of a picture is one submit.
    pub fn take_timings(&mut self) -> Vec<SubmitTimings> {
        self.device.state_mut().map(|state| state.gpu.queue.take_timings()).unwrap_or_default()
    }

    /// What has happened since the last call, oldest first. Only the latest 1,024 events are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.device.events.take()
    }
}

/// Loss and recovery.
impl Renderer {
    /// Changes what happens when the device is lost.
    pub fn set_recovery(&mut self, recovery: Recovery) {
        self.device.options.recovery = recovery;
    }

    /// Whether the device has been lost and not yet replaced.
    pub fn is_lost(&self) -> bool {
        self.device.device().is_none_or(|device| device.loss().is_some())
    }

    /// A drill: the next call that needs the device finds it lost.
    pub fn lose_device(&mut self) {
        self.device.inject_loss();
    }

    /// Makes one attempt to replace a lost device. It does nothing if the device is well. A host's device is replaced
    /// only by [`recover_on`](Self::recover_on).
    pub fn recover(&mut self) -> Result<()> {
        self.device.recover(&self.world)
    }

    /// Chooses the device for later recoveries, by its index or a part of its name. `None` takes the best.
    pub fn set_recovery_device(&mut self, device: Option<String>) {
        self.device.options.device.device = device;
    }
}
