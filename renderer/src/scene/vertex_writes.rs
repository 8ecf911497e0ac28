//! Vertices that a host's pass writes on the device. The scene knows only the bounds that the pass states.

use dapple_compiler::limits::COORDINATE;
use glam::Vec3;

use super::{PrimitiveId, Scene, VertexChanges, geometry::ChangedPlace};
use crate::{Bounds, ModelId, Result, error::ensure};

/// As a pass states it. Both boxes are in the primitive's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VertexWrite {
    pub model: ModelId,
    pub primitive: usize,
    /// Around all of its positions, afterwards.
    pub bounds: Bounds,
    /// Around every triangle that changes, before and after. `None` if any may.
    pub changed: Option<Bounds>,
}

impl VertexWrite {
    pub fn id(&self) -> PrimitiveId {
        PrimitiveId { model: self.model, index: self.primitive as u32 }
    }
}

impl Scene {
    pub fn check_vertex_write(&self, write: &VertexWrite) -> Result<()> {
        self.check_is_rigid(self.primitive_id(write.model, write.primitive)?, "its vertices written by a pass")?;
        for stated @ Bounds { min, max } in write.changed.into_iter().chain([write.bounds]) {
            let limit = Vec3::splat(COORDINATE);
            let is_valid = min.cmpge(-limit).all() && min.cmple(max).all() && max.cmple(limit).all();
            ensure!(is_valid, "it writes vertices within {stated:?}; min must not pass max, nor either ±1e18");
        }
        Ok(())
    }

    /// It must have been [checked](Self::check_vertex_write).
    pub fn note_vertex_write(&mut self, write: &VertexWrite) -> VertexChanges {
        self.edit_primitive(write.id(), |edited| {
            edited.make_blocks();
            let before = edited.bounds();
            edited.written = Some(write.bounds);
            edited.was_written = true;
            // Vertices that the pass leaves alone are clamped too, so where the bounds shrink they may move.
            let has_shrunk = edited.bounds().union(before) != edited.bounds();
            let bounds = write.changed.filter(|_| !has_shrunk).unwrap_or(before.union(write.bounds));
            edited.note_place(ChangedPlace { bounds, has_new_shape: true });
        });
        VertexChanges { is_written: true, ..VertexChanges::everywhere() }
    }
}
