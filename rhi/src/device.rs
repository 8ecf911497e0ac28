//! Opening a device, and asking how it is doing.

use std::{path::PathBuf, sync::Arc};

use ash::vk;

use crate::{
    DeviceInfo, Error, LedgerReport, Queue,
    calls::Calls,
    context::Context,
    instance::Instance,
    lock,
    physical::{Physical, choose},
};

/// How to choose and open a device.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// An index, or part of a name in any letter case. By default, the best usable device.
    pub device: Option<String>,
    /// Runs under the validation layer, synchronisation checks included. Its errors and warnings become errors.
    pub validate: bool,
    /// Enables only what MoltenVK 1.4.1 on an M1 also offers.
    pub baseline: bool,
    /// A folder in which to keep compiled pipelines between runs.
    pub pipeline_cache: Option<PathBuf>,
}

/// Lists every device, usable or not.
pub fn devices(options: &DeviceOptions) -> Result<Vec<DeviceInfo>, Error> {
    let calls = Calls::default();
    let instance = Instance::new(&calls, options.validate)?;
    Ok(Physical::all(&instance, &calls, options.baseline)?.into_iter().map(|physical| physical.info).collect())
}

/// An open device, which makes resources from any thread. Clones share it, and its resources keep it alive.
#[derive(Clone)]
pub struct Device {
    pub(crate) context: Arc<Context>,
}

impl Device {
    /// Chooses a device and opens it, with its one queue.
    pub fn open(options: &DeviceOptions) -> Result<(Device, Queue), Error> {
        let calls = Calls::default();
        let instance = Instance::new(&calls, options.validate)?;
        let mut all = Physical::all(&instance, &calls, options.baseline)?;
        let infos: Vec<_> = all.iter().map(|physical| physical.info.clone()).collect();
        let physical = all.swap_remove(choose(&infos, options.device.as_deref())?);
        let opened = physical.create_device(&instance, &calls)?;
        let context = Arc::new(Context::new(instance, physical, opened, calls, options.pipeline_cache.as_deref())?);
        let queue = Queue::new(&context)?;
        Ok((Device { context }, queue))
    }

    /// What the device is, and which features are enabled.
    pub fn info(&self) -> &DeviceInfo {
        &self.context.physical.info
    }

    /// The memory held now.
    pub fn ledger(&self) -> LedgerReport {
        lock(&self.context.memory).ledger.report().clone()
    }

    /// The device-local room left: by the driver's budget if it has one, else the heap's size less what we hold.
    pub fn available_bytes(&self) -> u64 {
        let Context { instance, physical, memory, .. } = &*self.context;
        let heap = physical.main_heap;
        let ours = lock(memory).ledger.report().by_heap[heap];
        let unreserved = ours.size.saturating_sub(ours.reserved);
        if !physical.info.features.memory_budget {
            return unreserved;
        }
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        let _using = instance.using();
        // SAFETY: the extension is enabled.
        unsafe { instance.raw.get_physical_device_memory_properties2(physical.raw, &mut properties) };
        budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap]).min(unreserved)
    }

    /// Takes the validation messages so far, as an error. Submitting and waiting do this too.
    pub fn check_validation(&self) -> Result<(), Error> {
        self.context.instance.messages.take()
    }

    /// Writes the pipeline cache now, as closing the device will. A cache that cannot be written is not an error.
    pub fn save_pipeline_cache(&self) {
        self.context.pipeline_cache.save(&self.context);
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Device").field(&self.info().name).finish()
    }
}
