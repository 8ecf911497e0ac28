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
    headers: Vec<WorkList>,
    places: Vec<ItemPlace>,
    shared_bytes: u64,
    kept_bytes: u64,
}

/// Where a list's items start.
#[derive(Clone, Copy)]
pub(crate) enum ItemPlace {
    /// In memory that the next list to be filled may take.
    Shared(u64),
    /// In memory that lasts for the whole frame.
    Kept(u64),
}

/// The same lists on the device.
pub(crate) struct WorkLists {
    /// Each starts with the arguments of a dispatch.
    pub headers: Buffer,
    pub first: Linked<Mut<WorkList>>,
    places: Vec<ItemPlace>,
    shared: Buffer,
    kept: Buffer,
}

impl WorkListLayout {
    /// The index that the next list will get.
    pub fn next(&self) -> usize {
        self.headers.len()
    }

    pub fn share(&mut self, bytes: Range<u64>) -> ItemPlace {
        self.shared_bytes = self.shared_bytes.max(bytes.end);
        ItemPlace::Shared(bytes.start)
    }

    pub fn keep(&mut self, bytes: u64) -> ItemPlace {
        self.kept_bytes += bytes;
        ItemPlace::Kept(self.kept_bytes - bytes)
    }

    /// Adds a list whose dispatch is `depth` workgroups deep.
    pub fn add(&mut self, capacity: u32, place: ItemPlace, depth: u32) -> usize {
        self.headers.push(WorkList { workgroups: [0, 0, depth], capacity, ..Default::default() });
        self.places.push(place);
        self.headers.len() - 1
    }

    /// Adds a dispatch of these workgroups for each Z, and no items. A shader counts the Zs.
    pub fn add_dispatch(&mut self, [x, y, _]: [u32; 3]) -> usize {
        self.headers.push(WorkList { workgroups: [x, y, 0], ..Default::default() });
        self.places.push(ItemPlace::Shared(0));
        self.headers.len() - 1
    }

    /// Takes the memory that [`allocate`](Self::allocate) will use for the items, ahead of time.
    pub fn reserve(&self, gpu: &Gpu, scratch: &mut ScratchPool) -> Result<()> {
        self.stores()
            .into_iter()
            .try_for_each(|(name, bytes)| scratch.fit(gpu, name, Category::WorkLists, bytes).map(drop))
    }

    fn stores(&self) -> [(&'static str, u64); 2] {
        [("work items", self.shared_bytes), ("kept work items", self.kept_bytes)]
    }

    pub fn allocate(mut self, gpu: &Gpu, scratch: &mut ScratchPool, uploads: &mut Uploads) -> Result<WorkLists> {
        let headers = scratch.take(gpu, "work list headers", Category::WorkLists, list_offset(self.headers.len()))?;
        let [shared, kept] = self.stores().map(|(name, bytes)| scratch.take(gpu, name, Category::WorkLists, bytes));
        let (shared, kept) = (shared?, kept?);
        let mut links = Links::default();
        let [first_shared, first_kept]: [u64; 2] = [links.address(&shared), links.address(&kept)];
        for (header, place) in self.headers.iter_mut().zip(&self.places) {
            header.items = match place {
                ItemPlace::Shared(offset) => first_shared + offset,
                ItemPlace::Kept(offset) => first_kept + offset,
            };
        }
        uploads.write(&headers, &self.headers);
        Ok(WorkLists { first: links.stored_in(&headers), headers, places: self.places, shared, kept })
    }
}

impl WorkLists {
    /// The buffer that holds a list's items, and where they start.
    pub fn items(&self, list: usize) -> (&Buffer, u64) {
        match self.places[list] {
            ItemPlace::Shared(offset) => (&self.shared, offset),
            ItemPlace::Kept(offset) => (&self.kept, offset),
        }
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
