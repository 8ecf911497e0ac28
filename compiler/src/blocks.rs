//! Block-compressed images as texels.

/// The texels along a side of a block.
pub const SIDE: u32 = 4;
/// The bytes of a BC7 block.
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
