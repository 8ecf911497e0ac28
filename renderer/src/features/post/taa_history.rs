//! What temporal anti-aliasing keeps of a view's earlier frames.

use dapple_rhi::{Bound, Buffer, Category, Device, Image, ImageDesc, Set, vk};
use dapple_shaders::{
    limits::{PIXEL_TILE, TAA_SAMPLES},
    shared,
};

use crate::{
    Result,
    gpu::{GrowableBuffer, Pipelines},
    resident::ResidentScene,
};

pub(crate) struct TaaHistory {
    /// Frames read one and write the other, by turns.
    pub images: [Image; 2],
    /// The one that is read, then the one that is written.
    pub sets: [Set; 2],
    /// For each pixel, the mean of its samples since its tile became still.
    pub means: Buffer,
    /// For each tile, a hash for each place of the jitter, and then for how many frames it has been still.
    pub tiles: Buffer,
    /// How many frames it holds.
    pub frames: u64,
    /// That of the last of them, without jitter.
    pub camera: Option<shared::View>,
    /// Of the scene's moving buffers, as they were in that frame.
    pub copies: [GrowableBuffer; 3],
    /// The scene's revision then, and the address and size of each of those buffers.
    copied: Option<(u64, [(u64, u64); 3])>,
}

impl TaaHistory {
    pub fn new(device: &Device, pipelines: &Pipelines, size: [u32; 2]) -> Result<Self> {
        let (name, category) = ("TAA history", Category::Targets);
        let (format, usage) = (vk::Format::R16G16B16A16_SFLOAT, vk::ImageUsageFlags::STORAGE);
        let image = || device.image(&ImageDesc::new(name, category, format, size, usage));
        let (a, b) = (image()?, image()?);
        let set =
            |from, to| device.set(name, &pipelines.target_layout, &[Bound::Images(&[from]), Bound::Images(&[to])]);
        let copy = || GrowableBuffer::new(device, "TAA's earlier scene", category);
        let tiles = u64::from(size[0].div_ceil(PIXEL_TILE) * size[1].div_ceil(PIXEL_TILE));
        Ok(Self {
            sets: [set(&a, &b)?, set(&b, &a)?],
            images: [a, b],
            means: device.buffer("TAA means", category, 8 * u64::from(size[0] * size[1]))?,
            tiles: device.buffer("TAA tiles", category, 4 * u64::from(TAA_SAMPLES + 1) * tiles)?,
            frames: 0,
            camera: None,
            copies: [copy()?, copy()?, copy()?],
            copied: None,
        })
    }

    /// Makes room for this frame's copies. Where that loses the last one's, only the camera is taken to have moved.
    pub fn fit(&mut self, device: &Device, scene: &ResidentScene) -> Result<()> {
        for (copy, original) in self.copies.iter_mut().zip(scene.moving_buffers()) {
            if original.size() == 0 {
                copy.release();
            } else if copy.fit(device, original.size())? {
                self.copied = None;
            }
        }
        Ok(())
    }

    /// In the next frame, only the camera is taken to have moved.
    pub fn release_copies(&mut self) {
        self.copies.iter_mut().for_each(GrowableBuffer::release);
        self.copied = None;
    }

    pub fn has_copied(&self, scene: &ResidentScene) -> bool {
        self.copied.is_some_and(|(revision, _)| revision == scene.revision)
    }

    pub fn mark_copied(&mut self, scene: &ResidentScene) {
        self.copied = Some((scene.revision, scene.moving_buffers().map(|it| (it.address(), it.size()))));
    }

    pub fn earlier_scene(&self, scene: &ResidentScene) -> shared::PreviousFrame {
        let Some((_, originals)) = self.copied.filter(|_| !self.has_copied(scene)) else { return Default::default() };
        let [instances, posed, displaced] = [0, 1, 2].map(|index| {
            let ((original, bytes), copy) = (originals[index], &self.copies[index]);
            shared::PreviousBuffer { original, copy: copy.address(), bytes: bytes.min(copy.size()) }
        });
        let instance_count = (instances.bytes / size_of::<shared::Object>() as u64) as u32;
        shared::PreviousFrame { objects: instances.copy.into(), instance_count, padding: 0, posed, displaced }
    }

    pub fn forget(&mut self) {
        (self.frames, self.camera) = (0, None);
    }
}
