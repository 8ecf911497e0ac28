//! Hands out ranges of a growing array, in logarithmic time however many holes it has.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// Best fit, and the lowest among equals, so the same calls always give the same ranges.
#[derive(Default)]
pub(crate) struct RangeAllocator {
    /// The length of each hole, by its start. No two touch, and none touches `end`.
    holes: BTreeMap<u64, u64>,
    /// The same holes as (length, start).
    by_length: BTreeSet<(u64, u64)>,
    end: u64,
}

impl RangeAllocator {
    /// Never hands out anything below `first`.
    pub fn starting_at(first: u64) -> Self {
        Self { end: first, ..Self::default() }
    }

    /// How long the array must be to hold every range.
    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    /// The caller checks the range against its own limit, and frees it if it is past that.
    pub fn allocate(&mut self, length: u64) -> Range<u64> {
        if length == 0 {
            return 0..0;
        }
        let Some(&(hole_length, start)) = self.by_length.range((length, 0)..).next() else {
            let start = self.end;
            self.end = start.saturating_add(length);
            return start..self.end;
        };
        self.remove_hole(start, hole_length);
        if hole_length > length {
            self.insert_hole(start + length, hole_length - length);
        }
        start..start + length
    }

    pub fn free(&mut self, mut range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        let mut neighbours =
            self.holes.range(..=range.end).rev().map(|(&start, &length)| start..start + length).peekable();
        let after = neighbours.next_if(|hole| hole.start == range.end);
        let before = neighbours.next_if(|hole| hole.end == range.start);
        for hole in [before, after].into_iter().flatten() {
            self.remove_hole(hole.start, hole.end - hole.start);
            range = range.start.min(hole.start)..range.end.max(hole.end);
        }
        if range.end == self.end {
            self.end = range.start;
        } else {
            self.insert_hole(range.start, range.end - range.start);
        }
    }

    fn insert_hole(&mut self, start: u64, length: u64) {
        self.holes.insert(start, length);
        self.by_length.insert((length, start));
    }

    fn remove_hole(&mut self, start: u64, length: u64) {
        self.holes.remove(&start);
        self.by_length.remove(&(length, start));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The smallest hole that fits, or else the end, found by looking at every gap.
    fn best_fit(held: &[Range<u64>], first: u64, length: u64) -> u64 {
        let mut held = held.to_vec();
        held.sort_by_key(|range| range.start);
        let ends = std::iter::once(first).chain(held.iter().map(|range| range.end));
        let holes = ends.zip(&held).map(|(start, next)| (next.start - start, start));
        let best = holes.filter(|&(size, _)| size >= length).min();
        best.map_or(held.last().map_or(first, |last| last.end), |(_, start)| start)
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn it_agrees_with_a_search_of_every_gap(
            first in 0..3u64,
            steps in prop::collection::vec((any::<bool>(), 1..9u64, any::<prop::sample::Index>()), 1..200),
        ) {
            let mut allocator = RangeAllocator::starting_at(first);
            let mut held = Vec::new();
            for (frees, length, which) in steps {
                if frees && !held.is_empty() {
                    allocator.free(held.swap_remove(which.index(held.len())));
                } else {
                    let start = best_fit(&held, first, length);
                    prop_assert_eq!(allocator.allocate(length), start..start + length);
                    held.push(start..start + length);
                }
                let end = held.iter().map(|range| range.end).max().unwrap_or(first);
                prop_assert_eq!(allocator.end(), end);
                let used: u64 = held.iter().map(|range| range.end - range.start).sum();
                prop_assert_eq!(allocator.has_holes(), first + used < end);
            }
        }
    }
}
