//! BC7 blocks as texels: for a device that cannot sample them, and for reading them back.

const SIDE: usize = 4;
const BLOCK_BYTES: usize = 16;

/// Four bytes a texel, from the top row.
pub(super) fn decode(blocks: &[u8], size: [u32; 2]) -> Vec<u8> {
    let [width, height] = size.map(|side| side as usize);
    let mut texels = vec![0; 4 * width * height];
    for (index, block) in blocks.chunks_exact(BLOCK_BYTES).enumerate() {
        let (left, top) = (index % width.div_ceil(SIDE) * SIDE, index / width.div_ceil(SIDE) * SIDE);
        let mut rows = [[0; 4 * SIDE]; SIDE];
        bcdec_rs::bc7(block, rows.as_flattened_mut(), 4 * SIDE);
        let length = 4 * SIDE.min(width - left);
        for (y, row) in (top..height).zip(&rows) {
            texels[4 * (y * width + left)..][..length].copy_from_slice(&row[..length]);
        }
    }
    texels
}
