//! An image whose levels are made ahead, and lie in pages.

use std::ops::Range;

use super::{Page, Role};
use crate::blocks;

/// No band is larger, unless four rows are.
const BAND_BYTES: u64 = 512 << 10;

/// What stands in for an [`Image`](super::Image)'s texels.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PagedImage {
    /// One for each role that the artifact's materials give it, in order.
    pub textures: Vec<PagedTexture>,
    /// Whether its file had BC7 levels, which every role then takes as they are.
    pub came_compressed: bool,
    pub source: ImageSource,
}

/// What a paged image is made whole from: level 0, or every level if they came compressed.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImageSource {
    /// One of its textures.
    Texture { texture: u32 },
    /// Bands that nothing is drawn from.
    Own { format: TexelFormat, levels: Vec<Vec<Page>> },
}

impl Default for ImageSource {
    fn default() -> Self {
        Self::Texture { texture: 0 }
    }
}

impl ImageSource {
    /// Those that are its own.
    pub(crate) fn pages(&self) -> impl Iterator<Item = &Page> {
        let levels = match self {
            Self::Own { levels, .. } => &levels[..],
            Self::Texture { .. } => &[],
        };
        levels.iter().flatten()
    }
}

impl PagedImage {
    /// The levels that it is made whole from. It must be valid.
    pub(crate) fn source_levels(&self) -> (TexelFormat, &[Vec<Page>]) {
        let (format, levels) = match &self.source {
            &ImageSource::Texture { texture } => {
                let texture = &self.textures[texture as usize];
                (texture.format, &texture.levels)
            }
            ImageSource::Own { format, levels } => (*format, levels),
        };
        (format, if self.came_compressed { levels } else { &levels[..1] })
    }
}

/// An image's levels in one role.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PagedTexture {
    pub role: Role,
    pub format: TexelFormat,
    /// The bands of each level, from level 0 on and from the top. The last levels, and at least one, are resident.
    pub levels: Vec<Vec<Page>>,
    pub normals: NormalSpread,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelFormat {
    Rgba8,
    /// Little-endian.
    Rgba16,
    Bc7,
    /// The X and Y of unit normals.
    Bc5,
}

/// What compressed levels of normals cannot say in alpha. It is all zeros for any others.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NormalSpread {
    /// For levels that came compressed, the bits of a float: how short the normals of level 0 are, but for a few.
    pub shortest_bits: u32,
    /// For BC5, the alpha that most of each level's texels would have had, which holds their variance.
    pub alphas: [u8; 16],
}

impl TexelFormat {
    pub fn is_compressed(self) -> bool {
        matches!(self, Self::Bc7 | Self::Bc5)
    }

    /// Tightly packed.
    pub fn bytes(self, size: [u32; 2]) -> u64 {
        match self {
            Self::Rgba8 => 4 * u64::from(size[0]) * u64::from(size[1]),
            Self::Rgba16 => 8 * u64::from(size[0]) * u64::from(size[1]),
            Self::Bc7 | Self::Bc5 => blocks::BC7_BYTES as u64 * blocks::count(size),
        }
    }

    /// The rows of each band of a level of this size.
    pub fn bands(self, [width, height]: [u32; 2]) -> impl Iterator<Item = Range<u32>> + Clone {
        let rows = (BAND_BYTES / self.bytes([width, blocks::SIDE])).max(1) as u32 * blocks::SIDE;
        (0..height).step_by(rows as usize).map(move |top| top..height.min(top + rows))
    }
}

impl PagedTexture {
    /// The first of the levels that are resident.
    pub fn tail(&self) -> u32 {
        self.levels
            .iter()
            .rposition(|bands| bands.iter().any(|it| it.resident().is_none()))
            .map_or(0, |it| it as u32 + 1)
    }
}
