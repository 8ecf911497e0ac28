//! Uncompressed levels.

use dapple_compiler::{Image, Role, TexelFormat, levels::make};
use dapple_shaders::shared::{MIP_BLENDED, MIP_COLOR, MIP_COVERAGE, MIP_DATA, MIP_NORMAL, MIP_WEIGHTED};

use crate::{alphas, image, mask, reference, speckled};

const SIZES: [[u32; 2]; 9] = [[128, 64], [37, 23], [301, 203], [100, 7], [16_383, 3], [1, 19], [21, 1], [2, 2], [1, 1]];

/// In steps of the format that is stored.
fn largest_miss(image: &Image, role: Role, wanted_role: Role) -> f64 {
    let (made, wanted) = (make(image, role, false), reference::levels(image, wanted_role));
    assert_eq!(made.levels.len(), wanted.len());
    let mut largest: f64 = 0.0;
    for (made_level, wanted) in made.levels.iter().zip(wanted) {
        let (values, top): (Vec<f64>, _) = match made.format {
            TexelFormat::Rgba16 => {
                (made_level.chunks(2).map(|it| u16::from_le_bytes([it[0], it[1]]).into()).collect(), 65_535.0)
            }
            _ => (made_level.iter().map(|&it| it.into()).collect(), 255.0),
        };
        assert_eq!(values.len(), wanted.len());
        for (index, (value, wanted)) in values.into_iter().zip(wanted).enumerate() {
            if role.kind != MIP_COVERAGE || index % 4 != 3 {
                largest = largest.max((value - wanted * top).abs());
            }
        }
    }
    largest
}

#[test]
fn every_role_is_its_exact_value_rounded() {
    let repeating = |role, repeats| Role { repeats, ..role };
    let plain = [MIP_DATA, MIP_NORMAL, MIP_COLOR, MIP_WEIGHTED, MIP_BLENDED].map(Role::plain);
    let painted = [repeating(Role::plain(MIP_BLENDED), [true, false]), repeating(mask(128), [false, true]), mask(255)];
    for (image, role) in
        SIZES.map(speckled).iter().flat_map(|it| plain.iter().chain(&painted).map(move |role| (it, role)))
    {
        let miss = largest_miss(image, *role, *role);
        assert!(miss < 0.51, "{role:?} at {}×{} misses by {miss}", image.width, image.height);
    }
    for pair in plain.windows(2) {
        assert!(largest_miss(&speckled([37, 23]), pair[0], pair[1]) > 10.0);
    }
}

#[test]
fn data_and_normals_keep_16_bits_and_colour_takes_8() {
    for size in SIZES {
        let mut random = fastrand::Rng::with_seed(1);
        // As normals they never cancel, which would magnify any rounding.
        let texel = |_| [random.u16(..), random.u16(..), random.u16(50_000..), random.u16(..)];
        let deep = Image::from_rgba16(size[0], size[1], &(0..size[0] * size[1]).flat_map(texel).collect::<Vec<_>>());
        for (kind, format) in
            [(MIP_DATA, TexelFormat::Rgba16), (MIP_NORMAL, TexelFormat::Rgba16), (MIP_COLOR, TexelFormat::Rgba8)]
        {
            assert_eq!(make(&deep, Role::plain(kind), false).format, format);
            let miss = largest_miss(&deep, Role::plain(kind), Role::plain(kind));
            assert!(miss < 0.6, "role {kind} at {size:?} misses by {miss}");
        }
    }
}

#[test]
fn one_colour_stays_itself_at_every_level() {
    for byte in 0..=255 {
        for kind in [MIP_DATA, MIP_COLOR, MIP_BLENDED] {
            let made = make(&image([6, 5], |_, _| [byte; 4]), Role::plain(kind), false);
            assert_eq!(made.levels.concat(), [byte; 4 * (30 + 6 + 1)]);
        }
    }
}

#[test]
fn one_faint_texel_colours_every_hidden_one() {
    let speck = image([1023, 1024], |x, y| if [x, y] == [700, 3] { [200, 100, 50, 1] } else { [0; 4] });
    let made = make(&speck, Role::plain(MIP_BLENDED), false).levels.concat();
    assert!(made.chunks(4).all(|texel| texel[..3] == [200, 100, 50]));
}

#[test]
fn a_mask_keeps_its_coverage_where_averages_lose_it() {
    let stripes = image([128, 128], |x, _| [255, 255, 255, if x % 4 == 0 { 255 } else { 0 }]);
    for (image, first_passing) in [(stripes, 128), (speckled([301, 203]), 200), (speckled([128, 64]), 30)] {
        let keeps_coverage = |role| {
            let count = |texels: &[u8]| alphas(texels).filter(|&alpha| alpha >= first_passing).count() as f64;
            make(&image, role, false).levels.iter().all(|level| {
                let wanted = count(&image.rgba) * level.len() as f64 / image.rgba.len() as f64;
                (count(level) - wanted).abs() <= 1.0 + 0.01 * (level.len() / 4) as f64
            })
        };
        assert!(keeps_coverage(mask(first_passing)));
        assert!(!keeps_coverage(Role::plain(MIP_WEIGHTED)));
    }
}

#[test]
fn levels_that_came_compressed_are_kept() {
    let mut image = image([4, 4], |_, _| [0; 4]);
    // Mode 6, with every channel of both ends at 128 but blue, at 192: normals of half the length.
    let block = [64u128, 64, 64, 64, 96, 96, 127, 127].iter().rev().fold(0, |bits, end| bits << 7 | end) << 7 | 64;
    (image.rgba, image.bc7_levels) = (Vec::new(), vec![block.to_le_bytes().to_vec(); 2]);
    for is_compact in [false, true] {
        let made = make(&image, Role::plain(MIP_DATA), is_compact);
        assert_eq!((made.format, &made.levels), (TexelFormat::Bc7, &image.bc7_levels));
        assert!((f32::from_bits(made.normals.shortest_bits) - 0.506).abs() < 0.001);
    }
}
