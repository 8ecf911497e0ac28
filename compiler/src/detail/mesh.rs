//! A primitive while it is simplified: its vertices, and those that its coarser levels add.

use glam::Vec3;
use rayon::prelude::*;

use super::{Opacity, Treetop, places::Places};
use crate::Primitive;

pub(super) struct WorkingMesh<'a> {
    pub primitive: &'a Primitive,
    pub opacity: Opacity<'a>,
    pub treetop: Treetop,
    /// For each vertex, the first one in its place.
    pub places: Vec<u32>,
    /// The same for all in one place, so that meshoptimizer sees them as one.
    pub positions: Vec<Vec3>,
    /// Empty without a deformation.
    pub bind_positions: Vec<Vec3>,
    /// Empty if the primitive has none.
    pub normals: Vec<Vec3>,
    /// For each vertex after the primitive's own, the one whose attributes it has.
    pub grown_from: Vec<u32>,
    /// The places at which it meets other parts of its mesh, or other meshes.
    pub seams: Vec<u32>,
    /// No error is smaller.
    pub tolerance: f32,
    pub aabb: (Vec3, Vec3),
}

/// A vertex that only coarser levels have.
pub(super) struct GrownVertex {
    pub source: u32,
    pub place: u32,
    pub position: Vec3,
    pub bind_position: Vec3,
    pub normal: Vec3,
}

impl<'a> WorkingMesh<'a> {
    pub fn new(primitive: &'a Primitive, opacity: Opacity<'a>, treetop: Treetop, seams: &[u32]) -> Self {
        let Places { firsts: places, tolerance } = Places::of(&primitive.positions);
        let bind_positions = primitive.deformation.iter().flat_map(|it| &it.positions);
        Self {
            primitive,
            opacity,
            treetop,
            positions: places.par_iter().map(|&first| primitive.positions[first as usize].into()).collect(),
            bind_positions: bind_positions.map(|&it| it.into()).collect(),
            normals: primitive.normals.par_iter().map(|&it| it.into()).collect(),
            grown_from: Vec::new(),
            seams: seams.iter().map(|&vertex| places[vertex as usize]).collect(),
            places,
            tolerance,
            aabb: primitive.bounds(),
        }
    }

    /// The primitive's vertex whose attributes a vertex has.
    pub fn source(&self, vertex: u32) -> u32 {
        (vertex as usize).checked_sub(self.primitive.positions.len()).map_or(vertex, |grown| self.grown_from[grown])
    }

    pub fn push(&mut self, vertex: GrownVertex) {
        self.grown_from.push(vertex.source);
        self.places.push(vertex.place);
        self.positions.push(vertex.position);
        if !self.bind_positions.is_empty() {
            self.bind_positions.push(vertex.bind_position);
        }
        if !self.normals.is_empty() {
            self.normals.push(vertex.normal);
        }
    }
}
