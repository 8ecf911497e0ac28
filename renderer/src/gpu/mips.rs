//! Textures: an image in one role, with its levels made in compute.
//!
//! The levels are made in a buffer and then copied, so textures need neither storage usage nor a second format.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use dapple_rhi::{Access, Buffer, Category, Device, Encoder, Image, ImageDesc, vk};
use dapple_shaders::{
    Program,
    limits::{ALPHA_STEPS, PIXEL_TILE},
    shared::{MIP_COLOR, MIP_COVERAGE, MIP_DATA, MIP_NORMAL, MIP_WEIGHTED, MipPass, MipTexel},
};

use super::{Pipelines, materials::mask_cutoff};
use crate::{Artifact, Material, Mips, Result};

/// What makes one texture differ from another of the same model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TextureKey {
    pub image: u32,
    pub role: u32,
    first_passing: u32,
}

pub(super) type ModelTextures = HashMap<TextureKey, Image>;

/// The texture of each of a material's maps, in the order of `Material::maps`.
pub(super) fn texture_keys(material: &Material, images_of: &Artifact, mips: Mips) -> [Option<TextureKey>; 5] {
    let keeps_coverage = mips == Mips::Coverage && !images_of.profile.averages_mips();
    let passing = |cutoff| (0..=255u8).find(|&alpha| f32::from(alpha) / 255.0 * material.base_color[3] >= cutoff);
    let base_color = match mask_cutoff(material).map(passing) {
        None => (MIP_COLOR, 0),
        Some(Some(first @ 1..)) if keeps_coverage => (MIP_COVERAGE, first.into()),
        Some(_) => (MIP_WEIGHTED, 0),
    };
    let mut maps = material.maps();
    [base_color, (MIP_DATA, 0), (MIP_NORMAL, 0), (MIP_DATA, 0), (MIP_COLOR, 0)]
        .map(|(role, first_passing)| Some(TextureKey { image: maps.next()??.image, role, first_passing }))
}

pub(super) fn level_count(size: [u32; 2]) -> u32 {
    size[0].max(size[1]).ilog2() + 1
}

pub(super) fn level_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

#[derive(Default)]
pub(super) struct TextureWriter {
    textures: ModelTextures,
    waiting: VecDeque<TextureKey>,
    /// One whose first level is partly uploaded.
    started: Option<Job>,
}

impl TextureWriter {
    /// The textures, and the scratch memory of the largest.
    pub fn bytes(artifact: &Artifact, keys: &[TextureKey]) -> u64 {
        let sizes = || keys.iter().map(|&key| Sizes::of(artifact, key));
        sizes().map(|sizes| sizes.encoded).sum::<u64>() + sizes().map(|sizes| sizes.scratch()).max().unwrap_or(0)
    }

    /// Takes memory for whichever of these textures it lacks.
    pub fn want(&mut self, device: &Device, artifact: &Artifact, keys: &[TextureKey]) -> Result<()> {
        for &key in keys {
            if let Entry::Vacant(place) = self.textures.entry(key) {
                let source = &artifact.images[key.image as usize];
                let size = [source.width, source.height];
                place.insert(device.image(&ImageDesc {
                    name: &format!("image {} {:?}", key.image, source.name),
                    category: Category::Textures,
                    format: if key.role >= MIP_COLOR { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM },
                    size,
                    levels: level_count(size),
                    usage: vk::ImageUsageFlags::SAMPLED,
                })?);
                self.waiting.push_back(key);
            }
        }
        Ok(())
    }

    /// Uploads the next `bytes`, less what it spends, and makes the levels of each image that this completes.
    pub fn write(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        pipelines: &mut Pipelines,
        artifact: &Artifact,
        bytes: &mut u64,
    ) -> Result<()> {
        let mut complete = Vec::new();
        while *bytes > 0 {
            let mut job = match (self.started.take(), self.waiting.front()) {
                (Some(job), _) => job,
                // An image that will not be finished waits, so that its scratch is not held beside that of the others.
                (None, Some(&key)) if complete.is_empty() || Sizes::of(artifact, key).source <= *bytes => {
                    self.waiting.pop_front();
                    Job::new(device, artifact, key, &self.textures[&key])?
                }
                _ => break,
            };
            if job.upload(encoder, artifact, bytes) {
                complete.push(job);
            } else {
                self.started = Some(job);
            }
        }
        if complete.is_empty() { Ok(()) } else { make_levels(encoder, pipelines, &complete) }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.started.is_none()
    }

    pub fn finish(self) -> ModelTextures {
        self.textures
    }
}

/// In bytes.
struct Sizes {
    source: u64,
    histograms: u64,
    averages: u64,
    encoded: u64,
    level_offsets: Vec<u64>,
}

impl Sizes {
    fn of(artifact: &Artifact, key: TextureKey) -> Self {
        let image = &artifact.images[key.image as usize];
        let (size, source) = ([image.width, image.height], image.rgba.len() as u64);
        let (mut level_offsets, mut encoded) = (Vec::new(), 0);
        for [width, height] in (0..level_count(size)).map(|level| level_size(size, level)) {
            level_offsets.push(encoded);
            encoded += 4 * u64::from(width * height);
        }
        let histograms = if key.role == MIP_COVERAGE { u64::from(4 * ALPHA_STEPS * level_count(size)) } else { 0 };
        let averages = (encoded - source) / 4 * size_of::<MipTexel>() as u64;
        Self { source, histograms, averages, encoded, level_offsets }
    }

    fn scratch(&self) -> u64 {
        self.source + self.histograms + self.averages + self.encoded
    }
}

struct Job {
    key: TextureKey,
    texture: Image,
    sizes: Sizes,
    uploaded: u64,
    /// The histograms, then level 0.
    input: Buffer,
    averages: Buffer,
    encoded: Buffer,
    push: MipPass,
}

impl Job {
    fn new(device: &Device, artifact: &Artifact, key: TextureKey, texture: &Image) -> Result<Self> {
        let sizes = Sizes::of(artifact, key);
        let scratch = |bytes| device.buffer(&format!("the mips of image {}", key.image), Category::Scratch, bytes);
        let input = scratch(sizes.histograms + sizes.source)?;
        let (averages, encoded) = (scratch(sizes.averages)?, scratch(sizes.encoded)?);
        let push = MipPass {
            source: (input.address() + sizes.histograms).into(),
            averages: averages.address().into(),
            encoded: encoded.address().into(),
            histograms: input.address().into(),
            size: texture.size(),
            level: 0,
            level_count: level_count(texture.size()),
            role: key.role,
            first_passing: key.first_passing,
        };
        Ok(Self { key, texture: texture.clone(), sizes, uploaded: 0, input, averages, encoded, push })
    }

    /// Returns whether all of level 0 has now gone.
    fn upload(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) -> bool {
        let length = (*bytes).min(self.sizes.source - self.uploaded);
        let texels = &artifact.images[self.key.image as usize].rgba[self.uploaded as usize..][..length as usize];
        let mut pass = encoder.transfer("upload image", &[Access::Write(&self.input)]);
        if self.uploaded == 0 {
            pass.fill(&self.input, 0, self.sizes.histograms, 0);
        }
        pass.upload(&self.input, self.sizes.histograms + self.uploaded, texels);
        // Histograms are not uploaded, but many small masks would otherwise take far more scratch than a step allows.
        let spent = length + if self.uploaded == 0 { self.sizes.histograms / 4 } else { 0 };
        *bytes = bytes.saturating_sub(spent);
        self.uploaded += length;
        self.uploaded == self.sizes.source
    }
}

/// The jobs share their barriers.
fn make_levels(encoder: &mut Encoder, pipelines: &mut Pipelines, jobs: &[Job]) -> Result<()> {
    let scratch: Vec<_> =
        jobs.iter().flat_map(|job| [&job.input, &job.averages, &job.encoded].map(Access::Write)).collect();
    // Runs a program over the levels of each job that `wanted` picks.
    let mut run = |name, program, wanted: &dyn Fn(&MipPass) -> bool| -> Result<()> {
        let levels = jobs.iter().flat_map(|job| (0..job.push.level_count).map(|level| MipPass { level, ..job.push }));
        let mut pass = encoder.compute(name, &scratch);
        for push in levels.filter(wanted) {
            let [x, y] = match program {
                Program::MipThreshold => [1, 1],
                _ => level_size(push.size, push.level).map(|side| side.div_ceil(PIXEL_TILE)),
            };
            pass.bind(pipelines.compute(program, &[])?, &[]);
            pass.push(&push);
            pass.dispatch([x, y, 1]);
        }
        Ok(())
    };
    for level in 1..jobs.iter().map(|job| job.push.level_count).max().unwrap_or(0) {
        run("average mips", Program::MipAverage, &|push| push.level == level)?;
    }
    run("count alpha", Program::MipHistogram, &|push| push.role == MIP_COVERAGE)?;
    run("find thresholds", Program::MipThreshold, &|push| push.role == MIP_COVERAGE && push.level == 0)?;
    run("encode mips", Program::MipEncode, &|_| true)?;

    let copies: Vec<_> =
        jobs.iter().flat_map(|job| [Access::Read(&job.encoded), Access::WriteImage(&job.texture)]).collect();
    let mut copy = encoder.transfer("copy mips", &copies);
    for job in jobs {
        copy.copy_to_image(&job.encoded, &job.sizes.level_offsets, &job.texture);
    }
    Ok(())
}
