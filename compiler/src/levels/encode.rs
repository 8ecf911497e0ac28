//! Rounds levels to their format. It also bleeds colour into transparent texels, rescales a mask's alpha, and stores a
//! normal map's variance. The twin of `mip_encode.comp`.

use std::borrow::Cow;

use dapple_shaders::shared::{MIP_BLENDED, MIP_COVERAGE, MIP_DATA, MIP_NORMAL, MipTexel};

use super::{
    arithmetic::{BYTE_STEP, ONE, direction, length_squared, quotient, root, srgb_from_light},
    average::Source,
    coverage::Threshold,
};

/// Every level, tightly packed.
pub(super) fn levels<'a>(source: &Source<'a>) -> Vec<Cow<'a, [u8]>> {
    let mut chain = Chain { source, averages: source.averages() };
    let passing =
        (source.role.kind == MIP_COVERAGE).then(|| source.texels.iter().filter(|it| source.passes(**it)).count());
    let mut levels: Vec<_> = (1..source.level_count()).map(|level| chain.level(level, passing).into()).collect();
    // Level 0 needs few of the averages, which are as large as it is.
    let unneeded = if source.role.kind >= MIP_BLENDED { 0 } else { chain.averages.len() };
    chain.averages.drain(..unneeded);
    levels.insert(0, chain.first_level());
    levels
}

struct Chain<'a, 'b> {
    source: &'b Source<'a>,
    /// From level 1 on.
    averages: Vec<Vec<MipTexel>>,
}

impl<'a> Chain<'a, '_> {
    fn first_level(&self) -> Cow<'a, [u8]> {
        let source = self.source;
        let is_normal = source.role.kind == MIP_NORMAL;
        if source.has_16_bits() {
            return Cow::Owned(self.pack(0, |index, _| {
                let [red, green, blue, alpha] = source.value(index).map(|it| it >> 8);
                [red, green, blue, if is_normal { self.largest() } else { alpha }]
            }));
        }
        let mut texels = Cow::Borrowed(source.texels);
        if is_normal {
            texels = source.texels.iter().map(|&[x, y, z, _]| [x, y, z, 255]).collect();
        } else if source.role.kind >= MIP_BLENDED {
            let width = source.size[0];
            for index in (0..source.texels.len()).filter(|&index| source.weighted(index).weight == 0) {
                let place = [index as u32 % width, index as u32 / width];
                let color = self.nearest_visible_color(0, place, |index| source.weighted(index));
                texels.to_mut()[index][..3].copy_from_slice(&color.map(|it| srgb_from_light(it) as u8));
            }
        }
        match texels {
            Cow::Borrowed(texels) => Cow::Borrowed(texels.as_flattened()),
            Cow::Owned(texels) => Cow::Owned(texels.into_flattened()),
        }
    }

    /// For a mask, `passing` is how many texels of level 0 pass its alpha test.
    fn level(&self, level: usize, passing: Option<usize>) -> Vec<u8> {
        let texels = &self.averages[level - 1];
        let srgb = |[red, green, blue]: [u32; 3], alpha| {
            [srgb_from_light(red), srgb_from_light(green), srgb_from_light(blue), alpha]
        };
        match self.source.role.kind {
            MIP_DATA => self.pack(level, |index, _| {
                let MipTexel { color: [red, green, blue], alpha, .. } = texels[index];
                [self.round(red), self.round(green), self.round(blue), self.round(alpha)]
            }),
            MIP_NORMAL => self.pack(level, |index, place| {
                let [x, y, z] = self.unit_normal(texels[index].color);
                [x, y, z, self.variance_alpha(level, place)]
            }),
            MIP_BLENDED.. => {
                let width = self.source.level_size(level)[0];
                let threshold = passing.map(|passing| Threshold::find(self.source, passing, texels, width));
                self.pack(level, |index, place| {
                    let MipTexel { color, alpha, weight } = texels[index];
                    srgb(
                        if weight > 0 { color } else { self.nearest_visible_color(level, place, |it| texels[it]) },
                        threshold.map_or(self.round(alpha), |it| it.covering_alpha(alpha, place)),
                    )
                })
            }
            _ => self.pack(level, |index, _| srgb(texels[index].color, self.round(texels[index].alpha))),
        }
    }

    /// A level's bytes, from the channels of the texel at each index and place.
    fn pack(&self, level: usize, texel: impl Fn(usize, [u32; 2]) -> [u32; 4]) -> Vec<u8> {
        fn rows<T>([width, height]: [u32; 2], texel: impl Fn(usize, [u32; 2]) -> T) -> Vec<T> {
            let mut texels = Vec::with_capacity(width as usize * height as usize);
            (0..height).for_each(|y| texels.extend((0..width).map(|x| texel((y * width + x) as usize, [x, y]))));
            texels
        }
        let size = self.source.level_size(level);
        if self.source.has_16_bits() {
            let words = rows(size, |index, place| texel(index, place).map(|it| (it as u16).to_le_bytes()));
            words.into_flattened().into_flattened()
        } else {
            rows(size, |index, place| texel(index, place).map(|it| it as u8)).into_flattened()
        }
    }

    /// The largest value of a channel that is stored.
    fn largest(&self) -> u32 {
        if self.source.has_16_bits() { 65_535 } else { 255 }
    }

    fn round(&self, value: u32) -> u32 {
        if self.source.has_16_bits() { (value + 128) >> 8 } else { (value + BYTE_STEP / 2) / BYTE_STEP }
    }

    /// The indices of the 3×3 texels around one, as the sampler will find them.
    #[inline(always)]
    fn neighbours(&self, level: usize, place: [u32; 2]) -> [usize; 9] {
        let size = self.source.level_size(level);
        let along = |axis: usize| {
            let (middle, last) = (place[axis], size[axis] - 1);
            let [before_first, after_last] = if self.source.role.repeats[axis] { [last, 0] } else { [0, last] };
            [
                if middle > 0 { middle - 1 } else { before_first },
                middle,
                if middle < last { middle + 1 } else { after_last },
            ]
        };
        let (columns, rows) = (along(0), along(1));
        std::array::from_fn(|index| (rows[index / 3] * size[0] + columns[index % 3]) as usize)
    }

    /// The colour for a transparent texel: that of its visible neighbours, or else of the nearest coarser level that has
    /// any.
    fn nearest_visible_color(&self, level: usize, place: [u32; 2], texel: impl Fn(usize) -> MipTexel) -> [u32; 3] {
        let neighbours = self.neighbours(level, place);
        if neighbours.iter().any(|&index| texel(index).weight > 0) {
            let (mut sums, mut total) = ([0; 3], 0);
            for (index, share) in neighbours.into_iter().zip([1, 4, 1, 4, 1, 4, 1, 4, 1]) {
                let neighbour = texel(index);
                let weight = share * u64::from(neighbour.weight);
                sums.iter_mut().zip(neighbour.color).for_each(|(sum, value)| *sum += weight * u64::from(value));
                total += weight;
            }
            return sums.map(|sum| quotient(sum, total));
        }
        let mut above = (level + 1..).zip(&self.averages[level..]).map(|(coarser, texels)| {
            let size = self.source.level_size(coarser);
            let [x, y] = [0, 1].map(|axis| (place[axis] >> (coarser - level)).min(size[axis] - 1));
            &texels[(y * size[0] + x) as usize]
        });
        above.find(|it| it.weight > 0).map_or_else(|| texel(neighbours[4]).color, |it| it.color)
    }

    fn unit_normal(&self, color: [u32; 3]) -> [u32; 3] {
        let (mean, largest) = (direction(color), self.largest());
        let length = root(length_squared(mean));
        // Opposite normals cancel to within the rounding of a byte, which leaves no direction to keep.
        if length <= ONE / 128 {
            return [largest.div_ceil(2), largest.div_ceil(2), largest];
        }
        mean.map(|it| quotient((it + length as i32) as u64 * u64::from(largest), 2 * u64::from(length)))
    }

    /// The variance of the source's normals under a texel, and under its neighbours as far as bilinear filtering blends
    /// them in, as alpha holds it.
    fn variance_alpha(&self, level: usize, place: [u32; 2]) -> u32 {
        let texels = &self.averages[level - 1];
        let (mut color, mut length) = ([32; 3], 32);
        for (index, share) in self.neighbours(level, place).into_iter().zip([1, 6, 1, 6, 36, 6, 1, 6, 1]) {
            color.iter_mut().zip(texels[index].color).for_each(|(sum, value)| *sum += share * value);
            length += share * texels[index].alpha;
        }
        let length = u64::from(length / 64).max(1);
        // The variance that rounding alone gives a flat map, in units of 2^-24.
        let of_rounding = if self.source.has_16_bits() { 67 } else { 671 };
        let explained = length_squared(direction(color.map(|sum| sum / 64))) + ((length * length * of_rounding) >> 24);
        let spread = root((length * length).saturating_sub(explained));
        self.largest() - quotient(u64::from(spread) * u64::from(self.largest()), length)
    }
}
