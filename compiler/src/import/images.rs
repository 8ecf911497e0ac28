//! Decodes the images that the materials use, in parallel, and stores equal ones once.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;

use dapple_shaders::limits::IMAGE_SIDE;
use image::{ImageFormat, ImageReader, Limits};
use rayon::prelude::*;

use super::budget::Budget;
use super::buffers::Source;
use super::report::{Warnings, malformed, quoted};
use super::uri::{Resolver, data_of};
use super::{distinct, jpeg};
use crate::limits::TEXELS_PER_BYTE;
use crate::{Error, ErrorKind, Image, Material, TextureMap};

/// Also changes the materials' image indices from the file's to the artifact's.
pub fn read(
    source: &Source<'_>,
    resolver: &Resolver,
    materials: &mut [Material],
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Image>, Error> {
    let mut used: Vec<u32> = materials.iter_mut().flat_map(maps).map(|map| map.image).collect();
    used.sort_unstable();
    used.dedup();
    let mut files = Vec::new();
    for &index in &used {
        let file = Encoded::load(source, resolver, index, budget, warnings)?;
        budget.charge(file.checked_texel_count()? * 4, &file.place)?;
        files.push(file);
    }
    // Collected whole, so that the first error in the file is reported and not the first in time.
    let decoded: Vec<_> = files.into_par_iter().map(Encoded::decode).collect();
    let mut images = decoded.into_iter().collect::<Result<Vec<_>, _>>()?;

    let numbers = distinct::number(images.iter().map(|image| (image.width, &image.rgba)));
    distinct::keep_firsts(&mut images, &numbers);
    for map in materials.iter_mut().flat_map(maps) {
        map.image = numbers[used.partition_point(|&index| index < map.image)];
    }
    Ok(images)
}

fn maps(material: &mut Material) -> impl Iterator<Item = &mut TextureMap> {
    let Material { base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, .. } = material;
    [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map].into_iter().flatten()
}

struct Encoded<'a> {
    place: String,
    name: String,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Encoded<'a> {
    fn load(
        source: &'a Source<'_>,
        resolver: &Resolver,
        index: u32,
        budget: &mut Budget,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let (json, place) = (&source.document.images[index as usize], format!("images[{index}]"));
        let bytes = match (json.buffer_view, &json.uri) {
            (Some(view), _) => source.view(view, format_args!("{place}.bufferView"))?.0.into(),
            (None, Some(uri)) => resolver.read(uri, &format!("{place}.uri"), budget, warnings)?.into(),
            (None, None) => return Err(malformed(place, "it has neither a uri nor a bufferView")),
        };
        let file_name = json.uri.as_ref().filter(|uri| data_of(uri).is_none());
        Ok(Self { place, name: json.name.as_ref().or(file_name).cloned().unwrap_or_default(), bytes })
    }

    /// Reads only the header.
    fn checked_texel_count(&self) -> Result<u64, Error> {
        let (width, height) = self.with_reader(ImageReader::into_dimensions)?;
        if width.max(height) > IMAGE_SIDE {
            let problem = format!("is {width}x{height}, past the limit of {IMAGE_SIDE} a side");
            return Err(self.refusal(ErrorKind::TooLarge, problem, "scale it down"));
        }
        let texels = u64::from(width) * u64::from(height);
        if texels == 0 || texels > self.bytes.len() as u64 * TEXELS_PER_BYTE {
            return Err(self.damaged(format_args!("{} bytes cannot hold {width}x{height} texels", self.bytes.len())));
        }
        Ok(texels)
    }

    fn decode(self) -> Result<Image, Error> {
        if jpeg::is_cut_short(&self.bytes) {
            return Err(self.damaged("the JPEG stops before its end marker"));
        }
        let texels = self.with_reader(|mut reader| {
            // The size was checked and charged; the default limit would refuse large 16-bit images.
            reader.limits(Limits::no_limits());
            reader.decode()
        })?;
        let texels = texels.into_rgba8();
        Ok(Image { name: self.name, width: texels.width(), height: texels.height(), rgba: texels.into_raw() })
    }

    /// The format is told from the bytes, since MIME types and file names are often wrong.
    fn with_reader<'s, T>(
        &'s self,
        read: impl FnOnce(ImageReader<Cursor<&'s [u8]>>) -> image::ImageResult<T> + std::panic::UnwindSafe,
    ) -> Result<T, Error> {
        let bytes: &[u8] = &self.bytes;
        let format = match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            other => {
                let found = match other {
                    Ok(format) => format!("{format:?}"),
                    Err(_) if bytes.starts_with(b"\xabKTX") => "KTX".to_owned(),
                    Err(_) => format!("data that starts with \"{}\"", bytes[..bytes.len().min(8)].escape_ascii()),
                };
                let problem = format!("is {found}, not PNG or JPEG");
                return Err(self.refusal(ErrorKind::Unsupported, problem, "convert it to one of those"));
            }
        };
        // A fault in a decoder, on a damaged file, must not take the caller down.
        match std::panic::catch_unwind(|| read(ImageReader::with_format(Cursor::new(bytes), format))) {
            Ok(result) => result.map_err(|error| self.damaged(error)),
            Err(_) => Err(self.damaged("the decoder failed")),
        }
    }

    fn damaged(&self, reason: impl Display) -> Error {
        let problem = format!("is damaged or cut short ({})", reason.to_string().trim());
        self.refusal(ErrorKind::Malformed, problem, "copy it again, or save it again as PNG or JPEG")
    }

    fn refusal(&self, kind: ErrorKind, problem: String, remedy: &str) -> Error {
        let name = if self.name.is_empty() { "the image".to_owned() } else { quoted(&self.name) };
        Error::new(kind, &self.place, format_args!("{name} {problem}"), remedy)
    }
}
