//! The ways in which BC7 splits a block into subsets, and how well lines would fit each.

use std::array::from_fn;

use basisu::uastc::bc7_tables::{G_BC7_PARTITION2, G_BC7_PARTITION3};

use super::Target;

/// A bit for each texel of one subset.
pub(super) fn texels(subsets: usize, partition: usize, subset: usize) -> u16 {
    let table = match subsets {
        1 => return u16::MAX,
        2 => &G_BC7_PARTITION2,
        _ => &G_BC7_PARTITION3,
    };
    table[16 * partition..][..16].iter().rev().fold(0, |bits, &it| bits << 1 | u16::from(usize::from(it) == subset))
}

pub(super) fn members(texels: u16) -> impl Iterator<Item = usize> + Clone {
    let without_lowest = |bits: &u16| Some(bits & bits.wrapping_sub(1));
    std::iter::successors(Some(texels), without_lowest)
        .take_while(|&bits| bits != 0)
        .map(|it| it.trailing_zeros() as usize)
}

/// All 64, from the most promising.
pub(super) fn ranked(target: &Target, subsets: usize) -> Vec<usize> {
    // About what a few indices leave of the spread along a line.
    const LEFT_ALONG: f32 = 0.03;
    let scales = target.weights.map(f32::sqrt);
    let errors: [f32; 64] = from_fn(|partition| {
        let axes = (0..subsets).map(|subset| Axis::of(target, texels(subsets, partition, subset), scales));
        axes.map(|axis| axis.spread_across + LEFT_ALONG * axis.spread_along).sum()
    });
    let mut order: Vec<_> = (0..errors.len()).collect();
    order.sort_by(|&a, &b| errors[a].total_cmp(&errors[b]));
    order
}

/// The principal axis of some texels, whose channels are scaled.
pub(super) struct Axis {
    pub mean: [f32; 4],
    /// Of unit length, or zero.
    pub direction: [f32; 4],
    spread_along: f32,
    spread_across: f32,
}

/// In one order on every machine, which a vector library does not promise.
pub(super) fn dot(a: [f32; 4], b: [f32; 4]) -> f32 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

impl Axis {
    pub fn of(target: &Target, texels: u16, scales: [f32; 4]) -> Self {
        let (mut sum, mut products) = ([0.0; 4], [[0.0; 4]; 4]);
        for texel in members(texels) {
            let point: [f32; 4] = from_fn(|channel| target.channels[channel][texel] * scales[channel]);
            for row in 0..4 {
                sum[row] += point[row];
                (0..4).for_each(|column| products[row][column] += point[row] * point[column]);
            }
        }
        let mean = sum.map(|it| it / texels.count_ones() as f32);
        let scatter: [[f32; 4]; 4] = from_fn(|row| from_fn(|column| products[row][column] - sum[row] * mean[column]));
        let spread: f32 = (0..4).map(|it| scatter[it][it]).sum();
        if spread < 0.25 {
            return Self { mean, direction: [0.0; 4], spread_along: 0.0, spread_across: 0.0 };
        }
        // Power iteration, from the channel that varies most.
        let widest = (1..4).fold(0, |widest, it| if scatter[it][it] > scatter[widest][widest] { it } else { widest });
        let scatter = scatter.map(|row| row.map(|it| it / spread));
        let times = |vector: [f32; 4]| scatter.map(|row| dot(row, vector));
        let vector = times(times(times(scatter[widest])));
        let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
        let direction = vector.map(|it| it / length);
        let spread_along = spread * dot(times(direction), direction);
        Self { mean, direction, spread_along, spread_across: spread - spread_along }
    }
}
