//! Mip levels, each texel the mean of the area that it covers in the level before.

use glam::Vec3;

use super::color;
use crate::Bitmap;

#[derive(Clone, Copy, PartialEq)]
pub enum Averaging {
    /// In linear light, weighted by alpha.
    WeightedLight,
    /// In linear light.
    Light,
    /// As vectors, then renormalised.
    Directions,
    /// The bytes as they are.
    Numbers,
}

#[derive(Clone, Copy)]
struct Texel {
    color: Vec3,
    alpha: f32,
}

/// Every level, from the image itself down to one texel.
pub fn levels(image: &Bitmap, averaging: Averaging) -> Vec<Bitmap> {
    let is_light = matches!(averaging, Averaging::WeightedLight | Averaging::Light);
    let decode = |&texel: &[u8; 4]| Texel {
        color: if is_light { color::linear_from_srgb(color::channels(texel)) } else { color::channels(texel) },
        alpha: f32::from(texel[3]) / 255.0,
    };
    let encode = |texel: &Texel| match averaging {
        Averaging::Directions => color::bytes((texel.color * 2.0 - 1.0).normalize() * 0.5 + 0.5, texel.alpha),
        Averaging::Numbers => color::bytes(texel.color, texel.alpha),
        _ => color::bytes(color::srgb_from_linear(texel.color), texel.alpha),
    };
    let mut levels = vec![image.clone()];
    let (mut size, mut texels) = ([image.width, image.height], image.pixels.iter().map(decode).collect::<Vec<_>>());
    while size != [1, 1] {
        let [width, height] = size.map(|side| (side / 2).max(1));
        let mean = |index: u32| {
            let covered = overlaps(index / width, height, size[1]).flat_map(|(y, down)| {
                overlaps(index % width, width, size[0]).map(move |(x, across)| (y * size[0] + x, across * down))
            });
            mean(covered.map(|(finer, share)| (texels[finer as usize], share)), averaging)
        };
        texels = (0..width * height).map(mean).collect();
        size = [width, height];
        levels.push(Bitmap { width, height, pixels: texels.iter().map(encode).collect() });
    }
    levels
}

/// The finer texels under texel `index` of `count` along one axis, and their shares of it.
fn overlaps(index: u32, count: u32, finer_count: u32) -> impl Iterator<Item = (u32, f32)> {
    // In these units a texel is `finer_count` long, and a finer one `count`.
    let (start, end) = (index * finer_count, (index + 1) * finer_count);
    (start / count..end.div_ceil(count)).map(move |finer| {
        (finer, (end.min((finer + 1) * count) - start.max(finer * count)) as f32 / finer_count as f32)
    })
}

fn mean(texels: impl Iterator<Item = (Texel, f32)>, averaging: Averaging) -> Texel {
    let (mut plain, mut weighted, mut alpha) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    for (texel, share) in texels {
        plain += texel.color * share;
        weighted += texel.color * texel.alpha * share;
        alpha += texel.alpha * share;
    }
    Texel { color: if averaging == Averaging::WeightedLight && alpha > 0.0 { weighted / alpha } else { plain }, alpha }
}
