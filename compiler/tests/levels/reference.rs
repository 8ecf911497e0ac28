//! Levels in doubles, from the definitions of sRGB and of an area's mean.

use std::array::from_fn;

use dapple_compiler::{Image, Role};
use dapple_shaders::shared::{MIP_BLENDED, MIP_COVERAGE, MIP_NORMAL, MIP_WEIGHTED};
use glam::DVec3;

#[derive(Clone, Copy, Default)]
struct Texel {
    color: DVec3,
    /// For normals, their mean length.
    alpha: f64,
    weight: f64,
}

struct Level {
    size: [i64; 2],
    texels: Vec<Texel>,
}

fn light(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn srgb(light: f64) -> f64 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// Each texel counts by its share, and its colour by its weight too.
fn mean(parts: impl Iterator<Item = (f64, Texel)>) -> Texel {
    let (mut sum, mut plain, mut area) = (Texel::default(), DVec3::ZERO, 0.0);
    for (share, texel) in parts {
        area += share;
        plain += share * texel.color;
        sum.color += share * texel.weight * texel.color;
        sum.alpha += share * texel.alpha;
        sum.weight += share * texel.weight;
    }
    let color = if sum.weight > 0.0 { sum.color / sum.weight } else { plain / area };
    Texel { color, alpha: sum.alpha / area, weight: sum.weight / area }
}

impl Level {
    fn first(image: &Image, role: Role) -> Self {
        let low_bytes = if role.is_srgb() || image.low_bytes.is_empty() { &image.rgba } else { &image.low_bytes };
        let texel = |(high, low): (&[u8], &[u8])| {
            let [red, green, blue, alpha] = from_fn(|it| f64::from(u16::from_be_bytes([high[it], low[it]])) / 65_535.0);
            let color = DVec3::new(red, green, blue);
            match role.kind {
                MIP_NORMAL => Texel { color: 2.0 * color - 1.0, alpha: (2.0 * color - 1.0).length(), weight: 1.0 },
                MIP_COVERAGE if u32::from(high[3]) < role.first_passing => {
                    Texel { color: color.map(light), alpha, weight: 0.0 }
                }
                MIP_WEIGHTED.. => Texel { color: color.map(light), alpha, weight: alpha },
                _ => Texel { color: if role.is_srgb() { color.map(light) } else { color }, alpha, weight: 1.0 },
            }
        };
        let texels = image.rgba.chunks(4).zip(low_bytes.chunks(4)).map(texel).collect();
        Self { size: [image.width.into(), image.height.into()], texels }
    }

    fn places(size: [i64; 2]) -> impl Iterator<Item = [i64; 2]> {
        (0..size[0] * size[1]).map(move |index| [index % size[0], index / size[0]])
    }

    fn at(&self, place: [i64; 2], repeats: [bool; 2]) -> Texel {
        let [x, y] = from_fn(|axis| match repeats[axis] {
            true => place[axis].rem_euclid(self.size[axis]),
            false => place[axis].clamp(0, self.size[axis] - 1),
        });
        self.texels[(y * self.size[0] + x) as usize]
    }

    fn coarser(&self) -> Option<Self> {
        let size = self.size.map(|side| (side / 2).max(1));
        let texel = |place: [i64; 2]| {
            mean(Self::places([3, 3]).map(|offset| {
                let finer: [i64; 2] = from_fn(|axis| 2 * place[axis] + offset[axis]);
                let overlap = |axis: usize| {
                    let start = (place[axis] * self.size[axis]).max(finer[axis] * size[axis]);
                    let end = ((place[axis] + 1) * self.size[axis]).min((finer[axis] + 1) * size[axis]);
                    (end - start).max(0) as f64
                };
                (overlap(0) * overlap(1), self.at(finer, [false; 2]))
            }))
        };
        (size != self.size).then(|| Self { size, texels: Self::places(size).map(texel).collect() })
    }

    fn around(&self, [x, y]: [i64; 2], role: Role, shares: [f64; 9]) -> Texel {
        let texels = Self::places([3, 3]).map(|[column, row]| self.at([x + column - 1, y + row - 1], role.repeats));
        mean(shares.into_iter().zip(texels))
    }
}

/// Every channel of every level, from 0 to 1. A mask's alpha is the plain mean.
pub fn levels(image: &Image, role: Role) -> Vec<Vec<f64>> {
    let levels: Vec<_> = std::iter::successors(Some(Level::first(image, role)), Level::coarser).collect();
    let channels = |index: usize, place: [i64; 2]| {
        let level = &levels[index];
        let mut texel = level.at(place, [false; 2]);
        if role.kind == MIP_NORMAL && index == 0 {
            return (texel.color * 0.5 + 0.5).extend(1.0);
        }
        if role.kind == MIP_NORMAL {
            let mean = level.around(place, role, [1.0, 6.0, 1.0, 6.0, 36.0, 6.0, 1.0, 6.0, 1.0]);
            let of_rounding = if image.low_bytes.is_empty() { 4e-5 } else { 4e-6 };
            let variance = 1.0 - mean.color.length_squared() / mean.alpha.powi(2) - of_rounding;
            let normal = if texel.color.length() > 1.0 / 128.0 { texel.color.normalize() } else { DVec3::Z };
            return (normal * 0.5 + 0.5).extend(1.0 - variance.max(0.0).sqrt());
        }
        if role.kind >= MIP_BLENDED && texel.weight == 0.0 {
            let beside = level.around(place, role, [1.0, 4.0, 1.0, 4.0, 1.0, 4.0, 1.0, 4.0, 1.0]);
            let above = (1..).zip(&levels[index + 1..]).map(|(up, it)| it.at(place.map(|it| it >> up), [false; 2]));
            texel.color = [beside].into_iter().chain(above).find(|it| it.weight > 0.0).unwrap_or(texel).color;
        }
        if role.is_srgb() { texel.color.map(srgb) } else { texel.color }.extend(texel.alpha)
    };
    let level =
        |index: usize| Level::places(levels[index].size).flat_map(|it| channels(index, it).to_array()).collect();
    (0..levels.len()).map(level).collect()
}
