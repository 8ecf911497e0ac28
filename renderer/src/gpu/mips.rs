//! Textures: an image in one role, with its levels made in compute.
//!
//! The levels are made in a buffer and then copied, so textures need neither storage usage nor a second format.

use std::collections::HashMap;

use dapple_rhi::{Access, Buffer, Category, Device, Encoder, Image, ImageDesc, Queue, vk};
use dapple_shaders::{
    Program,
    limits::{ALPHA_STEPS, PIXEL_TILE},
    shared::{MIP_COLOR, MIP_COVERAGE, MIP_DATA, MIP_NORMAL, MIP_WEIGHTED, MipPass, MipTexel},
};

use super::{Pipelines, materials::mask_cutoff};
use crate::{Material, Mips, Result};

/// Images are worked on together, sharing their barriers, until their first levels come to this many bytes.
const BATCH_BYTES: usize = 16 << 20;

/// What makes one texture differ from another of the same model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TextureKey {
    pub image: u32,
    pub role: u32,
    first_passing: u32,
}

pub(super) type ModelTextures = HashMap<TextureKey, Image>;

/// The texture of each of a material's maps, in the order of `Material::maps`.
pub(super) fn texture_keys(material: &Material, mips: Mips) -> [Option<TextureKey>; 5] {
    let passing = |cutoff| (0..=255u8).find(|&alpha| f32::from(alpha) / 255.0 * material.base_color[3] >= cutoff);
    let base_color = match mask_cutoff(material).map(passing) {
        None => (MIP_COLOR, 0),
        Some(Some(first @ 1..)) if mips == Mips::Coverage => (MIP_COVERAGE, first.into()),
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

pub(super) fn make_textures(
    device: &Device,
    queue: &mut Queue,
    pipelines: &mut Pipelines,
    sources: &[(&dapple_compiler::Image, TextureKey)],
) -> Result<Vec<Image>> {
    let mut textures = Vec::new();
    let mut waiting = sources.iter().peekable();
    while waiting.peek().is_some() {
        let (mut bytes, mut jobs) = (0, Vec::new());
        while let Some(&(source, key)) = waiting.next_if(|_| bytes < BATCH_BYTES) {
            bytes += source.rgba.len();
            jobs.push(Job::new(device, source, key)?);
        }
        let mut encoder = queue.begin()?;
        record(&mut encoder, pipelines, &jobs)?;
        encoder.submit()?;
        textures.extend(jobs.into_iter().map(|job| job.texture));
    }
    Ok(textures)
}

struct Job<'a> {
    texels: &'a [u8],
    texture: Image,
    level_offsets: Vec<u64>,
    /// The histograms, then level 0.
    input: Buffer,
    averages: Buffer,
    encoded: Buffer,
    push: MipPass,
}

impl<'a> Job<'a> {
    fn new(device: &Device, source: &'a dapple_compiler::Image, key: TextureKey) -> Result<Self> {
        let size = [source.width, source.height];
        let (levels, first_bytes) = (level_count(size), source.rgba.len() as u64);
        let (mut level_offsets, mut all_bytes) = (Vec::new(), 0);
        for [width, height] in (0..levels).map(|level| level_size(size, level)) {
            level_offsets.push(all_bytes);
            all_bytes += 4 * u64::from(width * height);
        }
        let name = format!("image {} {:?}", key.image, source.name);
        let scratch = |bytes| device.buffer(&format!("the mips of {name}"), Category::Scratch, bytes);
        let histogram_bytes = if key.role == MIP_COVERAGE { u64::from(4 * ALPHA_STEPS * levels) } else { 0 };
        let input = scratch(histogram_bytes + first_bytes)?;
        let averages = scratch((all_bytes - first_bytes) / 4 * size_of::<MipTexel>() as u64)?;
        let encoded = scratch(all_bytes)?;
        let format = if key.role >= MIP_COLOR { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
        let (category, usage) = (Category::Textures, vk::ImageUsageFlags::SAMPLED);
        let texture = device.image(&ImageDesc { name: &name, category, format, size, levels, usage })?;
        let push = MipPass {
            source: (input.address() + histogram_bytes).into(),
            averages: averages.address().into(),
            encoded: encoded.address().into(),
            histograms: input.address().into(),
            size,
            level: 0,
            level_count: levels,
            role: key.role,
            first_passing: key.first_passing,
        };
        Ok(Self { texels: &source.rgba, texture, level_offsets, input, averages, encoded, push })
    }
}

fn record(encoder: &mut Encoder, pipelines: &mut Pipelines, jobs: &[Job]) -> Result<()> {
    let scratch: Vec<_> =
        jobs.iter().flat_map(|job| [&job.input, &job.averages, &job.encoded].map(Access::Write)).collect();
    let mut upload = encoder.transfer("upload images", &scratch);
    for job in jobs {
        let histogram_bytes = job.input.size() - job.texels.len() as u64;
        upload.fill(&job.input, 0, histogram_bytes, 0);
        upload.upload(&job.input, histogram_bytes, job.texels);
    }
    drop(upload);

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
        copy.copy_to_image(&job.encoded, &job.level_offsets, &job.texture);
    }
    Ok(())
}
