//! The images that the hardware draws to. A frame that leaves everything to compute has none.

use dapple_rhi::{Category, DEPTH_FORMAT, Image, ImageDesc, SamplerDesc, Set, vk};
use foldhash::{HashMap, HashSet};

use crate::{Result, gpu::Gpu, scene::Scene};

/// The fewest layers that any device's images and attachments can have.
const MOST_LAYERS: u64 = 256;
/// More layers only save passes, so they take little of a budget.
const SHARE_OF_A_BUDGET: u64 = 32;

/// An attachment, and the set through which it is merged.
pub(super) struct Attachment {
    pub image: Image,
    pub set: Set,
}

pub(super) struct CameraAttachments {
    pub depth: Attachment,
    pub ids: Attachment,
}

/// An array of depths for each size of shadow map, which all views share.
#[derive(Default)]
pub(crate) struct ShadowAttachments(HashMap<u32, Attachment>);

impl Attachment {
    fn new(gpu: &Gpu, desc: &ImageDesc) -> Result<Self> {
        let image = gpu.device.image(desc)?;
        let sampler = SamplerDesc::new(vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        Ok(Self { set: gpu.sampled_set(desc.name, &image, &sampler)?, image })
    }
}

fn depth_desc(name: &'static str, category: Category, size: [u32; 2]) -> ImageDesc<'static> {
    let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
    ImageDesc::new(name, category, DEPTH_FORMAT, size, usage)
}

pub(super) fn layers_within(texels: u64, size: u32) -> u32 {
    (texels / u64::from(size).pow(2)).clamp(1, MOST_LAYERS) as u32
}

impl CameraAttachments {
    pub const BYTES_PER_PIXEL: u64 = 8;

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        // Workaround: Mesa 26's lavapipe compiles code for each size of image that is sampled, and never frees it.
        let size = size.map(|side| side.next_multiple_of(64));
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let ids = ImageDesc::new("id attachment", Category::Targets, vk::Format::R32_SFLOAT, size, usage);
        Ok(Self {
            depth: Attachment::new(gpu, &depth_desc("depth attachment", Category::Targets, size))?,
            ids: Attachment::new(gpu, &ids)?,
        })
    }
}

impl ShadowAttachments {
    /// One layer of each size.
    pub(super) fn least_bytes(scene: &Scene) -> u64 {
        let sizes: HashSet<_> = scene.shadow_sizes().collect();
        sizes.into_iter().map(|size| 4 * u64::from(size).pow(2)).sum()
    }

    pub(super) fn most_texels(gpu: &Gpu) -> u64 {
        let affordable = gpu.device.budget().map_or(u64::MAX, |bytes| bytes / SHARE_OF_A_BUDGET / 4);
        gpu.capacities.tuning.shadow_attachment_texels.min(affordable)
    }

    /// Gives back those of a size that no light has any longer, and those that have become too large.
    pub(super) fn retain_in_use(&mut self, scene: &Scene, most_texels: u64) {
        let is_in_use = |size| scene.shadow_sizes().any(|it| it == size);
        self.0.retain(|&size, held| is_in_use(size) && held.image.layers() <= layers_within(most_texels, size));
    }

    pub(super) fn fit(&mut self, gpu: &Gpu, size: u32, layers: u32) -> Result<()> {
        if self.0.get(&size).is_none_or(|held| held.image.layers() < layers) {
            self.0.remove(&size);
            let desc = depth_desc("shadow attachment", Category::WorkLists, [size; 2]).with_layers(layers);
            self.0.insert(size, Attachment::new(gpu, &desc)?);
        }
        Ok(())
    }

    pub(super) fn of(&self, size: u32) -> &Attachment {
        &self.0[&size]
    }
}
