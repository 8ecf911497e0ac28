//! Environments from Radiance and OpenEXR files.

use std::{
    fs::File,
    io::{BufRead, BufReader, Seek},
    path::Path,
};

use glam::DVec3;
use image::{
    DynamicImage, ImageDecoder,
    codecs::{hdr::HdrDecoder, openexr::OpenExrDecoder},
};

use super::{check_size, levels::Levels, panorama::fitting_width, radiance};
use crate::{Environment, Error, Result};

const RADIANCE_MAGIC: &[u8] = b"#?";
const EXR_MAGIC: &[u8] = b"\x76\x2f\x31\x01";

type Failure = Box<dyn std::error::Error>;

#[derive(Debug, thiserror::Error)]
#[error("it needs {needed} bytes")]
struct OverBudget {
    needed: u64,
}

impl Environment {
    /// Reads an equirectangular `.hdr` or `.exr` file, whatever its name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_within(path, u64::MAX)
    }

    /// The same, but a file that could not fit in this much device memory is refused before it is decoded.
    pub fn load_within(path: impl AsRef<Path>, budget: u64) -> Result<Self> {
        let read = || decode(BufReader::new(File::open(&path)?), budget);
        read().map_err(|reason| match reason.downcast_ref() {
            Some(&OverBudget { needed }) => Error::EnvironmentOverBudget { path: path.as_ref().into(), needed, budget },
            None => Error::Environment { path: path.as_ref().into(), reason: reason.to_string() },
        })
    }
}

fn decode(mut file: impl BufRead + Seek, budget: u64) -> Result<Environment, Failure> {
    let start = file.fill_buf()?;
    if start.starts_with(RADIANCE_MAGIC) {
        let gain = radiance::applied_gain(&mut file)?;
        file.rewind()?;
        // The strict one refuses the signature that half of all writers use.
        from_decoder(HdrDecoder::new_nonstrict(file)?, gain, budget)
    } else if start.starts_with(EXR_MAGIC) {
        from_decoder(OpenExrDecoder::with_alpha_preference(file, Some(false))?, DVec3::ONE, budget)
    } else {
        Err("it is neither a Radiance .hdr nor an OpenEXR file; export the panorama as one of those".into())
    }
}

/// `gain` is what the texels have been multiplied by.
fn from_decoder(decoder: impl ImageDecoder, gain: DVec3, budget: u64) -> Result<Environment, Failure> {
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let needed = Levels::of_width(fitting_width(width)).bytes();
    if needed > budget {
        return Err(OverBudget { needed }.into());
    }
    let image =
        DynamicImage::from_decoder(decoder).map_err(|it| format!("its texels are damaged or cut short: {it}"))?;
    let mut channels = image.into_rgb32f().into_raw();
    let texels = channels.as_chunks_mut().0;
    if gain != DVec3::ONE {
        texels.iter_mut().for_each(|texel| *texel = (DVec3::from(texel.map(f64::from)) / gain).as_vec3().into());
    }
    Ok(Environment::new(width, height, texels)?)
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
            assert_eq!(decode(Cursor::new(bytes), u64::MAX).unwrap(), Environment::new(32, 16, &texels()).unwrap());
        }
    }

    #[test]
    fn a_radiance_file_has_its_exposures_and_colour_corrections_undone() {
        let hdr = encoded(image::ImageFormat::Hdr);
        let (signature, rest) = hdr.split_at(b"#?RADIANCE\n".len());
        for (lines, gain) in [
            ("EXPOSURE=4\n", [4.0; 3]),
            ("EXPOSURE= 5.0e-01\nEXPOSURE=0.25\n", [0.125; 3]),
            ("COLORCORR=2 1 0.5\nEXPOSURE=2\nCOLORCORR= 2 4 1\n", [8.0, 8.0, 1.0]),
            ("other.hdr:\n\tEXPOSURE=8\nEXPOSURE=2\n", [2.0; 3]),
            ("EXPOSURE=0\nEXPOSURE=-1\nEXPOSURE=nan\nCOLORCORR=2 0 2\n", [1.0; 3]),
        ] {
            let light: Vec<_> = texels().iter().map(|it| std::array::from_fn(|i| it[i] / gain[i])).collect();
            let read = decode(Cursor::new([signature, lines.as_bytes(), rest].concat()), u64::MAX).unwrap();
            assert_eq!(read, Environment::new(32, 16, &light).unwrap(), "{lines}");
        }
    }

    /// The file has no texels, so a decoder that was started would find it cut short.
    #[test]
    fn a_budget_is_judged_by_the_header() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1024 +X 2048\n").unwrap();
        let refusal = |budget| Environment::load_within(&file, budget).unwrap_err();
        let needed = Levels::of_width(2048).bytes();
        assert!(refusal(needed - 1).is_out_of_memory(), "{}", refusal(needed - 1));
        assert!(refusal(needed).to_string().contains("cut short"));
    }

    #[test]
    fn a_refusal_names_the_file_and_the_reason() {
        let folder = tempfile::tempdir().unwrap();
        let hdr = encoded(image::ImageFormat::Hdr);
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
            if let Ok(Environment { panorama, .. }) = decode(Cursor::new(bytes), u64::MAX) {
                let is_finite = |&bits: &u16| half::f16::from_bits(bits).is_finite();
                prop_assert!(panorama.scale.is_finite() && panorama.texels.as_flattened().iter().all(is_finite));
            }
        }
    }
}
