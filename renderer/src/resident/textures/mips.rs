//! Makes a texture's levels in compute: all of them, or just the texels that depend on some regions of the first.
//!
//! The levels are made in a buffer and then copied, so textures need neither storage usage nor a second format.

use std::ops::Range;

use dapple_compiler::Image as Source;
use dapple_rhi::{Access, Category, Device, Image, ImageRegion};
use dapple_shaders::{
    Program,
    limits::{ALPHA_STEPS, PIXEL_TILE},
    shared::{MIP_BLENDED, MIP_COVERAGE, MIP_NORMAL, MipPass, MipTexel},
};

use super::{
    keys::TextureKey,
    stored::{DEEP_FORMAT, is_deep, kept_levels, level_count, level_size},
};
use crate::{
    Result,
    gpu::{Buffer, Commands, Linked, Links},
    types::{Region, Regions},
};

/// The bytes that making one texture takes.
pub(super) struct Sizes {
    pub source: u64,
    pub histograms: u64,
    averages: u64,
    pub encoded: u64,
    level_offsets: Vec<u64>,
    /// Whether the source is every level already.
    pub is_kept: bool,
}

impl Sizes {
    pub fn of(device: &Device, image: &Source, key: TextureKey) -> Self {
        let mut level_offsets = Vec::new();
        let mut encoded = 0;
        for level in kept_levels(device, image) {
            level_offsets.push(encoded);
            encoded += level.len() as u64;
        }
        if encoded > 0 {
            return Self { source: encoded, histograms: 0, averages: 0, encoded, level_offsets, is_kept: true };
        }
        let texel_bytes = if is_deep(device, image, key) { 8 } else { 4 };
        let size = [image.width, image.height];
        let source = texel_bytes * u64::from(image.width * image.height);
        for [width, height] in (0..level_count(size)).map(|level| level_size(size, level)) {
            level_offsets.push(encoded);
            encoded += texel_bytes * u64::from(width * height);
        }
        let histograms = if key.role.kind == MIP_COVERAGE { u64::from(4 * ALPHA_STEPS * level_count(size)) } else { 0 };
        let averages = (encoded - source) / texel_bytes * size_of::<MipTexel>() as u64;
        Self { source, histograms, averages, encoded, level_offsets, is_kept: false }
    }

    /// What a [`MipChain`] takes beside its input.
    pub fn working(&self) -> u64 {
        self.histograms + self.averages + self.encoded_copy()
    }

    fn made_levels(&self) -> u32 {
        if self.is_kept { 0 } else { self.level_offsets.len() as u32 }
    }

    fn encoded_copy(&self) -> u64 {
        if self.is_kept { 0 } else { self.encoded }
    }
}

/// The buffers that lead from an image's texels to a texture's levels.
pub(super) struct MipChain {
    /// Level 0 as the CPU has it, with any low bytes after it; or all the levels of a compressed image.
    pub input: Buffer,
    pub sizes: Sizes,
    key: TextureKey,
    texture: Image,
    /// The histograms, and then the averages.
    sums: Buffer,
    encoded: Buffer,
    /// For all of level 0.
    push: Linked<MipPass>,
}

impl MipChain {
    pub fn new(
        device: &Device,
        category: Category,
        input: Buffer,
        sizes: Sizes,
        key: TextureKey,
        texture: &Image,
    ) -> Result<Self> {
        let buffer = |bytes| Buffer::new(device, &format!("the mips of image {}", key.image), category, bytes);
        let sums = buffer(sizes.histograms + sizes.averages)?;
        let encoded = buffer(sizes.encoded_copy())?;
        let mut links = Links::default();
        let source: u64 = links.address(&input);
        let histograms: u64 = links.address(&sums);
        let push = MipPass {
            source: source.into(),
            low_bytes: if texture.format() == DEEP_FORMAT { source + sizes.source / 2 } else { 0 }.into(),
            averages: (histograms + sizes.histograms).into(),
            encoded: links.address(&encoded),
            histograms: histograms.into(),
            size: texture.size(),
            start: [0; 2],
            end: texture.size(),
            level: 0,
            level_count: sizes.made_levels(),
            role: key.role.kind,
            first_passing: key.role.first_passing,
            repeats: key.role.repeats.map(u32::from),
        };
        Ok(Self { input, sizes, key, texture: texture.clone(), sums, encoded, push: links.with(push) })
    }

    fn levels(&self) -> &Buffer {
        if self.sizes.is_kept { &self.input } else { &self.encoded }
    }
}

/// What is to be made of one texture, level by level.
pub(super) struct Remake<'a> {
    chain: &'a MipChain,
    averaged: Vec<Regions>,
    encoded: Vec<Regions>,
}

impl<'a> Remake<'a> {
    /// `changed` must be all of level 0, unless the chain holds the averages of the rest from an earlier time.
    pub fn new(chain: &'a MipChain, changed: Regions) -> Self {
        let size = |level| level_size(chain.texture.size(), level);
        let mut averaged = vec![changed];
        for finer in 0..chain.sizes.level_offsets.len() as u32 - 1 {
            averaged.push(averaged[finer as usize].map(|region| region.coarser(size(finer))));
        }
        let encoded = |(level, averaged): (u32, &Regions)| match chain.key.role.kind {
            // A hidden texel may take its colour from the coarsest level, and a mask's threshold is the whole level's.
            MIP_BLENDED | MIP_COVERAGE => Regions::whole(size(level)),
            // A texel's variance takes in its neighbours'.
            MIP_NORMAL if level > 0 => averaged.map(|region| region.with_neighbours(size(level))),
            _ => averaged.clone(),
        };
        Self { chain, encoded: (0..).zip(&averaged).map(encoded).collect(), averaged }
    }

    fn keeps_coverage(&self) -> bool {
        self.chain.key.role.kind == MIP_COVERAGE
    }
}

/// The textures share their barriers.
pub(super) fn make_levels(commands: &mut Commands, remakes: &[Remake]) -> Result<()> {
    let masks = || remakes.iter().filter(|it| it.keeps_coverage());
    if masks().next().is_some() {
        let writes: Vec<_> = masks().map(|it| Access::Write(&it.chain.sums)).collect();
        let mut pass = commands.encoder.transfer("clear histograms", &writes);
        masks().for_each(|it| pass.fill(&it.chain.sums, 0, it.chain.sizes.histograms, 0));
    }

    for level in 1..remakes.iter().map(|it| it.chain.sizes.made_levels()).max().unwrap_or(0) {
        run(commands, "average mips", Program::MIP_AVERAGE, remakes.iter(), level..level + 1)?;
    }
    run(commands, "count alpha", Program::MIP_HISTOGRAM, masks(), 0..u32::MAX)?;
    run(commands, "find thresholds", Program::MIP_THRESHOLD, masks(), 0..1)?;
    run(commands, "encode mips", Program::MIP_ENCODE, remakes.iter(), 0..u32::MAX)?;
    if !remakes.is_empty() {
        copy_levels(commands, remakes);
    }
    Ok(())
}

/// One pass, of a program over some levels of each texture. There is none if there are no textures.
fn run<'a>(
    commands: &mut Commands,
    name: &'static str,
    program: Program,
    remakes: impl Iterator<Item = &'a Remake<'a>>,
    levels: Range<u32>,
) -> Result<()> {
    let mut pass = commands.pass(name);
    let firsts: Vec<_> = remakes.map(|it| (it, pass.write_linked(&it.chain.push))).collect();
    if firsts.is_empty() {
        return Ok(());
    }
    let mut pass = pass.compute();
    for (remake, first) in firsts {
        let regions = if program == Program::MIP_AVERAGE { &remake.averaged } else { &remake.encoded };
        for level in levels.start..levels.end.min(first.level_count) {
            for region @ Region { start, end } in regions[level as usize].iter() {
                let tiles = region.size().map(|side| side.div_ceil(PIXEL_TILE));
                let [across, down] = if program == Program::MIP_THRESHOLD { [1, 1] } else { tiles };
                pass.dispatch(program, &[], &MipPass { level, start, end, ..first }, [across, down, 1])?;
            }
        }
    }
    Ok(())
}

fn copy_levels(commands: &mut Commands, remakes: &[Remake]) {
    let accesses: Vec<_> = remakes
        .iter()
        .flat_map(|it| [Access::Read(it.chain.levels()), Access::WriteImage(&it.chain.texture)])
        .collect();
    let mut pass = commands.encoder.transfer("copy mips", &accesses);
    for Remake { chain, encoded, .. } in remakes {
        if chain.sizes.is_kept {
            pass.copy_to_image(chain.levels(), &chain.sizes.level_offsets, &chain.texture);
        } else {
            let regions: Vec<_> = ((0..).zip(encoded))
                .flat_map(|(level, regions)| regions.iter().map(move |it| ImageRegion::new(level, it.start, it.size())))
                .collect();
            pass.copy_regions_to_image(chain.levels(), &chain.sizes.level_offsets, &chain.texture, &regions);
        }
    }
}
