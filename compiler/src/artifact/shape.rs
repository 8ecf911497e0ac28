//! What the renderer asks of a primitive's shape, which a paged one answers without its positions.

use glam::Vec3;

use super::Primitive;

/// No vertex of a box, a ball or a dome is nearer its middle than this share of its bounds, on every axis at once.
const HOLLOW_WITHIN: f32 = 0.45;
/// Enough to tell, since other shapes have vertices all through them.
const VERTICES_LOOKED_AT: usize = 256;

impl Primitive {
    /// Whether it is a shell, with no vertex near the middle of this box around it. A paged one answers for its bounds.
    #[doc(hidden)]
    pub fn is_hollow(&self, center: Vec3, half_extent: Vec3) -> bool {
        if let Some(paged) = &self.paged {
            return paged.is_hollow;
        }
        let is_outer =
            |position: &[f32; 3]| (Vec3::from(*position) - center).abs().cmpge(HOLLOW_WITHIN * half_extent).any();
        self.positions.iter().step_by(self.positions.len().div_ceil(VERTICES_LOOKED_AT).max(1)).all(is_outer)
    }

    /// Positions that lie in one plane only if all do. A paged one has the first, the furthest from that, the furthest
    /// from their line, and the furthest from the plane of those three.
    #[doc(hidden)]
    pub fn spanning_positions(&self) -> &[[f32; 3]] {
        self.paged.as_ref().map_or(&self.positions, |paged| &paged.spanning_positions)
    }
}
