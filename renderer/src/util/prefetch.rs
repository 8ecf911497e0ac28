//! Asks for memory before it is needed.
//!
//! An edit to one of thousands of scattered objects spends most of its time waiting for memory. A short loop that only
//! reads lets the processor wait for many at once.

/// How many items are read ahead: few enough to stay in the nearest cache.
pub(crate) const BATCH: usize = 32;

/// Reads values that nothing will use.
pub(crate) fn touch<T>(values: impl Iterator<Item = T>) {
    values.for_each(|value| drop(std::hint::black_box(value)));
}
