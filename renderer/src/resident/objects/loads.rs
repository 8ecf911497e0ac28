//! How many clusters a view may have to consider in each group, by the error that it allows there.

use glam::{Affine3A, Mat3A};

use super::ResidentObject;
use crate::{resident::models::ClusterCounts, scene::Move};

/// A stretch is rounded up to a step, which is its bits without so many of the lowest. Only a move that takes it to a
/// higher one outdates a load.
const STEP_SHIFT: u32 = 21;
/// Keeps a scale of 1 in the middle of a step, whatever rounding does to it.
const OFF_THE_EDGE: f32 = 1.1;

/// Its objects' `ClusterCounts`, in the world's units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub sum: ClusterCounts,
    /// The greatest of each.
    pub most: ClusterCounts,
}

impl Load {
    pub(super) fn of<'a>(objects: impl Iterator<Item = ResidentObject<'a>>) -> Self {
        objects.fold(Self::default(), |load, object| {
            let stretch = f32::from_bits((step_of(&object.source.world_from_local) + 1) << STEP_SHIFT) / OFF_THE_EDGE;
            let own = object.clusters().stretched(stretch);
            Self { sum: load.sum.plus(own), most: load.most.max(own) }
        })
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
