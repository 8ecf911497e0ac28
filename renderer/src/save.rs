//! Pictures as files.

use std::{
    fs,
    io::{self, Cursor, Write},
    path::Path,
};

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
        write_atomically(path, &self.to_png()?)
    }
}

impl LinearPicture {
    /// Writes an OpenEXR file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = Cursor::new(Vec::new());
        let encoder = codecs::openexr::OpenExrEncoder::new(&mut file);
        encode(encoder, [self.width, self.height], &self.pixels, ExtendedColorType::Rgba32F)?;
        write_atomically(path, file.get_ref())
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

/// Writes a file beside `path` and renames it, so that a failure leaves no partial file and any earlier one whole.
/// A symbolic link is followed, and a pipe or a device is written to directly.
#[doc(hidden)]
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    replace(path, bytes).map_err(|source| Error::Write { path: path.into(), source })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|file| !file.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // The plain errors, without the temporary name, and the permissions that any new file would get.
    fs::metadata(folder)?;
    let _writing = dapple_rhi::internal::WRITING_FILES.read();
    let mut file = tempfile::Builder::new().prefix(".dapple").make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failed| failed.error)
}
