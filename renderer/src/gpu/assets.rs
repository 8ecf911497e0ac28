//! What is uploaded outside frames: each asset has an account in the ledger, and goes up a step at a time.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::Device;

/// The most that one submit uploads, which bounds staging and scratch memory.
const SUBMIT_BYTES: u64 = 16 << 20;
/// The least, however tight the budget.
const SMALLEST_SUBMIT_BYTES: u64 = 64 << 10;

/// A number for the ledger, which no other asset has had.
pub(crate) fn new_asset() -> u64 {
    static ASSETS: AtomicU64 = AtomicU64::new(1);
    ASSETS.fetch_add(1, Ordering::Relaxed)
}

/// A step's staging and scratch come to about five times what it uploads.
pub(crate) fn step_bytes(device: &Device) -> u64 {
    (device.available_bytes() / 8).clamp(SMALLEST_SUBMIT_BYTES, SUBMIT_BYTES)
}
