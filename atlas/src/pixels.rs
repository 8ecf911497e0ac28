//! Cutting, comparing and encoding pictures.

use std::sync::LazyLock;

use dapple::Picture;
use image::{
    DynamicImage, GrayAlphaImage, LumaA, RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

use crate::{Crop, Error, Result};

/// The pixels that differ in any channel, by however little.
pub(crate) fn count_changed(frame: &RgbaImage, reference: &RgbaImage) -> u64 {
    frame.pixels().zip(reference.pixels()).filter(|(ours, theirs)| ours != theirs).count() as u64
}

pub(crate) fn image_of(picture: &Picture) -> RgbaImage {
    let pixel = |x: u32, y: u32| picture.pixels[y as usize * picture.width as usize + x as usize].into();
    RgbaImage::from_fn(picture.width, picture.height, pixel)
}

pub(crate) fn cut(frame: &RgbaImage, crop: Crop) -> RgbaImage {
    image::imageops::crop_imm(frame, crop.x, crop.y, Crop::WIDTH, Crop::HEIGHT).to_image()
}

/// The grey of each pixel's luminance: Rec. 709's weights on linear light, encoded as sRGB again.
pub(crate) fn values(picture: &RgbaImage) -> GrayAlphaImage {
    static LINEAR: LazyLock<[f64; 256]> = LazyLock::new(|| {
        let decode = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
        std::array::from_fn(|byte| decode(byte as f64 / 255.0))
    });
    GrayAlphaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0;
        let [red, green, blue] = [red, green, blue].map(|byte| LINEAR[usize::from(byte)]);
        let light = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        let encoded = if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        LumaA([(encoded * 255.0).round() as u8, alpha])
    })
}

/// Lossless, and small, since the page holds a hundred of them.
pub(crate) fn data_uri(picture: impl Into<DynamicImage>) -> Result<String> {
    let picture = match picture.into() {
        DynamicImage::ImageRgba8(it) if it.pixels().all(|pixel| pixel[3] == u8::MAX) => {
            DynamicImage::from(it).into_rgb8().into()
        }
        DynamicImage::ImageLumaA8(it) if it.pixels().all(|pixel| pixel[1] == u8::MAX) => {
            DynamicImage::from(it).into_luma8().into()
        }
        translucent => translucent,
    };
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive);
    picture.write_with_encoder(encoder).map_err(Error::encoding)?;
    Ok(dapple_pages::png_data_uri(&png))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greys_keep_their_value_and_primaries_take_their_luminance() {
        let value = |pixel: [u8; 4]| values(&RgbaImage::from_pixel(1, 1, pixel.into())).get_pixel(0, 0).0;
        (0..=255).for_each(|grey| assert_eq!(value([grey, grey, grey, 9]), [grey, 9]));
        // Weighting the encoded bytes would give 54, 182 and 18.
        assert_eq!([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map(|it| value(it)[0]), [127, 220, 76]);
    }
}
