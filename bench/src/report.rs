//! Everything that is known of one run.

use dapple::{DeviceKind, Options, Renderer, Result, ViewId};
use serde::Serialize;

use crate::{Device, Memory, Pages, Settings, Timings, Work, host};

/// Timings, with what is needed to judge and repeat them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How long the frames took.
    #[serde(flatten)]
    pub timings: Timings,
    /// Whether the processor drew them, so that the times say nothing of any GPU.
    pub software: bool,
    /// What the last timed frame did.
    pub statistics: Work,
    /// The memory held after it.
    pub ledger: Memory,
    /// The pages of paged models, then.
    pub residency: Pages,
    /// The most that the process has had resident so far, where the system says.
    pub host_peak: Option<u64>,
    /// What drew them.
    pub device: Device,
    /// How they were drawn.
    pub settings: Settings,
}

impl Report {
    /// Completes the timings that [`measure`](crate::measure) has just given, for a renderer made with `options`.
    pub fn new(timings: Timings, renderer: &mut Renderer, view: ViewId, options: &Options) -> Result<Self> {
        Ok(Self {
            timings,
            software: renderer.device_info().kind == DeviceKind::Software,
            ledger: Memory::from(&renderer.ledger()),
            statistics: renderer.read_statistics(view)?.into(),
            residency: renderer.residency().into(),
            host_peak: host::peak_bytes(),
            device: renderer.device_info().into(),
            settings: Settings::new(renderer.view(view)?, options),
        })
    }
}
