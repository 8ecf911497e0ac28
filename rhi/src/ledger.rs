//! The account of device memory.

/// What memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// Vertices, indices and clusters.
    Geometry,
    /// Material images.
    Textures,
    /// Instances, materials and lights.
    Scene,
    /// What a camera draws into.
    Targets,
    /// Shadow pages.
    Shadows,
    /// Lists that one pass writes for another.
    WorkLists,
    /// Short-lived working space.
    Scratch,
    /// Bytes on their way to or from the device.
    Staging,
}

impl Category {
    const ALL: [Self; 8] = {
        use Category::*;
        [Geometry, Textures, Scene, Targets, Shadows, WorkLists, Scratch, Staging]
    };

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Geometry => "geometry",
            Self::Textures => "textures",
            Self::Scene => "scene",
            Self::Targets => "targets",
            Self::Shadows => "shadows",
            Self::WorkLists => "work_lists",
            Self::Scratch => "scratch",
            Self::Staging => "staging",
        }
    }
}

/// The bytes that a device holds. Each allocated byte is exactly one of live, retiring and staging.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LedgerReport {
    /// In resources that someone owns, staging apart.
    pub live: u64,
    /// In dropped resources that the device may still be using.
    pub retiring: u64,
    /// In upload and readback buffers.
    pub staging: u64,
    /// Taken from the driver: the other three, and the free room in blocks.
    pub reserved: u64,
    /// The most that `live` has been.
    pub peak_live: u64,
    /// The most that `retiring` has been.
    pub peak_retiring: u64,
    /// The most that `staging` has been.
    pub peak_staging: u64,
    /// The most that `reserved` has been.
    pub peak_reserved: u64,
    /// Live and staging bytes, for every category.
    pub by_category: Vec<(Category, u64)>,
    /// Every memory heap, in Vulkan's order.
    pub by_heap: Vec<HeapReport>,
}

/// One memory heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapReport {
    /// Whether it is the device's own memory.
    pub device_local: bool,
    /// Its whole size.
    pub size: u64,
    /// Its live, retiring and staging bytes.
    pub used: u64,
    /// What has been taken from the driver.
    pub reserved: u64,
}

/// One allocation's entry.
#[derive(Clone, Copy)]
pub(crate) struct Charge {
    pub category: Category,
    pub heap: usize,
    pub bytes: u64,
}

pub(crate) struct Ledger(LedgerReport);

impl Ledger {
    pub fn new(by_heap: Vec<HeapReport>) -> Self {
        let by_category = Category::ALL.map(|category| (category, 0)).into();
        Self(LedgerReport { by_category, by_heap, ..LedgerReport::default() })
    }

    pub fn report(&self) -> &LedgerReport {
        &self.0
    }

    pub fn admit(&mut self, charge: Charge) {
        *self.owned(charge.category) += charge.bytes;
        self.0.by_category[charge.category as usize].1 += charge.bytes;
        self.0.by_heap[charge.heap].used += charge.bytes;
        self.0.peak_live = self.0.peak_live.max(self.0.live);
        self.0.peak_staging = self.0.peak_staging.max(self.0.staging);
    }

    pub fn retire(&mut self, charge: Charge) {
        *self.owned(charge.category) -= charge.bytes;
        self.0.by_category[charge.category as usize].1 -= charge.bytes;
        self.0.retiring += charge.bytes;
        self.0.peak_retiring = self.0.peak_retiring.max(self.0.retiring);
    }

    pub fn release(&mut self, charge: Charge) {
        self.0.retiring -= charge.bytes;
        self.0.by_heap[charge.heap].used -= charge.bytes;
    }

    /// Sets the total reserved, and puts the change down to `heap`.
    pub fn set_reserved(&mut self, heap: usize, total: u64) {
        self.0.by_heap[heap].reserved = self.0.by_heap[heap].reserved + total - self.0.reserved;
        self.0.reserved = total;
        self.0.peak_reserved = self.0.peak_reserved.max(total);
    }

    pub fn clear_reserved(&mut self) {
        self.0.reserved = 0;
        self.0.by_heap.iter_mut().for_each(|heap| heap.reserved = 0);
    }

    fn owned(&mut self, category: Category) -> &mut u64 {
        if category == Category::Staging { &mut self.0.staging } else { &mut self.0.live }
    }
}
