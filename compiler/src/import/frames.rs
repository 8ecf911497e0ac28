//! Repairs normals and tangents, and makes the ones that a material needs and the file lacks.

use glam::{DVec3, Vec3};

use super::report::Warnings;
use super::vertices;
use crate::{AlphaMode, Material, Primitive, Profile};

/// A tangent that is yet to be made. Every real one has a W of 1 or -1.
const MISSING: [f32; 4] = [0.0; 4];
/// The cosine between tangent and normal above which squaring them up earns a warning; 8-bit vectors stay below it.
const NOTABLE_SKEW: f64 = 0.05;

/// The tangent frames that a material needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Frames {
    Optional,
    /// Any that are perpendicular to the normals.
    Perpendicular,
    /// Those that a normal map was baked for.
    Mapped {
        uv_set: u32,
    },
}

impl Frames {
    pub fn for_material(material: &Material) -> Self {
        match material.normal_map {
            Some(map) => Self::Mapped { uv_set: map.uv_set },
            None if material.alpha_mode != AlphaMode::Opaque || material.occlusion_map.is_some() => Self::Perpendicular,
            None => Self::Optional,
        }
    }
}

/// Returns whether the primitive was unwelded, and is to be welded again.
pub fn complete(
    primitive: &mut Primitive,
    frames: Frames,
    profile: Profile,
    at: &str,
    warnings: &mut Warnings,
) -> bool {
    repair_normals(primitive, at, warnings);
    repair_tangents(primitive, at, warnings);
    if frames != Frames::Optional {
        primitive.tangents.resize(primitive.normals.len(), MISSING);
    }
    let unwelded = match frames {
        Frames::Mapped { .. } => primitive.normals.is_empty() || primitive.tangents.contains(&MISSING),
        // The bounded profiles promise a frame even where flat shading has no use for one.
        Frames::Perpendicular => primitive.normals.is_empty() && profile.is_bounded(),
        Frames::Optional => false,
    };
    if unwelded {
        vertices::unweld(primitive);
        if primitive.normals.is_empty() {
            let faces = primitive.positions.as_chunks().0.iter().map(|&corners| unit_or_up(area_vector(corners)));
            primitive.normals = faces.flat_map(|normal| [normal; 3]).collect();
            primitive.tangents = vec![MISSING; primitive.normals.len()];
        }
        if let Frames::Mapped { uv_set } = frames {
            generate_tangents(primitive, uv_set);
        }
    }
    for (tangent, &normal) in primitive.tangents.iter_mut().zip(&primitive.normals) {
        if *tangent == MISSING {
            *tangent = Vec3::from(normal).any_orthonormal_vector().extend(1.0).into();
        }
    }
    if unwelded && profile.is_bounded() {
        // They also promise one handedness a triangle, which MikkTSpace does not where UVs have no area.
        for [first, second, third] in primitive.tangents.as_chunks_mut().0 {
            (second[3], third[3]) = (first[3], first[3]);
        }
    }
    unwelded
}

/// A zero normal becomes the area-weighted mean of its faces' normals.
fn repair_normals(primitive: &mut Primitive, at: &str, warnings: &mut Warnings) {
    let Primitive { positions, indices, normals, .. } = primitive;
    let mut face_sums = None;
    for (i, normal) in normals.iter_mut().enumerate() {
        let authored = wide(*normal).try_normalize();
        *normal = unit_or_up(authored.unwrap_or_else(|| {
            face_sums.get_or_insert_with(|| {
                let mut sums = vec![DVec3::ZERO; positions.len()];
                for triangle in indices.as_chunks::<3>().0 {
                    let face = area_vector(triangle.map(|vertex| positions[vertex as usize]));
                    triangle.iter().for_each(|&vertex| sums[vertex as usize] += face);
                }
                sums
            })[i]
        }));
    }
    if face_sums.is_some() {
        warnings.add(format_args!("{at}.attributes.NORMAL"), "zero normals were replaced by their faces' normals");
    }
}

/// Squares tangents up against their normals; those with nothing left become [`MISSING`].
fn repair_tangents(primitive: &mut Primitive, at: &str, warnings: &mut Warnings) {
    let mut repaired = false;
    for (tangent, &normal) in primitive.tangents.iter_mut().zip(&primitive.normals) {
        let [x, y, z, _] = *tangent;
        let skew = wide([x, y, z]).normalize_or_zero().dot(wide(normal)).abs();
        *tangent = square_up(*tangent, normal);
        repaired |= *tangent == MISSING || skew > NOTABLE_SKEW;
    }
    if repaired {
        warnings.add(format_args!("{at}.attributes.TANGENT"), "zero or skewed tangents were repaired");
    }
}

fn square_up([x, y, z, w]: [f32; 4], normal: [f32; 3]) -> [f32; 4] {
    let across = wide([x, y, z]).normalize_or_zero().reject_from_normalized(wide(normal));
    // What is left of a tangent along its normal is rounding noise.
    if across.length() < 1e-4 {
        return MISSING;
    }
    across.normalize().as_vec3().extend(if w < 0.0 { -1.0 } else { 1.0 }).into()
}

/// Fills in the missing tangents of an unwelded primitive, where its UVs define them.
fn generate_tangents(primitive: &mut Primitive, uv_set: u32) {
    let Primitive { positions, normals, tangents, uv_sets, .. } = primitive;
    let Some(uvs) = uv_sets.get(uv_set as usize) else { return };
    // Faces with a repeated corner are never seen, and MikkTSpace would search the whole mesh for each.
    let faces = positions.as_chunks().0.iter().enumerate().filter(|(_, [a, b, c])| a != b && b != c && c != a);
    let first_corners: Vec<usize> = faces.map(|(face, _)| 3 * face).collect();
    if !first_corners.is_empty() {
        // Its error type has no values.
        let _ = bevy_mikktspace::generate_tangents(&mut Corners { first_corners, positions, normals, uvs, tangents });
    }
}

struct Corners<'a> {
    first_corners: Vec<usize>,
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    uvs: &'a [[f32; 2]],
    tangents: &'a mut [[f32; 4]],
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
        let index = self.first_corners[face] + corner;
        if let Some(space) = space.filter(|_| self.tangents[index] == MISSING) {
            // glTF's V points down the image, and MikkTSpace's up.
            let [x, y, z, w] = space.tangent_encoded();
            self.tangents[index] = square_up([x, y, z, -w], self.normals[index]);
        }
    }
}

/// In double precision, where no product of finite floats overflows or vanishes.
fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

fn area_vector(corners: [[f32; 3]; 3]) -> DVec3 {
    let [a, b, c] = corners.map(wide);
    (b - a).cross(c - a)
}

fn unit_or_up(vector: DVec3) -> [f32; 3] {
    vector.normalize_or(DVec3::Y).as_vec3().into()
}
