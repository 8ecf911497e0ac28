//! An array that is kept on both sides, and uploaded only where it has changed.

use std::ops::Range;

use bytemuck::Pod;
use dapple_rhi::{Buffer, Category, Device, TransferPass};
use dapple_shaders::Ref;

use super::growable::GrowableBuffer;
use crate::Result;

/// Changes this close are uploaded as one, since each copy region costs the device more than a few hundred bytes.
const MERGED_GAP_BYTES: usize = 512;

pub(crate) struct MirroredBuffer<T> {
    items: Vec<T>,
    changed: Vec<Range<usize>>,
    room: GrowableBuffer,
}

impl<T: Pod> MirroredBuffer<T> {
    pub fn new(device: &Device, name: &'static str) -> Result<Self> {
        Ok(Self { items: Vec::new(), changed: Vec::new(), room: GrowableBuffer::new(device, name, Category::Scene)? })
    }

    pub fn set(&mut self, index: u32, item: T) {
        self.fill(index..index + 1, item);
    }

    pub fn fill(&mut self, range: Range<u32>, item: T) {
        let range = range.start as usize..range.end as usize;
        // The zeroes of a gap are a change too: after `clear`, the device still holds older items there.
        let changed = range.start.min(self.items.len())..range.end;
        if self.items.len() < range.end {
            self.items.resize(range.end, T::zeroed());
        }
        self.items[range].fill(item);
        match self.changed.last_mut() {
            Some(last) if last.end == changed.start => last.end = changed.end,
            _ => self.changed.push(changed),
        }
    }

    /// Empties it, and keeps its room on the device.
    pub fn clear(&mut self) {
        (self.items, self.changed) = (Vec::new(), Vec::new());
    }

    /// Gives back its room on the device. Its items go up again when it is next prepared.
    pub fn release(&mut self) {
        self.room.release();
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn buffer(&self) -> &Buffer {
        &self.room
    }

    pub fn address(&self) -> Ref<T> {
        self.room.address().into()
    }

    pub fn at(&self, index: u32) -> Ref<T> {
        self.room.at::<T, _>(index as usize)
    }

    /// Makes room on the device, which may change the address.
    pub fn prepare(&mut self, device: &Device) -> Result<()> {
        if self.room.fit_slice(device, &self.items)? {
            self.changed.push(0..self.items.len());
        }
        merge(&mut self.changed, MERGED_GAP_BYTES / size_of::<T>());
        Ok(())
    }

    pub fn upload(&self, pass: &mut TransferPass) {
        let region = |range: &Range<usize>| {
            ((range.start * size_of::<T>()) as u64, bytemuck::cast_slice(&self.items[range.clone()]))
        };
        pass.upload_ranges(&self.room, &self.changed.iter().map(region).collect::<Vec<_>>());
    }

    /// Until this is called, the same changes go with every frame, so one that fails loses nothing.
    pub fn mark_submitted(&mut self) {
        self.changed.clear();
    }
}

/// Sorts ranges, and joins those that overlap or are at most `gap` apart.
fn merge(ranges: &mut Vec<Range<usize>>, gap: usize) {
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

    use super::merge;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn merging_covers_every_change_once(
            changes in prop::collection::vec((0..300usize, 1..20usize), 0..40),
            gap in 0..5usize,
        ) {
            let changes: Vec<_> = changes.into_iter().map(|(start, len)| start..start + len).collect();
            let mut merged = changes.clone();
            merge(&mut merged, gap);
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
