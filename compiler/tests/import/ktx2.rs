//! KTX2 images in each kind of format, and the fallbacks of images that are broken.

use dapple_compiler::{Artifact, ErrorKind, Image};
use ktx2::{Format, SupercompressionScheme, dfd};
use serde_json::json;

use crate::builder::{Gltf, ktx2 as uastc, texel, warnings};
use crate::compression::{webp, with_alternative};

/// A square image.
#[derive(Clone)]
struct File {
    format: Format,
    side: u32,
    levels: Vec<Vec<u8>>,
    scheme: Option<SupercompressionScheme>,
    swizzle: Option<&'static str>,
}

impl File {
    /// Four texels a side, with this texel or block throughout.
    fn of(format: Format, unit: &[u8]) -> Self {
        let count = if format!("{format:?}").ends_with("BLOCK") { 1 } else { 16 };
        Self { format, side: 4, levels: vec![unit.repeat(count)], scheme: None, swizzle: None }
    }

    fn bytes(&self) -> Vec<u8> {
        let (basic, type_size) = dfd::Basic::from_format(self.format).unwrap();
        let sized = |bytes: Vec<u8>, more: usize| [&((bytes.len() + more) as u32).to_le_bytes()[..], &bytes].concat();
        let descriptor = sized(dfd::Block::Basic(basic).to_vec(), 4);
        let keys = self.swizzle.map_or(Vec::new(), |it| sized(format!("KTXswizzle\0{it}\0").into(), 0));
        let (count, scheme) = (self.levels.len() as u32, self.scheme.map_or(0, |it| it.value()));
        let (descriptor_at, keys_at) = (80 + 24 * count, 80 + 24 * count + descriptor.len() as u32);
        let mut words = vec![self.format.value(), type_size, self.side, self.side, 0, 0, 1, count, scheme];
        words.extend([descriptor_at, descriptor.len() as u32, keys_at, keys.len() as u32, 0, 0, 0, 0]);
        let mut rest = [descriptor, keys].concat();
        for level in &self.levels {
            let packed = self.pack(level);
            words.extend([descriptor_at + rest.len() as u32, 0, packed.len() as u32, 0, level.len() as u32, 0]);
            rest.extend(packed);
        }
        [&ktx2::MAGIC[..], bytemuck::cast_slice(&words), &rest].concat()
    }

    fn pack(&self, level: &[u8]) -> Vec<u8> {
        match self.scheme {
            // A frame of one raw block.
            Some(SupercompressionScheme::Zstandard) => {
                [b"\x28\xb5\x2f\xfd\0\x20", &((level.len() as u32) << 3 | 1).to_le_bytes()[..3], level].concat()
            }
            Some(_) => miniz_oxide::deflate::compress_to_vec_zlib(level, 6),
            None => level.to_vec(),
        }
    }
}

pub fn used_as(slot: &str, file: &[u8]) -> Gltf {
    let mut gltf = Gltf::textured(file);
    gltf.material(match slot {
        "color" => json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
        "blend" => json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
        _ => json!({slot: {"index": 0}}),
    });
    gltf
}

fn image(slot: &str, file: &[u8]) -> Image {
    used_as(slot, file).import().images[0].clone()
}

fn words<const N: usize>(values: [u16; N]) -> Vec<u8> {
    values.into_iter().flat_map(u16::to_le_bytes).collect()
}

/// A block in mode 6, all of one colour. Its channels must be odd.
fn bc7(color: [u8; 4]) -> Vec<u8> {
    let ends: u128 = (0..8).map(|index| u128::from(color[index / 2] >> 1) << (7 + 7 * index)).sum();
    (ends | 0x40 | 3 << 63).to_le_bytes().into()
}

fn bc4(value: u8) -> [u8; 8] {
    [value, value, 0, 0, 0, 0, 0, 0]
}

#[test]
fn every_kind_of_format_gives_its_colour() {
    // The first end is magenta, and the last index is nothing if the second end is not below it.
    let (magenta, nothing) = ([0x1f, 0xf8, 0, 0, 0, 0, 0, 0], [0, 0, 0x1f, 0xf8, 255, 255, 255, 255]);
    // Mode 11 has two ends of three ten-bit channels; 495 unpacks to 1, and 462 to a half.
    let bc6 = (3u128 | 495 << 5 | 462 << 15).to_le_bytes();
    let cases: [(Format, &[u8], [u8; 4]); 17] = [
        (Format::R8_UNORM, &[9], [9, 9, 9, 255]),
        (Format::R8G8_UNORM, &[1, 2], [1, 2, 0, 255]),
        (Format::R8G8B8_SRGB, &[1, 2, 3], [1, 2, 3, 255]),
        (Format::R8G8B8A8_SRGB, &[1, 2, 3, 4], [1, 2, 3, 4]),
        (Format::B8G8R8A8_UNORM, &[1, 2, 3, 4], [3, 2, 1, 4]),
        (Format::R8G8B8A8_SNORM, &[129, 64, 127, 128], [0, 192, 255, 0]),
        (Format::R16G16B16_UNORM, &words([257, 2700, 65535]), [1, 11, 255, 255]),
        (Format::R16G16B16A16_SFLOAT, &words([0x3800, 0x4400, 0x7e00, 0x3400]), [188, 255, 0, 64]),
        (Format::R32_SFLOAT, &0.5f32.to_le_bytes(), [188, 188, 188, 255]),
        (Format::BC1_RGB_SRGB_BLOCK, &nothing, [0, 0, 0, 255]),
        (Format::BC1_RGBA_SRGB_BLOCK, &nothing, [0; 4]),
        (Format::BC2_UNORM_BLOCK, &[[0x33; 8], magenta].concat(), [255, 0, 255, 0x33]),
        (Format::BC3_SRGB_BLOCK, &[bc4(77), magenta].concat(), [255, 0, 255, 77]),
        (Format::BC4_UNORM_BLOCK, &bc4(77), [77, 77, 77, 255]),
        (Format::BC5_SNORM_BLOCK, &[bc4(129), bc4(64)].concat(), [0, 192, 0, 255]),
        (Format::BC6H_UFLOAT_BLOCK, &bc6, [255, 188, 0, 255]),
        (Format::BC7_SRGB_BLOCK, &bc7([1, 33, 201, 99]), [1, 33, 201, 99]),
    ];
    for (format, unit, expected) in cases {
        for scheme in [None, Some(SupercompressionScheme::Zstandard), Some(SupercompressionScheme::ZLIB)] {
            let image = image("color", &File { scheme, ..File::of(format, unit) }.bytes());
            assert_eq!((image.rgba, image.low_bytes), (expected.repeat(16), vec![]), "{format:?}, {scheme:?}");
        }
    }
}

#[test]
fn data_keeps_16_bits_and_a_swizzle_is_followed() {
    let file = File { swizzle: Some("rrrg"), ..File::of(Format::R16G16_UNORM, &words([0x1234, 0xabcd])) };
    let image = image("occlusionTexture", &file.bytes());
    assert_eq!(
        (&image.rgba[..4], &image.low_bytes[..4]),
        (&[0x12, 0x12, 0x12, 0xab][..], &[0x34, 0x34, 0x34, 0xcd][..])
    );
}

/// The channel type of a UASTC file's one sample.
fn with_channels(mut file: Vec<u8>, channel_type: u8) -> Vec<u8> {
    let descriptor_at = usize::from(file[48]);
    file[descriptor_at + 31] = channel_type;
    file
}

#[test]
fn two_channels_are_red_and_green_and_normals_get_a_third() {
    // X is 0.6, so Z is 0.8.
    let (x, y, z) = (204, 128, 229);
    let grey_and_alpha = with_channels(uastc(8, &[[x, x, x, y]; 2]), 5);
    let files = [
        File::of(Format::R8G8_UNORM, &[x, y]).bytes(),
        File::of(Format::BC5_UNORM_BLOCK, &[bc4(x), bc4(y)].concat()).bytes(),
        with_channels(uastc(8, &[[x, y, 0, 255]]), 6),
        grey_and_alpha.clone(),
    ];
    for file in files {
        assert_eq!(image("occlusionTexture", &file).rgba[..4], [x, y, 0, 255]);
        assert_eq!(image("normalTexture", &file).rgba[..4], [x, y, z, 255]);
    }
    assert_eq!(image("color", &grey_and_alpha).bc7_levels.len(), 2);
}

#[test]
fn bc7_levels_are_kept_unless_a_cutout_hides_another_colour() {
    let (green, hidden_green, hidden_magenta) = ([41, 181, 61, 255], [45, 171, 61, 1], [255, 1, 255, 1]);
    let file = |hidden| {
        let levels = vec![[bc7(green), bc7(hidden)].concat().repeat(2), bc7(green)];
        File { side: 8, levels, ..File::of(Format::BC7_SRGB_BLOCK, &[]) }
    };
    for (slot, hidden) in [("color", hidden_magenta), ("blend", hidden_green)] {
        assert_eq!(image(slot, &file(hidden).bytes()).bc7_levels, file(hidden).levels);
    }
    let decoded = image("blend", &file(hidden_magenta).bytes());
    assert_eq!((&decoded.rgba[12..20], decoded.bc7_levels.len()), (&[41, 181, 61, 255, 255, 1, 255, 0][..], 0));
}

#[test]
fn what_is_left_is_refused_for_what_it_is() {
    let sound = File::of(Format::R8G8B8A8_SRGB, &[1; 4]);
    let changed = |at: usize, byte| {
        let mut file = sound.bytes();
        file[at] = byte;
        file
    };
    let too_long = |scheme| File { scheme: Some(scheme), levels: vec![vec![0; 4096]], ..sound.clone() }.bytes();
    for (file, kind, words) in [
        (File::of(Format::ASTC_4x4_SRGB_BLOCK, &[0; 16]).bytes(), ErrorKind::Unsupported, "ASTC_4x4_SRGB_BLOCK"),
        (changed(36, 6), ErrorKind::Unsupported, "cube map"),
        (changed(44, 9), ErrorKind::Unsupported, "Zstandard or zlib"),
        (changed(22, 1), ErrorKind::TooLarge, "65540x4"),
        (changed(20, 5), ErrorKind::Malformed, "64 bytes, not 80"),
        (too_long(SupercompressionScheme::Zstandard), ErrorKind::Malformed, "level 0"),
        (too_long(SupercompressionScheme::ZLIB), ErrorKind::Malformed, "level 0"),
    ] {
        let error = Gltf::textured(&file).try_import().unwrap_err();
        assert!(error.kind() == kind && error.place() == "images[0]" && error.problem().contains(words), "{error}");
    }
}

#[test]
fn damage_gives_an_image_or_a_refusal_of_it() {
    let mut random = fastrand::Rng::with_seed(3);
    let levels = vec![bc7([1; 4]).repeat(4), bc7([3; 4])];
    let sound = [
        File {
            swizzle: Some("rg01"),
            scheme: Some(SupercompressionScheme::ZLIB),
            ..File::of(Format::R16G16_SFLOAT, &[7; 4])
        },
        File {
            side: 8,
            levels,
            scheme: Some(SupercompressionScheme::Zstandard),
            ..File::of(Format::BC7_SRGB_BLOCK, &[])
        },
        File::of(Format::BC5_UNORM_BLOCK, &[9; 16]),
    ];
    for round in 0..900 {
        let mut file = sound[round % sound.len()].bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..file.len());
            file[at] = random.u8(..) >> random.u32(..8);
        }
        if let Err(error) = used_as(["blend", "normalTexture"][round % 2], &file).try_import() {
            assert!(error.place() == "images[0]" && !error.problem().contains("decoder failed"), "{round}: {error}");
        }
    }
}

fn drawn(artifact: &Artifact) -> &[u8] {
    &artifact.images[artifact.materials[0].base_color_map.unwrap().image as usize].rgba
}

#[test]
fn a_sound_fallback_is_drawn_in_place_of_a_broken_image() {
    let (whole, sound) = (uastc(8, &[[9; 4]]), webp(&[1, 2, 3, 4, 5, 6, 7, 8]));
    let wrong_length = File { side: 5, ..File::of(Format::R8_UNORM, &[1]) };
    let basis = |file: &[u8]| with_alternative("KHR_texture_basisu", file);
    for gltf in [
        basis(&whole[..whole.len() - 1]),
        basis(&wrong_length.bytes()),
        basis(&File::of(Format::ETC2_R8G8B8_SRGB_BLOCK, &[0; 8]).bytes()),
        basis(&whole).with("/images/1", json!({"uri": "absent.ktx2"})),
        basis(&whole).with("/textures/0/extensions/KHR_texture_basisu/source", json!(7)),
        with_alternative("EXT_texture_webp", &sound[..sound.len() - 6]),
    ] {
        let artifact = gltf.import();
        assert_eq!(drawn(&artifact), [0; 4]);
        assert!(warnings(&artifact).contains("textures[0]: its fallback is drawn"), "{}", warnings(&artifact));

        let error = gltf.with("/images/0", json!({"uri": "data:,"})).try_import().unwrap_err();
        assert!(!error.place().starts_with("images[0]"), "{error}");
    }
}

#[test]
fn textures_that_share_a_broken_image_keep_their_own_fallbacks() {
    let mut gltf = with_alternative("KHR_texture_basisu", b"broken");
    let other = gltf.texture(&texel([5; 4]));
    gltf.json["textures"][other]["extensions"] = gltf.json["textures"][0]["extensions"].clone();
    gltf.json["materials"][0]["emissiveTexture"] = json!({"index": other});
    let artifact = gltf.import();
    let emitted = &artifact.images[artifact.materials[0].emissive_map.unwrap().image as usize].rgba;
    assert_eq!((drawn(&artifact), &emitted[..], artifact.warnings.len()), (&[0; 4][..], &[5; 4][..], 1));
}
