//! An array that is kept on both sides, and uploaded only where it has changed.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use dapple_rhi::Category;

use super::{Gpu, buffer::Buffer, growable::GrowableBuffer, uploads::Uploads};
use crate::{Result, util::merge_ranges};

/// Changes this close are uploaded as one, since each copy region costs the device more than a few hundred bytes.
const MERGED_GAP_BYTES: usize = 512;

pub(crate) struct MirroredBuffer<T> {
    name: &'static str,
    items: Vec<T>,
    changed: Vec<Range<usize>>,
    buffer: GrowableBuffer,
}

impl<T: Pod> MirroredBuffer<T> {
    pub fn new(name: &'static str) -> Self {
        Self { name, items: Vec::new(), changed: Vec::new(), buffer: GrowableBuffer::default() }
    }

    pub fn set(&mut self, index: u32, item: T) {
        self.fill(index..index + 1, item);
    }

    pub fn fill(&mut self, range: Range<u32>, item: T) {
        self.edit(range).fill(item);
    }

    /// Items to write. Any that are new are zero.
    pub fn edit(&mut self, range: Range<u32>) -> &mut [T] {
        let range = range.start as usize..range.end as usize;
        // The zeroes of a gap are a change too: after `truncate`, the device still holds older items there.
        let changed = range.start.min(self.items.len())..range.end;
        if self.items.len() < range.end {
            self.items.resize(range.end, T::zeroed());
        }
        match self.changed.last_mut() {
            Some(last) if last.end == changed.start => last.end = changed.end,
            _ => self.changed.push(changed),
        }
        // Edits with no frame between them must not pile up.
        if self.changed.len() > 2 * self.items.len() {
            self.tidy_changes();
        }
        &mut self.items[range]
    }

    /// Keeps its memory on the device.
    pub fn truncate(&mut self, length: usize) {
        self.items.truncate(length);
    }

    /// Gives back its memory on the device. Its items go up again when it is next prepared.
    pub fn release(&mut self) {
        self.buffer.release();
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Makes room on the device, and returns the buffer, which may be a new one.
    pub fn prepare(&mut self, gpu: &Gpu) -> Result<Buffer> {
        if self.buffer.fit(&gpu.device, self.name, Category::Scene, size_of_val(&self.items[..]) as u64)? {
            self.changed.push(0..self.items.len());
        }
        self.tidy_changes();
        Ok(self.buffer.or_empty(gpu))
    }

    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        let Some(buffer) = self.buffer.get() else { return };
        let region =
            |range: &Range<usize>| ((range.start * size_of::<T>()) as u64, cast_slice(&self.items[range.clone()]));
        uploads.write_regions(buffer, self.changed.iter().map(region));
    }

    /// Until this is called, the same changes go with every frame, so one that fails loses nothing.
    pub fn commit(&mut self) {
        self.changed.clear();
    }

    fn tidy_changes(&mut self) {
        self.changed.retain_mut(|range| {
            range.end = range.end.min(self.items.len());
            range.start < range.end
        });
        merge_ranges(&mut self.changed, MERGED_GAP_BYTES / size_of::<T>());
    }
}
