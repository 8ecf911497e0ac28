//! Deform.

mod displacement;
pub(crate) mod displacement_pass;
mod skinning;
pub(crate) mod skinning_passes;

pub(crate) use displacement::Displacement;
pub(crate) use skinning::Skinning;
