//! Device memory: whether it may be taken, who holds it, and when it goes back.
//!
//! An allocation is first admitted against the `budget`, then made by the `allocator` and entered in the `ledger`,
//! under a category and perhaps an `asset`. Dropping a resource does not free it, since the device may still be using
//! it: `retirement` holds its objects until the timeline semaphore has passed the last submit that could have. Uploads
//! and readbacks go through `staging`, whose mapped blocks are reused by the same rule.

pub(crate) mod allocator;
pub(crate) mod asset;
pub(crate) mod budget;
pub(crate) mod ledger;
pub(crate) mod over_budget;
pub(crate) mod retirement;
pub(crate) mod staging;
mod streaming;
