//! Turns the visibility buffer into images of depth, normals and object ids, which exist only while something reads
//! them.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::{
    Access::{Read, WriteImage},
    Category, DEPTH_FORMAT, Image, ImageDesc, Set, vk,
};
use dapple_shaders::{
    Program,
    limits::{IMAGE_TILE, PIXEL_TILE},
    shared::OutputPass,
};

use crate::{
    Result,
    features::Frame,
    gpu::{Buffer, Commands, Gpu},
};

pub(crate) struct OutputImages {
    pub depth: Option<DepthImage>,
    pub surfaces: Option<SurfaceImages>,
    /// Differs whenever any of a view's images does, its colour and picture included.
    pub generation: u64,
}

pub(crate) struct DepthImage {
    /// Compute cannot write a depth format, so the image is copied from here.
    texels: Buffer,
    pub image: Image,
}

pub(crate) struct SurfaceImages {
    pub normals: Image,
    pub objects: Image,
    /// `normals` and `objects`, as storage images.
    pub(super) set: Set,
}

#[derive(Clone, Copy)]
pub(crate) struct WantedOutputs {
    pub depth: bool,
    pub surfaces: bool,
}

fn next_generation() -> u64 {
    static GENERATIONS: AtomicU64 = AtomicU64::new(0);
    GENERATIONS.fetch_add(1, Ordering::Relaxed)
}

impl Default for OutputImages {
    fn default() -> Self {
        Self { depth: None, surfaces: None, generation: next_generation() }
    }
}

impl OutputImages {
    pub(super) fn grow(&mut self, gpu: &Gpu, size: [u32; 2], wanted: WantedOutputs) -> Result<()> {
        use vk::ImageUsageFlags as Usage;
        let image = |name, format, usage| {
            gpu.device.image(&ImageDesc::new(name, Category::Targets, format, size, usage | Usage::SAMPLED))
        };
        if wanted.depth && self.depth.is_none() {
            let texels =
                Buffer::new(&gpu.device, "depth output texels", Category::Targets, 4 * u64::from(size[0] * size[1]))?;
            let image = image("depth output", DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?;
            self.depth = Some(DepthImage { texels, image });
            self.generation = next_generation();
        }
        if wanted.surfaces && self.surfaces.is_none() {
            let normals = image("normals", vk::Format::R16G16B16A16_SFLOAT, Usage::STORAGE)?;
            let objects = image("object ids", vk::Format::R32_UINT, Usage::STORAGE)?;
            let set = gpu.storage_set("surfaces", [&normals, &objects])?;
            self.surfaces = Some(SurfaceImages { normals, objects, set });
            self.generation = next_generation();
        }
        Ok(())
    }

    pub(super) fn trim(&mut self, wanted: WantedOutputs) {
        self.depth.take_if(|_| !wanted.depth);
        self.surfaces.take_if(|_| !wanted.surfaces);
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &Frame, wanted: WantedOutputs) -> Result<()> {
        if let Some(DepthImage { texels, image }) = self.depth.as_ref().filter(|_| wanted.depth) {
            let mut pass = commands.pass("depth output");
            let push = OutputPass { frame: pass.read_linked(&frame.constants), depths: pass.write(texels) };
            pass.dispatch(Program::OUTPUT_DEPTH, &[], &push, frame.tiles(IMAGE_TILE))?;
            commands.encoder.transfer("depth output", &[Read(texels), WriteImage(image)]).copy_to_image(
                texels,
                &[0],
                image,
            );
        }
        if let Some(SurfaceImages { normals, objects, set }) = self.surfaces.as_ref().filter(|_| wanted.surfaces) {
            let mut pass = commands.pass("surface outputs");
            let push = OutputPass { frame: pass.read_linked(&frame.constants), ..Default::default() };
            pass.write_image(normals);
            pass.write_image(objects);
            pass.dispatch(Program::OUTPUT_SURFACES, &[set], &push, frame.tiles(PIXEL_TILE))?;
        }
        Ok(())
    }
}
