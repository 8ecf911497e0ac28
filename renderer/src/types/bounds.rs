//! Boxes along the axes.

use glam::{Affine3A, Vec3, Vec3A};

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its lowest corner.
    pub min: Vec3,
    /// Its highest corner.
    pub max: Vec3,
}

/// The most that a few roundings can move a point of this size, along any axis.
pub(crate) fn rounding_at(point: Vec3) -> f32 {
    4.0 * f32::EPSILON * point.abs().max_element()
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

    pub(crate) fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// A box around this one's image, with room for rounding.
    #[inline]
    pub(crate) fn transformed(&self, matrix: &Affine3A) -> Self {
        let axes = matrix.matrix3.abs();
        let min = Vec3A::from(self.min);
        let max = Vec3A::from(self.max);
        let center = matrix.transform_point3a(min.midpoint(max));
        let rounding = (axes * min.midpoint(max).abs() + center.abs()) * f32::EPSILON;
        let half_extent = axes * ((max - min) * 0.5) + rounding;
        Self { min: (center - half_extent).into(), max: (center + half_extent).into() }
    }

    pub(crate) fn furthest_distance(&self, point: Vec3) -> f32 {
        (point - self.min).abs().max((point - self.max).abs()).length()
    }
}
