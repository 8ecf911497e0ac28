//! A count of what devices hold, which outlives them so that leaks can be seen.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering},
};

use crate::{Error, diagnostics::validation::MOST_MESSAGES, lock};

/// What the devices that share one [`Faults`](crate::Faults) hold. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Outstanding {
    /// Allocated and not freed: live, retiring and staging.
    pub bytes: u64,
    /// Vulkan objects and allocations that were made and not destroyed.
    pub objects: u64,
    /// The buffers among them.
    pub buffers: u64,
    /// The images among them.
    pub images: u64,
    /// The pipelines among them.
    pub pipelines: u64,
    /// Devices that are open.
    pub devices: u32,
    /// What validation said that no call returned, up to and including teardown.
    pub validation_messages: Vec<String>,
}

/// Lowered only where something is really destroyed, and never reset.
#[derive(Debug, Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    pub fn remove(&self, amount: u64) {
        self.0.fetch_sub(amount, Ordering::Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Counters {
    pub bytes: Counter,
    pub objects: Counter,
    pub buffers: Counter,
    pub images: Counter,
    pub pipelines: Counter,
    pub devices: Counter,
    messages: Mutex<Vec<String>>,
}

impl Counters {
    /// Keeps the validation messages that a destructor has nobody to return to.
    pub fn keep_messages(&self, taken: Result<(), Error>) {
        if let Err(Error::Validation { messages }) = taken {
            let mut kept = lock(&self.messages);
            kept.extend(messages);
            kept.truncate(MOST_MESSAGES);
        }
    }

    pub fn read(&self) -> Outstanding {
        Outstanding {
            bytes: self.bytes.get(),
            objects: self.objects.get(),
            buffers: self.buffers.get(),
            images: self.images.get(),
            pipelines: self.pipelines.get(),
            devices: self.devices.get() as u32,
            validation_messages: lock(&self.messages).clone(),
        }
    }
}
