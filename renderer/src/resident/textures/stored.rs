//! A texture on the device: an image in one role, with all its levels.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use dapple_compiler::Image as Source;
use dapple_rhi::{Category, Device, Image, ImageDesc, vk};
use dapple_shaders::shared::NormalLevels;

use super::{keys::TextureKey, normal_levels};
use crate::Result;

/// Vulkan does not promise it, though desktop drivers and MoltenVK have it.
pub(crate) const DEEP_FORMAT: vk::Format = vk::Format::R16G16B16A16_UNORM;

/// Tells images apart. None is used twice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Serial(u64);

impl Serial {
    pub(super) fn new() -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self(SERIALS.fetch_add(1, Ordering::Relaxed))
    }
}

pub(crate) struct StoredTexture {
    pub serial: Serial,
    /// If it is streamed, this has only the levels that are always there.
    pub image: Image,
    /// Of level 0.
    pub size: [u32; 2],
    /// The index of its `StreamedTexture`, or zero.
    pub stream: u32,
    /// For when it is read as a normal map.
    pub normal_levels: NormalLevels,
    /// Whether its levels have been submitted. Uploads that share it each make them, unless another has by then.
    is_filled: AtomicBool,
}

impl StoredTexture {
    /// Takes its memory. Its texels are still to come.
    pub fn new(device: &Device, source: &Source, key: TextureKey) -> Result<Self> {
        let size = [source.width, source.height];
        let kept = kept_levels(device, source).len() as u32;
        let format = match (kept > 0, key.role.is_srgb()) {
            (false, false) if is_deep(device, source, key) => DEEP_FORMAT,
            (false, false) => vk::Format::R8G8B8A8_UNORM,
            (false, true) => vk::Format::R8G8B8A8_SRGB,
            (true, false) => vk::Format::BC7_UNORM_BLOCK,
            (true, true) => vk::Format::BC7_SRGB_BLOCK,
        };
        let name = format!("image {} {:?}", key.image, source.name);
        let desc = ImageDesc::new(&name, Category::Textures, format, size, vk::ImageUsageFlags::SAMPLED);
        let image = device.image(&desc.with_levels(if kept > 0 { kept } else { level_count(size) }))?;
        let normal_levels = if key.role.is_srgb() { NormalLevels::default() } else { normal_levels::of(source) };
        Ok(Self::with(image, normal_levels))
    }

    pub fn of_capture(image: Image) -> Self {
        let normal_levels = normal_levels::of_capture(image.size());
        Self::with(image, normal_levels)
    }

    pub fn streamed(tail: Image, size: [u32; 2], normal_levels: NormalLevels, stream: u32) -> Self {
        Self { size, stream, ..Self::with(tail, normal_levels) }
    }

    fn with(image: Image, normal_levels: NormalLevels) -> Self {
        Self {
            serial: Serial::new(),
            size: image.size(),
            stream: 0,
            image,
            normal_levels,
            is_filled: AtomicBool::new(false),
        }
    }

    pub(super) fn is_filled(&self) -> bool {
        self.is_filled.load(Ordering::Relaxed)
    }

    pub(super) fn mark_filled(&self) {
        self.is_filled.store(true, Ordering::Relaxed);
    }
}

/// The levels that a texture gets as they are. Any that it is to have are otherwise made in compute.
pub(super) fn kept_levels<'a>(device: &Device, source: &'a Source) -> &'a [Vec<u8>] {
    if device.info().features.block_compression { &source.bc7_levels } else { &[] }
}

/// Whether a texture has 16 bits a channel.
pub(super) fn is_deep(device: &Device, source: &Source, key: TextureKey) -> bool {
    !key.role.is_srgb() && !source.low_bytes.is_empty() && device.can_filter(DEEP_FORMAT)
}

pub(crate) fn level_count(size: [u32; 2]) -> u32 {
    size[0].max(size[1]).ilog2() + 1
}

pub(crate) fn level_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}
