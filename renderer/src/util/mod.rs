//! Containers and helpers that know nothing of rendering.

mod adjacency;
mod interner;
mod prefetch;
mod range_allocator;
mod ranges;

pub(crate) use adjacency::Adjacency;
pub(crate) use interner::Interner;
pub(crate) use prefetch::{BATCH, touch};
pub(crate) use range_allocator::RangeAllocator;
pub(crate) use ranges::merge_ranges;
