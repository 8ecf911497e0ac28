//! Drawing into images: what a pipeline writes, and what a pass writes it to.

use ash::vk;

use crate::{Error, Image, error::require};

/// The one depth format. Every device can draw to it.
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The most colour attachments of any device.
const MOST_COLORS: usize = 8;

/// How a fragment's colour meets what is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// The fragment replaces it.
    #[default]
    Replace,
    /// The fragment is premultiplied by its alpha, and goes over it.
    Over,
    /// The fragment is added to it.
    Add,
    /// The greater of the two is kept, in each channel.
    Max,
}

/// What a raster pipeline writes. The default is no attachments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Outputs {
    pub(crate) color: Option<vk::Format>,
    pub(crate) color_count: usize,
    blend: Blend,
    /// The depth test, and whether depth is also written.
    pub(crate) depth: Option<(vk::CompareOp, bool)>,
}

impl Outputs {
    /// One colour, at location 0.
    pub fn color(format: vk::Format, blend: Blend) -> Self {
        Self::colors(1, format, blend)
    }

    /// Several colours of one format, from location 0 on.
    pub fn colors(count: usize, format: vk::Format, blend: Blend) -> Self {
        Self { color: (count > 0).then_some(format), color_count: count, blend, depth: None }
    }

    /// Also tests depth, which is reversed: a fragment passes if its own is greater or equal.
    pub fn with_depth(self, writes: bool) -> Self {
        Self { depth: Some((vk::CompareOp::GREATER_OR_EQUAL, writes)), ..self }
    }

    /// Passes only the fragments whose depths an earlier pass has left. Both need an invariant position.
    pub fn with_equal_depth(self) -> Self {
        Self { depth: Some((vk::CompareOp::EQUAL, false)), ..self }
    }

    pub(crate) fn formats(self) -> Formats {
        Formats { color: self.color, color_count: self.color_count, has_depth: self.depth.is_some() }
    }

    pub(crate) fn blend_state(self) -> Option<vk::PipelineColorBlendAttachmentState> {
        let state = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let kept = match self.blend {
            Blend::Replace => return self.color.map(|_| state),
            Blend::Over => vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
            Blend::Add | Blend::Max => vk::BlendFactor::ONE,
        };
        let operation = if self.blend == Blend::Max { vk::BlendOp::MAX } else { vk::BlendOp::ADD };
        let state = state.color_blend_op(operation).alpha_blend_op(operation);
        let state = state.blend_enable(true).dst_color_blend_factor(kept).dst_alpha_blend_factor(kept);
        self.color
            .map(|_| state.src_color_blend_factor(vk::BlendFactor::ONE).src_alpha_blend_factor(vk::BlendFactor::ONE))
    }
}

/// What a pipeline and the pass that binds it must agree on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Formats {
    color: Option<vk::Format>,
    color_count: usize,
    has_depth: bool,
}

/// The images that a raster pass draws to. They need not be declared again.
#[derive(Clone, Copy)]
pub struct Attachments<'a> {
    /// Each with its clear colour. Entries past `color_count` are filler, of the attachments' size.
    colors: [(&'a Image, Option<[f32; 4]>); MOST_COLORS],
    color_count: usize,
    depth: Option<(&'a Image, Option<f32>)>,
}

impl<'a> Attachments<'a> {
    /// An image with `COLOR_ATTACHMENT` usage and one level, which is cleared first if a colour is given.
    pub fn color(image: &'a Image, clear: Option<[f32; 4]>) -> Self {
        Self { colors: [(image, clear); MOST_COLORS], color_count: 1, depth: None }
    }

    /// An image of [`DEPTH_FORMAT`] alone, which is cleared first if a depth is given.
    pub fn depth(image: &'a Image, clear: Option<f32>) -> Self {
        Self { color_count: 0, ..Self::color(image, None).with_depth(image, clear) }
    }

    /// Adds another of the same format and size, at the next location.
    pub fn and_color(mut self, image: &'a Image, clear: Option<[f32; 4]>) -> Self {
        if let Some(next) = self.colors.get_mut(self.color_count) {
            *next = (image, clear);
        }
        Self { color_count: self.color_count + 1, ..self }
    }

    /// Adds an image of [`DEPTH_FORMAT`] and the same size, which is cleared first if a depth is given.
    pub fn with_depth(self, image: &'a Image, clear: Option<f32>) -> Self {
        Self { depth: Some((image, clear)), ..self }
    }

    pub(crate) fn images(&self) -> impl Iterator<Item = &'a Image> {
        self.colors.into_iter().take(self.color_count).map(|(image, _)| image).chain(self.depth.map(|(image, _)| image))
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.colors[0].0.size()
    }

    pub(crate) fn formats(&self) -> Formats {
        Formats {
            color: (self.color_count > 0).then(|| self.colors[0].0.format()),
            color_count: self.color_count,
            has_depth: self.depth.is_some(),
        }
    }

    /// The colours' descriptions, and the depth's.
    pub(crate) fn describe(&self, limits: &vk::PhysicalDeviceLimits) -> Result<(Vec<Info>, Option<Info>), Error> {
        check_color_count(self.color_count, limits)?;
        let describe = |image: &Image, usage, clear: Option<vk::ClearValue>| {
            let inner = &image.0;
            require!(inner.usage.contains(usage), "\"{}\" needs {usage:?} usage to be drawn to", inner.name);
            require!(inner.levels == 1, "\"{}\" has several levels, and so cannot be drawn to", inner.name);
            require!(image.size() == self.size(), "\"{}\" is not the size of the colour attachment", inner.name);
            let info =
                vk::RenderingAttachmentInfo::default().image_view(inner.view).image_layout(vk::ImageLayout::GENERAL);
            Ok(clear.map_or(info, |value| info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value)))
        };
        let colors = self.colors[..self.color_count].iter().map(|&(image, clear)| {
            let is_alike = image.format() == self.colors[0].0.format();
            require!(is_alike, "\"{}\" is not of the first colour attachment's format", image.0.name);
            let uses = self.images().filter(|other| other.0.serial == image.0.serial).count();
            require!(uses == 1, "\"{}\" is attached {uses} times", image.0.name);
            let clear = clear.map(|float32| vk::ClearValue { color: vk::ClearColorValue { float32 } });
            describe(image, vk::ImageUsageFlags::COLOR_ATTACHMENT, clear)
        });
        let depth = self.depth.map(|(image, clear)| {
            let clear = clear.map(|depth| vk::ClearDepthStencilValue {
                depth: if depth > 0.0 { depth.min(1.0) } else { 0.0 },
                stencil: 0,
            });
            let clear = clear.map(|depth_stencil| vk::ClearValue { depth_stencil });
            describe(image, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT, clear)
        });
        Ok((colors.collect::<Result<_, _>>()?, depth.transpose()?))
    }
}

type Info = vk::RenderingAttachmentInfo<'static>;

pub(crate) fn check_color_count(count: usize, limits: &vk::PhysicalDeviceLimits) -> Result<(), Error> {
    let most = MOST_COLORS.min(limits.max_color_attachments as usize);
    require!(count <= most, "{count} colour attachments are more than this device's {most}");
    Ok(())
}
