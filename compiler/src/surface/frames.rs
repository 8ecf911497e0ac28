//! Repairs normals and tangents, and makes the ones that a material needs and the mesh lacks.

use glam::{DVec3, Vec3};

use super::{tangents, unwelding};
use crate::{AlphaMode, Material, Primitive, Profile};

/// A tangent that is yet to be made. Every real one has a W of 1 or -1.
pub(super) const MISSING: [f32; 4] = [0.0; 4];
/// The cosine between tangent and normal above which orthogonalising them earns a warning; 8-bit vectors stay below it.
const NOTABLE_SKEW: f64 = 0.05;

/// Is called with an attribute's name in glTF, and how it was repaired.
type Warn<'a> = &'a mut dyn FnMut(&str, &str);

/// The tangent frames that a material needs, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TangentFrames {
    Optional,
    /// Any that are perpendicular to the normals.
    Perpendicular,
    /// Those that a normal map was baked for.
    Mapped {
        uv_set: u32,
    },
}

impl TangentFrames {
    pub fn for_material(material: &Material) -> Self {
        let layers = &material.layers;
        match material.normal_map.or(layers.clearcoat_normal_map).or(layers.anisotropy_map) {
            Some(map) => Self::Mapped { uv_set: map.uv_set },
            None if layers.anisotropy > 0.0 => Self::Mapped { uv_set: 0 },
            None if material.alpha_mode != AlphaMode::Opaque || material.occlusion_map.is_some() => Self::Perpendicular,
            None => Self::Optional,
        }
    }
}

/// Repairs and fills in normals and tangents. Returns whether the primitive was unwelded, and is to be welded again.
pub fn complete(primitive: &mut Primitive, frames: TangentFrames, profile: Profile, warn: Warn<'_>) -> bool {
    repair_normals(primitive, warn);
    repair_tangents(primitive, warn);
    if frames != TangentFrames::Optional {
        primitive.tangents.resize(primitive.normals.len(), MISSING);
    }
    let unwelded = match frames {
        TangentFrames::Mapped { .. } => primitive.normals.is_empty() || primitive.tangents.contains(&MISSING),
        // The bounded profiles promise a frame even where flat shading has no use for one.
        TangentFrames::Perpendicular => primitive.normals.is_empty() && profile.is_bounded(),
        TangentFrames::Optional => false,
    };
    if unwelded {
        unwelding::unweld(primitive);
        if primitive.normals.is_empty() {
            flatten(primitive);
            primitive.tangents = vec![MISSING; primitive.normals.len()];
        }
        if let TangentFrames::Mapped { uv_set } = frames {
            tangents::generate(primitive, uv_set);
        }
    }
    for (tangent, &normal) in primitive.tangents.iter_mut().zip(&primitive.normals) {
        if *tangent == MISSING {
            *tangent = Vec3::from(normal).any_orthonormal_vector().extend(1.0).into();
        }
    }
    if unwelded && profile.is_bounded() {
        // The bounded profiles also promise one handedness a triangle, which MikkTSpace does not where UVs have no
        // area.
        for [first, second, third] in primitive.tangents.as_chunks_mut().0 {
            second[3] = first[3];
            third[3] = first[3];
        }
    }
    unwelded
}

/// Gives an unwelded primitive its faces' normals, and each morph target the turn that it gives them.
fn flatten(primitive: &mut Primitive) {
    let normals_of = |positions: &[[f32; 3]]| -> Vec<_> {
        positions.as_chunks().0.iter().flat_map(|&corners| [unit_or_up(area_vector(corners)); 3]).collect()
    };
    let sum = |a: &[[f32; 3]], b: &[[f32; 3]], sign: f32| -> Vec<[f32; 3]> {
        a.iter().zip(b).map(|(&a, &b)| (Vec3::from(a) + sign * Vec3::from(b)).into()).collect()
    };
    let Primitive { positions, normals, deformation, .. } = primitive;
    *normals = normals_of(positions);
    if let Some(it) = deformation {
        let turns = |offsets| sum(&normals_of(&sum(positions, offsets, 1.0)), normals, -1.0);
        it.target_normals = it.target_positions.chunks(positions.len()).flat_map(turns).collect();
    }
}

/// Makes normals and tangents that a pose has moved unit and perpendicular again.
#[cfg(feature = "import")]
pub fn renormalise(primitive: &mut Primitive) {
    repair_normals(primitive, &mut |_, _| ());
    for (tangent, &normal) in primitive.tangents.iter_mut().zip(&primitive.normals) {
        let orthogonal = Some(orthogonalise(*tangent, normal)).filter(|it| *it != MISSING);
        *tangent = orthogonal.unwrap_or(Vec3::from(normal).any_orthonormal_vector().extend(1.0).into());
    }
}

/// A zero normal becomes the area-weighted mean of its faces' normals.
pub fn repair_normals(primitive: &mut Primitive, warn: Warn<'_>) {
    let Primitive { positions, indices, normals, .. } = primitive;
    let mut face_sums = None;
    for (i, normal) in normals.iter_mut().enumerate() {
        let authored = to_f64(*normal).try_normalize();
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
        warn("NORMAL", "zero normals were replaced by their faces' normals");
    }
}

/// Makes tangents perpendicular to their normals; those with nothing left become [`MISSING`].
fn repair_tangents(primitive: &mut Primitive, warn: Warn<'_>) {
    let mut repaired = false;
    for (tangent, &normal) in primitive.tangents.iter_mut().zip(&primitive.normals) {
        let [x, y, z, _] = *tangent;
        let skew = to_f64([x, y, z]).normalize_or_zero().dot(to_f64(normal)).abs();
        *tangent = orthogonalise(*tangent, normal);
        repaired |= *tangent == MISSING || skew > NOTABLE_SKEW;
    }
    if repaired {
        warn("TANGENT", "zero or skewed tangents were repaired");
    }
}

/// Gram-Schmidt: the unit tangent perpendicular to `normal`, or [`MISSING`] if nothing is left of it.
pub(super) fn orthogonalise([x, y, z, w]: [f32; 4], normal: [f32; 3]) -> [f32; 4] {
    let across = to_f64([x, y, z]).normalize_or_zero().reject_from_normalized(to_f64(normal));
    // What is left of a tangent along its normal is rounding noise.
    if across.length() < 1e-4 {
        return MISSING;
    }
    across.normalize().as_vec3().extend(if w < 0.0 { -1.0 } else { 1.0 }).into()
}

/// In double precision, where no product of finite floats overflows or vanishes.
pub(super) fn to_f64(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

pub fn area_vector(corners: [[f32; 3]; 3]) -> DVec3 {
    let [a, b, c] = corners.map(to_f64);
    (b - a).cross(c - a)
}

pub fn unit_or_up(vector: DVec3) -> [f32; 3] {
    vector.normalize_or(DVec3::Y).as_vec3().into()
}
