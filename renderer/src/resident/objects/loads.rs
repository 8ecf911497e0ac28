//! How many clusters a view may have to consider in each group, by the error that it allows there.

use glam::{Affine3A, Mat3A};

use super::ResidentObject;
use crate::scene::Move;

/// A stretch is rounded up to a step, which is its bits without so many of the lowest. Only a move that takes it to a
/// higher one outdates a load.
const STEP_SHIFT: u32 = 21;
/// Keeps a scale of 1 in the middle of a step, whatever rounding does to it.
const OFF_THE_EDGE: f32 = 1.1;

/// The sums of its objects' `ClusterCounts`, in the world's units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub finest: u32,
    all: u32,
    coarsest: u32,
    density: f32,
    /// The greatest of theirs.
    pub reach: f32,
    /// The clusters of the object that has the most.
    pub most: u32,
}

impl Load {
    pub(super) fn of<'a>(objects: impl Iterator<Item = ResidentObject<'a>>) -> Self {
        objects.fold(Self::default(), |sum, object| {
            let own = object.clusters();
            let stretch = f32::from_bits((step_of(&object.source.world_from_local) + 1) << STEP_SHIFT) / OFF_THE_EDGE;
            Self {
                finest: sum.finest + own.finest,
                all: sum.all + own.all,
                coarsest: sum.coarsest + own.coarsest,
                density: sum.density + own.density * stretch * stretch,
                reach: sum.reach.max(own.reach * stretch),
                most: sum.most.max(own.all),
            }
        })
    }

    /// The most ids that they need, if each is allowed at least this error, which is above zero.
    pub fn clusters_at(&self, error: f32) -> u32 {
        let further = (self.density / error / error).min(self.all as f32);
        (self.coarsest + further.ceil() as u32).min(self.all)
    }
}

/// The most that a matrix lengthens anything, as `common/detail.glsl` bounds it.
pub(crate) fn stretch_of(matrix: &Affine3A) -> f32 {
    let Mat3A { x_axis, y_axis, z_axis } = (matrix.matrix3.transpose() * matrix.matrix3).abs();
    (x_axis + y_axis + z_axis).max_element().sqrt()
}

pub(super) fn has_grown(moved: &Move) -> bool {
    let [was, now] = [&moved.previous, &moved.world_from_local].map(|it| step_of(&Affine3A::from_cols_array_2d(it)));
    now > was
}

fn step_of(matrix: &Affine3A) -> u32 {
    (stretch_of(matrix) * OFF_THE_EDGE).min(1e30).to_bits() >> STEP_SHIFT
}
