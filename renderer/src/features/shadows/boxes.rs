//! A short list of boxes that holds any number. When it is full, neighbours in the list are merged.

use dapple_shaders::{limits::CASTER_BOXES, shared::CasterBox};
use glam::Vec3;

use crate::resident::objects::Aabb;

#[derive(Default)]
pub(super) struct Boxes {
    boxes: Vec<Aabb>,
    /// Each stands for two to this power of those that were added.
    merges: u32,
    added: usize,
}

impl Boxes {
    pub fn add(&mut self, aabb: Aabb) {
        if self.added >> self.merges == CASTER_BOXES as usize {
            self.boxes = self.boxes.chunks_exact(2).map(|pair| pair[0].union(pair[1])).collect();
            self.merges += 1;
        }
        match self.boxes.get_mut(self.added >> self.merges) {
            Some(last) => *last = last.union(aabb),
            None => self.boxes.push(aabb),
        }
        self.added += 1;
    }

    pub fn move_origin(&mut self, to: Vec3) {
        self.boxes.iter_mut().for_each(|aabb| aabb.follow_origin(to));
    }

    /// Each grown by `margin`.
    pub fn records(&self, margin: f32) -> impl Iterator<Item = CasterBox> {
        self.boxes.iter().map(Aabb::bounds).map(move |bounds| CasterBox {
            center: bounds.center().extend(0.0).into(),
            half_extent: (bounds.half_extent() + margin).extend(0.0).into(),
        })
    }
}

impl FromIterator<Aabb> for Boxes {
    fn from_iter<I: IntoIterator<Item = Aabb>>(aabbs: I) -> Self {
        let mut boxes = Self::default();
        aabbs.into_iter().for_each(|aabb| boxes.add(aabb));
        boxes
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Bounds;

    proptest! {
        #![proptest_config(crate::seeded_cases(64))]

        #[test]
        fn every_box_stays_inside_one_of_a_few(
            places in prop::collection::vec([-99f32..99.0, 0f32..9.0, -99f32..99.0], 0..900),
        ) {
            let around = |place: &[f32; 3]| Bounds { min: Vec3::from(*place), max: Vec3::from(*place) + 1.0 };
            let list: Boxes = places.iter().map(|place| around(place).into()).collect();
            prop_assert!(list.boxes.len() <= CASTER_BOXES as usize);
            prop_assert!(list.boxes.len() >= places.len().min(CASTER_BOXES as usize / 2));
            for place in &places {
                prop_assert!(list.boxes.iter().any(|held| held.bounds().union(around(place)) == held.bounds()));
            }
        }
    }
}
