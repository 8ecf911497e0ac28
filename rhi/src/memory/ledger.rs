//! The account of device memory.

use std::collections::BTreeMap;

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
    /// The part of `live` that belongs to [candidate](crate::Device::set_candidate) assets. The rest is accepted.
    pub candidate: u64,
    /// In dropped resources that the device may still be using.
    pub retiring: u64,
    /// In upload and readback buffers.
    pub staging: u64,
    /// Taken from the driver: live, retiring and staging, and the free room in blocks.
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
    /// Every [asset](crate::Device::for_asset) that has live bytes, in order of id.
    pub by_asset: Vec<AssetReport>,
    /// The caller's limit on live, retiring and staging bytes together.
    pub budget: Option<u64>,
}

/// One asset's memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetReport {
    /// The caller's number for it.
    pub id: u64,
    /// The caller's name for it.
    pub name: String,
    /// Its live bytes.
    pub bytes: u64,
    /// Whether it has yet to be accepted.
    pub candidate: bool,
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
    pub asset: Option<u64>,
    pub heap: usize,
    pub bytes: u64,
}

struct Asset {
    report: AssetReport,
    /// How many devices may still charge to it.
    accounts: usize,
}

pub(crate) struct Ledger {
    totals: LedgerReport,
    assets: BTreeMap<u64, Asset>,
}

impl Ledger {
    pub fn new(by_heap: Vec<HeapReport>, budget: Option<u64>) -> Self {
        let by_category = Category::ALL.map(|category| (category, 0)).into();
        Self {
            totals: LedgerReport { by_category, by_heap, budget, ..LedgerReport::default() },
            assets: BTreeMap::new(),
        }
    }

    /// The report, without what it says of assets.
    pub fn totals(&self) -> &LedgerReport {
        &self.totals
    }

    pub fn report(&self) -> LedgerReport {
        let by_asset: Vec<_> =
            self.assets.values().map(|asset| &asset.report).filter(|asset| asset.bytes > 0).cloned().collect();
        let candidate = by_asset.iter().filter(|asset| asset.candidate).map(|asset| asset.bytes).sum();
        LedgerReport { candidate, by_asset, ..self.totals.clone() }
    }

    /// The bytes that may go once the device catches up.
    pub fn reclaimable(&self) -> u64 {
        self.totals.retiring + self.totals.staging
    }

    pub fn set_budget(&mut self, bytes: Option<u64>) {
        self.totals.budget = bytes;
    }

    pub fn open_account(&mut self, id: u64, name: &str) {
        let asset = self.asset(id);
        asset.accounts += 1;
        name.clone_into(&mut asset.report.name);
    }

    pub fn close_account(&mut self, id: u64) {
        self.asset(id).accounts -= 1;
        self.forget_if_unused(id);
    }

    pub fn set_candidate(&mut self, id: u64, candidate: bool) {
        self.asset(id).report.candidate = candidate;
        // A candidate may be announced before its account is opened.
        if !candidate {
            self.forget_if_unused(id);
        }
    }

    fn asset(&mut self, id: u64) -> &mut Asset {
        self.assets.entry(id).or_insert_with(|| Asset { report: AssetReport { id, ..Default::default() }, accounts: 0 })
    }

    fn forget_if_unused(&mut self, id: u64) {
        if self.assets.get(&id).is_some_and(|asset| asset.accounts == 0 && asset.report.bytes == 0) {
            self.assets.remove(&id);
        }
    }

    /// From one asset to another. Either may be none.
    pub fn move_bytes(&mut self, bytes: u64, from: Option<u64>, to: Option<u64>) {
        if let Some(id) = to {
            self.asset(id).report.bytes += bytes;
        }
        if let Some(id) = from {
            self.asset(id).report.bytes -= bytes;
            self.forget_if_unused(id);
        }
    }

    pub fn enter(&mut self, charge: Charge) {
        self.move_bytes(charge.bytes, None, charge.asset);
        *self.total_for(charge.category) += charge.bytes;
        self.totals.by_category[charge.category as usize].1 += charge.bytes;
        self.totals.by_heap[charge.heap].used += charge.bytes;
        self.totals.peak_live = self.totals.peak_live.max(self.totals.live);
        self.totals.peak_staging = self.totals.peak_staging.max(self.totals.staging);
    }

    pub fn retire(&mut self, charge: Charge) {
        self.move_bytes(charge.bytes, charge.asset, None);
        *self.total_for(charge.category) -= charge.bytes;
        self.totals.by_category[charge.category as usize].1 -= charge.bytes;
        self.totals.retiring += charge.bytes;
        self.totals.peak_retiring = self.totals.peak_retiring.max(self.totals.retiring);
    }

    pub fn release(&mut self, charge: Charge) {
        self.totals.retiring -= charge.bytes;
        self.totals.by_heap[charge.heap].used -= charge.bytes;
    }

    /// Sets the total reserved, and puts the change down to `heap`.
    pub fn set_reserved(&mut self, heap: usize, total: u64) {
        self.totals.by_heap[heap].reserved = self.totals.by_heap[heap].reserved + total - self.totals.reserved;
        self.totals.reserved = total;
        self.totals.peak_reserved = self.totals.peak_reserved.max(total);
    }

    pub fn clear_reserved(&mut self) {
        self.totals.reserved = 0;
        self.totals.by_heap.iter_mut().for_each(|heap| heap.reserved = 0);
    }

    /// The total that a category counts towards: staging or live.
    fn total_for(&mut self, category: Category) -> &mut u64 {
        if category == Category::Staging { &mut self.totals.staging } else { &mut self.totals.live }
    }
}
