//! Textures: an image in one role, with its levels made in compute.
//!
//! The levels are made in a buffer and then copied, so textures need neither storage usage nor a second format.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use dapple_compiler::blocks;
use dapple_rhi::{Access, Category, Device, Encoder, Image, ImageDesc, vk};
use dapple_shaders::{
    Program,
    limits::{ALPHA_STEPS, PIXEL_TILE},
    shared::{MIP_COVERAGE, MipPass, MipTexel},
};

use super::keys::TextureKey;
use crate::{
    Artifact, Result,
    gpu::{Buffer, Commands, Linked, Links},
};

pub(crate) type ModelTextures = HashMap<TextureKey, Image>;

/// The levels that a texture gets as they are. Any that it is to have are otherwise made here.
fn kept_levels<'a>(device: &Device, artifact: &'a Artifact, key: TextureKey) -> &'a [Vec<u8>] {
    if device.info().features.block_compression { &artifact.images[key.image as usize].bc7_levels } else { &[] }
}

/// Vulkan does not promise it, though desktop drivers and MoltenVK have it.
pub(crate) const DEEP_FORMAT: vk::Format = vk::Format::R16G16B16A16_UNORM;

/// Whether a texture has 16 bits a channel.
fn is_deep(device: &Device, artifact: &Artifact, key: TextureKey) -> bool {
    !key.is_srgb() && !artifact.images[key.image as usize].low_bytes.is_empty() && device.can_filter(DEEP_FORMAT)
}

pub(crate) fn level_count(size: [u32; 2]) -> u32 {
    size[0].max(size[1]).ilog2() + 1
}

pub(crate) fn level_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

#[derive(Default)]
pub(crate) struct TextureWriter {
    textures: ModelTextures,
    waiting: VecDeque<TextureKey>,
    /// One whose first level is partly uploaded.
    started: Option<Job>,
}

impl TextureWriter {
    /// The textures, and the scratch memory of the largest.
    pub fn bytes(device: &Device, artifact: &Artifact, keys: &[TextureKey]) -> u64 {
        let sizes = || keys.iter().map(|&key| Sizes::of(device, artifact, key));
        sizes().map(|sizes| sizes.encoded).sum::<u64>() + sizes().map(|sizes| sizes.scratch()).max().unwrap_or(0)
    }

    /// Takes memory for whichever of these textures it lacks.
    pub fn want(&mut self, device: &Device, artifact: &Artifact, keys: &[TextureKey]) -> Result<()> {
        for &key in keys {
            if let Entry::Vacant(place) = self.textures.entry(key) {
                let source = &artifact.images[key.image as usize];
                let size = [source.width, source.height];
                let kept = kept_levels(device, artifact, key).len() as u32;
                place.insert(
                    device.image(
                        &ImageDesc::new(
                            &format!("image {} {:?}", key.image, source.name),
                            Category::Textures,
                            match (kept > 0, key.is_srgb()) {
                                (false, false) if is_deep(device, artifact, key) => DEEP_FORMAT,
                                (false, false) => vk::Format::R8G8B8A8_UNORM,
                                (false, true) => vk::Format::R8G8B8A8_SRGB,
                                (true, false) => vk::Format::BC7_UNORM_BLOCK,
                                (true, true) => vk::Format::BC7_SRGB_BLOCK,
                            },
                            size,
                            vk::ImageUsageFlags::SAMPLED,
                        )
                        .with_levels(if kept > 0 { kept } else { level_count(size) }),
                    )?,
                );
                self.waiting.push_back(key);
            }
        }
        Ok(())
    }

    /// Uploads the next `bytes`, less what it spends, and makes the levels of each image that this completes.
    pub fn write(
        &mut self,
        device: &Device,
        commands: &mut Commands,
        artifact: &Artifact,
        bytes: &mut u64,
    ) -> Result<()> {
        let mut complete = Vec::new();
        while *bytes > 0 {
            let mut job = match (self.started.take(), self.waiting.front()) {
                (Some(job), _) => job,
                // An image that will not be finished waits, so that its scratch is not held beside that of the others.
                (None, Some(&key)) if complete.is_empty() || Sizes::of(device, artifact, key).source <= *bytes => {
                    self.waiting.pop_front();
                    Job::new(device, artifact, key, &self.textures[&key])?
                }
                _ => break,
            };
            if job.upload(&mut commands.encoder, artifact, bytes) {
                complete.push(job);
            } else {
                self.started = Some(job);
            }
        }
        if complete.is_empty() { Ok(()) } else { make_levels(commands, &complete) }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.started.is_none()
    }

    pub fn finish(self) -> ModelTextures {
        self.textures
    }
}

/// The bytes that making one texture takes.
struct Sizes {
    source: u64,
    histograms: u64,
    averages: u64,
    encoded: u64,
    level_offsets: Vec<u64>,
    /// Whether the source is every level already.
    is_kept: bool,
}

impl Sizes {
    fn of(device: &Device, artifact: &Artifact, key: TextureKey) -> Self {
        let mut level_offsets = Vec::new();
        let mut encoded = 0;
        for level in kept_levels(device, artifact, key) {
            level_offsets.push(encoded);
            encoded += level.len() as u64;
        }
        if encoded > 0 {
            return Self { source: encoded, histograms: 0, averages: 0, encoded, level_offsets, is_kept: true };
        }
        let image = &artifact.images[key.image as usize];
        let texel_bytes = if is_deep(device, artifact, key) { 8 } else { 4 };
        let size = [image.width, image.height];
        let source = texel_bytes * u64::from(image.width * image.height);
        for [width, height] in (0..level_count(size)).map(|level| level_size(size, level)) {
            level_offsets.push(encoded);
            encoded += texel_bytes * u64::from(width * height);
        }
        let histograms = if key.role == MIP_COVERAGE { u64::from(4 * ALPHA_STEPS * level_count(size)) } else { 0 };
        let averages = (encoded - source) / texel_bytes * size_of::<MipTexel>() as u64;
        Self { source, histograms, averages, encoded, level_offsets, is_kept: false }
    }

    fn made_levels(&self) -> u32 {
        if self.is_kept { 0 } else { self.level_offsets.len() as u32 }
    }

    fn scratch(&self) -> u64 {
        self.source + self.histograms + self.averages + self.encoded_scratch()
    }

    fn encoded_scratch(&self) -> u64 {
        if self.is_kept { 0 } else { self.encoded }
    }
}

struct Job {
    key: TextureKey,
    texture: Image,
    sizes: Sizes,
    /// What is uploaded for a compressed or 16-bit image, in place of its `rgba`.
    prepared: Option<Vec<u8>>,
    uploaded: u64,
    /// The histograms, then level 0.
    input: Buffer,
    encoded: Buffer,
    /// For level 0.
    push: Linked<MipPass>,
}

impl Job {
    fn new(device: &Device, artifact: &Artifact, key: TextureKey, texture: &Image) -> Result<Self> {
        let sizes = Sizes::of(device, artifact, key);
        let scratch =
            |bytes| Buffer::new(device, &format!("the mips of image {}", key.image), Category::Scratch, bytes);
        let input = scratch(sizes.histograms + sizes.source)?;
        let averages = scratch(sizes.averages)?;
        let encoded = scratch(sizes.encoded_scratch())?;
        let image = &artifact.images[key.image as usize];
        let is_deep = texture.format() == DEEP_FORMAT;
        let mut links = Links::default();
        let histograms: u64 = links.address(&input);
        let source = histograms + sizes.histograms;
        let push = MipPass {
            source: source.into(),
            low_bytes: if is_deep { source + image.rgba.len() as u64 } else { 0 }.into(),
            averages: links.address(&averages),
            encoded: links.address(&encoded),
            histograms: histograms.into(),
            size: texture.size(),
            level: 0,
            level_count: sizes.made_levels(),
            role: key.role,
            first_passing: key.first_passing,
            repeats: key.repeats.map(u32::from),
        };
        let prepared = match image.bc7_levels.first() {
            Some(_) if sizes.is_kept => Some(image.bc7_levels.concat()),
            Some(first) => Some(blocks::decode_bc7(first, push.size)),
            None => is_deep.then(|| [&image.rgba[..], &image.low_bytes].concat()),
        };
        Ok(Self { key, texture: texture.clone(), sizes, prepared, uploaded: 0, input, encoded, push: links.with(push) })
    }

    /// Returns whether all of level 0 has now gone.
    fn upload(&mut self, encoder: &mut Encoder, artifact: &Artifact, bytes: &mut u64) -> bool {
        let length = (*bytes).min(self.sizes.source - self.uploaded);
        let source = self.prepared.as_ref().unwrap_or(&artifact.images[self.key.image as usize].rgba);
        let texels = &source[self.uploaded as usize..][..length as usize];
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

    fn levels(&self) -> &Buffer {
        if self.sizes.is_kept { &self.input } else { &self.encoded }
    }
}

/// The jobs share their barriers.
fn make_levels(commands: &mut Commands, jobs: &[Job]) -> Result<()> {
    // Runs a program over the levels of each job that `wanted` picks.
    let mut run = |name, program, wanted: &dyn Fn(&MipPass) -> bool| -> Result<()> {
        let mut pass = commands.pass(name);
        let firsts: Vec<_> = jobs.iter().map(|job| pass.write_linked(&job.push)).collect();
        let levels =
            firsts.into_iter().flat_map(|first| (0..first.level_count).map(move |level| MipPass { level, ..first }));
        let mut pass = pass.compute();
        for push in levels.filter(wanted) {
            let tiles = level_size(push.size, push.level).map(|side| side.div_ceil(PIXEL_TILE));
            let [across, down] = if program == Program::MIP_THRESHOLD { [1, 1] } else { tiles };
            pass.dispatch(program, &[], &push, [across, down, 1])?;
        }
        Ok(())
    };
    for level in 1..jobs.iter().map(|job| job.sizes.made_levels()).max().unwrap_or(0) {
        run("average mips", Program::MIP_AVERAGE, &|push| push.level == level)?;
    }
    run("count alpha", Program::MIP_HISTOGRAM, &|push| push.role == MIP_COVERAGE)?;
    run("find thresholds", Program::MIP_THRESHOLD, &|push| push.role == MIP_COVERAGE && push.level == 0)?;
    run("encode mips", Program::MIP_ENCODE, &|_| true)?;

    let copies: Vec<_> =
        jobs.iter().flat_map(|job| [Access::Read(job.levels()), Access::WriteImage(&job.texture)]).collect();
    let mut copy = commands.encoder.transfer("copy mips", &copies);
    for job in jobs {
        copy.copy_to_image(job.levels(), &job.sizes.level_offsets, &job.texture);
    }
    Ok(())
}
