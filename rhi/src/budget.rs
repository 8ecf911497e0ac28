//! Admission: whether memory may be taken, by the caller's limit and the driver's budget.

use ash::vk;

use crate::{Device, Error, context::Context, lock, staging};

/// What one limit leaves.
struct Room {
    left: u64,
    limit: u64,
    by_driver: bool,
}

impl Device {
    /// Limits live, retiring and staging bytes together. Lowering it frees nothing: it only refuses what comes later.
    pub fn set_budget(&self, bytes: Option<u64>) {
        lock(&self.context.memory).ledger.set_budget(bytes);
    }

    /// Checks that `bytes` more would fit, before a change that needs several allocations. Nothing is set aside.
    ///
    /// If retiring or staging bytes would make the room, it waits for what has been submitted and frees them. Every
    /// allocation does the same for itself.
    #[doc(hidden)]
    pub fn admit(&self, what: &str, bytes: u64) -> Result<(), Error> {
        self.context.admit(what, bytes, &self.context.physical.resource_heaps)
    }

    /// The room left for resources now, by the caller's limit and by the driver's budget or the heaps' sizes.
    #[doc(hidden)]
    pub fn available_bytes(&self) -> u64 {
        self.context.room(&self.context.physical.resource_heaps).left
    }
}

impl Context {
    /// Admits one allocation, and returns its heap: the first of `heaps` with room for it, or else the last.
    #[track_caller]
    pub fn admit_to_one(&self, what: &str, asked: u64, heaps: &[usize]) -> Result<usize, Error> {
        let (&last, earlier) = heaps.split_last().unwrap_or((&0, &[]));
        let heap = earlier.iter().copied().find(|&heap| asked <= self.room_by_driver(&[heap]).left).unwrap_or(last);
        self.admit(what, asked, &[heap]).map(|()| heap)
    }

    #[track_caller]
    fn admit(&self, what: &str, asked: u64, heaps: &[usize]) -> Result<(), Error> {
        self.calls.check_loss()?;
        let mut room = self.room(heaps);
        // What has already finished may be enough, and costs no stall.
        for waits in [false, true] {
            if asked <= room.left {
                break;
            }
            let passing = lock(&self.memory).ledger.passing();
            if passing > 0 && asked <= room.left.saturating_add(passing) {
                if waits {
                    let submitted = lock(&self.timeline).submitted;
                    self.wait(submitted)?;
                }
                staging::release_idle(self, self.poll()?);
            }
            room = self.room(heaps);
        }
        if asked <= room.left {
            return Ok(());
        }
        let ledger = Box::new(lock(&self.memory).ledger.report());
        Err(Error::OverBudget { what: what.to_owned(), asked, limit: room.limit, by_driver: room.by_driver, ledger })
    }

    /// By the tighter of the two limits.
    fn room(&self, heaps: &[usize]) -> Room {
        let by_driver = self.room_by_driver(heaps);
        let memory = lock(&self.memory);
        let totals = memory.ledger.totals();
        let held = totals.live + memory.ledger.passing();
        let by_caller = totals.budget.map(|limit| Room { left: limit.saturating_sub(held), limit, by_driver: false });
        by_caller.filter(|by_caller| by_caller.left <= by_driver.left).unwrap_or(by_driver)
    }

    fn room_by_driver(&self, heaps: &[usize]) -> Room {
        let mut room = Room { left: 0, limit: 0, by_driver: true };
        for &heap in heaps {
            let driver = self.driver_budget(heap);
            let ours = lock(&self.memory).ledger.totals().by_heap[heap];
            // The driver counts whole blocks as used, though their free room is still ours to fill.
            let limit =
                driver.map_or(ours.size, |(budget, usage)| budget.saturating_add(ours.reserved).saturating_sub(usage));
            let limit = limit.min(ours.size);
            room.limit += limit;
            room.left += limit.saturating_sub(ours.used);
        }
        room
    }

    /// A heap's budget and usage, if the driver reports them.
    fn driver_budget(&self, heap: usize) -> Option<(u64, u64)> {
        self.physical.info.features.memory_budget.then(|| {
            let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
            let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
            let _using = self.instance.using();
            // SAFETY: the extension is enabled.
            unsafe { self.instance.raw.get_physical_device_memory_properties2(self.physical.raw, &mut properties) };
            (budget.heap_budget[heap], budget.heap_usage[heap])
        })
    }
}
