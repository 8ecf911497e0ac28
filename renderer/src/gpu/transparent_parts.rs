//! The instances that are drawn in the transparent phase.

use super::{geometry::PrimitiveAddresses, materials::PlacedMaterial};
use crate::scene::Part;

/// What one's draw needs.
#[derive(Clone, Copy)]
pub(crate) struct Transparent {
    /// The bin of its custom material.
    pub custom: Option<u32>,
    pub table: u32,
    pub clusters: u32,
    /// Of views.
    pub layers: u16,
    /// `LAYER_` flags.
    pub material_layers: u32,
    pub is_stroke: bool,
    pub culls_back_faces: bool,
    pub reads_opaque_color: bool,
}

impl Transparent {
    /// `None` for a part of the opaque phase.
    pub(super) fn of(part: &Part, material: &PlacedMaterial, primitive: &PrimitiveAddresses) -> Option<Self> {
        (material.is_transparent || primitive.is_stroke).then(|| Self {
            custom: material.custom.map(|it| it.bin),
            table: material.table,
            clusters: part.clusters.len() as u32,
            layers: part.layers,
            material_layers: material.layers,
            is_stroke: primitive.is_stroke,
            // A volume's far side is part of its thickness.
            culls_back_faces: !primitive.is_stroke && (!material.bin.double_sided || material.is_volume),
            reads_opaque_color: material.custom.is_some_and(|it| it.hooks.reads_opaque_color),
        })
    }
}
