//! How many of a primitive's clusters a view may have to consider.

use dapple_compiler::Primitive;
use glam::{Vec3, Vec4};

#[derive(Clone, Copy)]
pub(crate) struct ClusterCounts {
    pub finest: u32,
    /// Of every level.
    pub all: u32,
    /// Where an error of `e` is allowed, there are at most `coarsest + density / e²`.
    pub coarsest: u32,
    pub density: f32,
    /// How far from the middle of its AABB that error is judged.
    pub reach: f32,
}

impl ClusterCounts {
    pub fn of(primitive: &Primitive) -> Self {
        let finest = primitive.clusters.len() as u32;
        let own = Self { finest, all: finest, coarsest: finest, density: 0.0, reach: 0.0 };
        let Some(index) = primitive.detail.as_ref().map(|detail| &detail.index) else { return own };
        let ((min, max), sphere) = (primitive.bounds(), Vec4::from(index.sphere));
        Self {
            all: index.cuts.len() as u32,
            coarsest: index.range(f32::MAX).len() as u32,
            density: index.density,
            reach: sphere.truncate().distance(Vec3::midpoint(min, max)) + sphere.w,
            ..own
        }
    }

    pub fn without_detail(self) -> Self {
        Self { all: self.finest, coarsest: self.finest, density: 0.0, reach: 0.0, ..self }
    }
}
