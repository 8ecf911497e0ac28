//! Models.

mod geometry;
mod rig;
mod upload;

pub(crate) use geometry::PrimitiveAddresses;
pub(crate) use rig::{MorphedAttributes, ResidentRig};
pub(crate) use upload::{ResidentModel, Upload, step_bytes};
