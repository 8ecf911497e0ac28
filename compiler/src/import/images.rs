//! Decodes the file's images in parallel, and stores equal ones once.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;
use std::panic::{UnwindSafe, catch_unwind};

use dapple_shaders::limits::IMAGE_SIDE;
use image::{ImageFormat, ImageReader, Limits};
use rayon::prelude::*;

use super::budget::Budget;
use super::buffers::Source;
use super::report::{Warnings, malformed, quoted};
use super::uri::{Resolver, data_of};
use super::{ImportOptions, bounded, jpeg, ktx2};
use crate::artifact::image_bytes;
use crate::distinct;
use crate::limits::TEXELS_PER_BYTE;
use crate::{Error, ErrorKind, Image, Material, Profile};

/// Unused images are kept, since they count as content; but only a bounded profile refuses a file for one.
///
/// Also changes the materials' image indices from the file's to the artifact's.
pub fn read(
    source: &Source<'_>,
    resolver: &Resolver,
    materials: &mut [Material],
    options: &ImportOptions,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<Vec<Image>, Error> {
    let mut used: Vec<u32> = materials.iter_mut().flat_map(Material::maps_mut).map(|map| map.image).collect();
    used.sort_unstable();
    used.dedup();
    let unused = (0..source.document.images.len() as u32).filter(|index| used.binary_search(index).is_err());
    let needed = |position: usize| position < used.len() || options.profile.is_bounded();
    let mut files = Vec::new();
    for (position, index) in used.iter().copied().chain(unused).enumerate() {
        let file = Encoded::load(source, resolver, index, budget, warnings).and_then(|file| {
            let (width, height) = file.checked_size(options.profile)?;
            file.check_profile(
                source.document.images[index as usize].mime_type.as_deref(),
                width,
                height,
                options.profile,
            )?;
            budget.charge(u64::from(width) * u64::from(height) * 4, &file.place).map(|()| file)
        });
        if needed(position) || file.is_ok() {
            files.push(file?);
        }
    }
    let finished = options.listener.stage("images", files.len());
    // Collected whole, so that the first error in the file is reported and not the first in time.
    let decoded: Vec<_> = files.into_par_iter().map(Encoded::decode).inspect(|_| finished()).collect();
    let kept = decoded.into_iter().enumerate().filter(|(position, image)| needed(*position) || image.is_ok());
    let mut images = kept.map(|(_, image)| image).collect::<Result<Vec<_>, _>>()?;

    let numbers = distinct::number(images.iter().map(Image::content));
    distinct::keep_firsts(&mut images, &numbers);
    for map in materials.iter_mut().flat_map(Material::maps_mut) {
        map.image = numbers[used.partition_point(|&index| index < map.image)];
    }
    Ok(images)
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
    fn checked_size(&self, profile: Profile) -> Result<(u32, u32), Error> {
        let is_core = matches!(image::guess_format(&self.bytes), Ok(ImageFormat::Png | ImageFormat::Jpeg));
        if profile.is_bounded() && !is_core {
            return Err(self.unsupported("PNG or JPEG"));
        }
        let (width, height) = match ktx2::is_ktx2(&self.bytes) {
            true => ktx2::size(&self.bytes).map_err(|reason| self.damaged(reason))?,
            false => self.with_reader(ImageReader::into_dimensions)?,
        };
        if width.max(height) > IMAGE_SIDE {
            let problem = format!("is {width}x{height}, past the limit of {IMAGE_SIDE} a side");
            return Err(self.refusal(ErrorKind::TooLarge, problem, "scale it down"));
        }
        let texels = u64::from(width) * u64::from(height);
        if texels == 0 || is_core && texels > self.bytes.len() as u64 * TEXELS_PER_BYTE {
            return Err(self.damaged(format_args!("{} bytes cannot hold {width}x{height} texels", self.bytes.len())));
        }
        Ok((width, height))
    }

    fn check_profile(&self, mime_type: Option<&str>, width: u32, height: u32, profile: Profile) -> Result<(), Error> {
        let Some(limit) = profile.logical_byte_limit() else { return Ok(()) };
        let actual = image::guess_format(&self.bytes).map_or("", |format| format.to_mime_type());
        if let Some(stated) = mime_type.filter(|&stated| stated != actual) {
            let problem = format!("it is {}, but the bytes are {actual}", quoted(stated));
            return Err(bounded::NO_REPAIRS.broken(profile, format_args!("{}.mimeType", self.place), problem));
        }
        match image_bytes(width, height) {
            bytes if bytes <= limit => Ok(()),
            bytes => {
                let problem = format!("{width}x{height} texels come to {bytes} logical bytes, past {limit}");
                Err(bounded::LOGICAL_BYTES.broken(profile, &self.place, problem))
            }
        }
    }

    fn decode(self) -> Result<Image, Error> {
        if jpeg::is_cut_short(&self.bytes) {
            return Err(self.damaged("the JPEG stops before its end marker"));
        }
        if ktx2::is_ktx2(&self.bytes) {
            let image = self.guarded(|| ktx2::decode(&self.bytes))?;
            return Ok(Image { name: self.name, ..image });
        }
        let texels = self.with_reader(|mut reader| {
            // The size was checked and charged; the default limit would refuse large 16-bit images.
            reader.limits(Limits::no_limits());
            reader.decode()
        })?;
        let texels = texels.into_rgba8();
        let (width, height) = texels.dimensions();
        Ok(Image { name: self.name, width, height, rgba: texels.into_raw(), ..Image::default() })
    }

    /// The format is told from the bytes, since MIME types and file names are often wrong.
    fn with_reader<'s, T>(
        &'s self,
        read: impl FnOnce(ImageReader<Cursor<&'s [u8]>>) -> image::ImageResult<T> + UnwindSafe,
    ) -> Result<T, Error> {
        let bytes: &[u8] = &self.bytes;
        match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => {
                self.guarded(|| read(ImageReader::with_format(Cursor::new(bytes), format)))
            }
            _ => Err(self.unsupported("PNG, JPEG, WebP or KTX2")),
        }
    }

    /// A fault in a decoder, on a damaged file, must not take the caller down.
    fn guarded<T, E: Display>(&self, decode: impl FnOnce() -> Result<T, E> + UnwindSafe) -> Result<T, Error> {
        catch_unwind(decode).map_err(|_| self.damaged("the decoder failed"))?.map_err(|error| self.damaged(error))
    }

    fn unsupported(&self, wanted: &str) -> Error {
        let bytes: &[u8] = &self.bytes;
        let found = match image::guess_format(bytes) {
            Ok(format) => format!("{format:?}"),
            Err(_) if bytes.starts_with(b"\xabKTX") => "KTX".to_owned(),
            Err(_) => format!("data that starts with \"{}\"", bytes[..bytes.len().min(8)].escape_ascii()),
        };
        self.refusal(ErrorKind::Unsupported, format!("is {found}, not {wanted}"), "convert it to one of those")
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
