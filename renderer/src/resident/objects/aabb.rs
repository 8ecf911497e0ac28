//! The room that an instance, or a group of them, may take up.

use glam::Vec4;

use crate::Bounds;

/// A box, and how far vertices may be moved past it, laid out so that a union is two vector instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    min: Vec4,
    max_and_margin: Vec4,
}

impl Aabb {
    pub fn new(bounds: Bounds, margin: f32) -> Self {
        Self { min: bounds.min.extend(0.0), max_and_margin: bounds.max.extend(margin) }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min.truncate(), max: self.max_and_margin.truncate() }
    }

    pub fn with_margin(&self) -> Bounds {
        self.bounds().grown(self.max_and_margin.w)
    }

    /// Whether a member that goes from `was` to `now` may have been all that held one of this box's sides out.
    pub fn may_shrink(&self, was: Self, now: Self) -> bool {
        let (low, high) = (was.min, was.max_and_margin);
        (low.cmpeq(self.min) & now.min.cmpgt(low) | high.cmpeq(self.max_and_margin) & now.max_and_margin.cmplt(high))
            .any()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max_and_margin: self.max_and_margin.max(other.max_and_margin) }
    }
}
