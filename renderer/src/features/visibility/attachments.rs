//! The images that the hardware draws the camera's view to. A frame that leaves everything to compute has none.

use dapple_rhi::{Category, DEPTH_FORMAT, Image, ImageDesc, SamplerDesc, Set, vk};

use crate::{Result, gpu::Gpu};

/// An attachment, and the set through which it is merged.
pub(super) struct Attachment {
    pub image: Image,
    pub set: Set,
}

pub(super) struct CameraAttachments {
    pub depth: Attachment,
    pub ids: Attachment,
}

impl Attachment {
    fn new(gpu: &Gpu, desc: &ImageDesc) -> Result<Self> {
        let image = gpu.device.image(desc)?;
        let sampler = SamplerDesc::new(vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        Ok(Self { set: gpu.sampled_set(desc.name, &image, &sampler)?, image })
    }
}

impl CameraAttachments {
    pub const BYTES_PER_PIXEL: u64 = 8;

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        // Workaround: Mesa 26's lavapipe compiles code for each size of image that is sampled, and never frees it.
        let size = size.map(|side| side.next_multiple_of(64));
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let ids = ImageDesc::new("id attachment", Category::Targets, vk::Format::R32_SFLOAT, size, usage);
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let depth = ImageDesc::new("depth attachment", Category::Targets, DEPTH_FORMAT, size, usage);
        Ok(Self { depth: Attachment::new(gpu, &depth)?, ids: Attachment::new(gpu, &ids)? })
    }
}
