//! The size of an environment on the device: its plain levels, coarsest first, and then its blurred ones.

use dapple_shaders::limits::{BLURRED_LEVELS, ENVIRONMENT_COARSEST};

const TEXEL_BYTES: u64 = 8;

#[derive(Clone, Copy)]
pub(crate) struct Levels {
    /// How many times the panorama is twice as wide as the coarsest level.
    pub finest: u32,
}

impl Levels {
    pub fn of_width(width: u32) -> Self {
        Self { finest: (width / ENVIRONMENT_COARSEST).ilog2() }
    }

    pub fn bytes(self) -> u64 {
        bytes_before(self.finest + 1) + bytes_before(BLURRED_LEVELS)
    }

    /// Where the panorama itself goes.
    pub fn finest_offset(self) -> u64 {
        bytes_before(self.finest)
    }
}

fn bytes_before(step: u32) -> u64 {
    (0..step).map(|step| u64::from(ENVIRONMENT_COARSEST << step).pow(2) / 2 * TEXEL_BYTES).sum()
}
