//! Where one model's pages of geometry lie: in blocks, each of which goes back once it is empty.

use std::{collections::BTreeMap, sync::Arc};

use dapple_rhi::{Category, Device};

use super::transfers::Spot;
use crate::{Result, gpu::StaticBuffer, util::RangeAllocator};

/// A new block is about this share of what is there, so that its free room is a small share of any model's.
const GROWTH: u64 = 16;
const BLOCK_BYTES: std::ops::RangeInclusive<u64> = 256 << 10..=4 << 20;

#[derive(Clone, Copy)]
pub(super) struct Place {
    block: u32,
    offset: u64,
    pub bytes: u64,
}

struct Block {
    buffer: Arc<StaticBuffer>,
    size: u64,
    ranges: RangeAllocator,
    /// The page at each offset.
    pages: BTreeMap<u64, u32>,
    used: u64,
}

#[derive(Default)]
pub(super) struct PageHeap {
    blocks: BTreeMap<u32, Block>,
    /// Of all its blocks, and of the pages in them.
    pub held: u64,
    pub used: u64,
}

impl PageHeap {
    /// The size of the block that it would take for a page, if `left` bytes of pages could still come.
    pub fn next_block_bytes(&self, page: u64, left: u64) -> u64 {
        (self.held / GROWTH).next_power_of_two().clamp(*BLOCK_BYTES.start(), *BLOCK_BYTES.end()).min(left).max(page)
    }

    pub fn add_block(&mut self, device: &Device, size: u64) -> Result<()> {
        let buffer = Arc::new(StaticBuffer::new(device, "pages of geometry", Category::Geometry, size)?);
        let number = self.blocks.last_key_value().map_or(0, |(last, _)| last + 1);
        self.blocks.insert(number, Block { buffer, size, ranges: Default::default(), pages: BTreeMap::new(), used: 0 });
        self.held += size;
        Ok(())
    }

    /// In the oldest block that has room, and that is not the one which has `beside`.
    pub fn place(&mut self, page: u32, bytes: u64, beside: Option<Place>) -> Option<Place> {
        let is_open =
            |number: u32, block: &Block| beside.is_none_or(|it| it.block != number) && block.used + bytes <= block.size;
        for (&number, block) in self.blocks.iter_mut().filter(|(number, block)| is_open(**number, block)) {
            let range = block.ranges.allocate(bytes);
            if range.end <= block.size {
                block.pages.insert(range.start, page);
                block.used += bytes;
                self.used += bytes;
                return Some(Place { block: number, offset: range.start, bytes });
            }
            block.ranges.free(range);
        }
        None
    }

    pub fn free(&mut self, place: Place) {
        let Some(block) = self.blocks.get_mut(&place.block) else { return };
        block.ranges.free(place.offset..place.offset + place.bytes);
        block.pages.remove(&place.offset);
        block.used -= place.bytes;
        self.used -= place.bytes;
        if block.used == 0 {
            self.held -= block.size;
            self.blocks.remove(&place.block);
        }
    }

    pub fn spot(&self, place: Place) -> Spot {
        (Arc::clone(&self.blocks[&place.block].buffer), place.offset)
    }

    /// The pages of the block that is least full, if the others have room for as many bytes.
    pub fn emptiest(&self) -> Vec<u32> {
        let can_go = |block: &&Block| block.size <= self.held - self.used;
        let emptiest = self.blocks.values().filter(can_go).min_by_key(|block| (block.used << 16) / block.size);
        emptiest.iter().flat_map(|block| block.pages.values().copied()).collect()
    }
}
