//! KTX2 files. Basis Universal and BC7 images that have levels stay in blocks; all others become texels.

use std::borrow::Cow;

use ktx2::{Reader, SupercompressionScheme};

use super::basis;
use super::file::{Header, ImageError};
use super::formats::{Codec, Format, Swizzle};
use super::usage::Usage;
use crate::{Image, blocks};

pub fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb")
}

pub fn header(bytes: &[u8]) -> Result<Header, ImageError> {
    Ok(Ktx2::open(bytes)?.header)
}

pub fn decode(bytes: &[u8], usage: Usage) -> Result<Image, ImageError> {
    let file = Ktx2::open(bytes)?;
    let Some(format) = file.format else { return basis::decode(&file, usage) };
    if file.has_bc7_levels() {
        let levels = (0..file.level_count).map(|level| file.level(level, format).map(Cow::into_owned));
        return Ok(usage.block_image(file.header.size, levels.collect::<Result<_, _>>()?));
    }
    Ok(format.decode(&file.level(0, format)?, file.header.size, file.swizzle, usage))
}

pub struct Ktx2<'a> {
    pub reader: Reader<&'a [u8]>,
    pub header: Header,
    /// From 1 to as many as its size allows.
    pub level_count: u32,
    /// `None` is Basis Universal.
    format: Option<Format>,
    swizzle: Option<Swizzle>,
}

impl<'a> Ktx2<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let reader = Reader::new(bytes).map_err(ImageError::damaged)?;
        let stated = reader.header();
        if stated.pixel_depth > 1 || stated.layer_count > 1 || stated.face_count > 1 {
            return Err(ImageError::Unsupported {
                found: "a KTX2 cube map, array or volume".into(),
                wanted: "one flat image",
            });
        }
        let known = |format| {
            let found = format!("KTX2 in the format {format:?}");
            let wanted = "Basis Universal, BC1 to BC7, or plain channels of 8 or 16 bits or of floats";
            Format::of(format).ok_or(ImageError::Unsupported { found, wanted })
        };
        let format = stated.format.map(known).transpose()?;
        // An image of one row states no height.
        let header = Header::plain(
            [stated.pixel_width, stated.pixel_height.max(1)],
            format.is_some_and(Format::is_over_8_bits),
        )?;
        let level_count = stated.level_count.clamp(1, header.size[0].max(header.size[1]).ilog2() + 1);
        let swizzle =
            reader.key_value_data().find(|&(key, _)| key == "KTXswizzle").and_then(|(_, it)| Swizzle::parse(it));
        let mut file = Self { reader, header, level_count, format, swizzle };
        if let Some(format) = format {
            // Its first level is unpacked, and then widened to 16 bits a channel.
            let [width, height] = file.header.size;
            file.header.working_bytes = format.bytes([width, height]) + 8 * u64::from(width * height);
        }
        if file.has_bc7_levels() {
            file.header.least_bytes = (0..level_count).map(|level| file.bc7_bytes(level)).sum();
        }
        Ok(file)
    }

    /// Levels cannot be made from blocks, and an image without any would shimmer.
    fn has_bc7_levels(&self) -> bool {
        let is_unswizzled = self.swizzle.is_none_or(|it| it == Swizzle::RGBA);
        self.level_count > 1 && self.format.is_none_or(|it| it == Format::Blocks(Codec::Bc7) && is_unswizzled)
    }

    pub fn bc7_bytes(&self, level: u32) -> u64 {
        blocks::BC7_BYTES as u64 * blocks::count(self.level_size(level))
    }

    fn level_size(&self, level: u32) -> [u32; 2] {
        self.header.size.map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    /// Unpacks to the length that the format and the size give, whatever the file claims.
    fn level(&self, level: u32, format: Format) -> Result<Cow<'_, [u8]>, ImageError> {
        let length = format.bytes(self.level_size(level)) as usize;
        let stored = self.reader.levels().nth(level as usize).map_or(&[][..], |level| level.data);
        let damaged = |reason: &dyn std::fmt::Display| ImageError::damaged(format_args!("level {level}: {reason}"));
        let bytes = match self.reader.header().supercompression_scheme {
            None => Cow::Borrowed(stored),
            Some(SupercompressionScheme::Zstandard) => {
                let mut bytes = vec![0; length];
                let written = ruzstd::FrameDecoder::new().decode_all(stored, &mut bytes).map_err(|it| damaged(&it))?;
                bytes.truncate(written);
                Cow::Owned(bytes)
            }
            Some(SupercompressionScheme::ZLIB) => Cow::Owned(
                miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stored, length).map_err(|it| damaged(&it))?,
            ),
            Some(other) => {
                return Err(ImageError::Unsupported {
                    found: format!("packed by {other:?}"),
                    wanted: "by Zstandard or zlib",
                });
            }
        };
        match bytes.len() {
            found if found == length => Ok(bytes),
            found => Err(damaged(&format_args!("it has {found} bytes, not {length}"))),
        }
    }
}
