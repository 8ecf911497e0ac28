//! One texture of a paged model. Its last levels, the tail, are always there.
//!
//! MoltenVK has no sparse images. So to gain or lose levels a texture gets another image, to which those that stay are
//! copied. The tail keeps an image of its own, so that memory can be given back without taking any.

use std::{ops::Range, sync::Arc};

use dapple_compiler::{PageId, PagedTexture, TexelFormat, blocks};
use dapple_rhi::{Category, Device, Image, ImageDesc, vk};

use super::{
    loader::Job,
    transfers::{Band, Bytes, Transfers},
};
use crate::{
    Artifact, Result,
    resident::textures::{DEEP_FORMAT, StoredTexture, TextureKey, level_size, paged_normal_levels},
};

pub(super) struct StreamedImage {
    pub key: TextureKey,
    /// It has the tail, and is what materials know.
    pub stored: Arc<StoredTexture>,
    /// Among its image's.
    texture: u32,
    /// The device's, which may not be the file's.
    format: TexelFormat,
    /// The unit of its level 0, which the others follow as far as the tail.
    pub first_unit: u32,
    pub tail: u32,
    /// The image that is drawn, unless that is the tail's.
    pub held: Option<Image>,
    pub growth: Option<Growth>,
}

/// An image with more levels, which is drawn once they have all come.
pub(super) struct Growth {
    pub image: Image,
    pub missing_bands: usize,
}

/// A band that is on its way into an image.
pub(super) struct WantedBand {
    pub level: u32,
    pub rows: Range<u32>,
    pub bytes: u64,
    pub job: Job,
}

impl StreamedImage {
    /// Takes the memory of the tail, whose texels are still to come.
    pub fn new(device: &Device, artifact: &Artifact, key: TextureKey, texture: u32, slot: u32) -> Result<Self> {
        let (source, paged) = (&artifact.images[key.image as usize], paged(artifact, key.image, texture));
        let (size, format, tail) = ([source.width, source.height], device_format(device, paged.format), paged.tail());
        let levels = tail..paged.levels.len() as u32;
        let image = new_image(device, &format!("image {} {:?}", key.image, source.name), key, format, size, levels)?;
        let stored = Arc::new(StoredTexture::streamed(image, size, paged_normal_levels(source, paged), slot));
        Ok(Self { key, stored, texture, format, first_unit: 0, tail, held: None, growth: None })
    }

    pub fn upload_tail(&self, artifact: &Artifact, transfers: &mut Transfers) {
        let paged = paged(artifact, self.key.image, self.texture);
        for level in self.tail..self.level_count() {
            let size = level_size(self.stored.size, level);
            for (rows, page) in paged.format.bands(size).zip(&paged.levels[level as usize]) {
                let stored = page.resident().unwrap_or_default().to_vec();
                let bytes = converted(stored, paged.format, self.format, [size[0], rows.len() as u32]);
                let (image, level) = (self.stored.image.clone(), level - self.tail);
                transfers.upload_band(Band { image, level, rows, bytes: Bytes::Resident(bytes.into()) });
            }
        }
    }

    pub fn level_bytes(&self, level: u32) -> u64 {
        self.format.bytes(level_size(self.stored.size, level))
    }

    /// Of an image that starts with this level.
    pub fn bytes_from(&self, first: u32) -> u64 {
        (first..self.level_count()).map(|level| self.level_bytes(level)).sum()
    }

    /// The level that one of its images starts with.
    pub fn first_of(&self, image: &Image) -> u32 {
        self.level_count() - image.levels()
    }

    pub fn first(&self) -> u32 {
        self.first_of(self.image())
    }

    pub fn image(&self) -> &Image {
        self.held.as_ref().unwrap_or(&self.stored.image)
    }

    /// The last level that an image can start with and be read exactly as the whole: sides that do not halve evenly
    /// would move a sampler's choice of level.
    pub fn last_exact(&self) -> u32 {
        (self.stored.size[0] | self.stored.size[1]).trailing_zeros()
    }

    /// An image that starts with this level, and gets those that are there already.
    pub fn remade(&self, device: &Device, first: u32, transfers: &mut Transfers) -> Result<Image> {
        let name = format!("image {} from level {first}", self.key.image);
        let image = new_image(device, &name, self.key, self.format, self.stored.size, first..self.level_count())?;
        transfers.copy_levels(self.image(), &image);
        Ok(image)
    }

    /// The coarsest first.
    pub fn bands(&self, artifact: &Artifact, levels: Range<u32>) -> Vec<WantedBand> {
        let (image, texture) = (self.key.image, self.texture);
        let (from, to) = (paged(artifact, image, texture).format, self.format);
        let of_level = |level| {
            let size = level_size(self.stored.size, level);
            (0..).zip(from.bands(size)).map(move |(band, rows)| {
                let size = [size[0], rows.len() as u32];
                let convert = (from != to).then(|| Box::new(move |bytes| converted(bytes, from, to, size)) as _);
                let job =
                    Job { artifact: artifact.clone(), page: PageId::Band { image, texture, level, band }, convert };
                WantedBand { level, rows, bytes: to.bytes(size), job }
            })
        };
        levels.rev().flat_map(of_level).collect()
    }

    fn level_count(&self) -> u32 {
        self.tail + self.stored.image.levels()
    }
}

fn paged(artifact: &Artifact, image: u32, texture: u32) -> &PagedTexture {
    let textures = artifact.images[image as usize].paged.as_ref().map_or(&[][..], |paged| &paged.textures);
    &textures[texture as usize]
}

fn device_format(device: &Device, stored: TexelFormat) -> TexelFormat {
    let is_offered = match stored {
        TexelFormat::Rgba8 => true,
        TexelFormat::Rgba16 => device.can_filter(DEEP_FORMAT),
        TexelFormat::Bc7 | TexelFormat::Bc5 => device.info().features.block_compression,
    };
    if is_offered { stored } else { TexelFormat::Rgba8 }
}

fn converted(bytes: Vec<u8>, from: TexelFormat, to: TexelFormat, size: [u32; 2]) -> Vec<u8> {
    let narrowed = |&channel| ((u32::from(u16::from_le_bytes(channel)) + 128) / 257) as u8;
    match from {
        TexelFormat::Bc7 if from != to => blocks::decode_bc7(&bytes, size),
        TexelFormat::Bc5 if from != to => blocks::decode_bc5(&bytes, size),
        TexelFormat::Rgba16 if from != to => bytes.as_chunks().0.iter().map(narrowed).collect(),
        _ => bytes,
    }
}

fn new_image(
    device: &Device,
    name: &str,
    key: TextureKey,
    format: TexelFormat,
    size: [u32; 2],
    levels: Range<u32>,
) -> Result<Image> {
    let format = match (format, key.role.is_srgb()) {
        (TexelFormat::Rgba8, false) => vk::Format::R8G8B8A8_UNORM,
        (TexelFormat::Rgba8, true) => vk::Format::R8G8B8A8_SRGB,
        (TexelFormat::Rgba16, _) => DEEP_FORMAT,
        (TexelFormat::Bc7, false) => vk::Format::BC7_UNORM_BLOCK,
        (TexelFormat::Bc7, true) => vk::Format::BC7_SRGB_BLOCK,
        (TexelFormat::Bc5, _) => vk::Format::BC5_UNORM_BLOCK,
    };
    let size = level_size(size, levels.start);
    let desc = ImageDesc::new(name, Category::Textures, format, size, vk::ImageUsageFlags::SAMPLED);
    Ok(device.image(&desc.with_levels(levels.len() as u32))?)
}
