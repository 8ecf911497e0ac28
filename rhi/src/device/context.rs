//! What the device, its queue and its resources share. The last of them to go destroys it.

use std::{
    ffi::CString,
    ops::Deref,
    sync::{Arc, Mutex, OnceLock},
};

use ash::{
    ext,
    prelude::VkResult,
    vk::{self, Handle},
};

use crate::{
    DeviceOptions, Error,
    device::{calls::Calls, instance::Instance, lifecycle, physical::Physical},
    diagnostics::{breadcrumbs::Breadcrumbs, outstanding::Counters},
    lock,
    memory::{allocator::Memory, retirement::Timeline, staging::WeakBlockPool},
    present::blit::semaphore_info,
    resource::{
        image::PendingTransitions,
        pipeline_cache::{CacheData, PipelineCache},
    },
};

pub(crate) struct Context {
    /// `physical.info.features` are the enabled ones.
    pub physical: Physical,
    pub calls: Calls,
    pub debug: Option<ext::debug_utils::Device>,
    pub timeline: Mutex<Timeline>,
    pub memory: Mutex<Memory>,
    pub pending_transitions: Mutex<PendingTransitions>,
    pub pipeline_cache: PipelineCache,
    pub breadcrumbs: Breadcrumbs,
    /// Held from an allocation's admission until it is in the ledger, and taken before any other lock.
    pub admission: Mutex<()>,
    /// The queue's staging blocks, for admission to free.
    pub staging: OnceLock<WeakBlockPool>,
    /// The index or name that the device was chosen by.
    pub requested: Option<String>,
    /// See [`DeviceOptions::full_barriers`].
    pub full_barriers: bool,
    pub instance: Arc<Instance>,
    /// Calls go through [`Self::call`] or [`Self::device`].
    pub device: ash::Device,
    /// Shared with the host, which may hold it for a while.
    pub queue: Arc<Mutex<vk::Queue>>,
    /// Safe code can overwrite the handle in the lock, so this is the one that is used.
    pub raw_queue: vk::Queue,
    /// The timeline semaphore, which each submit raises by one.
    pub semaphore: vk::Semaphore,
}

/// A Vulkan device and its queue, ours or the host's.
pub(crate) struct OpenedDevice {
    pub device: ash::Device,
    pub queue: Arc<Mutex<vk::Queue>>,
}

/// The device's functions, for the length of a few calls.
pub(crate) struct DeviceInUse<'a> {
    device: &'a ash::Device,
    _using: lifecycle::Using,
}

impl Deref for DeviceInUse<'_> {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        self.device
    }
}

impl Context {
    /// Takes over the instance and the device, even if it fails, unless they are borrowed.
    pub fn new(
        instance: Arc<Instance>,
        physical: Physical,
        OpenedDevice { device, queue }: OpenedDevice,
        calls: Calls,
        options: &DeviceOptions,
        cache: &CacheData,
    ) -> Result<Self, Error> {
        calls.faults.counters().devices.add(1);
        let raw_queue = *lock(&queue);
        let using = instance.using();
        let mut context = Self {
            debug: instance
                .extensions
                .contains(&ext::debug_utils::NAME)
                .then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            breadcrumbs: Breadcrumbs::new(&instance.raw, &physical, &device, raw_queue),
            admission: Mutex::default(),
            staging: OnceLock::new(),
            requested: options.device.clone(),
            full_barriers: options.full_barriers,
            timeline: Mutex::default(),
            memory: Mutex::new(Memory::new(&physical, options.budget)),
            pending_transitions: Mutex::default(),
            pipeline_cache: PipelineCache::default(),
            queue,
            raw_queue,
            semaphore: vk::Semaphore::null(),
            device,
            physical,
            calls,
            instance,
        };
        drop(using);
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: timeline semaphores are a required feature.
        context.semaphore =
            context.call("vkCreateSemaphore", |device| unsafe { device.create_semaphore(&info, None) })?;
        context.counters().objects.add(1);
        context.pipeline_cache = PipelineCache::open(&context, options.pipeline_cache.as_deref(), cache)?;
        context.counters().objects.add(1);
        Ok(context)
    }

    /// The device, for Vulkan calls that cannot fail.
    pub fn device(&self) -> DeviceInUse<'_> {
        DeviceInUse { device: &self.device, _using: self.instance.using() }
    }

    /// Makes a Vulkan call that can fail.
    #[track_caller]
    pub fn call<T>(&self, call: &'static str, vulkan: impl FnOnce(&ash::Device) -> VkResult<T>) -> Result<T, Error> {
        self.calls.make_explained(call, || vulkan(&self.device()), |loss| self.explain(loss))
    }

    pub fn counters(&self) -> &Counters {
        self.calls.faults.counters()
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.physical.properties.limits
    }

    /// Names a new object of this device, for validation messages and debuggers.
    #[track_caller]
    pub fn name(&self, object: impl Handle, name: &str) -> Result<(), Error> {
        let (Some(debug), Ok(name)) = (&self.debug, CString::new(name)) else { return Ok(()) };
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: the object is still private to the thread that made it.
        self.call("vkSetDebugUtilsObjectNameEXT", |_| unsafe { debug.set_debug_utils_object_name(&info) })
    }

    /// Submits the open recording, which has ended. A failed submit does not use up its value, so nothing waits for it.
    pub fn submit(
        &self,
        commands: vk::CommandBuffer,
        waits: &[vk::SemaphoreSubmitInfo],
        signals: &[vk::SemaphoreSubmitInfo],
    ) -> Result<u64, Error> {
        let _queue_lock = lock(&self.queue);
        let value = lock(&self.timeline).submitted + 1;
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let signals = [signals, &[semaphore_info(self.semaphore, value)]].concat();
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits)
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signals);
        // SAFETY: the queue is locked, and retirement keeps all that was recorded alive until `value`.
        self.call("vkQueueSubmit2", |device| unsafe {
            device.queue_submit2(self.raw_queue, &[info], vk::Fence::null())
        })?;
        lock(&self.timeline).close_recording(value);
        self.breadcrumbs.close_recording(true);
        Ok(value)
    }

    /// The value of the last submit that has finished. Frees what has retired.
    #[track_caller]
    pub fn poll(&self) -> Result<u64, Error> {
        let value = self.call("vkGetSemaphoreCounterValue", |device| {
            // SAFETY: the semaphore lives as long as `self`.
            match unsafe { device.get_semaphore_counter_value(self.semaphore) } {
                // No submit signals this. Windows does, to end every wait on a device that it has reset.
                Ok(u64::MAX) => Err(vk::Result::ERROR_DEVICE_LOST),
                value => value,
            }
        })?;
        Ok(self.mark_completed(value))
    }

    /// Waits for a value that [`Self::submit`] returned. Frees what has retired.
    #[track_caller]
    pub fn wait(&self, value: u64) -> Result<(), Error> {
        self.call("vkWaitSemaphores", |_| self.block_until(value).and_then(|()| self.prolong_wait()))?;
        self.mark_completed(value);
        Ok(())
    }

    /// For tearing down: really waits, even after a latched loss, since only the driver knows that work has stopped.
    #[track_caller]
    pub fn drain(&self) {
        let last = lock(&self.timeline).submitted;
        // The second wait goes past `Calls`, which makes no call after a loss. If it fails too, only leaking is safe.
        if last == 0
            || self.wait(last).is_ok()
            || matches!(self.block_until(last), Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST))
        {
            self.mark_completed(last);
        }
    }

    /// See [`Faults::prolong_wait`](crate::Faults::prolong_wait). Work must end first: a software device that is
    /// declared lost would go on running it while its memory is freed.
    fn prolong_wait(&self) -> VkResult<()> {
        let Some(time) = self.calls.faults.take_prolonged_wait() else { return Ok(()) };
        let last = lock(&self.timeline).submitted;
        self.block_until(last)?;
        match self.block_for(last + 1, time.as_nanos().try_into().unwrap_or(u64::MAX)) {
            Err(vk::Result::TIMEOUT) => Ok(()),
            result => result,
        }
    }

    fn block_until(&self, value: u64) -> VkResult<()> {
        self.block_for(value, u64::MAX)
    }

    fn block_for(&self, value: u64, nanoseconds: u64) -> VkResult<()> {
        let semaphores = [self.semaphore];
        let values = [value];
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore lives as long as `self`.
        unsafe { self.device().wait_semaphores(&info, nanoseconds) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.drain();
        if self.pipeline_cache.outlives_device() {
            self.pipeline_cache.save(self);
        }
        let _lifecycle = lifecycle::changing();
        lock(&self.memory).release_blocks();
        // SAFETY: the work has finished, and every resource held `self`, so all of them are gone. Null is allowed.
        unsafe {
            self.device.destroy_pipeline_cache(self.pipeline_cache.raw, None);
            self.device.destroy_semaphore(self.semaphore, None);
            if !self.instance.is_borrowed() {
                self.device.destroy_device(None);
            }
        }
        let counters = self.counters();
        counters.objects.remove(u64::from(!self.pipeline_cache.raw.is_null()) + u64::from(!self.semaphore.is_null()));
        counters.devices.remove(1);
        counters.keep_messages(self.instance.messages.take());
    }
}
