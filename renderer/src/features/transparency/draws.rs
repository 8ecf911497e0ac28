//! The instances that are drawn in the transparent phase.

use crate::{
    resident::{materials::ResidentMaterial, models::PrimitiveAddresses},
    scene::SceneObject,
};

/// What one's draw needs.
#[derive(Clone, Copy)]
pub(crate) struct TransparentDraw {
    /// The bin of its custom material.
    pub custom: Option<u32>,
    pub table: u32,
    pub clusters: u32,
    /// Of views.
    pub layers: u16,
    /// `LAYER_` flags.
    pub lobes: u32,
    pub is_line_or_point: bool,
    pub culls_back_faces: bool,
    pub reads_opaque_color: bool,
}

impl TransparentDraw {
    /// `None` for a part of the opaque phase.
    pub(crate) fn of(part: &SceneObject, material: &ResidentMaterial, primitive: &PrimitiveAddresses) -> Option<Self> {
        (material.is_transparent || primitive.is_line_or_point).then(|| Self {
            custom: material.custom.map(|it| it.bin),
            table: material.table,
            clusters: part.clusters.len() as u32,
            layers: part.layers,
            lobes: material.layers,
            is_line_or_point: primitive.is_line_or_point,
            // A volume's far side is part of its thickness.
            culls_back_faces: !primitive.is_line_or_point && (!material.bin.double_sided || material.is_volume),
            reads_opaque_color: material.custom.is_some_and(|it| it.hooks.reads_opaque_color),
        })
    }
}
