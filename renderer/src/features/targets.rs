//! What one view keeps on the device.

use std::{collections::VecDeque, sync::Arc};

use dapple_rhi::{Bound, Buffer, Category, Device, Image, ImageDesc, Set, vk};
use dapple_shaders::{
    limits::{PYRAMID_LEVELS, PYRAMID_TEXEL},
    shared,
};
use glam::Vec4;

use super::{
    host::distance,
    lighting::ResidentEnvironment,
    outputs::Outputs,
    post::{PendingMetering, TaaHistory},
    shadows::ShadowMaps,
    transparency::OitTargets,
    visibility::Feedback,
};
use crate::{Result, View, gpu::Pipelines};

pub(crate) struct Targets {
    pub size: [u32; 2],
    /// For each pixel, a triangle id and then a depth.
    pub visibility: Buffer,
    pub pyramid: Buffer,
    /// Exposed and premultiplied, with nothing behind it.
    pub color: Image,
    pub picture: Image,
    /// `color` and `picture`.
    pub set: Set,
    pub outputs: Outputs,
    /// Only under TAA.
    pub history: Option<TaaHistory>,
    pub transparency: Option<OitTargets>,
    /// Views of one panorama share it.
    pub environment: Option<Arc<ResidentEnvironment>>,
    pub cascades: ShadowMaps,
    pub feedback: Feedback,
    /// Of its latest pictures, oldest first, while its exposure adapts.
    pub histograms: VecDeque<PendingMetering>,
    /// The camera that the pyramid was made from, if it holds anything.
    pub pyramid_camera: Option<shared::View>,
    /// `None` until a whole picture has been submitted.
    pub drawn: Option<LastPicture>,
}

/// What reading a picture back needs to know of how it was drawn.
#[derive(Clone, Copy)]
pub(crate) struct LastPicture {
    /// Premultiplied.
    pub background: Vec4,
    pub distance_from_depth: [f32; 4],
    /// Of the last sample.
    pub camera: shared::View,
    /// Whether the outputs hold its normals and object ids.
    pub has_surfaces: bool,
    /// What those ids mean, as the scene's owners have it.
    pub era: u64,
}

impl LastPicture {
    pub fn distance_of(&self, depth: f32) -> f32 {
        distance(self.distance_from_depth, depth)
    }
}

impl Targets {
    pub fn new(device: &Device, pipelines: &Pipelines, size: [u32; 2]) -> Result<Self> {
        let (category, usage) = (
            Category::Targets,
            vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::COLOR_ATTACHMENT,
        );
        let image = |name, format| device.image(&ImageDesc::new(name, category, format, size, usage));
        let visibility =
            device.buffer("visibility", category, (8 * u64::from(size[0] * size[1])).next_multiple_of(16))?;
        let (color, picture) =
            (image("colour", vk::Format::R16G16B16A16_SFLOAT)?, image("picture", vk::Format::R8G8B8A8_UNORM)?);
        let set =
            device.set("targets", &pipelines.target_layout, &[Bound::Images(&[&color]), Bound::Images(&[&picture])])?;
        let pyramid = device.buffer("depth pyramid", category, pyramid_bytes(size, PYRAMID_TEXEL))?;
        Ok(Self {
            size,
            visibility,
            pyramid,
            color,
            picture,
            set,
            outputs: Outputs::default(),
            history: None,
            transparency: None,
            environment: None,
            cascades: ShadowMaps::default(),
            feedback: Feedback::default(),
            histograms: VecDeque::new(),
            pyramid_camera: None,
            drawn: None,
        })
    }

    /// The least that a view of this size takes.
    pub fn bytes(size: [u32; 2]) -> u64 {
        (8 + 8 + 4) * u64::from(size[0]) * u64::from(size[1]) + pyramid_bytes(size, PYRAMID_TEXEL)
    }

    /// Returns whether it had normals and object ids.
    pub fn release_surfaces(&mut self) -> bool {
        self.drawn.iter_mut().for_each(|drawn| drawn.has_surfaces = false);
        self.outputs.surfaces.take().is_some()
    }

    /// Gives back all that is no part of its last picture, and that a frame with these settings can make again.
    pub fn release_caches(&mut self, view: &View) {
        (self.cascades, self.transparency, self.environment) = Default::default();
        self.histograms.clear();
        self.outputs.depth = None;
        self.history.take_if(|_| !view.taa);
        self.history.iter_mut().for_each(TaaHistory::release_copies);
    }
}

/// As `depth_pyramid.glsl` lays one out, for a first level with texels of this side.
pub(crate) fn pyramid_bytes(size: [u32; 2], texel: u32) -> u64 {
    let [width, height] = size.map(|side| u64::from(side.div_ceil(texel)));
    (4 * width * (2 * height + u64::from(PYRAMID_LEVELS))).next_multiple_of(16)
}
