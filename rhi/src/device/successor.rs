//! Opening a device to take the place of a lost one.

use std::sync::Arc;

use ash::vk;

use crate::{
    Device, DeviceOptions, Error, HostDevice, Queue,
    device::{
        calls::Calls,
        instance::Instance,
        physical::{Identity, Physical},
    },
    resource::pipeline_cache::CacheData,
};

/// What makes reopening fast: the instance, the choice of physical device and the pipeline cache's data. It does not
/// keep the old device alive.
#[doc(hidden)]
pub struct Successor {
    /// `None` once the physical device has gone, or was the host's, until another is opened.
    last: Option<ChosenDevice>,
    cache: CacheData,
}

struct ChosenDevice {
    instance: Arc<Instance>,
    identity: Identity,
    requested: Option<String>,
}

impl Device {
    /// Prepares to open another device in this one's place. It may be called before or after a loss, and gets the
    /// pipelines of the last [`save_pipeline_cache`](Self::save_pipeline_cache) before it.
    #[doc(hidden)]
    pub fn successor(&self) -> Successor {
        let last = (!self.context.instance.is_borrowed()).then(|| ChosenDevice::of(self));
        Successor { last, cache: Arc::clone(&self.context.pipeline_cache.data) }
    }
}

impl Successor {
    /// Opens the same physical device again. If that has gone, or `options` ask for another or change validation, it
    /// makes a new instance and chooses again. It may be called again, whether or not it failed.
    pub fn open(&mut self, options: &DeviceOptions) -> Result<(Device, Queue), Error> {
        if let Some(last) = &self.last
            && let Some(opened) = last.reopen(options, &self.cache)?
        {
            return Ok(opened);
        }
        self.last = None;
        let (device, queue) = Device::open_anew(options, &self.cache)?;
        self.last = Some(ChosenDevice::of(&device));
        Ok((device, queue))
    }

    /// As [`Device::on_host`], with the pipelines of the device before.
    pub fn open_on_host(&mut self, host: HostDevice, options: &DeviceOptions) -> Result<(Device, Queue), Error> {
        host.open(options, &self.cache)
    }
}

impl ChosenDevice {
    fn of(device: &Device) -> Self {
        let context = &device.context;
        Self {
            instance: Arc::clone(&context.instance),
            identity: context.physical.identity(),
            requested: context.requested.clone(),
        }
    }

    /// `None` if this choice no longer holds.
    fn reopen(&self, options: &DeviceOptions, cache: &CacheData) -> Result<Option<(Device, Queue)>, Error> {
        let is_wanted = options.device == self.requested && options.validate == self.instance.validates();
        if !is_wanted || options.faults.take_vanishing() {
            return Ok(None);
        }
        let calls = Calls::new(&options.faults);
        let all = Physical::all(&self.instance, &calls, options.baseline)?;
        let is_same = |physical: &Physical| physical.identity() == self.identity && physical.info.lacking.is_empty();
        let Some(physical) = all.into_iter().find(is_same) else { return Ok(None) };
        match Device::open_on(Arc::clone(&self.instance), physical, calls, options, cache) {
            // How drivers say that a device which they still list has gone.
            Err(
                Error::DeviceLost { call: "vkCreateDevice" }
                | Error::Vulkan { call: "vkCreateDevice", result: vk::Result::ERROR_INITIALIZATION_FAILED },
            ) => Ok(None),
            opened => opened.map(Some),
        }
    }
}

impl std::fmt::Debug for Successor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Successor").finish_non_exhaustive()
    }
}
