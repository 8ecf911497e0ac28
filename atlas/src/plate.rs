//! One mode's frame, in every form that the atlas needs.

use dapple::Picture;
use image::{RgbaImage, imageops};

use crate::{
    Crop, Result,
    pixels::{count_changed, cut, data_uri, image_of, values},
    receipt::{Mode, sha256},
    techniques::Technique,
};

/// A larger frame is reduced in the page, which would otherwise outgrow a browser. Its file is not.
const LONGEST_SIDE_IN_PAGE: u32 = 1920;

pub(crate) struct Plate {
    pub png: Vec<u8>,
    pub wide_uri: String,
    pub crop_uri: String,
    pub values_uri: String,
}

impl Plate {
    /// With its entry in the receipt.
    pub fn new(technique: &Technique, picture: &Picture, reference: &RgbaImage, crop: Crop) -> Result<(Self, Mode)> {
        let frame = image_of(picture);
        let cropped = cut(&frame, crop);
        let changed_pixels = count_changed(&frame, reference);
        let changed_in_crop = count_changed(&cropped, &cut(reference, crop));
        let (wide_uri, (png, crop_uri, values_uri)) = rayon::join(
            || data_uri(fit_to_page(frame)),
            || (picture.to_png(), data_uri(cropped.clone()), data_uri(values(&cropped))),
        );
        let plate = Self { png: png?, wide_uri: wide_uri?, crop_uri: crop_uri?, values_uri: values_uri? };
        let mode = Mode {
            id: technique.id(),
            name: technique.mode.name(),
            mechanism: technique.mode.mechanism(),
            stage: technique.stage.name,
            source: technique.source,
            file: technique.file(),
            sha256: sha256(&plate.png),
            changed_pixels,
            changed_share: changed_pixels as f64 / picture.pixels.len() as f64,
            crop_changed_share: changed_in_crop as f64 / f64::from(Crop::WIDTH * Crop::HEIGHT),
        };
        Ok((plate, mode))
    }
}

fn fit_to_page(frame: RgbaImage) -> RgbaImage {
    match frame.width().max(frame.height()).div_ceil(LONGEST_SIDE_IN_PAGE) {
        0 | 1 => frame,
        factor => imageops::thumbnail(&frame, frame.width() / factor, frame.height() / factor),
    }
}
