//! The geometry of a primitive that has been edited. It knows nothing of models or instances.

mod blocks;
mod edited;
mod rest_pose;

use dapple_compiler::Primitive;

use crate::ModelId;

pub(crate) use edited::{ChangedPlace, EditedPrimitive, VertexChanges};
pub(crate) use rest_pose::RestPose;

/// One primitive of one model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PrimitiveId {
    pub model: ModelId,
    pub index: u32,
}

/// Not counting the copies at the end, which were split off for their tangents.
pub(crate) fn host_vertex_count(primitive: &Primitive) -> usize {
    primitive.positions.len() - primitive.split_from.len()
}

/// The host's number for a vertex.
pub(crate) fn source_of(primitive: &Primitive, vertex: u32) -> u32 {
    (vertex as usize).checked_sub(host_vertex_count(primitive)).map_or(vertex, |copy| primitive.split_from[copy])
}
