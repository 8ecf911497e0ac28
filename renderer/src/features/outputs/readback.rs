//! Reads pictures and textures back.

use bytemuck::pod_collect_to_vec;
use dapple_compiler::blocks;
use dapple_rhi::{Access, Image, Queue, Readback, vk};
use glam::Vec4;
use half::f16;

use super::request::Reading;
use crate::{
    DepthPicture, Error, LinearPicture, MaterialId, Picture, Result, Statistics, ViewId,
    features::{LastPicture, Targets},
    frame::DeviceState,
    resident::textures::mips,
    scene::Scene,
};

impl DeviceState {
    pub fn read_picture(&mut self, view: ViewId) -> Result<Reading<Picture>> {
        let (targets, _) = drawn(self.views.get_mut(view))?;
        read_level(&mut self.queue, &targets.picture, 0)
    }

    pub fn read_linear(&mut self, view: ViewId) -> Result<Reading<LinearPicture>> {
        let (&mut Targets { ref color, size: [width, height], .. }, drawn) = drawn(self.views.get_mut(view))?;
        Ok(Reading::new(vec![copy_image(&mut self.queue, color, 0)?], move |bytes, _| {
            let over_background = |color: Vec4| (color + drawn.background * (1.0 - color.w)).to_array();
            let pixels = pod_collect_to_vec(&bytes[0]).into_iter().map(from_halves).map(over_background).collect();
            LinearPicture { width, height, pixels }
        }))
    }

    pub fn read_depth(&mut self, view: ViewId) -> Result<Reading<DepthPicture>> {
        let (&mut Targets { ref visibility, size: [width, height], .. }, drawn) = drawn(self.views.get_mut(view))?;
        let mut encoder = self.queue.begin()?;
        let bytes = 8 * u64::from(width * height);
        let words = encoder.transfer("read depth", &[Access::Read(visibility)]).read_buffer(visibility, 0, bytes)?;
        encoder.submit()?;
        Ok(Reading::new(vec![words], move |bytes, _| {
            let distance = |[_, depth]: [f32; 2]| drawn.distance_of(depth);
            DepthPicture { width, height, pixels: pod_collect_to_vec(&bytes[0]).into_iter().map(distance).collect() }
        }))
    }

    pub fn read_statistics(&mut self, view: ViewId) -> Result<Statistics> {
        drawn(self.views.get_mut(view))?.0.feedback.wait()
    }

    pub fn read_levels(&mut self, scene: &Scene, material: MaterialId, map: usize) -> Result<Vec<Picture>> {
        scene.material(material)?;
        let Some((model, key)) = self.scene.materials.textures(scene, material)[map] else { return Ok(Vec::new()) };
        let image = &self.scene.models[model].textures[&key];
        (0..image.levels()).map(|level| read_level(&mut self.queue, image, level)?.wait(scene)).collect()
    }
}

pub(crate) fn drawn(targets: Option<&mut Targets>) -> Result<(&mut Targets, LastPicture)> {
    targets.and_then(|targets| targets.drawn.map(|drawn| (targets, drawn))).ok_or(Error::NotRendered)
}

pub(crate) fn from_halves(halves: [u16; 4]) -> Vec4 {
    Vec4::from(halves.map(|bits| f16::from_bits(bits).to_f32()))
}

fn read_level(queue: &mut Queue, image: &Image, level: u32) -> Result<Reading<Picture>> {
    let [width, height] = mips::level_size(image.size(), level);
    let parts = vec![copy_image(queue, image, level)?];
    let format = image.format();
    Ok(Reading::new(parts, move |bytes, _| {
        let decoded = match format {
            vk::Format::BC7_UNORM_BLOCK | vk::Format::BC7_SRGB_BLOCK => {
                Some(blocks::decode_bc7(&bytes[0], [width, height]))
            }
            mips::DEEP_FORMAT => {
                Some(pod_collect_to_vec(&bytes[0]).into_iter().map(|it: u16| (it >> 8) as u8).collect())
            }
            _ => None,
        };
        Picture { width, height, pixels: pod_collect_to_vec(decoded.as_deref().unwrap_or(&bytes[0])) }
    }))
}

pub(crate) fn copy_image(queue: &mut Queue, image: &Image, level: u32) -> Result<Readback> {
    let mut encoder = queue.begin()?;
    let bytes = encoder.transfer("read image", &[Access::ReadImage(image)]).read_image(image, level)?;
    encoder.submit()?;
    Ok(bytes)
}
