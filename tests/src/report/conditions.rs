//! What a run was made on, and how.

use std::time::Duration;

use dapple::{Bundle, DeviceInfo};
use serde::Serialize;

use crate::Run;

/// As every command gives it, and the features in use.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Device {
    #[serde(flatten)]
    pub listed: dapple_bench::Device,
    pub features: std::collections::BTreeMap<&'static str, bool>,
}

impl From<&DeviceInfo> for Device {
    fn from(info: &DeviceInfo) -> Self {
        let features = [
            ("int64_atomics", info.features.int64_atomics),
            ("descriptor_indexing", info.features.descriptor_indexing),
            ("anisotropy", info.features.anisotropy),
            ("block_compression", info.features.block_compression),
            ("timestamps", info.features.timestamps),
            ("memory_budget", info.features.memory_budget),
        ];
        Self { listed: info.into(), features: features.into() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Shaders {
    pub sha256: String,
    pub built_in: bool,
}

impl From<&Bundle> for Shaders {
    fn from(bundle: &Bundle) -> Self {
        let sha256 = bundle.sha256();
        Self { built_in: sha256 == Bundle::built_in().sha256(), sha256 }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Settings {
    pub validate: bool,
    pub baseline: bool,
    pub full_barriers: bool,
    pub sweep: &'static str,
    pub losses: u32,
    pub jobs: usize,
    pub timeout_ms: u64,
    pub filters: Vec<String>,
    pub shard: Option<String>,
}

impl Settings {
    pub fn new(run: &Run, jobs: usize, timeout: Duration) -> Self {
        Self {
            validate: run.validate,
            baseline: run.baseline,
            full_barriers: run.full_barriers,
            sweep: match (run.effort.whole_sweep, run.effort.sampled_sweep) {
                (true, _) => "every call",
                (false, false) => "every call site",
                (false, true) => "sampled",
            },
            losses: run.effort.losses,
            jobs,
            timeout_ms: timeout.as_millis().try_into().unwrap_or(u64::MAX),
            filters: run.selection.filters.clone(),
            shard: run.selection.shard.map(|shard| shard.to_string()),
        }
    }
}
