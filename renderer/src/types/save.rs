//! Pictures as files.

use std::{io::Cursor, path::Path};

use image::{ExtendedColorType, ImageEncoder, codecs};

use crate::{Error, LinearPicture, Picture, Result, error::ensure};

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let encoder = codecs::png::PngEncoder::new(&mut file);
        encode(encoder, [self.width, self.height], &self.pixels, ExtendedColorType::Rgba8)?;
        Ok(file)
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write(path.as_ref(), &self.to_png()?)
    }
}

impl LinearPicture {
    /// Writes an OpenEXR file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = Cursor::new(Vec::new());
        let encoder = codecs::openexr::OpenExrEncoder::new(&mut file);
        encode(encoder, [self.width, self.height], &self.pixels, ExtendedColorType::Rgba32F)?;
        write(path.as_ref(), file.get_ref())
    }
}

fn encode<T: bytemuck::Pod>(
    to: impl ImageEncoder,
    size: [u32; 2],
    pixels: &[T],
    kind: ExtendedColorType,
) -> Result<()> {
    let ([width, height], count) = (size, pixels.len());
    ensure!(u64::from(width) * u64::from(height) == count as u64, "a {width}x{height} picture has {count} pixels");
    let written = to.write_image(bytemuck::cast_slice(pixels), width, height, kind);
    written.map_err(|error| Error::Invalid(format!("a {width}x{height} picture cannot be encoded: {error}")))
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    dapple_rhi::internal::write_atomically(path, bytes).map_err(|source| Error::Write { path: path.into(), source })
}
