//! Running on an instance, a device and a queue that the host made, and keeps.

use std::{
    any::Any,
    ffi::CStr,
    sync::{Arc, Mutex},
};

use ash::vk;

use crate::{
    Device, DeviceOptions, Error, Queue,
    device::{
        calls::Calls,
        context::{Context, OpenedDevice},
        instance::Instance,
        physical::{Physical, choose},
    },
    resource::pipeline_cache::CacheData,
};

/// The features, extensions and queue family of a device. The structs are not chained.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceSetup {
    /// For `pEnabledFeatures`.
    pub vulkan10: vk::PhysicalDeviceFeatures,
    /// For the `pNext` chain.
    pub vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// For the `pNext` chain.
    pub vulkan13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// For the `pNext` chain, on MoltenVK.
    pub portability_subset: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
    /// Device extensions.
    pub extensions: Vec<&'static CStr>,
    /// A family that does both graphics and compute.
    pub queue_family: u32,
}

impl DeviceSetup {
    /// What to enable for Dapple on a physical device, or [`Error::NoDevice`] with what that lacks. The host may add
    /// what it needs itself, and may leave out what is [optional](crate::Features).
    ///
    /// # Safety
    ///
    /// `instance` is alive and was made for Vulkan 1.3 or later, and `physical_device` is one of its own.
    pub unsafe fn query(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        options: &DeviceOptions,
    ) -> Result<Self, Error> {
        let physical =
            Physical::describe(instance, &Calls::new(&options.faults), 0, physical_device, options.baseline)?;
        Ok(usable(physical)?.setup())
    }
}

fn usable(physical: Physical) -> Result<Physical, Error> {
    choose(std::slice::from_ref(&physical.info), None).map(|_| physical)
}

/// The handles of a [`HostDevice`].
#[derive(Clone)]
#[non_exhaustive]
pub struct HostHandles {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance, made for Vulkan 1.3 or later.
    pub instance: ash::Instance,
    /// Whether the instance has `VK_EXT_debug_utils`. Dapple then names its objects and passes, and can be asked to
    /// [validate](DeviceOptions::validate), which listens to whatever layers the host has enabled.
    pub debug_utils: bool,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// A queue, which Dapple locks for each submit.
    pub queue: Arc<Mutex<vk::Queue>>,
}

impl HostHandles {
    /// For an instance without `VK_EXT_debug_utils`.
    pub fn new(
        entry: ash::Entry,
        instance: ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: ash::Device,
        queue: Arc<Mutex<vk::Queue>>,
    ) -> Self {
        Self { entry, instance, debug_utils: false, physical_device, device, queue }
    }

    /// Says whether the instance has [`VK_EXT_debug_utils`](Self::debug_utils).
    pub fn with_debug_utils(self, debug_utils: bool) -> Self {
        Self { debug_utils, ..self }
    }
}

/// A device that the host lends. Dapple never destroys it or waits for it to be idle; it waits only for its own
/// submits.
#[derive(Clone)]
pub struct HostDevice {
    handles: HostHandles,
    enabled: DeviceSetup,
    owner: Arc<dyn Any + Send + Sync>,
}

impl HostDevice {
    /// Checks that enough is `enabled`, and otherwise gives [`Error::NoDevice`] with what is missing.
    ///
    /// Dapple drops `owner` after the last of its objects on the device, so that is what should destroy the device.
    ///
    /// # Safety
    ///
    /// The handles belong together, and stay valid while `owner` lives. The device was made with at least `enabled`,
    /// and the queue is of its family. The host uses the queue only while it holds that lock.
    pub unsafe fn new(
        handles: HostHandles,
        enabled: DeviceSetup,
        owner: Arc<dyn Any + Send + Sync>,
    ) -> Result<Self, Error> {
        let host = Self { handles, enabled, owner };
        host.describe(&Calls::new(&Default::default()), false)?;
        Ok(host)
    }

    fn describe(&self, calls: &Calls, baseline: bool) -> Result<Physical, Error> {
        let HostHandles { instance, physical_device, .. } = &self.handles;
        let mut physical = usable(Physical::describe(instance, calls, 0, *physical_device, baseline)?)?;
        physical.restrict_to(instance, &self.enabled, baseline);
        usable(physical)
    }

    pub(crate) fn open(self, options: &DeviceOptions, cache: &CacheData) -> Result<(Device, Queue), Error> {
        let calls = Calls::new(&options.faults);
        let physical = self.describe(&calls, options.baseline)?;
        let instance = Arc::new(Instance::borrow(&self.handles, self.owner, &calls, options.validate)?);
        let opened = OpenedDevice { device: self.handles.device, queue: self.handles.queue };
        Device::with_queue(Context::new(instance, physical, opened, calls, options, cache)?)
    }
}

impl Device {
    /// Runs on the host's device, with the features that are enabled on it. [`DeviceOptions::device`] is ignored.
    pub fn on_host(host: HostDevice, options: &DeviceOptions) -> Result<(Device, Queue), Error> {
        host.open(options, &CacheData::default())
    }
}

impl std::fmt::Debug for HostDevice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("HostDevice").field(&self.handles.device.handle()).finish()
    }
}
