//! Makes an image's levels ahead of time, for a file that stores them.
//!
//! Uncompressed, they are the very bytes that the renderer's compute passes give. For that, `arithmetic`, `average`,
//! `coverage` and `encode` are twins of `resident/mip*` among the shaders: both work in integers, and neither may change
//! without the other.

mod arithmetic;
mod average;
#[cfg(feature = "import")]
mod bc5;
#[cfg(feature = "import")]
mod bc7;
#[cfg(feature = "import")]
mod compress;
mod coverage;
mod encode;

use crate::{Image, NormalSpread, Role, TexelFormat, blocks};

/// Whether this build has the encoders. If not, [`make`] gives uncompressed levels, whatever it is asked for.
pub const CAN_COMPRESS: bool = cfg!(feature = "import");

/// An image in one role.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Levels {
    /// That of every level.
    pub format: TexelFormat,
    /// From level 0 on, each tightly packed.
    pub levels: Vec<Vec<u8>>,
    /// What compressed normals cannot say in alpha.
    pub normals: NormalSpread,
}

/// The levels of a valid image that is not paged. Those that came compressed are given as they are.
pub fn make(image: &Image, role: Role, is_compact: bool) -> Levels {
    if let Some(first) = image.bc7_levels.first() {
        let shortest_bits = if role.is_srgb() { 0 } else { blocks::shortest_normal(first).to_bits() };
        let normals = NormalSpread { shortest_bits, ..NormalSpread::default() };
        return Levels { format: TexelFormat::Bc7, levels: image.bc7_levels.clone(), normals };
    }
    let source = average::Source::new(image, role);
    let levels = encode::levels(&source);
    match is_compact {
        #[cfg(feature = "import")]
        true => compress::levels(&source, levels),
        _ => Levels {
            format: if source.has_16_bits() { TexelFormat::Rgba16 } else { TexelFormat::Rgba8 },
            levels: levels.into_iter().map(Into::into).collect(),
            normals: NormalSpread::default(),
        },
    }
}
