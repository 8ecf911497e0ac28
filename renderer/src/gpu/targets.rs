//! What one view keeps on the device.

use bytemuck::bytes_of;
use dapple_rhi::{Bound, Buffer, Category, Device, Image, ImageDesc, Set, TransferPass, vk};
use dapple_shaders::{
    limits::{PYRAMID_LEVELS, PYRAMID_TEXEL},
    shared::{self, DepthPyramid},
};
use glam::Vec4;

use super::{Pipelines, ShadowMaps};
use crate::{Result, frame::Feedback};

pub(crate) struct Targets {
    pub size: [u32; 2],
    /// For each pixel, a triangle id and then a depth.
    pub visibility: Buffer,
    /// A `DepthPyramid`, and then its depths.
    pub pyramid: Buffer,
    /// Exposed and premultiplied, with nothing behind it.
    pub color: Image,
    pub picture: Image,
    /// `color` and `picture`.
    pub set: Set,
    pub cascades: ShadowMaps,
    pub feedback: Feedback,
    /// The camera that the pyramid was made from, if it holds anything.
    pub pyramid_camera: Option<shared::View>,
    /// `None` until a whole picture has been submitted.
    pub drawn: Option<Drawn>,
    pyramid_header: DepthPyramid,
}

/// What reading a picture back needs to know of how it was drawn.
#[derive(Clone, Copy)]
pub(crate) struct Drawn {
    /// Premultiplied.
    pub background: Vec4,
    pub distance_from_depth: [f32; 4],
}

impl Targets {
    pub fn new(device: &Device, pipelines: &Pipelines, size: [u32; 2]) -> Result<Self> {
        let (category, usage) = (Category::Targets, vk::ImageUsageFlags::STORAGE);
        let image = |name, format| device.image(&ImageDesc { name, category, format, size, levels: 1, usage });
        let visibility =
            device.buffer("visibility", category, (8 * u64::from(size[0] * size[1])).next_multiple_of(16))?;
        let (color, picture) =
            (image("colour", vk::Format::R16G16B16A16_SFLOAT)?, image("picture", vk::Format::R8G8B8A8_UNORM)?);
        let set =
            device.set("targets", &pipelines.target_layout, &[Bound::Images(&[&color]), Bound::Images(&[&picture])])?;

        let (mut level_starts, mut texels) = ([0; PYRAMID_LEVELS as usize], 0);
        for (level, start) in level_starts.iter_mut().enumerate() {
            *start = texels;
            texels += size.iter().map(|side| side.div_ceil(PYRAMID_TEXEL << level)).product::<u32>();
        }
        let header_bytes = size_of::<DepthPyramid>() as u64;
        let pyramid = device.buffer("depth pyramid", category, header_bytes + 4 * u64::from(texels))?;
        Ok(Self {
            pyramid_header: DepthPyramid { depths: (pyramid.address() + header_bytes).into(), level_starts },
            size,
            visibility,
            pyramid,
            color,
            picture,
            set,
            cascades: ShadowMaps::default(),
            feedback: Feedback::default(),
            pyramid_camera: None,
            drawn: None,
        })
    }

    pub fn upload(&self, pass: &mut TransferPass) {
        if self.pyramid_camera.is_none() {
            pass.upload(&self.pyramid, 0, bytes_of(&self.pyramid_header));
        }
    }
}
