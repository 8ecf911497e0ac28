//! How many clusters a view may have to consider in each group, by the error that it allows there.

use glam::{Affine3A, Mat3A};

use super::ResidentObject;
use crate::{resident::models::ClusterCounts, scene::Move};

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
            let own = object.clusters().stretched(steps_of(&object.source.world_from_local));
            Self { sum: load.sum.joined(&own, u32::saturating_add), most: load.most.joined(&own, u32::max) }
        })
    }
}

/// The most that a matrix lengthens anything, as `common/detail.glsl` bounds it.
pub(crate) fn stretch_of(matrix: &Affine3A) -> f32 {
    let Mat3A { x_axis, y_axis, z_axis } = (matrix.matrix3.transpose() * matrix.matrix3).abs();
    (x_axis + y_axis + z_axis).max_element().sqrt()
}

/// Only a move that stretches an object by a further step outdates its group's load.
pub(super) fn has_grown(moved: &Move) -> bool {
    let [was, now] = [&moved.previous, &moved.world_from_local];
    was[..3] != now[..3] && steps_of(&Affine3A::from_cols_array_2d(now)) > steps_of(&Affine3A::from_cols_array_2d(was))
}

fn steps_of(matrix: &Affine3A) -> i32 {
    ClusterCounts::steps_of_stretch(stretch_of(matrix))
}
