//! Outputs.

pub(crate) mod capture;
pub(crate) mod debug_view;
mod images;
pub(crate) mod passes;
mod picking;
mod readback;
mod request;

pub(crate) use images::Outputs;
pub(crate) use request::{Reading, Requests};

pub use request::Request;
