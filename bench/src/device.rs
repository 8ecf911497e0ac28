//! A device, as reports give it.

use std::fmt;

use dapple::{DeviceInfo, DeviceKind};
use serde::Serialize;

/// What a device is, and what Dapple can do with it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Device {
    /// Its place in the loader's list.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `software` or `other`.
    pub kind: &'static str,
    /// The PCI or Khronos vendor id.
    pub vendor_id: u32,
    /// The vendor's id for it.
    pub device_id: u32,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version that it offers.
    pub vulkan: String,
    /// The size of its largest device-local heap.
    pub memory_bytes: u64,
    /// How it draws; `None` if it cannot.
    pub paths: Option<Paths>,
    /// What Dapple needs and it does not have.
    pub lacking: Vec<String>,
}

/// The ways of drawing that depend on a device's features.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Paths {
    /// Depth and triangle are written in one pass, not two.
    pub int64_atomics: bool,
    /// Textures are indexed, not bound for each material.
    pub indexed_textures: bool,
    /// Textures are filtered anisotropically.
    pub anisotropy: bool,
}

impl From<&DeviceInfo> for Device {
    fn from(info: &DeviceInfo) -> Self {
        let paths = Paths {
            int64_atomics: info.features.int64_atomics,
            indexed_textures: info.features.descriptor_indexing,
            anisotropy: info.features.anisotropy,
        };
        Self {
            index: info.index,
            name: info.name.clone(),
            kind: match info.kind {
                DeviceKind::Discrete => "discrete",
                DeviceKind::Integrated => "integrated",
                DeviceKind::Virtual => "virtual",
                DeviceKind::Software => "software",
                _ => "other",
            },
            vendor_id: info.vendor_id,
            device_id: info.device_id,
            driver: info.driver.clone(),
            vulkan: info.api_version.clone(),
            memory_bytes: info.memory_bytes,
            paths: info.lacking.is_empty().then_some(paths),
            lacking: info.lacking.clone(),
        }
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let visibility = if self.int64_atomics { "64-bit atomics" } else { "two passes" };
        let textures = if self.indexed_textures { "indexed" } else { "bound" };
        let filtering = if self.anisotropy { "anisotropic" } else { "trilinear" };
        write!(f, "{visibility}, {textures} textures, {filtering} filtering")
    }
}
