//! How many of a primitive's clusters a view may have to consider.

use dapple_compiler::{DetailIndex, Primitive};
use glam::{Vec2, Vec3, Vec4};

#[derive(Clone, Copy, Default)]
pub(crate) struct ClusterCounts {
    pub finest: u32,
    /// Of every level.
    pub all: u32,
    /// Where an error of `e` is allowed, there are at most `coarsest + densities.x / e²`, and at most
    /// `coarsest + tail + densities.y / e²`.
    pub coarsest: u32,
    tail: u32,
    densities: Vec2,
    /// How far from the middle of its AABB that error is judged.
    pub reach: f32,
}

impl ClusterCounts {
    pub fn of(primitive: &Primitive) -> Self {
        let finest = primitive.clusters.len() as u32;
        let own = Self { finest, all: finest, coarsest: finest, ..Self::default() };
        let Some(index) = primitive.detail.as_ref().map(|detail| &detail.index) else { return own };
        let ((min, max), sphere) = (primitive.bounds(), Vec4::from(index.sphere));
        Self {
            all: index.cuts.len() as u32,
            coarsest: index.range(f32::MAX).len() as u32,
            tail: DetailIndex::TAIL,
            densities: index.densities.into(),
            reach: sphere.truncate().distance(Vec3::midpoint(min, max)) + sphere.w,
            ..own
        }
    }

    /// The most that a cut may have if it allows at least this error, which is zero for the finest level.
    pub fn at(self, error: f32) -> u32 {
        if error == 0.0 {
            return self.finest;
        }
        // A count is whole, so the fraction can go.
        let further = (self.densities / error / error).min(Vec2::splat(self.all as f32)).as_uvec2();
        (self.coarsest + further.x.min(self.tail + further.y)).min(self.all)
    }

    pub fn stretched(self, factor: f32) -> Self {
        Self { densities: self.densities * factor * factor, reach: self.reach * factor, ..self }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            finest: self.finest + other.finest,
            all: self.all + other.all,
            coarsest: self.coarsest + other.coarsest,
            tail: self.tail + other.tail,
            densities: self.densities + other.densities,
            reach: self.reach.max(other.reach),
        }
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            finest: self.finest.max(other.finest),
            all: self.all.max(other.all),
            coarsest: self.coarsest.max(other.coarsest),
            tail: self.tail.max(other.tail),
            densities: self.densities.max(other.densities),
            reach: self.reach.max(other.reach),
        }
    }

    pub fn without_detail(self) -> Self {
        Self { all: self.finest, coarsest: self.finest, finest: self.finest, ..Self::default() }
    }
}
