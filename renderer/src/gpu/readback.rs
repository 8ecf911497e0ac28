//! Reads pictures and textures back, waiting for them.

use bytemuck::pod_collect_to_vec;
use dapple_rhi::{Access, Image, Queue};
use glam::Vec4;
use half::f16;

use super::{Drawn, Gpu, Targets, mips};
use crate::{DepthPicture, Error, LinearPicture, MaterialId, Picture, Result, Statistics, ViewId, scene::Scene};

impl Gpu {
    pub fn read_picture(&mut self, view: ViewId) -> Result<Picture> {
        let (targets, _) = drawn(self.views.get_mut(view))?;
        read_level(&mut self.queue, &targets.picture, 0)
    }

    pub fn read_linear(&mut self, view: ViewId) -> Result<LinearPicture> {
        let (Targets { color, size: [width, height], .. }, drawn) = drawn(self.views.get_mut(view))?;
        let over_background = |halves: [u16; 4]| {
            let color = Vec4::from(halves.map(|bits| f16::from_bits(bits).to_f32()));
            (color + drawn.background * (1.0 - color.w)).to_array()
        };
        let pixels =
            pod_collect_to_vec(&read_image(&mut self.queue, color, 0)?).into_iter().map(over_background).collect();
        Ok(LinearPicture { width: *width, height: *height, pixels })
    }

    pub fn read_depth(&mut self, view: ViewId) -> Result<DepthPicture> {
        let (Targets { visibility, size: [width, height], .. }, drawn) = drawn(self.views.get_mut(view))?;
        let mut encoder = self.queue.begin()?;
        let bytes = 8 * u64::from(*width * *height);
        let words = encoder.transfer("read depth", &[Access::Read(visibility)]).read_buffer(visibility, 0, bytes)?;
        encoder.submit()?;
        let [a, b, c, d] = drawn.distance_from_depth;
        let distance =
            |[_, depth]: [f32; 2]| if depth > 0.0 { (a + b * depth) / (c + d * depth) } else { f32::INFINITY };
        let pixels = pod_collect_to_vec(&words.wait()?).into_iter().map(distance).collect();
        Ok(DepthPicture { width: *width, height: *height, pixels })
    }

    pub fn read_statistics(&mut self, view: ViewId) -> Result<Statistics> {
        drawn(self.views.get_mut(view))?.0.feedback.wait()
    }

    pub fn read_levels(&mut self, scene: &Scene, material: MaterialId, map: usize) -> Result<Vec<Picture>> {
        scene.material(material)?;
        let Some((model, key)) = self.scene.materials.textures(scene, material)[map] else { return Ok(Vec::new()) };
        let image = &self.scene.models[model].textures[&key];
        (0..mips::level_count(image.size())).map(|level| read_level(&mut self.queue, image, level)).collect()
    }
}

fn drawn(targets: Option<&mut Targets>) -> Result<(&mut Targets, Drawn)> {
    targets.and_then(|targets| targets.drawn.map(|drawn| (targets, drawn))).ok_or(Error::NotRendered)
}

fn read_level(queue: &mut Queue, image: &Image, level: u32) -> Result<Picture> {
    let [width, height] = mips::level_size(image.size(), level);
    Ok(Picture { width, height, pixels: pod_collect_to_vec(&read_image(queue, image, level)?) })
}

fn read_image(queue: &mut Queue, image: &Image, level: u32) -> Result<Vec<u8>> {
    let mut encoder = queue.begin()?;
    let bytes = encoder.transfer("read image", &[Access::ReadImage(image)]).read_image(image, level)?;
    encoder.submit()?;
    Ok(bytes.wait()?)
}
