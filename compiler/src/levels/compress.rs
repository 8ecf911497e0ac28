//! Compresses levels: normals to BC5, and all else to BC7. Each block depends on its own texels alone, so threads change
//! nothing.

use std::borrow::Cow;

use dapple_shaders::shared::MIP_NORMAL;
use glam::Vec3;
use rayon::prelude::*;

use super::{Levels, average::Source, bc5, bc7};
use crate::{
    NormalSpread, TexelFormat,
    blocks::{BC7_BYTES, Block, SIDE},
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
            level.compress(|texels| bc5::encode(&texels.map(|index| level.unit_normal(index))))
        } else {
            level.compress(|texels| bc7::encode(&texels.map(|index| level.bytes_of(index)) as &Block<u8>, source.role))
        }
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
    /// `encode` gets the indices of a block's texels. Those that overhang the level repeat its edge.
    fn compress(&self, encode: impl Fn([usize; 16]) -> [u8; BC7_BYTES] + Sync) -> Vec<u8> {
        let [width, height] = self.size;
        let [across, down] = self.size.map(|side| side.div_ceil(SIDE));
        let block = |block: u32| {
            encode(std::array::from_fn(|texel| {
                let x = block % across * SIDE + texel as u32 % SIDE;
                let y = block / across * SIDE + texel as u32 / SIDE;
                (y.min(height - 1) * width + x.min(width - 1)) as usize
            }))
        };
        (0..across * down)
            .into_par_iter()
            .with_min_len(BLOCKS_FOR_A_THREAD)
            .map(block)
            .collect::<Vec<_>>()
            .into_flattened()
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
