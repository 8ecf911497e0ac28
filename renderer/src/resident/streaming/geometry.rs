//! The pages of one model's primitives, and the tables through which shaders find those that are there.

use std::{collections::BTreeSet, mem::offset_of, sync::Arc};

use dapple_compiler::{PageId, PagedPrimitive};
use dapple_rhi::Device;
use dapple_shaders::shared::{self, GeometryPage};

use super::{
    heap::{PageHeap, Place},
    loader::Delivery,
    transfers::{Bytes, Move, Transfers},
};
use crate::{Result, gpu::StaticBuffer};

/// Where a paged primitive's record and its table of pages are.
pub(crate) struct PageTable {
    pub primitive: u32,
    pub buffer: Arc<StaticBuffer>,
    pub record: u64,
    pub pages: u64,
}

/// Pages are numbered through all of the model's primitives.
#[derive(Default)]
pub(super) struct StreamedGeometry {
    /// Each with the number of its first page.
    tables: Vec<(u32, PageTable)>,
    places: Vec<Option<Place>>,
    pub heap: PageHeap,
    /// Of the pages that can come and go.
    all_bytes: u64,
    /// The pages whose addresses the tables may not have yet.
    changed: BTreeSet<u32>,
    /// What the primitives' records have for their requests and their coarsening, if that is known.
    published: Option<[u32; 2]>,
}

impl StreamedGeometry {
    /// Adds to the sizes of a model's units, and to the pairs of a unit and one that it refines.
    pub fn add(
        &mut self,
        table: PageTable,
        paged: &PagedPrimitive,
        sizes: &mut Vec<Option<u64>>,
        refines: &mut Vec<(u32, u32)>,
    ) {
        let first = sizes.len() as u32;
        sizes.extend(paged.pages.iter().map(|page| page.resident().is_none().then(|| page.length())));
        let coarser_homes = paged.homes().skip(paged.own_clusters());
        let mut pairs: Vec<_> = paged.made_from.iter().copied().zip(coarser_homes).collect();
        pairs.sort_unstable();
        pairs.dedup();
        refines.extend(pairs.into_iter().map(|(finer, coarser)| (first + finer, first + coarser)));
        self.all_bytes += sizes[first as usize..].iter().flatten().sum::<u64>();
        self.tables.push((first, table));
        self.places.resize(sizes.len(), None);
    }

    pub fn count(&self) -> u32 {
        self.places.len() as u32
    }

    pub fn page_id(&self, page: u32) -> PageId {
        let (first, table) = self.table_of(page);
        PageId::Geometry { primitive: table.primitive, page: page - first }
    }

    /// Returns false if it needs a block, and `has_room` says that there is none for so many bytes.
    pub fn install(
        &mut self,
        device: &Device,
        (page, bytes): (u32, u64),
        delivery: &Delivery,
        has_room: impl FnOnce(u64) -> bool,
        transfers: &mut Transfers,
    ) -> Result<bool> {
        let mut place = self.heap.place(page, bytes, None);
        let block_bytes = self.heap.next_block_bytes(bytes, self.all_bytes - self.heap.used);
        if place.is_none() && has_room(block_bytes) {
            self.heap.add_block(device, block_bytes)?;
            place = self.heap.place(page, bytes, None);
        }
        let Some(place) = place else { return Ok(false) };
        transfers.write(self.heap.spot(place), Bytes::Delivered(Arc::clone(delivery)));
        self.places[page as usize] = Some(place);
        self.changed.insert(page);
        Ok(true)
    }

    pub fn evict(&mut self, page: u32) {
        if let Some(place) = self.places[page as usize].take() {
            self.heap.free(place);
            self.changed.insert(page);
        }
    }

    pub fn evict_all(&mut self) {
        (0..self.count()).for_each(|page| self.evict(page));
    }

    /// Moves the pages of one block into the others' gaps. Returns whether that freed it.
    pub fn compact(&mut self, transfers: &mut Transfers) -> bool {
        let held = self.heap.held;
        for page in self.heap.emptiest() {
            let Some(from) = self.places[page as usize] else { continue };
            let Some(to) = self.heap.place(page, from.bytes, Some(from)) else { break };
            transfers.move_page(Move { from: self.heap.spot(from), to: self.heap.spot(to), bytes: from.bytes });
            self.heap.free(from);
            self.places[page as usize] = Some(to);
            self.changed.insert(page);
        }
        self.heap.held < held
    }

    /// Writes what the tables lack. Until that is [committed](Self::commit), it is written again each time.
    pub fn publish(&self, first_request: u32, coarsening: u32, transfers: &mut Transfers) {
        for &page in &self.changed {
            let (first, table) = self.table_of(page);
            let offset = (page - first) as usize * size_of::<GeometryPage>() + offset_of!(GeometryPage, address);
            let spot = self.places[page as usize].map(|place| self.heap.spot(place));
            let address = spot.map_or(0, |(block, offset)| block.address() + offset);
            transfers.write((Arc::clone(&table.buffer), table.pages + offset as u64), Bytes::Word(address));
        }
        for (first, table) in self.tables.iter().filter(|_| self.published != Some([first_request, coarsening])) {
            let offset = table.record + offset_of!(shared::Primitive, first_request) as u64;
            let words = bytemuck::cast([first_request + first, coarsening]);
            transfers.write((Arc::clone(&table.buffer), offset), Bytes::Word(words));
        }
    }

    pub fn commit(&mut self, first_request: u32, coarsening: u32) {
        self.changed.clear();
        self.published = Some([first_request, coarsening]);
    }

    fn table_of(&self, page: u32) -> &(u32, PageTable) {
        &self.tables[self.tables.partition_point(|(first, _)| *first <= page) - 1]
    }
}
