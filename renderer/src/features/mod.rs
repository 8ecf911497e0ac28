//! Features.

mod context;
pub(crate) mod deform;
pub(crate) mod host;
pub(crate) mod lighting;
pub(crate) mod outputs;
pub(crate) mod post;
pub(crate) mod shadows;
mod targets;
pub(crate) mod transparency;
pub(crate) mod visibility;

pub(crate) use context::{Inputs, Plan, is_receiver_culled};
pub(crate) use targets::{LastPicture, Targets};
