//! Joins nearby ranges, so that they take fewer copy regions.

use std::ops::{Add, Range};

/// Sorts ranges, and joins those that overlap or are at most `gap` apart.
pub(crate) fn merge_ranges<T: Copy + Ord + Add<Output = T>>(ranges: &mut Vec<Range<T>>, gap: T) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end + gap;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::merge_ranges;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn merging_covers_every_change_once(
            changes in prop::collection::vec((0..300usize, 1..20usize), 0..40),
            gap in 0..5usize,
        ) {
            let changes: Vec<_> = changes.into_iter().map(|(start, len)| start..start + len).collect();
            let mut merged = changes.clone();
            merge_ranges(&mut merged, gap);
            prop_assert!(merged.windows(2).all(|pair| pair[0].end + gap < pair[1].start));
            for index in 0..320 {
                let changed = changes.iter().any(|range| range.contains(&index));
                let near_a_change = changes.iter().any(|range| (range.start..range.end + gap).contains(&index));
                let uploaded = merged.iter().any(|range| range.contains(&index));
                let as_expected = if uploaded { near_a_change } else { !changed };
                prop_assert!(as_expected);
            }
        }
    }
}
