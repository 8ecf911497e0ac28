//! Compact levels, decoded by another crate than those that encode them.

use basisu::fastenc::bc7f::{fast_pack_bc7_auto_rgba, flags};
use dapple_compiler::{Image, Role, TexelFormat, blocks, levels::make};
use dapple_shaders::shared::{MIP_BLENDED, MIP_COLOR, MIP_DATA, MIP_NORMAL};
use glam::Vec3;
use sha2::{Digest, Sha256};

use crate::{alphas, image, mask, speckled};

fn level_size(image: &Image, level: usize) -> [u32; 2] {
    [image.width, image.height].map(|side| (side >> level).max(1))
}

/// Each level, as it was before compression and as it is after.
fn round_trip(image: &Image, role: Role) -> Vec<(Vec<u8>, Vec<u8>)> {
    let compact = make(image, role, true);
    assert_eq!(compact.format, if role.kind == MIP_NORMAL { TexelFormat::Bc5 } else { TexelFormat::Bc7 });
    let decode = if role.kind == MIP_NORMAL { blocks::decode_bc5 } else { blocks::decode_bc7 };
    let plain = make(image, role, false).levels;
    assert_eq!(plain.len(), compact.levels.len());
    let after = compact.levels.iter().enumerate().map(|(level, blocks)| {
        assert_eq!(blocks.len() as u64, compact.format.bytes(level_size(image, level)));
        decode(blocks, level_size(image, level))
    });
    plain.into_iter().zip(after).collect()
}

/// What bc7f alone makes of level 0.
fn guessed(texels: &[u8], size: [u32; 2]) -> Vec<u8> {
    let (texels, width) = (texels.as_chunks().0, size[0] as usize);
    let block = |index: usize| {
        let (first, mut block) = (4 * (index / (width / 4) * width + index % (width / 4)), [0; 16]);
        let texels = std::array::from_fn(|texel| texels[first + texel / 4 * width + texel % 4]);
        fast_pack_bc7_auto_rgba(&mut block, &texels, flags::DEFAULT_PARTIALLY_ANALYTICAL);
        block
    };
    blocks::decode_bc7(&(0..texels.len() / 16).flat_map(block).collect::<Vec<_>>(), size)
}

fn psnr(before: &[u8], after: &[u8], channels: usize) -> f64 {
    let pairs = before.chunks(4).zip(after.chunks(4)).flat_map(|(a, b)| a.iter().zip(b).take(channels));
    let error: f64 = pairs.map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * (before.len() / 4 * channels) as f64 / error).log10()
}

/// Ramps, with noise of up to `grain` steps in each channel.
fn grainy(size: [u32; 2], grain: u32) -> Image {
    let mut random = fastrand::Rng::with_seed(2);
    image(size, |x, y| {
        let [red, green, blue] = [x, y, 200 - x].map(|ramp| (ramp + random.u32(..=grain)) as u8);
        [red, green, blue, 255]
    })
}

#[test]
fn every_texel_of_a_mask_stays_on_its_side_of_the_cutoff() {
    for first_passing in [1, 77, 128, 255] {
        let flips = |before: &[u8], after: &[u8]| {
            alphas(before).zip(alphas(after)).filter(|&(a, b)| (a >= first_passing) != (b >= first_passing)).count()
        };
        for size in [[64, 48], [37, 23]] {
            let levels = round_trip(&speckled(size), mask(first_passing));
            assert!(levels.iter().all(|(before, after)| flips(before, after) == 0), "at {first_passing}");
            if size[0] % 4 == 0 {
                assert!(flips(&levels[0].0, &guessed(&levels[0].0, size)) > 0, "at {first_passing}");
            }
        }
    }
}

#[test]
fn clear_and_opaque_texels_of_a_blend_stay_so() {
    let changes = |before: &[u8], after: &[u8]| {
        alphas(before).zip(alphas(after)).filter(|&(a, b)| matches!(a, 0 | 255) && a != b).count()
    };
    let levels = round_trip(&speckled([64, 48]), Role::plain(MIP_BLENDED));
    assert!(levels.iter().all(|(before, after)| changes(before, after) == 0));
    assert!(changes(&levels[0].0, &guessed(&levels[0].0, [64, 48])) > 0);
}

#[test]
fn an_opaque_image_stays_opaque() {
    for (grain, role) in [(0, Role::plain(MIP_COLOR)), (2, Role::plain(MIP_DATA)), (40, mask(128))] {
        for (_, after) in round_trip(&grainy([61, 64], grain), role) {
            assert!(alphas(&after).all(|alpha| alpha == 255));
        }
    }
}

#[test]
fn colour_reaches_40_db_where_a_guess_falls_short() {
    let (before, after) = &round_trip(&grainy([128, 128], 15), Role::plain(MIP_COLOR))[0];
    let (searched, guessed) = (psnr(before, after, 3), psnr(before, &guessed(before, [128, 128]), 3));
    assert!(guessed < 40.0 && searched >= 40.0, "{guessed} dB became {searched}");
}

#[test]
fn smooth_images_lose_little_at_any_size() {
    for size in [[128, 64], [37, 23], [1, 19], [2, 2], [1, 1]] {
        for kind in [MIP_COLOR, MIP_DATA] {
            let (before, after) = &round_trip(&grainy(size, 1), Role::plain(kind))[0];
            assert!(psnr(before, after, 4) > 48.0, "{size:?}");
        }
    }
}

#[test]
fn sixteen_bits_of_data_are_rounded_to_eight() {
    let deep = Image::from_rgba16(4, 4, &[10 * 257 + 200, 200 * 257 - 200, 100, 65_535].repeat(16));
    assert_eq!(round_trip(&deep, Role::plain(MIP_DATA))[0].1, [11, 199, 0, 255].repeat(16));
}

#[test]
fn normals_are_stored_at_unit_length_with_their_median_variance() {
    let normal =
        |x: u32, y: u32| Vec3::new((x as f32 * 0.2).sin() * 0.5, (y as f32 * 0.13).cos() * 0.4, 1.0).normalize();
    let of_length = |length: f32| {
        image([61, 64], |x, y| (normal(x, y) * length).extend(1.0).to_array().map(|it| (it * 127.5 + 128.0) as u8))
    };
    let (short, role) = (of_length(0.8), Role::plain(MIP_NORMAL));
    let (levels, spread) = (round_trip(&short, role), make(&short, role, true).normals);
    assert!(psnr(&of_length(1.0).rgba, &levels[0].1, 2) > 47.0);
    assert!(psnr(&levels[1].0, &levels[1].1, 2) > 42.0);
    for (level, (before, _)) in levels.iter().enumerate() {
        let mut sorted: Vec<_> = alphas(before).collect();
        sorted.sort_unstable();
        assert_eq!(u32::from(spread.alphas[level]), sorted[(sorted.len() - 1) / 2]);
    }
    assert!(spread.alphas[0] == 255 && spread.alphas[4] < 200);
}

/// A change of the digest changes compact files, and is right only if the encoders were meant to change.
#[test]
fn the_bytes_are_the_same_on_any_machine_and_number_of_threads() {
    let uses = [
        (grainy([128, 128], 15), Role::plain(MIP_COLOR)),
        (speckled([131, 90]), mask(128)),
        (speckled([131, 90]), Role::plain(MIP_NORMAL)),
    ];
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let bytes = pool.install(|| uses.each_ref().map(|(image, role)| make(image, *role, true).levels.concat()));
        assert_eq!(Sha256::digest(bytes.concat())[..8], [122, 47, 15, 19, 208, 17, 160, 16]);
    }
}
