//! sRGB and the tone-mapping curves, in the forms in which they were published.

use dapple::Tonemap;
use glam::{Mat3, Vec3};

/// A texel's colour channels, from 0 to 1.
pub fn channels([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::new(red.into(), green.into(), blue.into()) / 255.0
}

pub fn bytes(channels: Vec3, alpha: f32) -> [u8; 4] {
    channels.extend(alpha).to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}

pub fn linear_from_srgb(color: Vec3) -> Vec3 {
    color.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

pub fn srgb_from_linear(color: Vec3) -> Vec3 {
    color.map(|c| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
}

/// A pixel's linear colour.
pub fn linear(pixel: [u8; 4]) -> Vec3 {
    linear_from_srgb(channels(pixel))
}

pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The opaque pixel that shows this linear colour.
pub fn pixel(color: Vec3) -> [u8; 4] {
    bytes(srgb_from_linear(color), 1.0)
}

pub fn tonemap(curve: Tonemap, color: Vec3) -> Vec3 {
    match curve {
        Tonemap::Neutral => neutral(color),
        Tonemap::Aces => aces(color / 0.6),
        Tonemap::Agx => agx(color),
        _ => color,
    }
}

/// Khronos PBR Neutral.
fn neutral(color: Vec3) -> Vec3 {
    let (start_compression, desaturation) = (0.8 - 0.04, 0.15);
    let x = color.min_element();
    let color = color - if x < 0.08 { x - 6.25 * x * x } else { 0.04 };
    let peak = color.max_element();
    if peak < start_compression {
        return color;
    }
    let d = 1.0 - start_compression;
    let new_peak = 1.0 - d * d / (peak + d - start_compression);
    let g = 1.0 - 1.0 / (desaturation * (peak - new_peak) + 1.0);
    (color * new_peak / peak).lerp(Vec3::splat(new_peak), g)
}

/// Stephen Hill's fit.
fn aces(color: Vec3) -> Vec3 {
    let input = [[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]];
    let output = [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]];
    let fit = |v: f32| (v * (v + 0.024_578_6) - 0.000_090_537) / (v * (0.983_729 * v + 0.432_951) + 0.238_081);
    by_rows(output, by_rows(input, color).map(fit))
}

/// Benjamin Wrensch's minimal AgX, with no look.
fn agx(color: Vec3) -> Vec3 {
    let inset = [[0.84248, 0.07843, 0.07922], [0.04233, 0.87847, 0.07917], [0.04238, 0.07843, 0.87914]];
    let outset = [[1.19688, -0.09802, -0.09903], [-0.05290, 1.15190, -0.09896], [-0.05297, -0.09804, 1.15107]];
    let (least, most) = (-12.47393, 4.026_069);
    let contrast = |value: f32| {
        let x = (value.log2().clamp(least, most) - least) / (most - least);
        (0..).zip([-0.00232, 0.1191, 0.4298, -6.868, 31.96, -40.14, 15.5]).map(|(power, k)| k * x.powi(power)).sum()
    };
    by_rows(outset, by_rows(inset, color).map(contrast)).max(Vec3::ZERO).powf(2.2)
}

fn by_rows(rows: [[f32; 3]; 3], vector: Vec3) -> Vec3 {
    Mat3::from_cols_array_2d(&rows).transpose() * vector
}
