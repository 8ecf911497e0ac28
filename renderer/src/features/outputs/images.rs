//! Turns the visibility buffer into images of depth, normals and object ids, and holds the motion vectors. Each exists
//! only while something reads it.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::{Category, Image, ImageDesc, Set, vk};
use dapple_shaders::{Program, limits::PIXEL_TILE, shared::OutputPass};

use super::depth::DepthImage;
use crate::{
    Result,
    features::Frame,
    gpu::{Commands, Gpu},
};

pub(crate) struct OutputImages {
    pub depth: Option<DepthImage>,
    pub surfaces: Option<SurfaceImages>,
    pub motion: Option<Image>,
    /// Differs whenever any of a view's images does, its colour and picture included.
    pub generation: u64,
}

pub(crate) struct SurfaceImages {
    pub normals: Image,
    pub objects: Image,
    /// `normals` and `objects`, as storage images.
    pub(super) set: Set,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct WantedOutputs {
    pub depth: bool,
    pub surfaces: bool,
    pub motion: bool,
}

fn next_generation() -> u64 {
    static GENERATIONS: AtomicU64 = AtomicU64::new(0);
    GENERATIONS.fetch_add(1, Ordering::Relaxed)
}

impl Default for OutputImages {
    fn default() -> Self {
        Self { depth: None, surfaces: None, motion: None, generation: next_generation() }
    }
}

impl OutputImages {
    pub(super) fn grow(&mut self, gpu: &Gpu, size: [u32; 2], wanted: WantedOutputs) -> Result<()> {
        use vk::ImageUsageFlags as Usage;
        let image = |name, format, usage| {
            gpu.device.image(&ImageDesc::new(name, Category::Targets, format, size, usage | Usage::SAMPLED))
        };
        if wanted.depth && self.depth.is_none() {
            self.depth = Some(DepthImage::new(gpu, size)?);
            self.generation = next_generation();
        }
        if wanted.surfaces && self.surfaces.is_none() {
            let normals = image("normals", vk::Format::R16G16B16A16_SFLOAT, Usage::STORAGE)?;
            let objects = image("object ids", vk::Format::R32_UINT, Usage::STORAGE)?;
            let set = gpu.storage_set("surfaces", [&normals, &objects])?;
            self.surfaces = Some(SurfaceImages { normals, objects, set });
            self.generation = next_generation();
        }
        if wanted.motion && self.motion.is_none() {
            // A host's pass may draw the motion of what it adds.
            self.motion = Some(image("motion vectors", vk::Format::R16G16_SFLOAT, Usage::COLOR_ATTACHMENT)?);
            self.generation = next_generation();
        }
        Ok(())
    }

    pub(super) fn trim(&mut self, wanted: WantedOutputs) {
        self.depth.take_if(|_| !wanted.depth);
        self.surfaces.take_if(|_| !wanted.surfaces);
        self.motion.take_if(|_| !wanted.motion);
    }

    pub(super) fn record(&self, commands: &mut Commands, frame: &Frame, wanted: WantedOutputs) -> Result<()> {
        if let Some(depth) = self.depth.as_ref().filter(|_| wanted.depth) {
            depth.record(commands, frame.targets)?;
        }
        if let Some(SurfaceImages { normals, objects, set }) = self.surfaces.as_ref().filter(|_| wanted.surfaces) {
            let mut pass = commands.pass("surface outputs");
            let push = OutputPass { frame: pass.read_linked(&frame.constants) };
            pass.write_image(normals);
            pass.write_image(objects);
            pass.dispatch(Program::OUTPUT_SURFACES, &[set], &push, frame.tiles(PIXEL_TILE))?;
        }
        Ok(())
    }
}
