//! BC7's eight modes, and the bits of a block in each (Khronos Data Format Specification, "BPTC").

use basisu::uastc::bc7_tables::{G_BC7_ANCHOR_SECOND, G_BC7_ANCHOR_THIRD_1, G_BC7_ANCHOR_THIRD_2};

use super::{
    line::{Line, Parity, Shape},
    partition,
};

pub(super) struct Mode {
    pub subsets: usize,
    pub partition_bits: u32,
    color_bits: u32,
    alpha_bits: u32,
    parity: Parity,
    index_bits: u32,
    /// Those of a channel that has a line of its own, in the modes with two planes.
    second_index_bits: u32,
}

const fn mode(subsets: usize, partition_bits: u32, bits: [u32; 2], parity: Parity, indices: [u32; 2]) -> Mode {
    let ([color_bits, alpha_bits], [index_bits, second_index_bits]) = (bits, indices);
    Mode { subsets, partition_bits, color_bits, alpha_bits, parity, index_bits, second_index_bits }
}

pub(super) const MODES: [Mode; 8] = [
    mode(3, 4, [4, 0], Parity::Each, [3, 0]),
    mode(2, 6, [6, 0], Parity::Shared, [3, 0]),
    mode(3, 6, [5, 0], Parity::None, [2, 0]),
    mode(2, 6, [7, 0], Parity::Each, [2, 0]),
    mode(1, 0, [5, 6], Parity::None, [2, 3]),
    mode(1, 0, [7, 8], Parity::None, [2, 2]),
    mode(1, 0, [7, 7], Parity::Each, [4, 0]),
    mode(2, 6, [5, 5], Parity::Each, [2, 0]),
];

/// All that is chosen of a block before its lines are fitted.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub mode: usize,
    pub partition: usize,
    /// With two planes, the channel that has one to itself.
    pub lone_channel: usize,
    /// In mode 4, whether that channel has the coarser indices.
    pub swaps_indices: bool,
}

impl Layout {
    pub fn new(mode: usize, partition: usize) -> Self {
        Self { mode, partition, lone_channel: 3, swaps_indices: false }
    }

    /// One for each subset, or each plane.
    pub fn shapes(self) -> Vec<Shape> {
        let mode = &MODES[self.mode];
        let shape = |texels, bits, index_bits| Shape { texels, bits, parity: mode.parity, index_bits };
        if mode.second_index_bits == 0 {
            let bits = [mode.color_bits, mode.color_bits, mode.color_bits, mode.alpha_bits];
            let subset = |subset| shape(partition::texels(mode.subsets, self.partition, subset), bits, mode.index_bits);
            return (0..mode.subsets).map(subset).collect();
        }
        let (mut together, mut alone) = ([mode.color_bits; 4], [0; 4]);
        (together[self.lone_channel], alone[self.lone_channel]) = (0, mode.alpha_bits);
        let mut index_bits = [mode.index_bits, mode.second_index_bits];
        index_bits.rotate_left(self.swaps_indices.into());
        vec![shape(u16::MAX, together, index_bits[0]), shape(u16::MAX, alone, index_bits[1])]
    }

    /// The texels whose indices are stored without their highest bit: one in each subset.
    fn anchors(self) -> u16 {
        match MODES[self.mode].subsets {
            1 => 1,
            2 => 1 | 1 << G_BC7_ANCHOR_SECOND[self.partition],
            _ => 1 | 1 << G_BC7_ANCHOR_THIRD_1[self.partition] | 1 << G_BC7_ANCHOR_THIRD_2[self.partition],
        }
    }

    /// `lines` are in the order of [`shapes`](Self::shapes).
    pub fn pack(self, mut lines: Vec<Line>) -> [u8; 16] {
        let (mode, anchors) = (&MODES[self.mode], self.anchors());
        for line in &mut lines {
            let anchor = (line.shape.texels & anchors).trailing_zeros() as usize;
            if line.indices[anchor] >> (line.shape.index_bits - 1) != 0 {
                line.reverse();
            }
        }
        let (mut block, mut length) = (0u128, 0);
        let mut put = |value: u32, bits: u32| {
            block |= u128::from(value) << length;
            length += bits;
        };
        put(1 << self.mode, self.mode as u32 + 1);
        put(self.partition as u32, mode.partition_bits);
        let has_two_planes = mode.second_index_bits > 0;
        if has_two_planes {
            put((self.lone_channel as u32 + 1) % 4, 2);
            put(self.swaps_indices.into(), (self.mode == 4).into());
        }
        let mut channels = [0, 1, 2, 3];
        channels.swap(self.lone_channel, 3);
        for channel in channels {
            for line in lines.iter().filter(|line| line.shape.bits[channel] > 0) {
                line.ends.iter().for_each(|end| put(end.channels[channel], line.shape.bits[channel]));
            }
        }
        for line in &lines {
            line.ends[..mode.parity.bits()].iter().for_each(|end| put(end.parity, 1));
        }
        lines.rotate_left(self.swaps_indices.into());
        for plane in lines.chunks(mode.subsets) {
            for texel in 0..16 {
                for line in plane.iter().filter(|line| line.shape.texels >> texel & 1 == 1) {
                    put(line.indices[texel], line.shape.index_bits - u32::from(anchors >> texel & 1));
                }
            }
        }
        block.to_le_bytes()
    }
}
