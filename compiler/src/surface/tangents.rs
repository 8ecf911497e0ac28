//! Makes tangents from UVs, by MikkTSpace.
//!
//! MikkTSpace compares every pair of the corners that meet at a point, and recurses through them. So it is not shown
//! the faces at a crowded point, such as a large fan's hub. Their corners get the same weighted mean, summed in one
//! pass.

use foldhash::HashMap;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::frames::{MISSING, orthogonalise, to_f64};
use crate::Primitive;

/// A point with more corners than this counts as crowded. A finely divided sphere's poles have fewer.
const HIGH_VALENCE: u32 = 512;

/// Fills in the missing tangents of an unwelded primitive, where its UVs define them.
pub(super) fn generate(primitive: &mut Primitive, uv_set: u32) {
    let Primitive { positions, normals, tangents, uv_sets, .. } = primitive;
    let Some(uvs) = uv_sets.get(uv_set as usize) else { return };
    let Faces { ordinary, crowded } = Faces::of(positions);
    let mut corners = Corners { first_corners: ordinary, positions, normals, uvs, tangents };
    if !crowded.is_empty() {
        corners.average_around(&crowded);
    }
    if !corners.first_corners.is_empty() {
        // Its error type has no values.
        let _ = bevy_mikktspace::generate_tangents(&mut corners);
    }
}

/// Each face by its first corner.
struct Faces {
    ordinary: Vec<usize>,
    crowded: Vec<usize>,
}

impl Faces {
    fn of(positions: &[[f32; 3]]) -> Self {
        // Faces with a repeated corner are never seen, and MikkTSpace would search the whole mesh for each.
        let faces = positions.as_chunks().0.iter().enumerate().filter(|(_, [a, b, c])| a != b && b != c && c != a);
        let mut counts = HashMap::<_, u32>::default();
        faces.clone().flat_map(|(_, corners)| corners).for_each(|&at| *counts.entry(point(at)).or_default() += 1);
        counts.retain(|_, count| *count > HIGH_VALENCE);
        let is_ordinary =
            |&first: &usize| !positions[first..first + 3].iter().any(|&at| counts.contains_key(&point(at)));
        let (ordinary, crowded) = faces.map(|(face, _)| 3 * face).partition(is_ordinary);
        Self { ordinary, crowded }
    }
}

/// MikkTSpace cannot part positions that are nearer than their largest coordinate's rounding, so they count as one.
fn point(position: [f32; 3]) -> [u32; 3] {
    const EXPONENT: u32 = 0x7f80_0000;
    let position = Vec3::from(position);
    let step =
        (f32::from_bits(position.abs().max_element().to_bits() & EXPONENT) * 4.0 * f32::EPSILON).max(f32::MIN_POSITIVE);
    ((position / step).floor() * step + Vec3::ZERO).to_array().map(f32::to_bits)
}

/// The tangents of the faces at one vertex, weighted by their angles there.
#[derive(Default)]
struct Sums {
    /// The sum over faces whose UVs are not mirrored.
    plain: DVec3,
    mirrored: DVec3,
}

struct Corners<'a> {
    first_corners: Vec<usize>,
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    uvs: &'a [[f32; 2]],
    tangents: &'a mut [[f32; 4]],
}

impl Corners<'_> {
    /// Gives tangents to every corner that shares its vertex with one of the `crowded` faces.
    fn average_around(&mut self, crowded: &[usize]) {
        let corners_of = |faces: &[usize]| faces.iter().flat_map(|&first| first..first + 3).collect::<Vec<_>>();
        let mut corners = corners_of(crowded);
        let mut sums: HashMap<_, _> = corners.iter().map(|&corner| (self.vertex(corner), Sums::default())).collect();
        corners.extend(corners_of(&self.first_corners).into_iter().filter(|&it| sums.contains_key(&self.vertex(it))));
        for &corner in &corners {
            let (tangent, uv_area) = self.weighted_tangent(corner);
            let sum = sums.entry(self.vertex(corner)).or_default();
            if uv_area > 0.0 {
                sum.plain += tangent;
            } else {
                sum.mirrored += tangent;
            }
        }
        for &corner in &corners {
            let (_, uv_area) = self.weighted_tangent(corner);
            let sum = &sums[&self.vertex(corner)];
            // A face whose UVs have no area takes its neighbours' tangent.
            let is_plain = uv_area > 0.0 || uv_area == 0.0 && sum.plain != DVec3::ZERO;
            let (tangent, w) = if is_plain { (sum.plain, 1.0) } else { (sum.mirrored, -1.0) };
            self.fill(corner, tangent.as_vec3().extend(w).into());
        }
    }

    fn vertex(&self, corner: usize) -> [u32; 8] {
        let [x, y, z] = self.positions[corner];
        let [i, j, k] = self.normals[corner];
        let [u, v] = self.uvs[corner];
        // Adding zero turns a negative zero into the positive one that it equals.
        [x, y, z, i, j, k, u, v].map(|number| (number + 0.0).to_bits())
    }

    /// The way that U grows on a corner's face, across its normal and as long as its angle; and the face's signed area
    /// in UVs.
    fn weighted_tangent(&self, corner: usize) -> (DVec3, f64) {
        let others = [1, 2].map(|step| corner - corner % 3 + (corner + step) % 3);
        let uv = |corner: usize| -> DVec2 { Vec2::from(self.uvs[corner]).as_dvec2() };
        let [out, back] = others.map(|other| to_f64(self.positions[other]) - to_f64(self.positions[corner]));
        let [uv_out, uv_back] = others.map(|other| uv(other) - uv(corner));
        let across = |vector: DVec3| vector.reject_from_normalized(to_f64(self.normals[corner])).normalize_or_zero();
        let angle = across(out).cross(across(back)).length().atan2(across(out).dot(across(back)));
        let uv_area = uv_out.perp_dot(uv_back);
        (across((out * uv_back.y - back * uv_out.y) * uv_area) * angle, uv_area)
    }

    /// glTF's V points down the image, and MikkTSpace's up.
    fn fill(&mut self, corner: usize, [x, y, z, w]: [f32; 4]) {
        if self.tangents[corner] == MISSING {
            self.tangents[corner] = orthogonalise([x, y, z, -w], self.normals[corner]);
        }
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.first_corners.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[self.first_corners[face] + corner]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.first_corners[face] + corner]
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs[self.first_corners[face] + corner]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.fill(self.first_corners[face] + corner, space.tangent_encoded());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mikktspace_is_shown_no_crowd_and_all_else() {
        let apart = (0..3000).map(|i| [i as f32, (i % 3) as f32, 5.0]);
        let coincident = (0..6000).map(|i| Vec3::AXES[i % 3].into());
        let within_rounding = (0..6000).map(|i| [4e6, i as f32 * 1e-5, (i % 3) as f32 * 1e-5]);
        let faces = Faces::of(&apart.chain(coincident).chain(within_rounding).collect::<Vec<_>>());
        assert!(faces.ordinary.into_iter().eq((0..3000).step_by(3)));
        assert_eq!(faces.crowded.len(), 4000);
    }
}
