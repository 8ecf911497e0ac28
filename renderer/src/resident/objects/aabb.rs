//! Axis-aligned boxes, laid out so that a union is two vector instructions.

use glam::{Vec3, Vec3A};

use crate::Bounds;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    min: Vec3A,
    max: Vec3A,
}

impl From<Bounds> for Aabb {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl Aabb {
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }

    /// Whether a member that goes from `was` to `now` may have been all that held one of this box's sides out.
    pub fn may_shrink(&self, was: Self, now: Self) -> bool {
        let leaves_a_low_side = was.min.cmpeq(self.min) & now.min.cmpgt(was.min);
        let leaves_a_high_side = was.max.cmpeq(self.max) & now.max.cmplt(was.max);
        (leaves_a_low_side | leaves_a_high_side).any()
    }

    pub fn holds(&self, inner: Self) -> bool {
        (self.min.cmple(inner.min) & self.max.cmpge(inner.max)).all()
    }

    pub fn distance_squared(&self, to: Vec3A) -> f32 {
        (self.min - to).max(to - self.max).max(Vec3A::ZERO).length_squared()
    }

    /// In a world whose origin is at `to`.
    pub fn follow_origin(&mut self, to: Vec3) {
        self.min -= Vec3A::from(to);
        self.max -= Vec3A::from(to);
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}
