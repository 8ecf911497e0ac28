//! Admission: whether memory may be taken, by the caller's limit and the driver's budget.

use ash::vk;

use crate::{Device, Error, device::context::Context, lock, memory::staging};

/// The bytes that one limit still allows.
struct Headroom {
    left: u64,
    limit: u64,
    by_driver: bool,
}

impl Device {
    /// Limits live, retiring and staging bytes together. Lowering it frees only idle staging, and refuses what comes later.
    pub fn set_budget(&self, bytes: Option<u64>) {
        lock(&self.context.memory).ledger.set_budget(bytes);
        // Whether a block shares its memory went by the old one.
        let completed = lock(&self.context.timeline).completed;
        staging::release_idle(&self.context, completed);
    }

    /// Checks that `bytes` more would fit, before a change that needs several allocations. Nothing is set aside.
    ///
    /// If retiring or staging bytes would make the room, it waits for what has been submitted and frees them. Every
    /// allocation does the same for itself.
    #[doc(hidden)]
    pub fn admit(&self, what: &str, bytes: u64) -> Result<(), Error> {
        self.context.admit(what, bytes, &self.context.physical.resource_heaps)
    }

    /// The caller's limit.
    #[doc(hidden)]
    pub fn budget(&self) -> Option<u64> {
        lock(&self.context.memory).ledger.totals().budget
    }

    /// The room left for resources now, by the caller's limit and by the driver's budget or the heaps' sizes.
    #[doc(hidden)]
    pub fn available_bytes(&self) -> u64 {
        self.context.headroom(&self.context.physical.resource_heaps).left
    }

    /// The same, once all that is retiring or staging has gone. It is negative if more is live than the limit allows.
    #[doc(hidden)]
    pub fn room(&self) -> i64 {
        let by_driver = self.context.headroom_by_driver(&self.context.physical.resource_heaps).limit;
        let memory = lock(&self.context.memory);
        let totals = memory.ledger.totals();
        by_driver.min(totals.budget.unwrap_or(u64::MAX)).min(i64::MAX as u64) as i64 - totals.live as i64
    }
}

impl Context {
    /// Admits one allocation, and returns its heap: the first of `heaps` with room for it, or else the last.
    #[track_caller]
    pub fn admit_to_one(&self, what: &str, asked: u64, heaps: &[usize]) -> Result<usize, Error> {
        let (&last, earlier) = heaps.split_last().unwrap_or((&0, &[]));
        let heap = earlier.iter().copied().find(|&heap| asked <= self.headroom_by_driver(&[heap]).left).unwrap_or(last);
        self.admit(what, asked, &[heap]).map(|()| heap)
    }

    #[track_caller]
    fn admit(&self, what: &str, asked: u64, heaps: &[usize]) -> Result<(), Error> {
        self.calls.check_loss()?;
        let mut headroom = self.headroom(heaps);
        // What has already finished may be enough, and costs no stall.
        for waits in [false, true] {
            if asked <= headroom.left {
                break;
            }
            let reclaimable = lock(&self.memory).ledger.reclaimable();
            if reclaimable > 0 && asked <= headroom.left.saturating_add(reclaimable) {
                if waits {
                    let submitted = lock(&self.timeline).submitted;
                    self.wait(submitted)?;
                }
                staging::release_idle(self, self.poll()?);
            }
            headroom = self.headroom(heaps);
        }
        if asked <= headroom.left {
            return Ok(());
        }
        let ledger = Box::new(lock(&self.memory).ledger.report());
        Err(Error::OverBudget {
            what: what.to_owned(),
            asked,
            limit: headroom.limit,
            by_driver: headroom.by_driver,
            ledger,
        })
    }

    /// The headroom under the caller's limit or the driver's, whichever is tighter.
    fn headroom(&self, heaps: &[usize]) -> Headroom {
        let by_driver = self.headroom_by_driver(heaps);
        let memory = lock(&self.memory);
        let totals = memory.ledger.totals();
        let held = totals.live + memory.ledger.reclaimable();
        let by_caller =
            totals.budget.map(|limit| Headroom { left: limit.saturating_sub(held), limit, by_driver: false });
        by_caller.filter(|by_caller| by_caller.left <= by_driver.left).unwrap_or(by_driver)
    }

    fn headroom_by_driver(&self, heaps: &[usize]) -> Headroom {
        let mut headroom = Headroom { left: 0, limit: 0, by_driver: true };
        for &heap in heaps {
            let driver = self.driver_budget(heap);
            let ours = lock(&self.memory).ledger.totals().by_heap[heap];
            // The driver counts whole blocks as used, though their free room is still ours to fill.
            let limit =
                driver.map_or(ours.size, |(budget, usage)| budget.saturating_add(ours.reserved).saturating_sub(usage));
            let limit = limit.min(ours.size);
            headroom.limit += limit;
            headroom.left += limit.saturating_sub(ours.used);
        }
        headroom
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
