//! The union and the summed size of many boxes, kept in a binary tree so that changing one costs its logarithm.

use super::aabb::Aabb;

#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub aabb: Option<Aabb>,
    /// The sum of the boxes' squared radii, which grows as their surface does.
    pub area: f32,
}

/// Leaves first. Each further level has half as many nodes, rounded up, down to one.
#[derive(Default)]
pub(super) struct Totals {
    levels: Vec<Vec<Total>>,
}

impl Totals {
    pub fn total(&self) -> Total {
        self.levels.last().and_then(|level| level.first()).copied().unwrap_or_default()
    }

    /// Takes the new boxes of `changed`, which is sorted, among `count` in all. Any box that is new must be in it.
    pub fn update(&mut self, count: usize, changed: &[u32], aabb: impl Fn(u32) -> Option<Aabb>) {
        let mut changed = changed.to_vec();
        let mut length = count;
        for depth in 0.. {
            if depth == self.levels.len() {
                self.levels.push(Vec::new());
                changed = (0..length as u32).collect();
            }
            self.levels[depth].resize(length, Total::default());
            for &index in &changed {
                self.levels[depth][index as usize] = match depth.checked_sub(1) {
                    None => Total::of(aabb(index)),
                    Some(below) => {
                        let children = self.levels[below].iter().skip(2 * index as usize).take(2);
                        children.copied().fold(Total::default(), Total::join)
                    }
                };
            }
            if length <= 1 {
                break;
            }
            length = length.div_ceil(2);
            changed.iter_mut().for_each(|index| *index /= 2);
            changed.dedup();
        }
    }
}

impl Total {
    fn of(aabb: Option<Aabb>) -> Self {
        Self { aabb, area: aabb.map_or(0.0, |aabb| aabb.bounds().half_extent().length_squared()) }
    }

    fn join(self, other: Self) -> Self {
        Self { aabb: self.aabb.into_iter().chain(other.aabb).reduce(Aabb::union), area: self.area + other.area }
    }
}
