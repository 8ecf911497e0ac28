//! Block-compressed images as texels.

use glam::Vec3;

/// The texels along a side of a block.
pub const SIDE: u32 = 4;
/// The bytes of a BC7 block, and of a BC5 one.
pub const BC7_BYTES: usize = 16;

/// A block's texels, row by row.
pub type Block<T> = [[T; 4]; (SIDE * SIDE) as usize];

/// How many blocks cover an image.
pub fn count(size: [u32; 2]) -> u64 {
    size.iter().map(|side| u64::from(side.div_ceil(SIDE))).product()
}

/// The texels of one BC7 block.
pub fn bc7_block(block: &[u8]) -> Block<u8> {
    let mut texels = Block::default();
    bcdec_rs::bc7(block, texels.as_flattened_mut(), 4 * SIDE as usize);
    texels
}

/// Four bytes a texel, from the top row.
pub fn decode_bc7(blocks: &[u8], size: [u32; 2]) -> Vec<u8> {
    assemble(blocks.chunks_exact(BC7_BYTES).map(bc7_block), size).into_flattened()
}

/// Four bytes a texel, from the top row: X, Y, 0 and 255.
pub fn decode_bc5(blocks: &[u8], size: [u32; 2]) -> Vec<u8> {
    let texels = |block: &[u8]| {
        let mut pairs = [[0; 2]; (SIDE * SIDE) as usize];
        bcdec_rs::bc5(block, pairs.as_flattened_mut(), 2 * SIDE as usize, false);
        pairs.map(|[x, y]| [x, y, 0, 255])
    };
    assemble(blocks.chunks_exact(BC7_BYTES).map(texels), size).into_flattened()
}

/// How short compression, or the author, has left the normals of level 0, but for a few. Only a mean that is shorter
/// still tells of variance.
pub fn shortest_normal(level: &[u8]) -> f32 {
    const SAMPLED_BLOCKS: usize = 256;
    const TEXELS_FOR_EACH_OUTLIER: usize = 50;
    let all = level.chunks_exact(BC7_BYTES);
    // Odd, so that the samples do not fall in one column.
    let step = (all.len() / SAMPLED_BLOCKS) | 1;
    let length = |[x, y, z, _]: [u8; 4]| (Vec3::from([x, y, z].map(f32::from)) / 127.5 - 1.0).length();
    let mut lengths: Vec<_> = all.step_by(step).flat_map(bc7_block).map(length).collect();
    let outliers = lengths.len() / TEXELS_FOR_EACH_OUTLIER;
    lengths.select_nth_unstable_by(outliers, f32::total_cmp).1.min(1.0)
}

/// Lays blocks out as rows of texels, without what overhangs the image.
pub(crate) fn assemble<T: Copy + Default>(blocks: impl Iterator<Item = Block<T>>, size: [u32; 2]) -> Vec<[T; 4]> {
    let [width, height] = size.map(|side| side as usize);
    let side = SIDE as usize;
    let mut texels = vec![[T::default(); 4]; width * height];
    for (index, block) in blocks.enumerate() {
        let left = index % width.div_ceil(side) * side;
        let top = index / width.div_ceil(side) * side;
        let length = side.min(width - left);
        for (y, row) in (top..height).zip(block.chunks_exact(side)) {
            texels[y * width + left..][..length].copy_from_slice(&row[..length]);
        }
    }
    texels
}
