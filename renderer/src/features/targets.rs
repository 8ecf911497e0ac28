//! The pixels of one view, which every feature draws to or reads.

use dapple_rhi::{Category, Image, ImageDesc, Set, vk};

use crate::{
    Result,
    gpu::{Buffer, Gpu},
};

pub(crate) const COLOR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

pub(crate) struct Targets {
    pub size: [u32; 2],
    /// The visibility buffer: for each pixel, a triangle id and then a depth.
    pub visibility: Buffer,
    /// Linear, exposed and premultiplied, with nothing behind it.
    pub color: Image,
    /// Tone-mapped, and encoded as sRGB.
    pub picture: Image,
    /// `color` and `picture`, as storage images.
    pub set: Set,
}

impl Targets {
    pub const BYTES_PER_PIXEL: u64 = 8 + 8 + 4;

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let image = |name, format| gpu.device.image(&ImageDesc::new(name, Category::Targets, format, size, usage));
        let visibility_bytes = (8 * u64::from(size[0] * size[1])).next_multiple_of(16);
        let visibility = Buffer::new(&gpu.device, "visibility", Category::Targets, visibility_bytes)?;
        let color = image("colour", COLOR_FORMAT)?;
        let picture = image("picture", vk::Format::R8G8B8A8_UNORM)?;
        let set = gpu.storage_set("targets", [&color, &picture])?;
        Ok(Self { size, visibility, color, picture, set })
    }
}
