//! Two-dimensional images, always in the `GENERAL` layout.

use std::{collections::BTreeMap, sync::Arc};

use ash::vk;
use gpu_allocator::{MemoryLocation, vulkan::AllocationScheme};

use crate::{
    Category, DEPTH_FORMAT, Device, Error,
    device::context::Context,
    error::require,
    lock,
    memory::{
        allocator::{AllocationRequest, MemoryBinding},
        retirement::{Object, Owned},
    },
};

pub(crate) const BLOCK_SIDE: u32 = 4;
const BLOCK_BYTES: u64 = 16;

fn has_blocks(format: vk::Format) -> bool {
    matches!(format, vk::Format::BC5_UNORM_BLOCK | vk::Format::BC7_UNORM_BLOCK | vk::Format::BC7_SRGB_BLOCK)
}

fn all_levels(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect = if format == DEPTH_FORMAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(vk::REMAINING_MIP_LEVELS).layer_count(1)
}

/// An image to make.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImageDesc<'a> {
    /// For messages and debuggers.
    pub name: &'a str,
    /// Where the ledger counts it.
    pub category: Category,
    /// An uncompressed colour format of one, two or four channels, unsigned BC5, BC7, or [`DEPTH_FORMAT`].
    pub format: vk::Format,
    /// Width and height.
    pub size: [u32; 2],
    /// How many mip levels.
    pub levels: u32,
    /// Any of `SAMPLED`, `STORAGE`, `COLOR_ATTACHMENT` and `DEPTH_STENCIL_ATTACHMENT`. Transfers are always allowed.
    pub usage: vk::ImageUsageFlags,
}

impl<'a> ImageDesc<'a> {
    /// An image with one mip level.
    pub const fn new(
        name: &'a str,
        category: Category,
        format: vk::Format,
        size: [u32; 2],
        usage: vk::ImageUsageFlags,
    ) -> Self {
        Self { name, category, format, size, levels: 1, usage }
    }

    /// Sets how many mip levels it has.
    pub const fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }
}

/// An image, undefined until written, with one view of all its levels. Clones share it.
#[derive(Clone)]
pub struct Image(pub(crate) Arc<ImageInner>);

pub(crate) struct ImageInner {
    pub owned: Owned,
    pub raw: vk::Image,
    /// Null if it is only for transfers.
    pub view: vk::ImageView,
    pub name: String,
    pub levels: u32,
    pub usage: vk::ImageUsageFlags,
    /// The bytes of a texel, or of a 4×4 block if it is compressed.
    pub texel_bytes: u64,
    /// Its place among the device's images, from 1.
    pub serial: u64,
    size: [u32; 2],
    format: vk::Format,
}

impl Device {
    /// Whether images of an uncompressed format can be copied to and from, and sampled with a linear filter.
    pub fn can_filter(&self, format: vk::Format) -> bool {
        use vk::FormatFeatureFlags as Feature;
        let wanted = Feature::SAMPLED_IMAGE_FILTER_LINEAR | Feature::TRANSFER_SRC | Feature::TRANSFER_DST;
        self.context.format_features(format).contains(wanted)
    }

    /// Makes an image.
    pub fn image(&self, desc: &ImageDesc) -> Result<Image, Error> {
        let context = &self.context;
        let ImageDesc { name, category, format, size, levels, .. } = *desc;
        let usage = desc.usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let texel_bytes = check(context, &ImageDesc { usage, ..*desc })?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size[0], height: size[1], depth: 1 })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let mut owned = Owned::new(context);
        // SAFETY: `check` asked the device about this format, usage and size.
        let raw = context.call("vkCreateImage", |device| unsafe { device.create_image(&info, None) })?;
        owned.keep(Object::Image(raw));
        context.name(raw, name)?;

        // SAFETY: the image was just made.
        let requirements = unsafe { context.device().get_image_memory_requirements(raw) };
        let location = MemoryLocation::GpuOnly;
        let resource = AllocationScheme::DedicatedImage(raw);
        let MemoryBinding { memory, offset, .. } = owned.allocate(&AllocationRequest {
            name,
            category,
            asset: self.asset(),
            location,
            requirements,
            resource,
        })?;
        // SAFETY: the memory meets the image's requirements.
        context.call("vkBindImageMemory", |device| unsafe { device.bind_image_memory(raw, memory, offset) })?;

        let mut view = vk::ImageView::null();
        if usage != vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST {
            let info = vk::ImageViewCreateInfo::default()
                .image(raw)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(all_levels(format));
            // SAFETY: the image is bound, and has a usage that takes a view.
            view = context.call("vkCreateImageView", |device| unsafe { device.create_image_view(&info, None) })?;
            owned.keep(Object::View(view));
        }
        let serial = lock(&context.pending_transitions).add(raw, format);
        let name = name.to_owned();
        Ok(Image(Arc::new(ImageInner { owned, raw, view, name, levels, usage, texel_bytes, serial, size, format })))
    }
}

impl Image {
    /// The width and height of level 0.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// How many mip levels it has.
    pub fn levels(&self) -> u32 {
        self.0.levels
    }

    /// What its texels hold.
    pub fn format(&self) -> vk::Format {
        self.0.format
    }

    pub(crate) fn is_compressed(&self) -> bool {
        has_blocks(self.0.format)
    }

    /// The copy between a level that exists and tightly packed bytes at `offset`, and how many bytes those are.
    pub(crate) fn level_copy(&self, level: u32, offset: u64) -> (vk::BufferImageCopy, u64) {
        let [width, height] = self.0.size.map(|side| (side >> level).max(1));
        let layers =
            vk::ImageSubresourceLayers::default().aspect_mask(all_levels(self.0.format).aspect_mask).layer_count(1);
        let copy = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(layers.mip_level(level))
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        let side = if self.is_compressed() { BLOCK_SIDE } else { 1 };
        (copy, u64::from(width.div_ceil(side)) * u64::from(height.div_ceil(side)) * self.0.texel_bytes)
    }
}

/// An image equals its clones, and no other.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for ImageInner {
    fn drop(&mut self) {
        lock(&self.owned.context.pending_transitions).waiting.remove(&self.serial);
    }
}

impl Context {
    /// What images of a format can do. It is empty for a format that this crate does not know.
    pub fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        let _using = self.instance.using();
        // SAFETY: a query, with a core format.
        let query = |_| unsafe { self.instance.raw.get_physical_device_format_properties(self.physical.raw, format) };
        texel_bytes(format).map(query).unwrap_or_default().optimal_tiling_features
    }
}

/// Refuses what the device cannot make, and returns the bytes in a texel.
fn check(context: &Context, desc: &ImageDesc) -> Result<u64, Error> {
    use vk::ImageUsageFlags as Usage;
    let ImageDesc { name, format, size: [width, height], levels, usage, .. } = *desc;
    let attachments = Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT;
    let known = attachments | Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    require!(known.contains(usage), "image \"{name}\" asks for {:?}, which no pass can use", usage & !known);
    let unsupported = || Error::Misuse(format!("image \"{name}\" cannot be {format:?} with {usage:?} on this device"));
    let block_bytes = (has_blocks(format) && context.physical.info.features.block_compression).then_some(BLOCK_BYTES);
    let texel_bytes = texel_bytes(format).or(block_bytes).ok_or_else(unsupported)?;
    // SAFETY: a query, with a core format and core usages.
    let queried = context.call("vkGetPhysicalDeviceImageFormatProperties", |_| unsafe {
        context.instance.raw.get_physical_device_image_format_properties(
            context.physical.raw,
            format,
            vk::ImageType::TYPE_2D,
            vk::ImageTiling::OPTIMAL,
            usage,
            vk::ImageCreateFlags::empty(),
        )
    });
    let most = match queried {
        Err(Error::Vulkan { result: vk::Result::ERROR_FORMAT_NOT_SUPPORTED, .. }) => return Err(unsupported()),
        queried => queried?,
    };
    let side = most.max_extent.width.min(most.max_extent.height).min(context.physical.info.largest_image);
    let fits = width.min(height) > 0 && width.max(height) <= side;
    require!(fits, "image \"{name}\" is {width}x{height}, and each side must be from 1 to {side}");
    let most_levels = most.max_mip_levels.min(width.max(height).ilog2() + 1);
    require!((1..=most_levels).contains(&levels), "image \"{name}\" can have 1 to {most_levels} levels, not {levels}");
    let bytes = u64::from(width) * u64::from(height) * if has_blocks(format) { 1 } else { texel_bytes };
    if bytes > most.max_resource_size {
        return Err(Error::OutOfMemory { what: name.to_owned(), bytes });
    }
    Ok(texel_bytes)
}

fn texel_bytes(format: vk::Format) -> Option<u64> {
    use vk::Format as F;
    // Vulkan numbers the formats of one size together.
    let sizes = [
        (F::R8_UNORM..=F::R8_SRGB, 1),
        (F::R8G8_UNORM..=F::R8G8_SRGB, 2),
        (F::R8G8B8A8_UNORM..=F::A2B10G10R10_SINT_PACK32, 4),
        (F::R16_UNORM..=F::R16_SFLOAT, 2),
        (F::R16G16_UNORM..=F::R16G16_SFLOAT, 4),
        (F::R16G16B16A16_UNORM..=F::R16G16B16A16_SFLOAT, 8),
        (F::R32_UINT..=F::R32_SFLOAT, 4),
        (F::R32G32_UINT..=F::R32G32_SFLOAT, 8),
        (F::R32G32B32A32_UINT..=F::R32G32B32A32_SFLOAT, 16),
        (DEPTH_FORMAT..=DEPTH_FORMAT, 4),
        (F::B10G11R11_UFLOAT_PACK32..=F::E5B9G9R9_UFLOAT_PACK32, 4),
    ];
    sizes.into_iter().find(|(formats, _)| formats.contains(&format)).map(|(_, bytes)| bytes)
}

/// Images that no submit has yet moved to `GENERAL`. The next pass moves them all, declared or not, because a set may
/// hold images that a pass never reads; they leave the list only once that pass has been submitted.
#[derive(Default)]
pub(crate) struct PendingTransitions {
    /// The serial of the latest image to be made.
    pub newest: u64,
    waiting: BTreeMap<u64, (vk::Image, vk::Format)>,
}

impl PendingTransitions {
    fn add(&mut self, image: vk::Image, format: vk::Format) -> u64 {
        self.newest += 1;
        self.waiting.insert(self.newest, (image, format));
        self.newest
    }

    pub fn transitions_after(&self, serial: u64) -> Vec<vk::ImageMemoryBarrier2<'static>> {
        let transition = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .new_layout(vk::ImageLayout::GENERAL)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        self.waiting
            .range(serial + 1..)
            .map(|(_, &(image, format))| transition.image(image).subresource_range(all_levels(format)))
            .collect()
    }

    pub fn submitted_up_to(&mut self, serial: u64) {
        self.waiting.retain(|waiting, _| *waiting > serial);
    }
}
