//! The driver's pipeline cache, in memory and on disk. Drivers may crash on a damaged one, so it has a checksum.

use std::{
    fs,
    hash::Hasher,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ash::vk;
use fnv::FnvHasher;

use crate::{Error, device::context::Context, internal::files, lock};

const MAGIC: &[u8; 8] = b"DAPLPSO1";

/// The last save, header and all, which a device shares with its successors.
pub(crate) type CacheData = Arc<Mutex<Vec<u8>>>;

#[derive(Default)]
pub(crate) struct PipelineCache {
    pub raw: vk::PipelineCache,
    pub data: CacheData,
    file: Option<PathBuf>,
    /// The checksum of what the file holds, so that an unchanged cache is not written again. It is locked for the whole
    /// of a save, so that an older one never overwrites a newer.
    saved: Mutex<u64>,
}

impl PipelineCache {
    pub fn open(context: &Context, folder: Option<&Path>, kept: &CacheData) -> Result<Self, Error> {
        let properties = &context.physical.properties;
        let vk::PhysicalDeviceProperties { vendor_id, device_id, driver_version, .. } = properties;
        let uuid = u128::from_be_bytes(properties.pipeline_cache_uuid);
        let file =
            folder.map(|folder| folder.join(format!("{vendor_id:x}-{device_id:x}-{driver_version:x}-{uuid:x}.bin")));
        let stored = file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let stored = checked_data(&stored, properties).unwrap_or_default();
        let inherited = lock(kept).clone();
        let info =
            vk::PipelineCacheCreateInfo::default().initial_data(checked_data(&inherited, properties).unwrap_or(stored));
        // SAFETY: the data is empty, or is what this driver gave us, unchanged.
        let raw =
            context.call("vkCreatePipelineCache", |device| unsafe { device.create_pipeline_cache(&info, None) })?;
        Ok(Self { raw, data: Arc::clone(kept), file, saved: checksum(stored).into() })
    }

    /// Whether anything could read a save made as the device closes.
    pub fn outlives_device(&self) -> bool {
        self.file.is_some() || Arc::strong_count(&self.data) > 1
    }

    /// The cache only saves time, so every failure here is ignored.
    pub fn save(&self, context: &Context) {
        let mut saved = lock(&self.saved);
        // SAFETY: only a cache that was created is saved. The driver synchronises access to it, and ash asks again if
        // another thread's compile has outgrown the room.
        let data = context.call("vkGetPipelineCacheData", |device| unsafe { device.get_pipeline_cache_data(self.raw) });
        let Ok(data) = data else { return };
        let sum = checksum(&data);
        let stored = with_header(&data);
        if let Some(file) = &self.file
            && sum != *saved
            && store(file, &stored).is_ok()
        {
            *saved = sum;
        }
        *lock(&self.data) = stored;
    }
}

/// Nothing is synced, since a frame may be waiting: what a crash tears fails its checksum.
fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    files::replace(path, |file| file.write_all(bytes))
}

fn with_header(data: &[u8]) -> Vec<u8> {
    [MAGIC, &checksum(data).to_le_bytes(), data].concat()
}

/// The driver's data, if it is whole and its `VkPipelineCacheHeaderVersionOne` names this device.
fn checked_data<'a>(stored: &'a [u8], device: &vk::PhysicalDeviceProperties) -> Option<&'a [u8]> {
    let (sum, data) = stored.strip_prefix(MAGIC)?.split_first_chunk()?;
    (u64::from_le_bytes(*sum) == checksum(data) && data.starts_with(&driver_header(device))).then_some(data)
}

fn driver_header(device: &vk::PhysicalDeviceProperties) -> Vec<u8> {
    let length = 32;
    let version = 1;
    let words = [length, version, device.vendor_id, device.device_id].map(u32::to_le_bytes);
    [words.as_flattened(), &device.pipeline_cache_uuid].concat()
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_cache_of_this_device_is_used() {
        let device = vk::PhysicalDeviceProperties { vendor_id: 7, ..Default::default() };
        let data = [driver_header(&device), b"pipelines".to_vec()].concat();
        let stored = with_header(&data);
        assert_eq!(checked_data(&stored, &device), Some(&data[..]));
        assert_eq!(checked_data(&stored, &vk::PhysicalDeviceProperties { vendor_id: 8, ..device }), None);
        for at in 0..stored.len() {
            let mut damaged = stored.clone();
            damaged[at] ^= 1;
            assert_eq!(checked_data(&damaged, &device), None);
            assert_eq!(checked_data(&stored[..at], &device), None);
        }
    }
}
