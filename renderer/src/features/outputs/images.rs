//! A view's depth, normals and object ids as images, which exist only while something reads them.

use std::sync::atomic::{AtomicU64, Ordering};

use dapple_rhi::{Bound, Buffer, Category, DEPTH_FORMAT, Device, Image, ImageDesc, Set, vk};

use crate::{Result, gpu::Pipelines};

pub(crate) struct Outputs {
    pub depth: Option<Depth>,
    pub surfaces: Option<Surfaces>,
    /// Differs whenever any of a view's images does, its colour and picture included.
    pub generation: u64,
}

pub(crate) struct Depth {
    /// Compute cannot write a depth format, so it is copied from here.
    pub words: Buffer,
    pub image: Image,
}

pub(crate) struct Surfaces {
    pub normals: Image,
    pub objects: Image,
    /// Both.
    pub set: Set,
}

/// Which of them a frame makes.
#[derive(Clone, Copy)]
pub(crate) struct WantedOutputs {
    pub depth: bool,
    pub surfaces: bool,
}

fn next_generation() -> u64 {
    static GENERATIONS: AtomicU64 = AtomicU64::new(0);
    GENERATIONS.fetch_add(1, Ordering::Relaxed)
}

impl Default for Outputs {
    fn default() -> Self {
        Self { depth: None, surfaces: None, generation: next_generation() }
    }
}

impl Outputs {
    pub fn grow(
        &mut self,
        device: &Device,
        pipelines: &Pipelines,
        size: [u32; 2],
        wanted: WantedOutputs,
    ) -> Result<()> {
        use vk::ImageUsageFlags as Usage;
        let category = Category::Targets;
        let image =
            |name, format, usage| device.image(&ImageDesc::new(name, category, format, size, usage | Usage::SAMPLED));
        if wanted.depth && self.depth.is_none() {
            let words = device.buffer("depth output words", category, 4 * u64::from(size[0] * size[1]))?;
            let image = image("depth output", DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT)?;
            (self.depth, self.generation) = (Some(Depth { words, image }), next_generation());
        }
        if wanted.surfaces && self.surfaces.is_none() {
            let normals = image("normals", vk::Format::R16G16B16A16_SFLOAT, Usage::STORAGE)?;
            let objects = image("object ids", vk::Format::R32_UINT, Usage::STORAGE)?;
            let both = [Bound::Images(&[&normals]), Bound::Images(&[&objects])];
            let set = device.set("surfaces", &pipelines.target_layout, &both)?;
            (self.surfaces, self.generation) = (Some(Surfaces { normals, objects, set }), next_generation());
        }
        Ok(())
    }

    /// Only once a frame is submitted, since until then they belong to the last picture.
    pub fn trim(&mut self, wanted: WantedOutputs) {
        self.depth.take_if(|_| !wanted.depth);
        self.surfaces.take_if(|_| !wanted.surfaces);
    }
}
