//! Transparency.

mod draws;
pub(crate) mod oit;
mod oit_targets;

pub(crate) use draws::TransparentDraw;
pub(crate) use oit::ForwardDraw;
pub(crate) use oit_targets::OitTargets;
