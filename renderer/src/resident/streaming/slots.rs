//! Ranges of a table that all models share. Each is free again once its holder has gone, however that ended.

use std::{
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::util::RangeAllocator;

/// The first slot is never handed out, and stands for none.
#[derive(Clone)]
pub(super) struct Slots(Arc<Mutex<RangeAllocator>>);

pub(super) struct Lease {
    slots: Slots,
    range: Range<u64>,
}

impl Default for Slots {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(RangeAllocator::starting_at(1))))
    }
}

impl Slots {
    pub fn lease(&self, count: usize) -> Lease {
        Lease { range: self.lock().allocate(count as u64), slots: self.clone() }
    }

    /// How long the table must be.
    pub fn end(&self) -> u64 {
        self.lock().end()
    }

    fn lock(&self) -> MutexGuard<'_, RangeAllocator> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease {
    pub fn first(&self) -> u32 {
        self.range.start as u32
    }

    /// Its part of a table, or nothing if the table is from before it.
    pub fn of<'a, T>(&self, table: &'a mut [T]) -> &'a mut [T] {
        table.get_mut(self.range.start as usize..self.range.end as usize).unwrap_or_default()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.slots.lock().free(self.range.clone());
    }
}
