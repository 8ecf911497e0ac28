//! Finding a device, opening it, and asking how it is doing.
//!
//! The `loader` finds the Vulkan library, `instance` starts it, and `physical` describes each GPU against the
//! `features` that Dapple needs and chooses the best. A `host` may lend a device that it made itself instead. Either
//! way the result is a `Context`: the state that the [`Device`], its [`Queue`] and every resource share, and that goes
//! with the last of them. Every Vulkan call that can fail passes through `calls`, which remembers a loss, and after one
//! a `successor` opens the next device. `baseline` lowers any device to the limits of an M1.

pub(crate) mod baseline;
pub(crate) mod calls;
pub(crate) mod context;
pub(crate) mod features;
pub(crate) mod host;
pub(crate) mod instance;
pub(crate) mod lifecycle;
pub(crate) mod loader;
pub(crate) mod physical;
pub(crate) mod raw;
pub(crate) mod successor;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use crate::{
    DeviceInfo, Error, Faults, LedgerReport, Queue,
    device::{
        calls::Calls,
        context::{Context, OpenedDevice},
        instance::Instance,
        physical::{Physical, choose},
    },
    lock,
    memory::asset::Account,
    resource::pipeline_cache::CacheData,
};

/// How to choose and open a device.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// An index, or part of a name in any letter case. By default, the best usable device.
    pub device: Option<String>,
    /// Runs under the validation layer, synchronisation checks included. Its errors and warnings become errors.
    pub validate: bool,
    /// A drill: puts a barrier for all commands and all memory before every pass, whatever it declared. It is slower,
    /// and must change nothing else. A picture that differs with it comes from a pass that forgot an
    /// [`Access`](crate::Access), which validation cannot see for a buffer that is reached by address.
    pub full_barriers: bool,
    /// Enables only what MoltenVK 1.4.1 on an M1 also offers, and keeps to its limits.
    pub baseline: bool,
    /// A folder in which to keep compiled pipelines between runs.
    pub pipeline_cache: Option<PathBuf>,
    /// The most bytes to hold: live, retiring and staging together. The driver's budget applies as well.
    pub budget: Option<u64>,
    /// Makes calls fail on request, and counts what is held.
    pub faults: Faults,
}

/// Lists every device, usable or not.
pub fn devices(options: &DeviceOptions) -> Result<Vec<DeviceInfo>, Error> {
    let calls = Calls::new(&options.faults);
    let instance = Instance::new(&calls, options.validate)?;
    Ok(Physical::all(&instance, &calls, options.baseline)?.into_iter().map(|physical| physical.info).collect())
}

/// An open device, which makes resources from any thread. Clones share it, and its resources keep it alive.
#[derive(Clone)]
pub struct Device {
    pub(crate) context: Arc<Context>,
    /// The asset that its buffers and images are charged to.
    pub(crate) account: Option<Arc<Account>>,
}

impl Device {
    /// Chooses a device and opens it, with its one queue.
    pub fn open(options: &DeviceOptions) -> Result<(Device, Queue), Error> {
        Self::open_anew(options, &CacheData::default())
    }

    pub(crate) fn open_anew(options: &DeviceOptions, cache: &CacheData) -> Result<(Device, Queue), Error> {
        let calls = Calls::new(&options.faults);
        let instance = Instance::new(&calls, options.validate)?;
        let mut all = Physical::all(&instance, &calls, options.baseline)?;
        let infos: Vec<_> = all.iter().map(|physical| physical.info.clone()).collect();
        let physical = all.swap_remove(choose(&infos, options.device.as_deref())?);
        Self::open_on(Arc::new(instance), physical, calls, options, cache)
    }

    pub(crate) fn open_on(
        instance: Arc<Instance>,
        physical: Physical,
        calls: Calls,
        options: &DeviceOptions,
        cache: &CacheData,
    ) -> Result<(Device, Queue), Error> {
        let (device, queue) = physical.create_device(&instance, &calls)?;
        let opened = OpenedDevice { device, queue: Arc::new(Mutex::new(queue)) };
        Self::with_queue(Context::new(instance, physical, opened, calls, options, cache)?)
    }

    pub(crate) fn with_queue(context: Context) -> Result<(Device, Queue), Error> {
        let context = Arc::new(context);
        let queue = Queue::new(&context)?;
        Ok((Device { context, account: None }, queue))
    }

    /// What the device is, and which features are enabled.
    pub fn info(&self) -> &DeviceInfo {
        &self.context.physical.info
    }

    /// The memory held now.
    pub fn ledger(&self) -> LedgerReport {
        lock(&self.context.memory).ledger.report()
    }

    /// Takes the validation messages so far, as an error. Submitting and waiting do this too. Threads share one list,
    /// so a message goes to whichever asks first.
    pub fn check_validation(&self) -> Result<(), Error> {
        self.context.instance.messages.take()
    }

    /// Keeps the pipeline cache for a [successor](Self::successor), since a lost device cannot be asked for it, and
    /// writes it to its folder, as closing the device will. A cache that cannot be saved is not an error. Any thread
    /// may call it, even while others compile.
    pub fn save_pipeline_cache(&self) {
        self.context.pipeline_cache.save(&self.context);
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Device").field(&self.info().name).finish()
    }
}
