//! The Vulkan handles behind what this crate owns. They stay ours: use them, but never destroy them.

use std::sync::{Arc, Mutex};

use ash::vk;

use crate::{Buffer, ComputePass, Device, Error, Image, RasterPass, Sampler, TransferPass, lock};

/// A device's handles, which are valid for as long as any clone of it lives.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct RawDevice<'a> {
    /// The loader.
    pub entry: &'a ash::Entry,
    /// The instance.
    pub instance: &'a ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: &'a ash::Device,
    /// The queue's family.
    pub queue_family: u32,
    /// The one queue. Hold the lock while using it, and call nothing in Dapple meanwhile.
    pub queue: &'a Arc<Mutex<vk::Queue>>,
    /// The timeline semaphore that each submit sets to its value. Wait for it, but never signal it.
    pub timeline: vk::Semaphore,
}

impl Device {
    /// Its Vulkan handles.
    pub fn raw(&self) -> RawDevice<'_> {
        let context = &self.context;
        RawDevice {
            entry: &context.instance.entry,
            instance: &context.instance.raw,
            physical_device: context.physical.raw,
            device: &context.device,
            queue_family: context.physical.queue_family,
            queue: &context.queue,
            timeline: context.semaphore,
        }
    }

    /// The value that the [timeline](RawDevice::timeline) reaches when all that has been submitted is finished.
    pub fn last_submit(&self) -> u64 {
        lock(&self.context.timeline).submitted
    }
}

impl Buffer {
    /// Its handle. Keep the buffer until the host's own submits have finished with it.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }
}

impl Image {
    /// Its handle. It is in `GENERAL` from the next pass that is submitted, and must be left so. Keep the image until
    /// the host's own submits have finished with it.
    pub fn raw(&self) -> vk::Image {
        self.0.raw
    }

    /// The view of all its levels, which is null if it is only for transfers.
    pub fn raw_view(&self) -> vk::ImageView {
        self.0.view
    }
}

impl Sampler {
    /// Its handle.
    pub fn raw(&self) -> vk::Sampler {
        self.raw
    }
}

macro_rules! raw_commands {
    ($($pass:ident),*) => {$(
        impl $pass<'_> {
            /// The open command buffer, for commands of this pass's kind on the resources that it declared. Whatever
            /// was bound is forgotten. It fails if the recording already has.
            pub fn raw_commands(&mut self) -> Result<vk::CommandBuffer, Error> {
                self.recorder.lend_commands()
            }
        }
    )*};
}

raw_commands!(TransferPass, ComputePass, RasterPass);
