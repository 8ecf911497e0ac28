//! Containers and helpers that know nothing of rendering.

mod interner;
mod prefetch;
mod range_allocator;
mod ranges;

pub(crate) use interner::Interner;
pub(crate) use prefetch::{BATCH, touch};
pub(crate) use range_allocator::RangeAllocator;
pub(crate) use ranges::merge_ranges;
