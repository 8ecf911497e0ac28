//! An image's levels before they are rounded. The twin of `mip.glsl` and `mip_average.comp`.

use std::array::from_fn;

use dapple_shaders::shared::{MIP_COLOR, MIP_COVERAGE, MIP_DATA, MIP_NORMAL, MIP_WEIGHTED, MipTexel};

use super::arithmetic::{BYTE_STEP, direction, length_squared, light_from_srgb, quotient, root};
use crate::{Image, Role};

/// A weight is an 8-bit alpha with this many bits for fractions, so that four of them add up in 32.
const WEIGHT_BITS: u32 = 22;

/// Level 0, as a role reads it.
pub(super) struct Source<'a> {
    pub size: [u32; 2],
    pub role: Role,
    pub texels: &'a [[u8; 4]],
    low_bytes: &'a [[u8; 4]],
}

impl<'a> Source<'a> {
    pub fn new(image: &'a Image, role: Role) -> Self {
        let low_bytes = if role.is_srgb() { &[] } else { image.low_bytes.as_chunks().0 };
        Self { size: [image.width, image.height], role, texels: image.rgba.as_chunks().0, low_bytes }
    }

    pub fn has_16_bits(&self) -> bool {
        !self.low_bytes.is_empty()
    }

    pub fn level_count(&self) -> usize {
        self.size[0].max(self.size[1]).ilog2() as usize + 1
    }

    pub fn level_size(&self, level: usize) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// Whether a texel passes the material's alpha test.
    pub fn passes(&self, texel: [u8; 4]) -> bool {
        u32::from(texel[3]) >= self.role.first_passing
    }

    /// From 0 to `ONE`, without sRGB decoding.
    #[inline(always)]
    pub fn value(&self, index: usize) -> [u32; 4] {
        let high = self.texels[index].map(u32::from);
        let low = self.low_bytes.get(index).map_or(high, |low| low.map(u32::from));
        from_fn(|channel| high[channel] << 16 | low[channel] << 8)
    }

    #[inline(always)]
    fn data(&self, index: usize) -> MipTexel {
        let [red, green, blue, alpha] = self.value(index);
        MipTexel { color: [red, green, blue], alpha, weight: 0 }
    }

    #[inline(always)]
    fn normal(&self, index: usize) -> MipTexel {
        let data = self.data(index);
        MipTexel { alpha: root(length_squared(direction(data.color))), ..data }
    }

    #[inline(always)]
    fn color(&self, index: usize) -> MipTexel {
        let [red, green, blue, alpha] = self.texels[index];
        let color = [light_from_srgb(red), light_from_srgb(green), light_from_srgb(blue)];
        MipTexel { color, alpha: u32::from(alpha) * BYTE_STEP, weight: 0 }
    }

    #[inline(always)]
    pub fn weighted(&self, index: usize) -> MipTexel {
        let texel = self.texels[index];
        let is_cut = self.role.kind == MIP_COVERAGE && !self.passes(texel);
        MipTexel { weight: if is_cut { 0 } else { u32::from(texel[3]) << WEIGHT_BITS }, ..self.color(index) }
    }

    /// Level 1 onwards.
    pub fn averages(&self) -> Vec<Vec<MipTexel>> {
        let mut levels: Vec<Vec<MipTexel>> = Vec::new();
        for level in 1..self.level_count() {
            let finer_size = self.level_size(level - 1);
            levels.push(match (levels.last(), self.role.kind) {
                (Some(finer), _) => halve(finer_size, |index| finer[index]),
                (None, MIP_DATA) => halve(finer_size, |index| self.data(index)),
                (None, MIP_NORMAL) => halve(finer_size, |index| self.normal(index)),
                (None, MIP_COLOR) => halve(finer_size, |index| self.color(index)),
                (None, MIP_WEIGHTED..) => halve(finer_size, |index| self.weighted(index)),
            });
        }
        levels
    }
}

/// The level after one of this size. A texel averages exactly the area that it covers, so odd sizes lose nothing.
fn halve(finer_size: [u32; 2], finer: impl Fn(usize) -> MipTexel) -> Vec<MipTexel> {
    let [width, height] = finer_size.map(|side| (side / 2).max(1));
    let pitch = finer_size[0] as usize;
    let mut texels = Vec::with_capacity(width as usize * height as usize);
    for y in 0..height {
        let first = |x| 2 * (y as usize * pitch + x as usize);
        if finer_size.iter().all(|side| side % 2 == 0) {
            texels.extend(
                (0..width)
                    .map(first)
                    .map(|it| average_of_four([finer(it), finer(it + 1), finer(it + pitch), finer(it + pitch + 1)])),
            );
        } else {
            let down = shares(y, finer_size[1]);
            texels.extend((0..width).map(|x| {
                average_of_nine(shares(x, finer_size[0]), down, |column, row| finer(first(x) + row * pitch + column))
            }));
        }
    }
    texels
}

/// How much of each of the three finer texels from 2 × `index` lies under this one, along one axis.
fn shares(index: u32, finer_size: u32) -> [u32; 3] {
    match finer_size {
        1 => [1, 0, 0],
        _ if finer_size.is_multiple_of(2) => [1, 1, 0],
        _ => [finer_size / 2 - index, finer_size / 2, index + 1],
    }
}

/// What [`average_of_nine`] gives where both sides are even.
#[inline(always)]
fn average_of_four([a, b, c, d]: [MipTexel; 4]) -> MipTexel {
    let weight = a.weight + b.weight + c.weight + d.weight;
    let plain = |channel: usize| (a.color[channel] + b.color[channel] + c.color[channel] + d.color[channel] + 2) / 4;
    let weighted = |channel: usize| {
        let term = |it: MipTexel| u64::from(it.weight) * u64::from(it.color[channel]);
        quotient(term(a) + term(b) + term(c) + term(d), weight.into())
    };
    let is_plain = a.weight == b.weight && a.weight == c.weight && a.weight == d.weight;
    MipTexel {
        color: if is_plain { [plain(0), plain(1), plain(2)] } else { [weighted(0), weighted(1), weighted(2)] },
        alpha: (a.alpha + b.alpha + c.alpha + d.alpha + 2) / 4,
        weight: weight.div_ceil(4),
    }
}

fn average_of_nine(across: [u32; 3], down: [u32; 3], finer: impl Fn(usize, usize) -> MipTexel) -> MipTexel {
    let area = u64::from(across.iter().sum::<u32>() * down.iter().sum::<u32>());
    // Weights lose what would overflow their products with colours. They round up, so nothing visible becomes hidden.
    let dropped_bits = area.ilog2().saturating_sub(2);
    let (mut plain, mut weighted) = ([0; 3], [0; 3]);
    let (mut alpha, mut weight, mut short_weight) = (0, 0, 0);
    for (row, down) in down.into_iter().enumerate().filter(|it| it.1 > 0) {
        for (column, across) in across.into_iter().enumerate().filter(|it| it.1 > 0) {
            let (share, texel) = (u64::from(across * down), finer(column, row));
            let own_weight = share * u64::from(texel.weight);
            let short = (own_weight + (1 << dropped_bits) - 1) >> dropped_bits;
            for (channel, value) in texel.color.into_iter().enumerate() {
                plain[channel] += share * u64::from(value);
                weighted[channel] += short * u64::from(value);
            }
            alpha += share * u64::from(texel.alpha);
            weight += own_weight;
            short_weight += short;
        }
    }
    let (sums, total) = if weight > 0 { (weighted, short_weight) } else { (plain, area) };
    MipTexel {
        color: sums.map(|sum| quotient(sum, total)),
        alpha: quotient(alpha, area),
        weight: weight.div_ceil(area) as u32,
    }
}
