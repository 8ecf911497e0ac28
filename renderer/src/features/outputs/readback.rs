//! Reads a view's last picture back, in its several forms.

use bytemuck::pod_collect_to_vec;
use dapple_compiler::blocks;
use dapple_rhi::{
    Access::{Read, ReadImage},
    Image, Readback, vk,
};
use glam::{Vec2, Vec4};
use half::f16;

use super::{LastPicture, ViewOutputs, images::OutputImages, request::Reading};
use crate::{
    DepthPicture, Error, LinearPicture, MotionPicture, Picture, Result,
    features::Targets,
    gpu::Gpu,
    resident::textures::{DEEP_FORMAT, level_size},
};

/// A view that has a picture. Each method submits a copy, and does not wait for it.
pub(crate) struct PictureReader<'a> {
    pub(super) gpu: &'a mut Gpu,
    pub(super) targets: &'a Targets,
    pub(super) images: &'a OutputImages,
    pub(super) last: LastPicture,
}

impl<'a> PictureReader<'a> {
    pub fn new(gpu: &'a mut Gpu, targets: &'a Targets, outputs: &'a ViewOutputs) -> Result<Self> {
        Ok(Self { gpu, targets, images: &outputs.images, last: outputs.last_picture.ok_or(Error::NotRendered)? })
    }

    pub fn picture(self) -> Result<Reading<Picture>> {
        read_level(self.gpu, &self.targets.picture, 0)
    }

    pub fn linear(self) -> Result<Reading<LinearPicture>> {
        let [width, height] = self.targets.size;
        let background = self.last.background;
        Ok(Reading::new(vec![copy_image(self.gpu, &self.targets.color, 0)?], move |bytes, _| {
            let over_background = |color: Vec4| (color + background * (1.0 - color.w)).to_array();
            let pixels = pod_collect_to_vec(&bytes[0]).into_iter().map(from_halves).map(over_background).collect();
            LinearPicture { width, height, pixels }
        }))
    }

    pub fn depth(self) -> Result<Reading<DepthPicture>> {
        let Targets { visibility, size: [width, height], .. } = self.targets;
        let [width, height] = [*width, *height];
        let mut encoder = self.gpu.queue.begin()?;
        let bytes = 8 * u64::from(width * height);
        let texels = encoder.transfer("read depth", &[Read(visibility)]).read_buffer(visibility, 0, bytes)?;
        encoder.submit()?;
        let distance_of = self.last.camera.distances();
        Ok(Reading::new(vec![texels], move |bytes, _| {
            let distance = |[_, depth]: [f32; 2]| distance_of(depth);
            DepthPicture { width, height, pixels: pod_collect_to_vec(&bytes[0]).into_iter().map(distance).collect() }
        }))
    }

    pub fn motion(self) -> Result<Reading<MotionPicture>> {
        let [width, height] = self.targets.size;
        let image = self.motion_image()?;
        Ok(Reading::new(vec![copy_image(self.gpu, image, 0)?], move |bytes, _| {
            let vector = |halves: [u16; 2]| Vec2::from(halves.map(|bits| f16::from_bits(bits).to_f32()));
            MotionPicture { width, height, pixels: pod_collect_to_vec(&bytes[0]).into_iter().map(vector).collect() }
        }))
    }

    pub fn motion_image(&self) -> Result<&'a Image> {
        let missing = || Error::Invalid("this picture has no motion vectors; set View::motion and render".into());
        self.images.motion.as_ref().filter(|_| self.last.has_motion).ok_or_else(missing)
    }
}

pub(super) fn from_halves(halves: [u16; 4]) -> Vec4 {
    Vec4::from(halves.map(|bits| f16::from_bits(bits).to_f32()))
}

/// One level of a picture or a texture, as eight bits a channel.
pub(crate) fn read_level(gpu: &mut Gpu, image: &Image, level: u32) -> Result<Reading<Picture>> {
    let [width, height] = level_size(image.size(), level);
    let format = image.format();
    Ok(Reading::new(vec![copy_image(gpu, image, level)?], move |bytes, _| {
        let decoded = match format {
            vk::Format::BC7_UNORM_BLOCK | vk::Format::BC7_SRGB_BLOCK => {
                Some(blocks::decode_bc7(&bytes[0], [width, height]))
            }
            DEEP_FORMAT => Some(pod_collect_to_vec(&bytes[0]).into_iter().map(|it: u16| (it >> 8) as u8).collect()),
            _ => None,
        };
        Picture { width, height, pixels: pod_collect_to_vec(decoded.as_deref().unwrap_or(&bytes[0])) }
    }))
}

pub(super) fn copy_image(gpu: &mut Gpu, image: &Image, level: u32) -> Result<Readback> {
    let mut encoder = gpu.queue.begin()?;
    let bytes = encoder.transfer("read image", &[ReadImage(image)]).read_image(image, level)?;
    encoder.submit()?;
    Ok(bytes)
}
