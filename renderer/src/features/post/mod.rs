//! Post.

pub mod effects;
pub(crate) mod histogram;
pub(crate) mod taa;
mod taa_history;
pub(crate) mod tonemap;

pub(crate) use histogram::PendingMetering;
pub(crate) use taa_history::TaaHistory;
