//! Each model's geometry, rig and textures, and the uploads that put them on the device a step at a time.

mod cluster_counts;
mod edits;
mod geometry;
mod layout;
mod paged_layout;
mod rig;
mod streams;
mod upload;

use slotmap::SecondaryMap;

use crate::{ModelId, resident::textures::ModelTextures};
use geometry::ModelGeometry;
use rig::ResidentRig;

pub(crate) use cluster_counts::ClusterCounts;
pub(crate) use edits::{Replacement, upload_in_steps};
pub(crate) use geometry::PrimitiveAddresses;
pub(crate) use upload::{Upload, Uploaded};

pub(crate) type Models = SecondaryMap<ModelId, ResidentModel>;

/// A model on the device. Passes need not declare it: only `features/refit` changes it once its upload is submitted,
/// and that puts a barrier before them all.
pub(crate) struct ResidentModel {
    /// Its number in the ledger, which no other contents have had.
    pub asset: u64,
    pub geometry: ModelGeometry,
    pub rig: Option<ResidentRig>,
    pub textures: ModelTextures,
}
