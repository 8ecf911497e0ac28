//! One image's file: its header, and then its texels.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor};
use std::panic::{UnwindSafe, catch_unwind};
use std::path::PathBuf;

use dapple_shaders::limits::IMAGE_SIDE;
use image::{ImageDecoder, ImageFormat, ImageReader, Limits};

use super::usage::{Usage, plain_image};
use super::{jpeg, ktx2};
use crate::artifact::image_bytes;
use crate::import::bounded;
use crate::import::budget::Budget;
use crate::import::buffers::Source;
use crate::import::json::Uint;
use crate::import::report::{Warnings, malformed, quoted};
use crate::import::uri::{Resolver, data_of, read_at_most};
use crate::limits::TEXELS_PER_BYTE;
use crate::{Error, ErrorKind, Image, Profile};

/// A file of at most this many bytes is not worth reading twice.
const HELD_BYTES: usize = 4 << 10;

pub struct ImageFile {
    pub place: String,
    pub header: Header,
    name: String,
    location: Location,
}

enum Location {
    View(Uint),
    Held(Vec<u8>),
    /// It is read again whenever it is decoded, and must not have changed.
    OnDisk {
        path: PathBuf,
        length: u64,
        hash: blake3::Hash,
    },
}

/// What is known of an image before it is decoded.
#[derive(Default)]
pub struct Header {
    pub size: [u32; 2],
    /// Whether a channel has more than eight bits.
    pub is_over_8_bits: bool,
    /// The fewest logical bytes that it can come to.
    pub least_bytes: u64,
    /// What decoding it holds for a while, beside the result.
    pub working_bytes: u64,
}

impl Header {
    /// The header of an image that is stored as texels, and not in blocks.
    pub fn plain(size: [u32; 2], is_over_8_bits: bool) -> Result<Self, ImageError> {
        let [width, height] = size;
        if width.max(height) > IMAGE_SIDE {
            return Err(ImageError::TooLarge(size));
        }
        if width.min(height) == 0 {
            return Err(ImageError::damaged(format_args!("it has {width}x{height} texels")));
        }
        let working_bytes = u64::from(width * height) * if is_over_8_bits { 8 } else { 4 };
        Ok(Self { size, is_over_8_bits, least_bytes: image_bytes(width, height), working_bytes })
    }
}

/// Why a decoder gave no image.
pub enum ImageError {
    Damaged(String),
    /// What the image is, and what it might be converted to.
    Unsupported {
        found: String,
        wanted: &'static str,
    },
    TooLarge([u32; 2]),
}

impl ImageError {
    pub fn damaged(reason: impl Display) -> Self {
        Self::Damaged(reason.to_string().trim().to_owned())
    }
}

impl ImageFile {
    /// Reads the file and judges its header. If it `lets_go`, a large file of its own is not held.
    pub fn open(
        source: &Source<'_>,
        resolver: &Resolver,
        index: Uint,
        profile: Profile,
        lets_go: bool,
        budget: &mut Budget,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let json = &source.document.images[index.get()];
        let place = format!("images[{index}]");
        let bytes: Cow<'_, [u8]> = match (json.buffer_view, &json.uri) {
            (Some(view), _) => source.view(view, format_args!("{place}.bufferView"))?.0.into(),
            (None, Some(uri)) => resolver.read(uri, &format!("{place}.uri"), budget, warnings)?.into(),
            (None, None) => return Err(malformed(place, "it has neither a uri nor a bufferView")),
        };
        let file_name = json.uri.as_ref().filter(|uri| data_of(uri).is_none());
        let name = json.name.as_ref().or(file_name).cloned().unwrap_or_default();
        let mut file = Self { place, header: Header::default(), name, location: Location::Held(Vec::new()) };
        file.header = file.guarded(|| read_header(&bytes, profile))?;
        file.check_profile(&bytes, json.mime_type.as_deref(), profile)?;
        let [width, height] = file.header.size.map(u64::from);
        budget.charge(width * height * if file.header.is_over_8_bits { 8 } else { 4 }, &file.place)?;
        let is_large = bytes.len() > HELD_BYTES;
        let path = file_name.filter(|_| is_large && lets_go).and_then(|uri| resolver.locate(uri, "").ok());
        file.location = match (json.buffer_view, path) {
            (Some(view), _) => Location::View(view),
            (None, Some((path, _))) => {
                Location::OnDisk { path, length: bytes.len() as u64, hash: blake3::hash(&bytes) }
            }
            (None, None) => Location::Held(bytes.into_owned()),
        };
        Ok(file)
    }

    /// The same bytes that its header was read from.
    pub fn bytes<'a>(&'a self, source: &'a Source<'_>) -> Result<Cow<'a, [u8]>, Error> {
        match &self.location {
            Location::View(view) => Ok(source.view(*view, &self.place)?.0.into()),
            Location::Held(bytes) => Ok(bytes.into()),
            Location::OnDisk { path, length, hash } => {
                // Opening a pipe would wait for ever.
                let file = if path.is_file() { File::open(path) } else { Err(io::ErrorKind::NotFound.into()) };
                let problem = match file.and_then(|file| read_at_most(file, *length)) {
                    Ok(bytes) if blake3::hash(&bytes) == *hash => return Ok(bytes.into()),
                    Ok(_) => format!("{} changed during the import", path.display()),
                    Err(error) => format!("cannot read {} again: {error}", path.display()),
                };
                Err(Error::new(ErrorKind::Unreadable, &self.place, problem, "import the model again"))
            }
        }
    }

    pub fn decode(&self, bytes: &[u8], usage: Usage) -> Result<Image, Error> {
        let image = self.guarded(|| decode(bytes, &self.header, usage))?;
        Ok(Image { name: self.name.clone(), ..image })
    }

    fn check_profile(&self, bytes: &[u8], mime_type: Option<&str>, profile: Profile) -> Result<(), Error> {
        let Some(limit) = profile.logical_byte_limit() else { return Ok(()) };
        let actual = image::guess_format(bytes).map_or("", |format| format.to_mime_type());
        if let Some(stated) = mime_type.filter(|&stated| stated != actual) {
            let problem = format!("it is {}, but the bytes are {actual}", quoted(stated));
            return Err(bounded::NO_REPAIRS.broken(profile, format_args!("{}.mimeType", self.place), problem));
        }
        let Header { size: [width, height], least_bytes: bytes, .. } = self.header;
        if bytes > limit {
            let problem = format!("{width}x{height} texels come to {bytes} logical bytes, past {limit}");
            return Err(bounded::LOGICAL_BYTES.broken(profile, &self.place, problem));
        }
        Ok(())
    }

    /// A fault in a decoder, on a damaged file, must not take the caller down.
    fn guarded<T>(&self, read: impl FnOnce() -> Result<T, ImageError> + UnwindSafe) -> Result<T, Error> {
        catch_unwind(read)
            .unwrap_or_else(|_| Err(ImageError::damaged("the decoder failed")))
            .map_err(|it| self.refusal(it))
    }

    fn refusal(&self, error: ImageError) -> Error {
        let (kind, problem, remedy) = match error {
            ImageError::Damaged(reason) => (
                ErrorKind::Malformed,
                format!("is damaged or cut short ({reason})"),
                "copy it again, or save it again as PNG or JPEG",
            ),
            ImageError::Unsupported { found, wanted } => {
                (ErrorKind::Unsupported, format!("is {found}, not {wanted}"), "convert it")
            }
            ImageError::TooLarge([width, height]) => (
                ErrorKind::TooLarge,
                format!("is {width}x{height}, past the limit of {IMAGE_SIDE} a side"),
                "scale it down",
            ),
        };
        let name = if self.name.is_empty() { "the image".to_owned() } else { quoted(&self.name) };
        Error::new(kind, &self.place, format_args!("{name} {problem}"), remedy)
    }
}

fn read_header(bytes: &[u8], profile: Profile) -> Result<Header, ImageError> {
    let is_core = matches!(image::guess_format(bytes), Ok(ImageFormat::Png | ImageFormat::Jpeg));
    if profile.is_bounded() && !is_core {
        return Err(unsupported(bytes, "PNG or JPEG"));
    }
    if ktx2::is_ktx2(bytes) {
        return ktx2::header(bytes);
    }
    let decoder = reader(bytes)?.into_decoder().map_err(ImageError::damaged)?;
    let (width, height) = decoder.dimensions();
    let color = decoder.color_type();
    let header = Header::plain([width, height], color.bytes_per_pixel() > color.channel_count())?;
    if is_core && u64::from(width) * u64::from(height) > bytes.len() as u64 * TEXELS_PER_BYTE {
        return Err(ImageError::damaged(format_args!("{} bytes cannot hold {width}x{height} texels", bytes.len())));
    }
    Ok(header)
}

fn decode(bytes: &[u8], header: &Header, usage: Usage) -> Result<Image, ImageError> {
    if jpeg::is_cut_short(bytes) {
        return Err(ImageError::damaged("the JPEG stops before its end marker"));
    }
    if ktx2::is_ktx2(bytes) {
        return ktx2::decode(bytes, usage);
    }
    let mut reader = reader(bytes)?;
    // The size was checked and charged; the default limit would refuse large 16-bit images.
    reader.limits(Limits::no_limits());
    let texels = reader.decode().map_err(ImageError::damaged)?;
    Ok(match header.is_over_8_bits {
        true => usage.image_from_u16(header.size, &texels.into_rgba16()),
        false => plain_image(header.size, texels.into_rgba8().into_raw()),
    })
}

/// The format is told from the bytes, since MIME types and file names are often wrong.
fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, ImageError> {
    match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => {
            Ok(ImageReader::with_format(Cursor::new(bytes), format))
        }
        _ => Err(unsupported(bytes, "PNG, JPEG, WebP or KTX2")),
    }
}

fn unsupported(bytes: &[u8], wanted: &'static str) -> ImageError {
    let found = match image::guess_format(bytes) {
        Ok(format) => format!("{format:?}"),
        Err(_) if bytes.starts_with(b"\xabKTX") => "KTX".to_owned(),
        Err(_) => format!("data that starts with \"{}\"", bytes[..bytes.len().min(8)].escape_ascii()),
    };
    ImageError::Unsupported { found, wanted }
}
