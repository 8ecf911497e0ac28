//! Keeps the share of a mask's texels that pass its alpha test. The twin of `mip_coverage.glsl`, `mip_histogram.comp`
//! and `mip_threshold.comp`.

use dapple_shaders::{limits::ALPHA_STEPS, shared::MipTexel};

use super::{
    arithmetic::{ONE, quotient},
    average::Source,
};

const NOISE_BITS: u32 = 6;
const RANKS_OF_ALPHA: u32 = ALPHA_STEPS - (1 << NOISE_BITS) - 1;

/// Where one level's texels start to pass.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    rank: u32,
    first_passing: u32,
}

impl Threshold {
    /// The rank from which a level covers as much as level 0, in which `passing_at_first` texels pass. Of equally good
    /// ranks it is the one that changes alpha least.
    pub fn find(source: &Source, passing_at_first: usize, texels: &[MipTexel], width: u32) -> Self {
        let mut histogram = [0; ALPHA_STEPS as usize];
        for (y, row) in (0..).zip(texels.chunks_exact(width as usize)) {
            (0..).zip(row).for_each(|(x, texel)| histogram[alpha_rank(texel.alpha, [x, y]) as usize] += 1);
        }
        let first_passing = source.role.first_passing;
        let wanted = quotient(passing_at_first as u64 * texels.len() as u64, source.texels.len() as u64);
        let (mut best, mut best_miss, mut passing) = (ALPHA_STEPS, wanted, 0u32);
        for rank in (1..ALPHA_STEPS).rev() {
            passing += histogram[rank as usize];
            let miss = passing.abs_diff(wanted);
            let is_above_cutoff = 255 * half_ranks(rank) >= (2 * first_passing as i32 - 1) * RANKS_OF_ALPHA as i32;
            if miss < best_miss || (miss == best_miss && is_above_cutoff) {
                (best, best_miss) = (rank, miss);
            }
        }
        Self { rank: best, first_passing }
    }

    /// A texel's alpha as a byte, scaled so that the threshold lands on the cutoff, and clear of that.
    pub fn covering_alpha(self, alpha: u32, place: [u32; 2]) -> u32 {
        const RANKS: i32 = RANKS_OF_ALPHA as i32;
        // In units of 1 / (512 × RANKS).
        let threshold = (256 * half_ranks(self.rank)).clamp(RANKS, 512 * RANKS) as u64;
        let cutoff = u64::from((2 * self.first_passing).saturating_sub(1) * 256 * RANKS_OF_ALPHA);
        let scaled = quotient(u64::from(alpha) * cutoff, u64::from(ONE) * threshold);
        if alpha_rank(alpha, place) >= self.rank {
            scaled.max(self.first_passing + 1).min(255)
        } else {
            scaled.min(self.first_passing.saturating_sub(2))
        }
    }
}

/// Ties are split by the R2 sequence, which spreads the kept texels evenly.
fn alpha_rank(alpha: u32, [x, y]: [u32; 2]) -> u32 {
    let noise = x.wrapping_mul(3_242_174_889).wrapping_add(y.wrapping_mul(2_447_445_414)) >> (32 - NOISE_BITS);
    if alpha > 0 { 1 + (((alpha + 128) >> 8) * RANKS_OF_ALPHA + 32_767) / 65_535 + noise } else { 0 }
}

/// The alpha in the middle of a rank, in units of 1 / (2 × `RANKS_OF_ALPHA`).
fn half_ranks(rank: u32) -> i32 {
    2 * rank as i32 - 1 - (1 << NOISE_BITS)
}
