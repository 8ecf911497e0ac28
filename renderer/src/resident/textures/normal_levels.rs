//! What shading must know of a normal map's levels, to find the variance of the normals in a pixel.

use dapple_compiler::{Image, blocks};
use dapple_shaders::shared::NormalLevels;

/// The most that rounding to bytes changes the length of a normal.
const ROUNDING: f32 = 0.007;

/// Levels that are made here have their variance in alpha, and a mean's length is trusted to find too much beside it.
/// A compressed image's levels have only that length, and only if their maker did not renormalise them.
pub(crate) fn of(image: &Image) -> NormalLevels {
    let unit_length =
        image.bc7_levels.first().map_or(1.0 + ROUNDING, |first| blocks::shortest_normal(first) - ROUNDING);
    let size = [image.width as f32, image.height as f32];
    NormalLevels { size, unit_length, have_variance: image.bc7_levels.is_empty().into() }
}

/// A picture's alpha is no variance, and its colours need not be of unit length, so nothing tells of variance.
pub(crate) fn of_capture(size: [u32; 2]) -> NormalLevels {
    NormalLevels { size: size.map(|side| side as f32), unit_length: 0.0, have_variance: 0 }
}
