//! Rectangles of texels that have changed, and the texels of coarser mip levels that depend on them.

use std::array::from_fn;

/// Each region costs a dispatch for each level, so past this many the nearest are joined.
const MOST_REGIONS: usize = 16;

/// From `start`, up to but without `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub start: [u32; 2],
    pub end: [u32; 2],
}

/// Regions that do not overlap, and that cover all that were added, and perhaps more.
#[derive(Clone, Default)]
pub(crate) struct Regions(Vec<Region>);

impl Region {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { start: [0; 2], end: size }
    }

    pub fn size(self) -> [u32; 2] {
        from_fn(|axis| self.end[axis] - self.start[axis])
    }

    /// Its texels' indices in an image of this width, as few runs as there can be.
    pub fn runs(self, image_width: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
        let [width, height] = self.size().map(|side| side as usize);
        let stride = image_width as usize;
        let first = self.start[1] as usize * stride + self.start[0] as usize;
        let (count, length) = if width == stride { (1, width * height) } else { (height, width) };
        (0..count).map(move |run| first + run * stride).map(move |start| start..start + length)
    }

    /// The texels of the next level that average any of these. Along an odd side, each averages three.
    pub fn coarser(self, size: [u32; 2]) -> Self {
        Self {
            start: from_fn(|axis| self.start[axis].saturating_sub(size[axis] % 2) / 2),
            end: from_fn(|axis| self.end[axis].div_ceil(2).min((size[axis] / 2).max(1))),
        }
    }

    /// With the texels that touch it, in an image of this size.
    pub fn with_neighbours(self, size: [u32; 2]) -> Self {
        Self {
            start: self.start.map(|start| start.saturating_sub(1)),
            end: from_fn(|axis| (self.end[axis] + 1).min(size[axis])),
        }
    }

    fn area(self) -> u64 {
        self.size().into_iter().map(u64::from).product()
    }

    fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.start[axis] < other.end[axis] && other.start[axis] < self.end[axis])
    }

    fn union(self, other: Self) -> Self {
        Self {
            start: from_fn(|axis| self.start[axis].min(other.start[axis])),
            end: from_fn(|axis| self.end[axis].max(other.end[axis])),
        }
    }
}

impl Regions {
    pub fn whole(size: [u32; 2]) -> Self {
        Self(vec![Region::whole(size)])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, mut region: Region) {
        if region.area() == 0 {
            return;
        }
        while let Some(index) = self.to_join(region) {
            region = region.union(self.0.swap_remove(index));
        }
        self.0.push(region);
    }

    pub fn iter(&self) -> impl Iterator<Item = Region> {
        self.0.iter().copied()
    }

    pub fn map(&self, change: impl Fn(Region) -> Region) -> Self {
        let mut changed = Self::default();
        self.iter().for_each(|region| changed.add(change(region)));
        changed
    }

    /// One that overlaps a new region, or if there is no room, the one whose union with it adds least.
    fn to_join(&self, new: Region) -> Option<usize> {
        let added = |&index: &usize| self.0[index].union(new).area() - self.0[index].area();
        let nearest = || (0..self.0.len()).min_by_key(added).filter(|_| self.0.len() == MOST_REGIONS);
        self.iter().position(|held| held.overlaps(new)).or_else(nearest)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn holds(region: Region, texel: [u32; 2]) -> bool {
        (0..2).all(|axis| (region.start[axis]..region.end[axis]).contains(&texel[axis]))
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(128))]

        #[test]
        fn every_changed_texel_is_covered_once(added in prop::collection::vec(([0..60u32, 0..60], [1..4u32, 1..4]), 0..50)) {
            let added: Vec<_> =
                added.into_iter().map(|(start, size)| Region { start, end: from_fn(|it| start[it] + size[it]) }).collect();
            let mut regions = Regions::default();
            added.iter().for_each(|&region| regions.add(region));
            prop_assert!(regions.iter().count() <= MOST_REGIONS);
            for texel in (0..64 * 64).map(|index| [index % 64, index / 64]) {
                let least = usize::from(added.iter().any(|&region| holds(region, texel)));
                prop_assert!((least..=1).contains(&regions.iter().filter(|&region| holds(region, texel)).count()));
            }
        }

        #[test]
        fn a_coarser_region_is_the_texels_whose_area_meets_it(side in 1..40u32, a in 0..40u32, b in 0..40u32) {
            let (start, end) = ((a % side).min(b % side), (a % side).max(b % side) + 1);
            let coarser = Region { start: [start, 0], end: [end, 1] }.coarser([side, 1]);
            let count = (side / 2).max(1);
            let meets = |texel: &u32| texel * side < end * count && start * count < (texel + 1) * side;
            prop_assert!((0..count).filter(meets).eq(coarser.start[0]..coarser.end[0]));
        }
    }
}
