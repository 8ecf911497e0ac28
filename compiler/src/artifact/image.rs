//! Images.

use super::PagedImage;
use super::logical::image_bytes;

/// An image: level 0, from which the renderer makes the others, or else compressed levels. What its bytes mean depends
/// on the map that uses it.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The file's name or URI for it, or empty.
    pub name: String,
    /// The width in texels.
    pub width: u32,
    /// The height in texels.
    pub height: u32,
    /// Four bytes a texel, from the top row.
    pub rgba: Vec<u8>,
    /// In place of `rgba`: levels from 0 on, each in BC7 blocks of 4×4 texels.
    pub bc7_levels: Vec<Vec<u8>>,
    /// Empty, unless channels have 16 bits: then the low byte of each, whose high byte is in `rgba`. Maps of normals
    /// and of other data read both. Maps of colour, whose sRGB steps are too fine to see, read `rgba` alone.
    pub low_bytes: Vec<u8>,
    /// In place of the three lists above, which are then empty.
    #[doc(hidden)]
    pub paged: Option<Box<PagedImage>>,
}

/// Equal for images that differ only in their names.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ImageContent<'a> {
    size: [u32; 2],
    rgba: &'a [u8],
    bc7_levels: &'a [Vec<u8>],
    low_bytes: &'a [u8],
}

impl Image {
    /// From four 16-bit channels a texel, from the top row. If eight bits can hold every one, it has no low bytes.
    pub fn from_rgba16(width: u32, height: u32, channels: &[u16]) -> Self {
        let plane = |byte: usize| channels.iter().map(|channel| channel.to_be_bytes()[byte]).collect::<Vec<_>>();
        let rgba = plane(0);
        let low_bytes = plane(1);
        Self {
            width,
            height,
            low_bytes: if low_bytes == rgba { Vec::new() } else { low_bytes },
            rgba,
            ..Self::default()
        }
    }

    /// Whether its file had compressed levels, which every role takes as they are.
    #[doc(hidden)]
    pub fn came_compressed(&self) -> bool {
        self.paged.as_ref().map_or(!self.bc7_levels.is_empty(), |paged| paged.came_compressed)
    }

    #[cfg(feature = "import")]
    pub(crate) fn without_texels(&self, paged: PagedImage) -> Self {
        let Self { width, height, .. } = *self;
        Self { name: self.name.clone(), width, height, paged: Some(Box::new(paged)), ..Self::default() }
    }

    pub(crate) fn content(&self) -> ImageContent<'_> {
        let Self { name: _, width, height, rgba, bc7_levels, low_bytes, paged: _ } = self;
        ImageContent { size: [*width, *height], rgba, bc7_levels, low_bytes }
    }

    /// Its bytes, with all mips. Neither side may be zero.
    pub(crate) fn logical_bytes(&self) -> u64 {
        match (&self.bc7_levels[..], &self.low_bytes[..]) {
            ([], []) => image_bytes(self.width, self.height),
            ([], _) => 2 * image_bytes(self.width, self.height),
            (levels, _) => levels.iter().map(|level| level.len() as u64).sum(),
        }
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({:?}, {}x{})", self.name, self.width, self.height)
    }
}
