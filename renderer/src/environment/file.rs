//! Environments from Radiance and OpenEXR files.

use std::{
    fs::File,
    io::{BufRead, BufReader, Seek},
    path::Path,
};

use image::{
    DynamicImage, ImageDecoder,
    codecs::{hdr::HdrDecoder, openexr::OpenExrDecoder},
};

use super::{Environment, check_size};
use crate::{Error, Result};

const RADIANCE_MAGIC: &[u8] = b"#?";
const EXR_MAGIC: &[u8] = b"\x76\x2f\x31\x01";

type Failure = Box<dyn std::error::Error>;

impl Environment {
    /// Reads an equirectangular `.hdr` or `.exr` file, whatever its name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let read = || decode(BufReader::new(File::open(&path)?));
        read().map_err(|reason| Error::Environment { path: path.as_ref().into(), reason: reason.to_string() })
    }
}

fn decode(mut file: impl BufRead + Seek) -> Result<Environment, Failure> {
    let start = file.fill_buf()?;
    if start.starts_with(RADIANCE_MAGIC) {
        // The strict one refuses the signature that half of all writers use.
        from_decoder(HdrDecoder::new_nonstrict(file)?)
    } else if start.starts_with(EXR_MAGIC) {
        from_decoder(OpenExrDecoder::with_alpha_preference(file, Some(false))?)
    } else {
        Err("it is neither a Radiance .hdr nor an OpenEXR file; export the panorama as one of those".into())
    }
}

fn from_decoder(decoder: impl ImageDecoder) -> Result<Environment, Failure> {
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let image =
        DynamicImage::from_decoder(decoder).map_err(|it| format!("its texels are damaged or cut short: {it}"))?;
    Ok(Environment::new(width, height, image.into_rgb32f().as_raw().as_chunks().0)?)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    /// Every value is exact in both formats.
    fn texels() -> Vec<[f32; 3]> {
        (0..32 * 16)
            .map(|index| [1.0, 0.5, (index % 8) as f32 / 8.0].map(|it| it * (1 << (index % 5)) as f32))
            .collect()
    }

    fn encoded(format: image::ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        let image = image::Rgb32FImage::from_raw(32, 16, texels().into_flattened()).unwrap();
        DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn both_formats_and_both_signatures_give_the_same_panorama() {
        let hdr = encoded(image::ImageFormat::Hdr);
        let other_signature = [b"#?RGBE", &hdr[b"#?RADIANCE".len()..]].concat();
        for bytes in [hdr, other_signature, encoded(image::ImageFormat::OpenExr)] {
            assert_eq!(decode(Cursor::new(bytes)).unwrap(), Environment::new(32, 16, &texels()).unwrap());
        }
    }

    #[test]
    fn a_refusal_names_the_file_and_the_reason() {
        let (folder, hdr) = (tempfile::tempdir().unwrap(), encoded(image::ImageFormat::Hdr));
        for (bytes, said) in [
            (&b"\x89PNG"[..], "neither"),
            (b"", "neither"),
            (&hdr[..hdr.len() / 2], "cut short"),
            (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9 +X 20000\n", "20000x9"),
        ] {
            std::fs::write(folder.path().join("sky.hdr"), bytes).unwrap();
            let message = Environment::load(folder.path().join("sky.hdr")).unwrap_err().to_string();
            assert!(message.contains("sky.hdr") && message.contains(said), "{message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(128))]

        #[test]
        fn damage_gives_an_error_or_finite_light(is_exr: bool, changes: [(usize, u8); 3]) {
            let mut bytes = encoded(if is_exr { image::ImageFormat::OpenExr } else { image::ImageFormat::Hdr });
            for (at, byte) in changes {
                let length = bytes.len();
                bytes[at % length] = byte;
            }
            if let Ok(Environment { panorama, .. }) = decode(Cursor::new(bytes)) {
                let is_finite = |&bits: &u16| half::f16::from_bits(bits).is_finite();
                prop_assert!(panorama.scale.is_finite() && panorama.texels.as_flattened().iter().all(is_finite));
            }
        }
    }
}
