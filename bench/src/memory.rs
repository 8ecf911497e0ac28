//! The ledger and the residency of pages, as reports give them.

use std::collections::BTreeMap;

use dapple::{LedgerReport, Residency};
use serde::Serialize;

/// Bytes on the device. The fields are those of [`LedgerReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Memory {
    pub live: u64,
    pub candidate: u64,
    pub retiring: u64,
    pub staging: u64,
    pub reserved: u64,
    pub budget: Option<u64>,
    pub peak_live: u64,
    pub peak_retiring: u64,
    pub peak_staging: u64,
    pub peak_reserved: u64,
    pub by_category: BTreeMap<&'static str, u64>,
    pub by_heap: Vec<Heap>,
    pub by_asset: Vec<Asset>,
}

/// Bytes that one model holds. The fields are those of [`dapple::rhi::AssetReport`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Asset {
    pub id: u64,
    pub name: String,
    pub bytes: u64,
    pub candidate: bool,
}

/// Bytes in one heap. The fields are those of [`dapple::rhi::HeapReport`].
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Heap {
    pub device_local: bool,
    pub size: u64,
    pub used: u64,
    pub reserved: u64,
}

/// Bytes of the pages of paged models. The fields are those of [`Residency`].
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Pages {
    pub all: u64,
    pub resident: u64,
    pub room: u64,
    pub needed: u64,
    pub missing: u64,
    pub coming: u64,
    pub failed: u64,
    pub missing_octaves: u32,
}

impl From<Residency> for Pages {
    fn from(
        Residency { all, resident, room, needed, missing, coming, failed, missing_octaves, .. }: Residency,
    ) -> Self {
        Self { all, resident, room, needed, missing, coming, failed, missing_octaves }
    }
}

impl From<&LedgerReport> for Memory {
    fn from(ledger: &LedgerReport) -> Self {
        let heaps = ledger.by_heap.iter().map(|heap| Heap {
            device_local: heap.device_local,
            size: heap.size,
            used: heap.used,
            reserved: heap.reserved,
        });
        let assets = ledger.by_asset.iter().map(|asset| Asset {
            id: asset.id,
            name: asset.name.clone(),
            bytes: asset.bytes,
            candidate: asset.candidate,
        });
        Self {
            live: ledger.live,
            candidate: ledger.candidate,
            retiring: ledger.retiring,
            staging: ledger.staging,
            reserved: ledger.reserved,
            budget: ledger.budget,
            peak_live: ledger.peak_live,
            peak_retiring: ledger.peak_retiring,
            peak_staging: ledger.peak_staging,
            peak_reserved: ledger.peak_reserved,
            by_category: ledger.by_category.iter().map(|&(category, bytes)| (category.name(), bytes)).collect(),
            by_heap: heaps.collect(),
            by_asset: assets.collect(),
        }
    }
}
