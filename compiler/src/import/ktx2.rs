//! Basis Universal images. Those with levels become BC7; the others, RGBA.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use crate::Image;

pub fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb")
}

/// From the header alone.
pub fn size(bytes: &[u8]) -> Result<(u32, u32), String> {
    let word = |at: usize| bytes.get(at..at + 4).map(bytemuck::pod_read_unaligned).map(u32::from_le);
    match [12, 20, 24].map(word) {
        [Some(0), Some(width), Some(height)] => Ok((width, height)),
        [Some(format @ 1..), ..] => Err(format!("its texels are in Vulkan's format {format}, not ETC1S or UASTC")),
        _ => Err("its header is incomplete".into()),
    }
}

pub fn decode(bytes: &[u8]) -> Result<Image, String> {
    let (width, height) = size(bytes)?;
    check_level_sizes(bytes, width, height)?;
    let file = Transcoder::new(bytes).map_err(describe)?;
    let level = |level, format| file.transcode(level, format, DecodeFlags::NONE).map_err(describe);
    let mut image = Image { width, height, ..Image::default() };
    // Levels cannot be made from blocks, and an image without any would shimmer.
    match file.level_count().min(width.max(height).ilog2() + 1) {
        0 | 1 => image.rgba = level(0, TargetFormat::Rgba32)?,
        levels => {
            image.bc7_levels = (0..levels).map(|it| level(it, TargetFormat::Bc7Rgba)).collect::<Result<_, _>>()?
        }
    }
    Ok(image)
}

/// The transcoder allocates whatever a level says that it unpacks to.
fn check_level_sizes(bytes: &[u8], width: u32, height: u32) -> Result<(), String> {
    const LEVEL_COUNT_AT: usize = 40;
    const LEVEL_INDEX_AT: usize = 80;
    let count = bytes.get(LEVEL_COUNT_AT..LEVEL_COUNT_AT + 4).map(bytemuck::pod_read_unaligned).map_or(0, u32::from_le);
    let entries = bytes.get(LEVEL_INDEX_AT..).unwrap_or_default().as_chunks::<8>().0.chunks_exact(3);
    for (level, entry) in (0..count.max(1)).zip(entries) {
        let blocks = |side: u32| u64::from(side.checked_shr(level).unwrap_or(0).max(1).div_ceil(4));
        let (stated, most) = (u64::from_le_bytes(entry[2]), 16 * blocks(width) * blocks(height));
        if stated > most {
            return Err(format!("level {level} claims {stated} bytes, and one flat image has {most}"));
        }
    }
    Ok(())
}

fn describe(error: basisu::Error) -> String {
    match error {
        basisu::Error::Truncated => "it is cut short".into(),
        basisu::Error::InvalidData | basisu::Error::InvalidImageOrLevel => "it is damaged".into(),
        basisu::Error::UnsupportedFeature(feature) => format!("it uses {feature}, which is not supported"),
        other => format!("it is not a still ETC1S or UASTC image ({other:?})"),
    }
}
