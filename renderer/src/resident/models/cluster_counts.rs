//! How many of a primitive's clusters a view may have to consider.

use dapple_compiler::Primitive;
use glam::{Vec3, Vec4};

/// Sixteen octaves of error.
const STEPS: usize = 32;
/// A stretch of 1 lies within a step, and not on its edge where rounding would decide.
const OFF_THE_EDGE: f32 = 1.05;
/// Below the step of any `f32`, and far from overflowing.
const NO_STEP: i32 = -10_000;

#[derive(Clone, Copy)]
pub(crate) struct ClusterCounts {
    pub finest: u32,
    /// Of every level.
    pub all: u32,
    /// How far from the middle of its AABB the allowed error is judged.
    pub reach: f32,
    /// The most ids that a cut needs, for each step of the allowed error from `top` down. The first holds for any
    /// larger error too, and the last for any at all.
    ids: [u32; STEPS],
    top: i32,
}

impl Default for ClusterCounts {
    fn default() -> Self {
        Self::of_one_level(0)
    }
}

impl ClusterCounts {
    pub fn of(primitive: &Primitive) -> Self {
        let own = primitive.clusters.len() as u32;
        let (index, groups, finest, all) = match (&primitive.detail, &primitive.paged) {
            (Some(it), _) => (&it.index, &it.groups, own, it.replaced_in.len() as u32),
            // Any of its clusters may have to stand in for the finest.
            (_, Some(it)) => (&it.index, &it.groups, it.replaced_in.len() as u32, it.replaced_in.len() as u32),
            _ => return Self::of_one_level(own),
        };
        let ((min, max), sphere) = (primitive.bounds(), Vec4::from(index.sphere));
        let top = step_of(groups.iter().map(|group| group.error).fold(0.0, f32::max)) + 3;
        let stand_ins = u32::from(primitive.paged.is_some());
        let most = |below| index.most_candidates(least_of(top - below as i32) / OFF_THE_EDGE) + stand_ins;
        let mut ids = std::array::from_fn(|below| most(below).min(all));
        ids[STEPS - 1] = all;
        Self { finest, all, reach: sphere.truncate().distance(Vec3::midpoint(min, max)) + sphere.w, ids, top }
    }

    pub fn of_one_level(clusters: u32) -> Self {
        Self { finest: clusters, all: clusters, reach: 0.0, ids: [clusters; STEPS], top: NO_STEP }
    }

    /// The most ids that a cut needs if it allows at least this error, which is zero for the finest level.
    pub fn at(&self, error: f32) -> u32 {
        if error == 0.0 {
            self.finest
        } else {
            self.ids[(self.top - step_of(error)).clamp(0, STEPS as i32 - 1) as usize]
        }
    }

    /// What [`Self::stretched`] takes for a matrix that lengthens things by this much at most.
    pub fn steps_of_stretch(stretch: f32) -> i32 {
        step_of(stretch / OFF_THE_EDGE) + 1
    }

    pub fn stretched(self, steps: i32) -> Self {
        Self { top: self.top + steps, reach: self.reach * least_of(steps) * OFF_THE_EDGE, ..self }
    }

    /// Two objects' counts, each pair joined by `join`.
    pub fn joined(&self, other: &Self, join: impl Fn(u32, u32) -> u32) -> Self {
        let top = self.top.max(other.top);
        let [own, others] = [self, other].map(|it| it.ids_from(top));
        Self {
            finest: join(self.finest, other.finest),
            all: join(self.all, other.all),
            reach: self.reach.max(other.reach),
            ids: std::array::from_fn(|step| join(own[step], others[step])),
            top,
        }
    }

    fn ids_from(&self, top: i32) -> [u32; STEPS] {
        let (last, mut ids) = (STEPS - 1, [self.ids[0]; STEPS]);
        let shift = last.min((top - self.top) as usize);
        ids[shift..last].copy_from_slice(&self.ids[..last - shift]);
        ids[last] = self.ids[last];
        ids
    }
}

/// There are two steps in an octave, so it is the exponent of the square.
fn step_of(length: f32) -> i32 {
    (f64::from(length).powi(2).abs().to_bits() >> 52) as i32 - 1023
}

fn least_of(step: i32) -> f32 {
    (step as f32 / 2.0).exp2().min(f32::MAX)
}
