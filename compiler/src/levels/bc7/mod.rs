//! Encodes BC7.
//!
//! Basis Universal's bc7f guesses each block's mode, which is quick and mostly good enough. A block is searched for
//! where the guess breaks what the role promises of alpha, or where a level of colour would fall short of its quality.

mod line;
mod mode;
mod partition;
mod search;

use std::cmp::Reverse;

use basisu::fastenc::bc7f::{fast_pack_bc7_auto_rgba, flags};
use dapple_shaders::shared::{MIP_BLENDED, MIP_COVERAGE, MIP_WEIGHTED};
use rayon::prelude::*;

use self::search::Effort;
use crate::{
    Role,
    blocks::{Block, bc7_block},
};

/// The mean squared error of a channel at 40.25 dB, which a level of colour is to reach.
const WANTED_ERROR: f64 = 6.14;
/// A level's blocks are searched in this many batches, the worst first.
const BATCHES: usize = 64;
/// The cost of a texel whose alpha is out of its bounds: more than any block's error.
const OUT_OF_BOUNDS: f32 = 1e8;

pub(super) fn encode(texels: &Block<u8>, role: Role) -> [u8; 16] {
    let mut block = [0; 16];
    fast_pack_bc7_auto_rgba(&mut block, texels, flags::DEFAULT_PARTIALLY_ANALYTICAL);
    // The first four modes have no alpha, and are chosen only for opaque texels.
    if block[0].trailing_zeros() < 4 {
        return block;
    }
    let bounds = alpha_bounds(texels, role);
    if bc7_block(&block).iter().zip(bounds).all(|(texel, [least, most])| (least..=most).contains(&texel[3])) {
        return block;
    }
    search::best_block(&Target::new(texels, role), Effort::Quick)
}

/// Searches for better blocks until a level of colour is good enough, or plainly cannot be.
pub(super) fn improve(blocks: &mut [[u8; 16]], texels: impl Fn(usize) -> Block<u8> + Sync, role: Role) {
    let error = |(index, block): (usize, &[u8; 16])| color_error(block, &texels(index));
    let errors: Vec<_> = blocks.par_iter().enumerate().with_min_len(1024).map(error).collect();
    let allowed = (WANTED_ERROR * (3 * 16 * blocks.len()) as f64) as i64;
    let mut excess = errors.iter().map(|&it| i64::from(it)).sum::<i64>() - allowed;
    if excess <= 0 {
        return;
    }
    let mut order: Vec<_> = (0..blocks.len()).filter(|&index| errors[index] > 0).collect();
    order.sort_by_key(|&index| Reverse(errors[index]));
    let mut unsearched = excess + allowed;
    for batch in order.chunks(blocks.len().div_ceil(BATCHES)) {
        let search = |&index: &usize| {
            let texels = texels(index);
            let block = search::best_block(&Target::new(&texels, role), Effort::Thorough);
            (index, block, color_error(&block, &texels))
        };
        let (mut before, mut gain) = (0, 0);
        for (index, block, error) in batch.par_iter().map(search).collect::<Vec<_>>() {
            before += i64::from(errors[index]);
            if error < errors[index] {
                gain += i64::from(errors[index] - error);
                blocks[index] = block;
            }
        }
        excess -= gain;
        unsearched -= before;
        // Going on must be worth its time, which on noise it is not. The rest may lose twice the share that these did.
        let is_paying = 200 * gain >= excess + allowed;
        let is_in_reach = unsearched as f64 * gain as f64 >= 0.5 * excess as f64 * before as f64;
        if excess <= 0 || !(is_paying || is_in_reach) {
            return;
        }
    }
}

fn color_error(block: &[u8; 16], texels: &Block<u8>) -> u32 {
    let error = |(a, b): (&[u8; 4], &[u8; 4])| (0..3).map(|it| u32::from(a[it].abs_diff(b[it])).pow(2)).sum::<u32>();
    bc7_block(block).iter().zip(texels).map(error).sum()
}

fn is_opaque(texels: &Block<u8>) -> bool {
    texels.iter().all(|texel| texel[3] == 255)
}

/// The least and the most alpha that each texel may decode to.
fn alpha_bounds(texels: &Block<u8>, role: Role) -> [[u8; 2]; 16] {
    if is_opaque(texels) {
        return [[255; 2]; 16];
    }
    let first_passing = role.first_passing.min(255) as u8;
    texels.map(|[.., alpha]| match (role.kind, alpha) {
        (MIP_COVERAGE, _) if alpha >= first_passing => [first_passing, 255],
        (MIP_COVERAGE, _) => [0, first_passing - 1],
        (MIP_WEIGHTED | MIP_BLENDED, 0 | 255) => [alpha; 2],
        _ => [0, 255],
    })
}

/// What a search aims at. It is laid out by channel, so that loops over texels vectorise.
struct Target {
    channels: [[f32; 16]; 4],
    /// What each channel's squared error counts for.
    weights: [f32; 4],
    least_alpha: [f32; 16],
    most_alpha: [f32; 16],
    is_opaque: bool,
}

impl Target {
    fn new(texels: &Block<u8>, role: Role) -> Self {
        let bounds = alpha_bounds(texels, role);
        // On its own side of the cutoff, a mask's alpha only shifts an edge within a texel.
        let alpha_weight = if role.kind == MIP_COVERAGE { 0.25 } else { 1.0 };
        Self {
            channels: std::array::from_fn(|channel| texels.map(|texel| texel[channel].into())),
            weights: [1.0, 1.0, 1.0, alpha_weight],
            least_alpha: bounds.map(|[least, _]| least.into()),
            most_alpha: bounds.map(|[_, most]| most.into()),
            is_opaque: is_opaque(texels),
        }
    }
}
