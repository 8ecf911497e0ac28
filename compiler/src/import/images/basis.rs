//! Basis Universal images. Those with levels become BC7; the others, texels.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use ktx2::ColorModel;

use super::file::ImageError;
use super::formats::normal_z;
use super::ktx2::Ktx2;
use super::usage::{Usage, plain_image};
use crate::Image;

/// Channel types, from the Khronos Data Format Specification.
const ETC1S_RRR: u8 = 3;
const ETC1S_GGG: u8 = 4;
const UASTC_RRRG: u8 = 5;
const UASTC_RG: u8 = 6;

const GREEN: usize = 1;
const ALPHA: usize = 3;

pub fn decode(file: &Ktx2<'_>, usage: Usage) -> Result<Image, ImageError> {
    check_level_sizes(file)?;
    let transcoder = Transcoder::new(file.reader.data()).map_err(image_error)?;
    let level = |level, format| transcoder.transcode(level, format, DecodeFlags::NONE).map_err(image_error);
    // As colour, two channels are grey and alpha, which is how they are transcoded.
    let green = green_channel(file).filter(|&green| !usage.is_only_color() && (green == ALPHA || usage.as_normals));
    if file.level_count > 1 && green.is_none() {
        let levels = (0..file.level_count).map(|it| level(it, TargetFormat::Bc7Rgba));
        return Ok(usage.block_image(file.header.size, levels.collect::<Result<_, _>>()?));
    }
    let mut rgba = level(0, TargetFormat::Rgba32)?;
    if let Some(green) = green {
        for texel in rgba.as_chunks_mut::<4>().0 {
            let [x, y] = [texel[0], texel[green]];
            let z = if usage.as_normals { normal_z(f32::from(x) / 255.0, f32::from(y) / 255.0) } else { 0.0 };
            *texel = [x, y, (z * 255.0).round() as u8, u8::MAX];
        }
    }
    Ok(plain_image(file.header.size, rgba))
}

/// Where the transcoder puts the second channel of a red-green image. `None` for any other image.
fn green_channel(file: &Ktx2<'_>) -> Option<usize> {
    let descriptor = file.reader.basic_dfd()?;
    let channels: Vec<_> = descriptor.sample_information.iter().map(|sample| sample.channel_type).collect();
    match (descriptor.color_model?, &channels[..]) {
        (ColorModel::ETC1S, [ETC1S_RRR, ETC1S_GGG]) | (ColorModel::UASTC, [UASTC_RRRG]) => Some(ALPHA),
        (ColorModel::UASTC, [UASTC_RG]) => Some(GREEN),
        _ => None,
    }
}

/// The transcoder allocates whatever a level says that it unpacks to.
fn check_level_sizes(file: &Ktx2<'_>) -> Result<(), ImageError> {
    for (level, entry) in (0..).zip(file.reader.levels()) {
        let stated = entry.uncompressed_byte_length;
        let most = file.bc7_bytes(level);
        if stated > most {
            return Err(ImageError::damaged(format_args!(
                "level {level} claims {stated} bytes, and has room for {most}"
            )));
        }
    }
    Ok(())
}

fn image_error(error: basisu::Error) -> ImageError {
    let found = match error {
        basisu::Error::Unsupported { source, .. } => format!("{source:?}"),
        basisu::Error::UnsupportedFeature(feature) => format!("KTX2 with {feature}"),
        basisu::Error::VideoRequiresState => "a video".into(),
        _ => return ImageError::damaged("its Basis Universal data cannot be transcoded"),
    };
    ImageError::Unsupported { found, wanted: "a still ETC1S or UASTC image" }
}
