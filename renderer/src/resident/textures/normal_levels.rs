//! What shading must know of a normal map's levels, to find the variance of the normals in a pixel.

use dapple_compiler::{Image, NormalSpread, PagedTexture, TexelFormat, blocks};
use dapple_shaders::shared::{NormalLevels, VARIANCE_BY_LEVEL, VARIANCE_IN_ALPHA, VARIANCE_IN_LENGTH};

/// The most that rounding to bytes changes the length of a normal.
const ROUNDING: f32 = 0.007;

/// Levels that are made here have their variance in alpha, and a mean's length is trusted to find too much beside it.
/// A compressed image's levels have only that length, and only if their maker did not renormalise them.
pub(crate) fn of(image: &Image) -> NormalLevels {
    let unit_length =
        image.bc7_levels.first().map_or(1.0 + ROUNDING, |first| blocks::shortest_normal(first) - ROUNDING);
    let size = [image.width as f32, image.height as f32];
    let variance = if image.bc7_levels.is_empty() { VARIANCE_IN_ALPHA } else { VARIANCE_IN_LENGTH };
    NormalLevels { size, unit_length, variance, ..NormalLevels::default() }
}

/// The same for levels that were made ahead.
pub(crate) fn of_paged(image: &Image, texture: &PagedTexture) -> NormalLevels {
    let NormalSpread { shortest_bits, alphas } = texture.normals;
    let (unit_length, variance) = match texture.format {
        TexelFormat::Bc5 => (1.0, VARIANCE_BY_LEVEL),
        _ if image.came_compressed() => (f32::from_bits(shortest_bits) - ROUNDING, VARIANCE_IN_LENGTH),
        _ => (1.0 + ROUNDING, VARIANCE_IN_ALPHA),
    };
    NormalLevels {
        size: [image.width as f32, image.height as f32],
        unit_length,
        variance,
        alphas: bytemuck::cast(alphas),
    }
}

/// A picture's alpha is no variance, and its colours need not be of unit length, so nothing tells of variance.
pub(crate) fn of_capture(size: [u32; 2]) -> NormalLevels {
    NormalLevels { size: size.map(|side| side as f32), variance: VARIANCE_IN_LENGTH, ..NormalLevels::default() }
}
