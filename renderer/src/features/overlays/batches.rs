//! Batches of sprites or of lines on the device. Each has a buffer of its own, so that one which grows moves no other.

use std::marker::PhantomData;

use bytemuck::cast_slice;
use dapple_rhi::Category;
use slotmap::{Key, SecondaryMap};

use crate::{
    Result,
    features::Prepare,
    gpu::{Buffer, GrowableBuffer},
    scene::overlays::Batch,
    types::BulkItem,
};

pub(crate) struct ResidentBatches<K: Key, T> {
    batches: SecondaryMap<K, ResidentBatch>,
    /// The revisions that the frame being planned will leave on the device.
    coming: Vec<(K, u64)>,
    items: PhantomData<T>,
}

#[derive(Default)]
struct ResidentBatch {
    buffer: GrowableBuffer,
    /// The batch's revision that the buffer holds.
    revision: u64,
}

impl<K: Key, T> Default for ResidentBatches<K, T> {
    fn default() -> Self {
        Self { batches: SecondaryMap::new(), coming: Vec::new(), items: PhantomData }
    }
}

impl<K: Key, T: BulkItem> ResidentBatches<K, T> {
    pub fn release(&mut self, id: K) {
        self.batches.remove(id);
    }

    /// Forgets what a frame that failed would have uploaded.
    pub(super) fn begin_frame(&mut self) {
        self.coming.clear();
    }

    /// Queues what the device lacks of a batch. It goes from the scene's own array to staging memory, in one copy.
    pub(super) fn prepare<'a, S>(&mut self, cx: &mut Prepare<'a, '_>, id: K, batch: &'a Batch<T, S>) -> Result<Buffer> {
        if !self.batches.contains_key(id) {
            self.batches.insert(id, ResidentBatch::default());
        }
        let resident = &mut self.batches[id];
        let bytes: &[u8] = cast_slice(batch.items());
        if resident.buffer.fit(&cx.gpu.device, T::PLURAL, Category::Scene, bytes.len() as u64)? {
            resident.revision = 0;
        }
        let buffer = resident.buffer.or_empty(cx.gpu);
        let regions = batch.changed_since(resident.revision).map(|items| {
            let changed = &bytes[items.start * size_of::<T>()..items.end * size_of::<T>()];
            cx.statistics.uploaded_bytes += changed.len() as u64;
            ((items.start * size_of::<T>()) as u64, changed)
        });
        cx.uploads.write_regions(&buffer, regions);
        self.coming.push((id, batch.revision()));
        Ok(buffer)
    }

    pub(super) fn commit(&mut self) {
        self.coming.drain(..).for_each(|(id, revision)| self.batches[id].revision = revision);
    }
}
