//! Lists that one pass fills on the device, and that size the dispatch of the next.

use std::ops::Range;

use dapple_rhi::Category;
use dapple_shaders::{Mut, limits::DISPATCH_ROW, shared::WorkList};

use super::{
    Gpu,
    buffer::{Buffer, Linked, Links},
    scratch::ScratchPool,
    uploads::Uploads,
};
use crate::Result;

/// The lists of one frame, as they are planned. Lists that are never in use at once share their items' memory, but
/// each has a header of its own, which the frame's upload empties.
#[derive(Default)]
pub(crate) struct WorkListLayout {
    /// Their `items` are offsets.
    headers: Vec<WorkList>,
    item_bytes: u64,
}

/// The same lists on the device.
pub(crate) struct WorkLists {
    /// Each starts with the arguments of a dispatch.
    pub headers: Buffer,
    pub first: Linked<Mut<WorkList>>,
}

impl WorkListLayout {
    /// The index that the next list will get.
    pub fn next(&self) -> usize {
        self.headers.len()
    }

    /// Adds a list with its items in `bytes` of the shared memory, whose dispatch is `depth` workgroups deep.
    pub fn add(&mut self, capacity: u32, bytes: Range<u64>, depth: u32) -> usize {
        self.headers.push(WorkList { workgroups: [0, 0, depth], items: bytes.start, capacity, ..Default::default() });
        self.item_bytes = self.item_bytes.max(bytes.end);
        self.headers.len() - 1
    }

    pub fn allocate(mut self, gpu: &Gpu, scratch: &mut ScratchPool, uploads: &mut Uploads) -> Result<WorkLists> {
        let headers = scratch.take(gpu, "work list headers", Category::WorkLists, list_offset(self.headers.len()))?;
        let items = scratch.take(gpu, "work items", Category::WorkLists, self.item_bytes)?;
        let mut links = Links::default();
        let items: u64 = links.address(&items);
        self.headers.iter_mut().for_each(|header| header.items += items);
        uploads.write(&headers, &self.headers);
        Ok(WorkLists { first: links.stored_in(&headers), headers })
    }
}

/// Where a list's header, and so its dispatch, is in [`WorkLists::headers`].
pub(crate) fn list_offset(list: usize) -> u64 {
    (list * size_of::<WorkList>()) as u64
}

/// A dispatch of this many workgroups, as `WORKGROUP_INDEX` counts them, for each Z.
pub(crate) fn dispatch_rows(workgroups: u32, depth: u32) -> [u32; 3] {
    [workgroups.min(DISPATCH_ROW), workgroups.div_ceil(DISPATCH_ROW), depth]
}
