//! Images of every colour type, written by other encoders.

use dapple_compiler::{Artifact, Contents, ErrorKind, ImportOptions, Profile, import_bytes};
use png::BitDepth::{Eight, One, Sixteen, Two};
use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};

use crate::builder::{Gltf, png, texel};
use crate::ktx2::used_as;

#[test]
fn png_of_every_colour_type_becomes_rgba() {
    let plain = |color, depth, row: &[u8]| png(2, color, depth, row, |_| {});
    let keyed = |color, row: &[u8], key: &[u8]| png(2, color, Eight, row, |encoder| encoder.set_trns(key.to_vec()));
    let palette = png(2, Indexed, Two, &[0b0100_0000], |encoder| {
        encoder.set_palette(vec![1, 2, 3, 4, 5, 6]);
        encoder.set_trns(vec![7]);
    });
    let cases = [
        (plain(Grayscale, One, &[0b1000_0000]), [255, 255, 255, 255, 0, 0, 0, 255]),
        (plain(Grayscale, Eight, &[10, 20]), [10, 10, 10, 255, 20, 20, 20, 255]),
        (plain(Grayscale, Sixteen, &[10, 11, 20, 19]), [10, 10, 10, 255, 20, 20, 20, 255]),
        (plain(GrayscaleAlpha, Eight, &[10, 1, 20, 0]), [10, 10, 10, 1, 20, 20, 20, 0]),
        (plain(GrayscaleAlpha, Sixteen, &[10, 10, 1, 1, 20, 20, 0, 0]), [10, 10, 10, 1, 20, 20, 20, 0]),
        (plain(Rgb, Eight, &[1, 2, 3, 4, 5, 6]), [1, 2, 3, 255, 4, 5, 6, 255]),
        (plain(Rgb, Sixteen, &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0]), [1, 2, 3, 255, 4, 5, 6, 255]),
        (plain(Rgba, Eight, &[1, 2, 3, 4, 5, 6, 7, 0]), [1, 2, 3, 4, 5, 6, 7, 0]),
        (plain(Rgba, Sixteen, &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0]), [1, 2, 3, 4, 5, 6, 7, 8]),
        (keyed(Grayscale, &[10, 20], &[0, 20]), [10, 10, 10, 255, 20, 20, 20, 0]),
        (keyed(Rgb, &[1, 2, 3, 4, 5, 6], &[0, 1, 0, 2, 0, 3]), [1, 2, 3, 0, 4, 5, 6, 255]),
        (palette, [4, 5, 6, 255, 1, 2, 3, 7]),
    ];
    for (file, expected) in cases {
        let image = &Gltf::textured(&file).import().images[0];
        assert_eq!((image.width, image.height, &image.rgba[..]), (2, 1, &expected[..]));
    }
}

#[test]
fn a_16_bit_png_keeps_its_low_bytes_unless_it_is_only_colour() {
    let file = png(2, Grayscale, Sixteen, &[10, 200, 20, 19], |_| {});
    let greys = |a: u8, b: u8| [[a, a, a, 255], [b, b, b, 255]].concat();
    let color = used_as("color", &file).import();
    assert_eq!((&color.images[0].rgba, &color.images[0].low_bytes), (&greys(11, 20), &vec![]));
    assert_eq!(color.format_version(), 1);

    let data = Artifact::from_bytes("model.dapple", &used_as("occlusionTexture", &file).import().to_bytes()).unwrap();
    assert_eq!((&data.images[0].rgba, &data.images[0].low_bytes), (&greys(10, 20), &greys(200, 19)));
    let shallow = used_as("occlusionTexture", &png(2, Grayscale, Sixteen, &[10, 10, 20, 20], |_| {})).import();
    assert_eq!((data.format_version(), shallow.format_version()), (3, 1));
    assert_eq!(data.logical_size().bytes - shallow.logical_size().bytes, 4 * 3);

    let mut contents = Contents::clone(&data);
    contents.images[0].low_bytes.pop();
    assert_eq!(Artifact::new(contents).unwrap_err().place(), "contents.images[0].low_bytes.len()");
}

#[test]
fn a_bounded_profile_has_8_bits() {
    let gltf = used_as("occlusionTexture", &png(1, Grayscale, Sixteen, &[10, 200], |_| {}));
    let options = ImportOptions::default().with_profile(Profile::GlbSurface1);
    let mut contents = Contents::clone(&import_bytes("model.glb", &gltf.glb(), &options).unwrap());
    assert_eq!((&contents.images[0].rgba[..], contents.images[0].low_bytes.len()), (&[11, 11, 11, 255][..], 0));
    contents.images[0].low_bytes = vec![1; 4];
    assert_eq!(Artifact::new(contents).unwrap_err().kind(), ErrorKind::Invalid);
}

/// 20×12 texels of one colour.
pub fn jpeg(color: jpeg_encoder::ColorType, texel: &[u8], progressive: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 95);
    encoder.set_progressive(progressive);
    encoder.encode(&texel.repeat(20 * 12), 20, 12, color).unwrap();
    file
}

#[test]
fn jpeg_of_every_colour_type_becomes_rgba_whatever_its_mime_type() {
    use jpeg_encoder::ColorType::{Cmyk, CmykAsYcck, Luma, Rgb};
    let cases: [(_, &[u8], [u8; 4]); 4] = [
        (Luma, &[90], [90, 90, 90, 255]),
        (Rgb, &[200, 100, 30], [200, 100, 30, 255]),
        (Cmyk, &[0, 130, 255, 51], [204, 100, 0, 255]),
        (CmykAsYcck, &[0, 130, 255, 51], [204, 100, 0, 255]),
    ];
    for (color, texel, expected) in cases {
        for progressive in [false, true] {
            let image = &Gltf::textured(&jpeg(color, texel, progressive)).import().images[0];
            assert_eq!((image.width, image.height), (20, 12));
            let close = image.rgba.iter().zip(expected.iter().cycle()).all(|(a, b)| a.abs_diff(*b) <= 3);
            assert!(close, "{color:?}, progressive {progressive}: {:?}", &image.rgba[..4]);
        }
    }
}

/// Noise, so that most of a file is its picture.
fn noise(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..length).map(|_| random.u8(..)).collect()
}

#[track_caller]
fn assert_cut_short(part: &[u8]) {
    let error = Gltf::textured(part).try_import().err().unwrap_or_else(|| panic!("{} bytes opened", part.len()));
    assert!(error.kind() == ErrorKind::Malformed && error.place() == "images[0]", "{error}");
    assert!(error.problem().contains("cut short"), "{error}");
}

#[test]
fn a_jpeg_cut_anywhere_is_refused_and_one_with_a_trailer_is_not() {
    for (progressive, restart_interval) in [(false, 0), (false, 1), (true, 0)] {
        let mut file = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut file, 95);
        encoder.set_progressive(progressive);
        encoder.set_restart_interval(restart_interval);
        // A thumbnail's end is not the file's.
        encoder.add_app_segment(5, jpeg(jpeg_encoder::ColorType::Luma, &[0], false)).unwrap();
        encoder.encode(&noise(24 * 24 * 3), 24, 24, jpeg_encoder::ColorType::Rgb).unwrap();
        (3..file.len()).rev().step_by(7).for_each(|length| assert_cut_short(&file[..length]));

        let whole = Gltf::textured(&file).import();
        file.extend(b"\0\xff\xe1trailer");
        assert_eq!(Gltf::textured(&file).import().images[0].rgba, whole.images[0].rgba);
    }
}

#[test]
fn a_png_cut_anywhere_in_its_texels_is_refused() {
    const CHECKSUMS_AND_END: usize = 20;
    let file = png(64, Rgb, Eight, &noise(64 * 3), |_| {});
    (8..file.len() - CHECKSUMS_AND_END - 8).for_each(|length| assert_cut_short(&file[..length]));
}

#[test]
fn unusable_images_are_refused_only_if_they_are_drawn() {
    let whole = texel([1; 4]);
    let mut huge_claim = jpeg(jpeg_encoder::ColorType::Luma, &[0], false);
    let frame = huge_claim.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    huge_claim[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x40, 0]);
    let cases: [(&[u8], _, _); 6] = [
        (&whole[..45], ErrorKind::Malformed, "cut short"),
        (&huge_claim, ErrorKind::Malformed, "cannot hold 16384x16384"),
        (b"RIFF\0\0\0\0WEBPVP8 ", ErrorKind::Malformed, "cut short"),
        (b"\xabKTX 20\xbb", ErrorKind::Malformed, "cut short"),
        (b"DDS |\0\0\0", ErrorKind::Unsupported, "not PNG, JPEG, WebP or KTX2"),
        (&png(16385, Grayscale, Eight, &[0; 16385], |_| {}), ErrorKind::TooLarge, "16385x1"),
    ];
    for (file, kind, words) in cases {
        let mut gltf = Gltf::textured(file);
        let error = gltf.try_import().unwrap_err();
        assert!(error.kind() == kind && error.place() == "images[0]" && error.problem().contains(words), "{error}");
        gltf.material(serde_json::json!({}));
        assert!(gltf.import().images.is_empty());
    }
}
