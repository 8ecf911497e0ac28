//! Util.

mod prefetch;

pub(crate) use prefetch::{BATCH, touch};
