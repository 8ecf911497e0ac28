//! Batches of sprites or of lines: arrays that a caller may rewrite in every frame.
//!
//! A batch counts its edits, and stamps each page with the count at which it last changed. The device's side remembers
//! the count that it holds, and so finds what it lacks however many frames have failed or left the batch out.

use std::ops::Range;

use dapple_shaders::limits::OVERLAY_BATCHES;
use slotmap::{Key, SlotMap};

use crate::{
    Error, Result,
    error::ensure,
    types::{BulkItem, validate_items},
};

/// The items in a page, which is the least that is uploaded: 2 KiB.
const PAGE: usize = 64;
/// Items are checked and copied this many at a time, so that the copy finds them in the CPU's nearest cache.
const CHUNK: usize = 512;

pub(crate) struct Batches<K: Key, T, S> {
    batches: SlotMap<K, Batch<T, S>>,
    /// Oldest first.
    order: Vec<K>,
    item_count: usize,
}

pub(crate) struct Batch<T, S> {
    pub style: S,
    items: Vec<T>,
    /// The contents before the last replacement. The next is written over them, and swapped in if it is valid.
    spare: Vec<T>,
    revision: u64,
    page_revisions: Vec<u64>,
}

impl<K: Key, T, S> Default for Batches<K, T, S> {
    fn default() -> Self {
        Self { batches: SlotMap::default(), order: Vec::new(), item_count: 0 }
    }
}

impl<K: Key, T: BulkItem, S> Batches<K, T, S> {
    pub fn add(&mut self, style: S, items: &[T]) -> Result<K> {
        Error::check_limit("batches of one kind", self.order.len() as u64 + 1, OVERLAY_BATCHES)?;
        Error::check_limit(T::PLURAL, (self.item_count + items.len()) as u64, T::LIMIT)?;
        let mut batch = Batch { style, items: Vec::new(), spare: Vec::new(), revision: 0, page_revisions: Vec::new() };
        batch.replace(items)?;
        let id = self.batches.insert(batch);
        self.order.push(id);
        self.item_count += items.len();
        Ok(id)
    }

    pub fn get(&self, id: K) -> Result<&Batch<T, S>> {
        self.batches.get(id).ok_or(Error::Removed("batch"))
    }

    pub fn get_mut(&mut self, id: K) -> Result<&mut Batch<T, S>> {
        self.batches.get_mut(id).ok_or(Error::Removed("batch"))
    }

    pub fn replace(&mut self, id: K, items: &[T]) -> Result<()> {
        self.refill(id, items.len(), |batch| batch.replace(items))
    }

    pub fn swap(&mut self, id: K, items: &mut Vec<T>) -> Result<()> {
        self.refill(id, items.len(), |batch| {
            validate_items(items, 0)?;
            std::mem::swap(&mut batch.items, items);
            batch.stamp_all();
            Ok(())
        })
    }

    fn refill(&mut self, id: K, count: usize, fill: impl FnOnce(&mut Batch<T, S>) -> Result<()>) -> Result<()> {
        let item_count = self.item_count - self.get(id)?.items.len() + count;
        Error::check_limit(T::PLURAL, item_count as u64, T::LIMIT)?;
        fill(self.get_mut(id)?)?;
        self.item_count = item_count;
        Ok(())
    }

    pub fn remove(&mut self, id: K) -> Result<()> {
        self.item_count -= self.batches.remove(id).ok_or(Error::Removed("batch"))?.items.len();
        self.order.retain(|&other| other != id);
        Ok(())
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (K, &Batch<T, S>)> {
        self.order.iter().map(|&id| (id, &self.batches[id]))
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// In all of them.
    pub fn item_count(&self) -> usize {
        self.item_count
    }

    pub(super) fn edit_all(&mut self, edit: impl Fn(&mut T)) {
        for batch in self.batches.values_mut() {
            batch.items.iter_mut().for_each(&edit);
            batch.stamp(0..batch.items.len());
        }
    }

    pub(super) fn styles_mut(&mut self) -> impl Iterator<Item = &mut S> {
        self.batches.values_mut().map(|batch| &mut batch.style)
    }
}

impl<T: BulkItem, S> Batch<T, S> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Every edit raises it. Nothing has changed at revision 0.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The ranges of items that have changed after a revision, in order.
    pub fn changed_since(&self, revision: u64) -> impl Iterator<Item = Range<usize>> {
        let pages = if revision == self.revision { &[][..] } else { &self.page_revisions };
        let mut end = 0;
        pages.chunk_by(move |&a, &b| (a > revision) == (b > revision)).filter_map(move |run| {
            let start = end;
            end += run.len() * PAGE;
            (run[0] > revision).then_some(start..end.min(self.items.len()))
        })
    }

    pub fn update(&mut self, first: usize, items: &[T]) -> Result<()> {
        let [count, held] = [items.len(), self.items.len()];
        ensure!(
            first <= held && count <= held - first,
            "{count} {} from index {first} on do not fit the batch, which has {held}",
            T::PLURAL
        );
        validate_items(items, 0)?;
        self.items[first..][..count].copy_from_slice(items);
        self.stamp(first..first + count);
        Ok(())
    }

    fn replace(&mut self, items: &[T]) -> Result<()> {
        self.spare.clear();
        self.spare.shrink_to(4 * items.len());
        self.spare.reserve(items.len());
        for chunk in items.chunks(CHUNK) {
            validate_items(chunk, self.spare.len())?;
            self.spare.extend_from_slice(chunk);
        }
        std::mem::swap(&mut self.items, &mut self.spare);
        self.stamp_all();
        Ok(())
    }

    fn stamp_all(&mut self) {
        self.page_revisions.resize(self.items.len().div_ceil(PAGE), 0);
        self.stamp(0..self.items.len());
    }

    fn stamp(&mut self, items: Range<usize>) {
        self.revision += 1;
        if !items.is_empty() {
            self.page_revisions[items.start / PAGE..items.end.div_ceil(PAGE)].fill(self.revision);
        }
    }
}
