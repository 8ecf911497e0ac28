//! Compresses levels: normals to BC5, and all else to BC7. The bytes are the same on any number of threads.

use std::borrow::Cow;

use dapple_shaders::shared::MIP_NORMAL;
use glam::Vec3;
use rayon::prelude::*;

use super::{Levels, average::Source, bc5, bc7};
use crate::{
    NormalSpread, TexelFormat,
    blocks::{self, BC7_BYTES, SIDE},
};

/// Fewer are not worth another thread's while.
const BLOCKS_FOR_A_THREAD: usize = 256;

pub(super) fn levels(source: &Source, uncompressed: Vec<Cow<[u8]>>) -> Levels {
    let is_normal = source.role.kind == MIP_NORMAL;
    let mut normals = NormalSpread::default();
    let compress = |(index, bytes): (usize, Cow<[u8]>)| {
        let level = Level { size: source.level_size(index), bytes: &bytes, has_16_bits: source.has_16_bits() };
        if is_normal {
            normals.alphas[index] = level.median_alpha();
            return level
                .blocks(|block| bc5::encode(&level.indices(block).map(|it| level.unit_normal(it))))
                .into_flattened();
        }
        let texels = |block| level.indices(block).map(|it| level.bytes_of(it));
        let mut blocks = level.blocks(|block| bc7::encode(&texels(block), source.role));
        if source.role.is_srgb() {
            bc7::improve(&mut blocks, texels, source.role);
        }
        blocks.into_flattened()
    };
    let levels = uncompressed.into_iter().enumerate().map(compress).collect();
    Levels { format: if is_normal { TexelFormat::Bc5 } else { TexelFormat::Bc7 }, levels, normals }
}

struct Level<'a> {
    size: [u32; 2],
    bytes: &'a [u8],
    has_16_bits: bool,
}

impl Level<'_> {
    fn blocks(&self, encode: impl Fn(usize) -> [u8; BC7_BYTES] + Send + Sync) -> Vec<[u8; BC7_BYTES]> {
        (0..blocks::count(self.size) as usize).into_par_iter().with_min_len(BLOCKS_FOR_A_THREAD).map(encode).collect()
    }

    /// Those of a block's texels. Any that overhang the level repeat its edge.
    fn indices(&self, block: usize) -> [usize; 16] {
        let [width, height] = self.size;
        let across = width.div_ceil(SIDE);
        let [left, top] = [block as u32 % across * SIDE, block as u32 / across * SIDE];
        std::array::from_fn(|texel| {
            let [x, y] = [left + texel as u32 % SIDE, top + texel as u32 / SIDE];
            (y.min(height - 1) * width + x.min(width - 1)) as usize
        })
    }

    fn words_of(&self, index: usize) -> [u16; 4] {
        if self.has_16_bits {
            self.bytes.as_chunks().0.as_chunks().0[index].map(u16::from_le_bytes)
        } else {
            self.bytes_of(index).map(|byte| u16::from(byte) * 257)
        }
    }

    fn bytes_of(&self, index: usize) -> [u8; 4] {
        if self.has_16_bits {
            self.words_of(index).map(|word| ((u32::from(word) + 128) / 257) as u8)
        } else {
            self.bytes.as_chunks().0[index]
        }
    }

    /// X and Y, in 16 bits. Z is rebuilt from them, and a file's own normals may not be of unit length.
    fn unit_normal(&self, index: usize) -> [u16; 2] {
        let [x, y, z, _] = self.words_of(index).map(|word| f32::from(word) - 32_767.5);
        let length = (x * x + y * y + z * z).sqrt();
        let unit = if length > 256.0 { Vec3::new(x, y, z) / length } else { Vec3::Z };
        [unit.x, unit.y].map(|it| (it * 32_767.5 + 32_768.0) as u16)
    }

    fn median_alpha(&self) -> u8 {
        let count = (self.size[0] * self.size[1]) as usize;
        let mut histogram = [0; 256];
        (0..count).for_each(|index| histogram[usize::from(self.bytes_of(index)[3])] += 1);
        let mut so_far = 0;
        let reaches_half = |alpha: &u8| {
            so_far += histogram[usize::from(*alpha)];
            2 * so_far >= count
        };
        (0..=255).find(reaches_half).unwrap_or(255)
    }
}
