//! The visibility buffer's depths as an image, for a host's passes and for its own images.

use dapple_rhi::{
    Access::{Read, WriteImage},
    Category, DEPTH_FORMAT, Image, ImageDesc, vk,
};
use dapple_shaders::{Program, limits::IMAGE_TILE, shared::DepthPass};

use crate::{
    Result,
    features::Targets,
    gpu::{Buffer, Commands, Gpu},
};

pub(crate) struct DepthImage {
    /// Compute cannot write a depth format, so the image is copied from here.
    pub texels: Buffer,
    pub image: Image,
}

impl DepthImage {
    pub(super) fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let bytes = 4 * u64::from(size[0] * size[1]);
        Ok(Self {
            texels: Buffer::new(&gpu.device, "depth output texels", Category::Targets, bytes)?,
            image: gpu.device.image(&ImageDesc::new("depth output", Category::Targets, DEPTH_FORMAT, size, usage))?,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, targets: &Targets) -> Result<()> {
        let Self { texels, image } = self;
        let size @ [width, height] = targets.size;
        let mut pass = commands.pass("depth output");
        let push = DepthPass { visibility: pass.read(&targets.visibility), depths: pass.write(texels), size };
        pass.dispatch(Program::OUTPUT_DEPTH, &[], &push, [width.div_ceil(IMAGE_TILE), height.div_ceil(IMAGE_TILE), 1])?;
        let mut pass = commands.encoder.transfer("depth output", &[Read(texels), WriteImage(image)]);
        pass.copy_to_image(texels, &[0], image);
        Ok(())
    }
}
