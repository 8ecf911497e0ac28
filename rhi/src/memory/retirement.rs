//! Ownership of Vulkan objects: each is destroyed only after the last submit that could have used it.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use ash::vk;

use crate::{
    Error,
    device::context::Context,
    diagnostics::outstanding::{Counter, Counters},
    error::require,
    lock,
    memory::{allocator::Allocation, ledger::Charge},
};

pub(crate) enum Object {
    Buffer(vk::Buffer),
    Image(vk::Image),
    View(vk::ImageView),
    Sampler(vk::Sampler),
    SetLayout(vk::DescriptorSetLayout),
    DescriptorPool(vk::DescriptorPool),
    PipelineLayout(vk::PipelineLayout),
    Pipeline(vk::Pipeline),
    CommandPool(vk::CommandPool),
    QueryPool(vk::QueryPool),
    Event(vk::Event),
    Semaphore(vk::Semaphore),
    Memory(Box<Allocation>),
}

impl Object {
    /// The counts that it is part of.
    fn counters<'a>(&self, counters: &'a Counters) -> impl Iterator<Item = &'a Counter> + use<'a> {
        let of_its_kind = match self {
            Self::Buffer(_) => Some(&counters.buffers),
            Self::Image(_) => Some(&counters.images),
            Self::Pipeline(_) => Some(&counters.pipelines),
            _ => None,
        };
        of_its_kind.into_iter().chain([&counters.objects])
    }
}

/// The objects behind one resource. Each joins as it is made, so creation that fails half way leaks nothing.
pub(crate) struct Owned {
    pub context: Arc<Context>,
    objects: Vec<Object>,
    /// The asset that its memory is charged to, which may not be the one that it was allocated for.
    pub asset: Mutex<Option<u64>>,
    /// Known to be in no unfinished submit or open recording, so it need not wait for them.
    pub idle: bool,
}

impl Owned {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: Arc::clone(context), objects: Vec::new(), asset: Mutex::default(), idle: false }
    }

    pub fn keep(&mut self, object: Object) {
        object.counters(self.context.counters()).for_each(|counter| counter.add(1));
        self.objects.push(object);
    }

    pub fn charge_to(&self, asset: Option<u64>) {
        let mut held = lock(&self.asset);
        for object in &self.objects {
            if let Object::Memory(allocation) = object {
                lock(&self.context.memory).ledger.move_bytes(allocation.charge.bytes, *held, asset);
            }
        }
        *held = asset;
    }

    pub fn check_device(&self, context: &Arc<Context>, what: &str) -> Result<(), Error> {
        require!(Arc::ptr_eq(&self.context, context), "\"{what}\" belongs to another device");
        Ok(())
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let objects = std::mem::take(&mut self.objects);
        let asset = *lock(&self.asset);
        for object in &objects {
            if let Object::Memory(allocation) = object {
                lock(&self.context.memory).ledger.retire(Charge { asset, ..allocation.charge });
            }
        }
        let mut timeline = lock(&self.context.timeline);
        let last_use = timeline.submitted + u64::from(timeline.recording);
        if self.idle {
            timeline.retired.push_front((0, objects));
        } else {
            timeline.retired.push_back((last_use, objects));
        }
        drop(timeline);
        self.context.mark_completed(0);
    }
}

/// How far the queue has got, in values of the timeline semaphore.
#[derive(Default)]
pub(crate) struct Timeline {
    /// The value of the latest submit.
    pub submitted: u64,
    /// Whether a recording is open, which will have the next value.
    pub recording: bool,
    /// The furthest value that the device is known to have passed.
    pub completed: u64,
    /// Dropped objects, each with the value that frees it, in that order.
    retired: VecDeque<(u64, Vec<Object>)>,
}

impl Timeline {
    /// Ends the open recording. If it was abandoned, `submitted` is unchanged, and nothing may wait for a later value.
    pub fn close_recording(&mut self, submitted: u64) {
        self.submitted = submitted;
        self.recording = false;
        for (last_use, _) in self.retired.iter_mut().rev().take_while(|(last_use, _)| *last_use > submitted) {
            *last_use = submitted;
        }
    }
}

impl Context {
    /// Notes that the device has passed `value`, destroys what that frees, and returns the furthest value known.
    pub fn mark_completed(&self, value: u64) -> u64 {
        let mut timeline = lock(&self.timeline);
        // A lost device may report any value.
        let completed = timeline.completed.max(value.min(timeline.submitted));
        timeline.completed = completed;
        let due = timeline.retired.partition_point(|(last_use, _)| *last_use <= completed);
        let freed: Vec<_> = timeline.retired.drain(..due).collect();
        drop(timeline);
        for object in freed.into_iter().flat_map(|(_, objects)| objects.into_iter().rev()) {
            // SAFETY: its owner is gone, and the device has finished every submit that could have used it.
            unsafe { self.destroy(object) };
        }
        completed
    }

    unsafe fn destroy(&self, object: Object) {
        let device = self.device();
        let counters = object.counters(self.counters());
        // SAFETY: the caller promises that the object is unused.
        unsafe {
            match object {
                Object::Buffer(raw) => device.destroy_buffer(raw, None),
                Object::Image(raw) => device.destroy_image(raw, None),
                Object::View(raw) => device.destroy_image_view(raw, None),
                Object::Sampler(raw) => device.destroy_sampler(raw, None),
                Object::SetLayout(raw) => device.destroy_descriptor_set_layout(raw, None),
                Object::DescriptorPool(raw) => device.destroy_descriptor_pool(raw, None),
                Object::PipelineLayout(raw) => device.destroy_pipeline_layout(raw, None),
                Object::Pipeline(raw) => device.destroy_pipeline(raw, None),
                Object::CommandPool(raw) => device.destroy_command_pool(raw, None),
                Object::QueryPool(raw) => device.destroy_query_pool(raw, None),
                Object::Event(raw) => device.destroy_event(raw, None),
                Object::Semaphore(raw) => device.destroy_semaphore(raw, None),
                Object::Memory(allocation) => {
                    self.counters().bytes.remove(allocation.charge.bytes);
                    lock(&self.memory).free(*allocation);
                }
            }
        }
        counters.for_each(|counter| counter.remove(1));
    }
}
