//! Boxes along the axes.

use glam::{Affine3A, Vec3};

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its lowest corner.
    pub min: Vec3,
    /// Its highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Its middle.
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Half its size.
    pub fn half_extent(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// Half its diagonal.
    pub fn radius(&self) -> f32 {
        self.half_extent().length()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// A box around this one's image, with room for rounding.
    pub(crate) fn transformed(&self, matrix: &Affine3A) -> Self {
        let axes = matrix.matrix3.abs();
        let center = matrix.transform_point3(self.center());
        let rounding = (axes * self.center().abs() + center.abs()) * f32::EPSILON;
        let half_extent = axes * self.half_extent() + rounding;
        Self { min: center - half_extent, max: center + half_extent }
    }

    pub(crate) fn nearest_distance(&self, point: Vec3) -> f32 {
        point.distance(point.clamp(self.min, self.max))
    }

    pub(crate) fn furthest_distance(&self, point: Vec3) -> f32 {
        (point - self.min).abs().max((point - self.max).abs()).length()
    }
}
