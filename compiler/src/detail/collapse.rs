//! Simplifies a surface with meshoptimizer, by quadrics of its positions and its attributes.
//!
//! meshoptimizer takes a difference in an attribute, times its weight, times the width of the triangles around it, as
//! a distance. So a wrong normal or colour matters until those triangles are as small as the error that is allowed.

use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use super::{
    mesh::WorkingMesh,
    patch::{Patch, Triangles, Vertex},
};
use crate::Deformation;

const NORMAL_WEIGHT: f32 = 1.2;
const COLOR_WEIGHT: f32 = 2.0;
const JOINT_WEIGHT: f32 = 1.0;
const TRIANGLES_AT_A_VERTEX: f32 = 6.0;
/// No attribute is weighed more, so that its square stays finite.
const MOST_WEIGHT: f32 = 1e6;

/// What becomes of the edges where UVs jump.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seams {
    Kept,
    /// They may be crossed, at the error that that costs.
    Weighed,
}

/// Some floats for each vertex.
#[derive(Default)]
struct Attributes {
    columns: Vec<Vec<f32>>,
    weights: Vec<f32>,
}

/// Returns what is left of some of a patch's triangles, and the error.
pub(super) fn to_count(
    mesh: &WorkingMesh,
    patch: &Patch,
    triangles: &[[u32; 3]],
    count: usize,
    seams: Seams,
) -> (Triangles, f32) {
    if triangles.is_empty() {
        return (Triangles::new(), 0.0);
    }
    let positions: Vec<_> = patch.vertices.iter().map(|it| it.position).collect();
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
        .expect("a slice of vectors is a whole number of strides");
    let Attributes { columns, weights } = Attributes::of(mesh, patch, triangles);
    let rows: Vec<_> = (0..patch.vertices.len()).flat_map(|vertex| columns.iter().map(move |it| it[vertex])).collect();
    let options = SimplifyOptions::ErrorAbsolute
        | SimplifyOptions::Permissive
        | SimplifyOptions::ErrorClamped
        | SimplifyOptions::RegularizeLight;
    let mut error = 0.0;
    let indices = meshopt::simplify_with_attributes_and_locks(
        triangles.as_flattened(),
        &positions,
        &rows,
        &weights,
        size_of_val(&weights[..]),
        &locks(mesh, patch, seams),
        3 * count,
        f32::MAX,
        options,
        Some(&mut error),
    );
    (indices.as_chunks().0.to_vec(), error)
}

fn locks(mesh: &WorkingMesh, patch: &Patch, seams: Seams) -> Vec<SimplifyVertex> {
    let lock = |vertex: &Vertex| {
        let [own, first] = [vertex, &patch.vertices[vertex.place as usize]].map(|it| it.source as usize);
        let is_seam = seams == Seams::Kept && mesh.primitive.uv_sets.iter().any(|uvs| uvs[own] != uvs[first]);
        let mut flags = SimplifyVertex::None;
        flags.set(SimplifyVertex::Lock, vertex.is_locked);
        flags.set(SimplifyVertex::Protect, is_seam);
        flags
    };
    patch.vertices.iter().map(lock).collect()
}

impl Attributes {
    fn of(mesh: &WorkingMesh, patch: &Patch, triangles: &[[u32; 3]]) -> Self {
        let primitive = mesh.primitive;
        let mut all = Self::default();
        // The weight that makes a distance of what is measured in units where the triangles have this area.
        let as_distance = |area: f32| (TRIANGLES_AT_A_VERTEX * area / triangles.len() as f32).sqrt().recip();
        if !primitive.normals.is_empty() {
            all.add(patch, NORMAL_WEIGHT, |vertex| vertex.normal.into());
        }
        if !primitive.colors.is_empty() {
            all.add(patch, COLOR_WEIGHT, |vertex| primitive.colors[vertex.source as usize]);
        }
        for uvs in &primitive.uv_sets {
            let uv = |vertex: u32| Vec2::from(uvs[patch.vertices[vertex as usize].source as usize]);
            let area = |&[a, b, c]: &[u32; 3]| (uv(b) - uv(a)).perp_dot(uv(c) - uv(a)).abs() / 2.0;
            all.add(patch, as_distance(triangles.iter().map(area).sum()), |vertex| uvs[vertex.source as usize]);
        }
        if let Some(deformation) = primitive.deformation.as_ref().filter(|it| it.influences() > 0) {
            all.add(patch, JOINT_WEIGHT, |vertex| joint_signature(deformation, vertex.source as usize).into());
        }
        if let Some(deformation) = primitive.deformation.as_ref().filter(|it| it.targets() > 0) {
            let weight = as_distance(patch.area(triangles));
            all.add(patch, weight, |vertex| (morph_signature(deformation, vertex.source as usize) / patch.size).into());
        }
        all
    }

    /// Values are taken from the first vertex's, since meshoptimizer squares them in single precision.
    fn add<const N: usize>(&mut self, patch: &Patch, weight: f32, value: impl Fn(&Vertex) -> [f32; N]) {
        let values: Vec<_> = patch.vertices.iter().map(value).collect();
        for axis in 0..N {
            let weighed = |value: &[f32; N]| (value[axis] - values[0][axis]) * weight.min(MOST_WEIGHT);
            self.columns.push(values.iter().map(|it| weighed(it).clamp(-MOST_WEIGHT, MOST_WEIGHT)).collect());
            self.weights.push(1.0);
        }
    }
}

/// Differs between vertices that follow different joints. The weights are squared, since a limb whose weights change
/// evenly still bends in a curve.
fn joint_signature(deformation: &Deformation, vertex: usize) -> Vec3 {
    let own = vertex * deformation.influences()..(vertex + 1) * deformation.influences();
    own.map(|i| scattered(deformation.joints[i]) * deformation.weights[i].powi(2)).sum()
}

/// Where all the targets together take a vertex, each turned in its own way so that none cancels another.
fn morph_signature(deformation: &Deformation, vertex: usize) -> Vec3 {
    let offsets = deformation.target_positions.iter().skip(vertex).step_by(deformation.positions.len());
    (0..).zip(offsets).map(|(target, &offset)| Vec3::from(offset).reflect(scattered(target))).sum()
}

/// A direction that has nothing to do with those of nearby numbers.
fn scattered(number: u32) -> Vec3 {
    let steps = [0xd1b5_4a33u32, 0xabc9_8389, 0x8cb9_2ba7];
    Vec3::from(steps.map(|step| step.wrapping_mul(number.wrapping_add(1)) as i32 as f32)).normalize_or(Vec3::X)
}
