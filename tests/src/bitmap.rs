//! Pictures, whether the device drew them or the CPU did.

use image::{
    ExtendedColorType, ImageEncoder,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

use crate::{Result, sha256};

/// Eight-bit RGBA pixels, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bitmap {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green, blue and alpha.
    pub pixels: Vec<[u8; 4]>,
}

impl Bitmap {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
        encoder.write_image(self.pixels.as_flattened(), self.width, self.height, ExtendedColorType::Rgba8)?;
        Ok(file)
    }

    /// Of its width and height, as little-endian words, and then its pixels.
    pub(crate) fn sha256(&self) -> String {
        sha256(&[&self.width.to_le_bytes(), &self.height.to_le_bytes(), self.pixels.as_flattened()])
    }

    pub(crate) fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        Self { width, height, pixels: (0..width * height).map(|i| pixel(i % width, i / width)).collect() }
    }

    pub(crate) fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.width + x) as usize]
    }

    pub(crate) fn map(&self, change: impl FnMut([u8; 4]) -> [u8; 4]) -> Self {
        Self { pixels: self.pixels.iter().copied().map(change).collect(), ..*self }
    }

    pub(crate) fn count(&self, mut counts: impl FnMut([u8; 4]) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| counts(pixel)).count()
    }

    /// The same pixels, for a GLB.
    pub(crate) fn image(&self) -> dapple_fixtures::Image {
        dapple_fixtures::Image::from_pixels(self.width, self.height, &self.pixels)
    }

    /// One sheet, with each list of pictures as a row.
    pub(crate) fn sheet(rows: &[Vec<Bitmap>]) -> Self {
        let (mut placed, mut width, mut top) = (Vec::new(), 1, 0);
        for row in rows {
            let mut left = 0;
            for picture in row {
                placed.push((left, top, picture));
                left += picture.width + 1;
            }
            width = width.max(left);
            top += row.iter().map(|picture| picture.height).max().unwrap_or(0) + 1;
        }
        let mut sheet = Self::from_fn(width, top, |_, _| [0, 0, 0, 255]);
        for (left, top, picture) in placed {
            for (y, line) in (top..).zip(picture.pixels.chunks(picture.width as usize)) {
                sheet.pixels[(y * width + left) as usize..][..line.len()].copy_from_slice(line);
            }
        }
        sheet
    }
}

impl From<dapple::Picture> for Bitmap {
    fn from(picture: dapple::Picture) -> Self {
        Self { width: picture.width, height: picture.height, pixels: picture.pixels }
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bitmap({}x{})", self.width, self.height)
    }
}
