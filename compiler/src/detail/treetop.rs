//! Thins the top of a crown later than the rest.
//!
//! Towards the horizon a wood shows nothing but its treetops. They have few of the leaves, which mostly stand more
//! upright than the others, so at the crown's own rate too few would be left to shade as they did.

use glam::{Mat3A, Vec3};

use super::patch::Patch;
use crate::{Contents, Primitive};

/// The share of a primitive's height that is its top.
const TOP_SHARE: f32 = 0.25;
/// A piece at the tip waits until those below the top have this many times its area. One at the foot does not wait.
const LAG: f32 = 32.0;
/// If more than this share of a patch's loose triangles are there, none waits, or the patch could not be halved.
const MOST_WAITING: f32 = 0.4;

/// In a primitive's space.
#[derive(Clone, Copy)]
pub(super) struct Treetop {
    up: Vec3,
    /// The heights at which it starts and ends.
    foot: f32,
    tip: f32,
}

/// Which way is up for each primitive, under the first node that draws it.
pub(super) fn ups(contents: &Contents) -> Vec<Vec3> {
    let mut of_meshes = vec![None; contents.meshes.len()];
    let mut of_nodes = Vec::<Vec3>::with_capacity(contents.nodes.len());
    let inside = |matrix: Mat3A, up: Vec3| (matrix.transpose() * up).normalize_or(Vec3::Y);
    for node in &contents.nodes {
        let of_parent = node.parent.and_then(|it| of_nodes.get(it as usize).copied()).unwrap_or(Vec3::Y);
        let up = inside(node.transform.parent_from_node().matrix3, of_parent);
        of_nodes.push(up);
        if let Some(of_mesh) = node.mesh.and_then(|mesh| of_meshes.get_mut(mesh as usize)) {
            of_mesh.get_or_insert(node.copies.first().map_or(up, |copy| inside(copy.matrix3, up)));
        }
    }
    let mut ups = vec![Vec3::Y; contents.primitives.len()];
    for (mesh, up) in contents.meshes.iter().zip(of_meshes).rev() {
        mesh.parts.iter().for_each(|part| ups[part.primitive as usize] = up.unwrap_or(Vec3::Y));
    }
    ups
}

impl Treetop {
    pub fn of(primitive: &Primitive, up: Vec3) -> Self {
        let heights = primitive.positions.iter().map(|&it| up.dot(it.into()));
        let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it), high.max(it)));
        Self { up, foot: high - TOP_SHARE * (high - low), tip: high }
    }

    /// Parts a patch's loose pieces into those that wait, and those that are thinned now.
    pub fn hold_back<'a>(self, patch: &Patch, loose: Vec<&'a [[u32; 3]]>) -> [Vec<&'a [[u32; 3]]>; 2] {
        // From 0 at the foot to 1 at the tip.
        let rise = |piece: &[[u32; 3]]| {
            let corners = piece.as_flattened().iter().map(|&it| patch.placed(&patch.vertices[it as usize]));
            (self.up.dot(corners.sum::<Vec3>()) / (3 * piece.len()) as f32 - self.foot) / (self.tip - self.foot)
        };
        let triangles = |pieces: &[&[[u32; 3]]]| pieces.iter().map(|it| it.len()).sum::<usize>() as f32;
        let (top, mut rest): (Vec<_>, Vec<_>) = loose.iter().copied().partition(|it| rise(it) > 0.0);
        if top.is_empty() || triangles(&top) > MOST_WAITING * triangles(&loose) {
            return [Vec::new(), loose];
        }
        let mean_area = rest.iter().map(|it| patch.area(it)).sum::<f32>() / rest.len() as f32;
        let (waiting, due): (_, Vec<_>) =
            top.into_iter().partition(|it| patch.area(it) * LAG.powf(rise(it)) > mean_area);
        rest.extend(due);
        [waiting, rest]
    }
}
