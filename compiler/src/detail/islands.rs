//! The connected pieces of a patch, and how one is grown.

use std::borrow::Cow;

use glam::{Mat3, Vec3};

use super::patch::{Patch, Triangles, Vertex};
use crate::cluster::spatial;

/// A long island, such as a hair, is only widened, until it is this many times as long as it is wide.
const LEAST_ASPECT: f32 = 2.0;

/// A patch has a thousand leaves, so its islands share one list.
pub(super) struct Islands {
    /// By island.
    triangles: Triangles,
    /// For each island, where its triangles end.
    ends: Vec<usize>,
    is_whole: Vec<bool>,
    /// For each vertex.
    pub island_of: Vec<u32>,
}

pub(super) struct Island<'a> {
    pub triangles: &'a [[u32; 3]],
    /// Whether all of it is in the patch, and so free to move.
    pub is_whole: bool,
}

impl Islands {
    pub fn of(patch: &Patch) -> Self {
        let by_place: Vec<_> =
            patch.triangles.as_flattened().iter().map(|&it| patch.vertices[it as usize].place).collect();
        let roots = spatial::islands(patch.vertices.len(), by_place.as_chunks().0);
        let (mut is_whole, mut island_of) = (Vec::new(), Vec::<u32>::with_capacity(roots.len()));
        for (index, vertex) in patch.vertices.iter().enumerate() {
            let root = roots[vertex.place as usize] as usize;
            island_of.push(if root == index { is_whole.len() as u32 } else { island_of[root] });
            if root == index {
                is_whole.push(true);
            }
            is_whole[island_of[index] as usize] &= !vertex.is_locked;
        }
        let island = |triangle: &[u32; 3]| island_of[triangle[0] as usize] as usize;
        let mut triangles = patch.triangles.clone();
        triangles.sort_by_key(island);
        let mut ends = vec![0; is_whole.len()];
        (1..).zip(&triangles).for_each(|(end, triangle)| ends[island(triangle)] = end);
        Self { triangles, ends, is_whole, island_of }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Island<'_>> {
        let mut start = 0;
        self.ends.iter().zip(&self.is_whole).map(move |(&end, &is_whole)| Island {
            triangles: &self.triangles[std::mem::replace(&mut start, end)..end],
            is_whole,
        })
    }
}

/// How some points spread.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub center: Vec3,
    /// The way in which they spread most.
    pub axis: Vec3,
    /// Their standard deviations along that and across it.
    pub length: f32,
    pub width: f32,
}

impl Spread {
    const POINT: Self = Self { center: Vec3::ZERO, axis: Vec3::X, length: 0.0, width: 0.0 };

    pub fn of(points: impl ExactSizeIterator<Item = Vec3> + Clone) -> Self {
        let count = points.len() as f32;
        let center = points.clone().sum::<Vec3>() / count;
        let outer = |it: Vec3| Mat3::from_cols(it * it.x, it * it.y, it * it.z);
        let covariance = points.map(|point| outer(point - center)).sum::<Mat3>() / count;
        let variances = Vec3::new(covariance.x_axis.x, covariance.y_axis.y, covariance.z_axis.z);
        let scaled = covariance / variances.element_sum().max(f32::MIN_POSITIVE);
        let axis = (scaled * (scaled * scaled.col(variances.max_position()))).normalize_or(Vec3::X);
        let along = axis.dot(covariance * axis).max(0.0);
        Self { center, axis, length: along.sqrt(), width: (variances.element_sum() - along).max(0.0).sqrt() }
    }

    /// From the centre to a point, once the area is `factor` times as large.
    fn grown(&self, point: Vec3, factor: f32) -> Vec3 {
        let even = factor.sqrt();
        let aspect = self.length / (LEAST_ASPECT * self.width).max(f32::MIN_POSITIVE);
        let across = if aspect > even { factor.min(aspect) } else { even };
        let offset = point - self.center;
        let along = self.axis * offset.dot(self.axis);
        along * (factor / across) + (offset - along) * across
    }
}

/// A whole island, or a few that cross, measured.
pub(super) struct Piece<'a> {
    pub triangles: Cow<'a, [[u32; 3]]>,
    pub vertices: Vec<u32>,
    pub area: f32,
    pub spread: Spread,
    /// Before morphing and skinning.
    pub bind_spread: Spread,
}

impl<'a> Piece<'a> {
    pub fn new(patch: &Patch, triangles: Cow<'a, [[u32; 3]]>) -> Self {
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let own = vertices.iter().map(|&vertex| &patch.vertices[vertex as usize]);
        let spread = Spread::of(own.clone().map(|it| it.position));
        let is_bound = own.clone().any(|it| it.bind_position != Vec3::ZERO);
        let bind_spread = if is_bound { Spread::of(own.map(|it| it.bind_position)) } else { Spread::POINT };
        Self { area: patch.area(&triangles), triangles, vertices, spread, bind_spread }
    }
}

/// An island, and what it must stand for.
pub(super) struct Growth<'a> {
    pub triangles: Cow<'a, [[u32; 3]]>,
    /// Whether that is another island too.
    pub is_merged: bool,
    vertices: Vec<u32>,
    spreads: [Spread; 2],
    /// Where its centre goes, at rest and in the bind pose.
    centers: [Vec3; 2],
    factor: f32,
}

impl<'a> Growth<'a> {
    pub fn in_place(patch: &Patch, triangles: &'a [[u32; 3]], area: f32) -> Self {
        let piece = Piece::new(patch, triangles.into());
        Self { factor: area / piece.area, ..Self::unchanged(piece) }
    }

    pub fn unchanged(Piece { triangles, vertices, spread, bind_spread, .. }: Piece<'a>) -> Self {
        let spreads = [spread, bind_spread];
        Self { triangles, vertices, is_merged: false, spreads, centers: spreads.map(|it| it.center), factor: 1.0 }
    }

    /// The survivor goes to the middle of the two.
    pub fn merged(survivor: Piece<'a>, other: &Piece) -> Self {
        let factor = 1.0 + other.area / survivor.area.max(f32::MIN_POSITIVE);
        let toward = |from: Spread, to: Spread| from.center.lerp(to.center, 1.0 - factor.recip());
        let centers = [toward(survivor.spread, other.spread), toward(survivor.bind_spread, other.bind_spread)];
        Self { is_merged: true, centers, factor, ..Self::unchanged(survivor) }
    }

    /// Moves its vertices from where they were `before`. `correction` scales the area that it is to have.
    pub fn apply(&self, patch: &mut Patch, before: &[Vertex], correction: f32) {
        for &vertex in &self.vertices {
            let was = before[vertex as usize];
            let moved =
                |pose: usize, point| self.centers[pose] + self.spreads[pose].grown(point, self.factor * correction);
            let (position, bind_position) = (patch.confined(moved(0, was.position)), moved(1, was.bind_position));
            patch.vertices[vertex as usize] = Vertex { number: None, mesh_place: None, position, bind_position, ..was };
        }
    }

    /// Follows [`Self::apply`], and takes its centre to another place, at rest and in the bind pose.
    pub fn move_centers(&self, patch: &mut Patch, at_rest: impl Fn(Vec3) -> Vec3, bound: impl Fn(Vec3) -> Vec3) {
        let shifts = [at_rest(self.centers[0]) - self.centers[0], bound(self.centers[1]) - self.centers[1]];
        for vertex in self.vertices.iter().map(|&it| it as usize) {
            patch.vertices[vertex].position = patch.confined(patch.vertices[vertex].position + shifts[0]);
            patch.vertices[vertex].bind_position += shifts[1];
        }
    }

    /// The furthest that a vertex has moved from its centre.
    pub fn swelling(&self, patch: &Patch, before: &[Vertex]) -> f32 {
        let shift = self.centers[0] - self.spreads[0].center;
        let moved = |&it: &u32| patch.vertices[it as usize].position.distance(before[it as usize].position + shift);
        self.vertices.iter().map(moved).fold(0.0, f32::max)
    }
}
