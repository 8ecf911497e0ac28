//! `dapple devices`.

use std::fmt;

use clap::Args;
use dapple::rhi::{self, DeviceOptions};
use dapple_bench::{Device, Paths};
use serde::Serialize;

use crate::{console, failure::Result};

#[derive(Args)]
pub struct Devices {
    /// Give the paths as they are under --baseline
    #[arg(long)]
    baseline: bool,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    devices: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    device: Device,
    baseline_paths: Option<Paths>,
}

impl Devices {
    pub fn run(self) -> Result<()> {
        let pairs = list(self.baseline)?.into_iter().zip(list(true)?);
        let devices: Vec<_> =
            pairs.map(|(device, baseline)| Entry { device, baseline_paths: baseline.paths }).collect();
        let any_is_usable = devices.iter().any(|entry| entry.device.paths.is_some());
        let found = devices.iter().map(|entry| format!("{}: {}", entry.device.index, entry.device.name)).collect();
        let outcome = if any_is_usable {
            Ok(())
        } else {
            Err(dapple::Error::from(rhi::internal::no_usable_device(found)).into())
        };
        if self.json {
            console::conclude_json(console::versioned(Some("devices"), Listing { devices }), outcome)
        } else {
            devices.iter().try_for_each(console::print).and(outcome)
        }
    }
}

fn list(baseline: bool) -> Result<Vec<Device>> {
    let mut options = DeviceOptions::default();
    options.baseline = baseline;
    Ok(dapple::devices(&options)?.iter().map(Device::from).collect())
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Device { index, name, kind, driver, vulkan, memory_bytes, paths, lacking, .. } = &self.device;
        writeln!(f, "{index}: {name}")?;
        writeln!(f, "   kind        {kind}, with {} MiB", memory_bytes >> 20)?;
        writeln!(f, "   driver      {}", format!("{driver} for Vulkan {vulkan}").trim_start())?;
        match paths.zip(self.baseline_paths) {
            Some((paths, baseline)) => writeln!(f, "   paths       {paths}\n   --baseline  {baseline}"),
            None => writeln!(f, "   lacks       {}", lacking.join(", ")),
        }
    }
}
