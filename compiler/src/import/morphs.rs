//! Morph targets.

use super::json::{Attributes, Shape};
use super::report::{Warnings, malformed};
use super::vertices::VertexReader;
use crate::limits::COORDINATE;
use crate::{AttributeMorphs, Error, ErrorKind, Primitive};

/// One morph target of a primitive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target<'a> {
    pub attributes: &'a Attributes,
    /// Its weight at rest, as bits so that it can be hashed.
    pub weight_bits: u32,
}

impl Target<'_> {
    pub fn weight(&self) -> f32 {
        f32::from_bits(self.weight_bits)
    }
}

pub fn is_morphed(targets: &[Target], name: &str) -> bool {
    targets.iter().any(|target| target.attributes.contains_key(name))
}

/// Whether a target moves any of the first `sets` UV sets.
pub fn are_uvs_morphed(targets: &[Target], sets: usize) -> bool {
    (0..sets).any(|set| is_morphed(targets, &format!("TEXCOORD_{set}")))
}

/// Reads the offsets of positions, normals and tangents into the primitive's deformation.
pub fn read_shapes(
    primitive: &mut Primitive,
    base: &VertexReader<'_>,
    targets: &[Target],
    at: &str,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let has_normals = !primitive.normals.is_empty() && is_morphed(targets, "NORMAL");
    let has_tangents = !primitive.tangents.is_empty() && is_morphed(targets, "TANGENT");
    for (target, weight) in readers(base, targets, at) {
        let is_idle = weight == 0.0 && base.source.document.animations.is_empty();
        let it = primitive.deformation.get_or_insert_default();
        for (name, list, is_wanted) in [
            ("POSITION", &mut it.target_positions, true),
            ("NORMAL", &mut it.target_normals, has_normals),
            ("TANGENT", &mut it.target_tangents, has_tangents),
        ] {
            let offsets = match name {
                _ if !is_wanted => continue,
                "POSITION" => target.read(name, &[Shape::Vec3], 0.0),
                _ => target.read_directions(name, &[Shape::Vec3], 0.0, warnings),
            };
            let offsets = or_left_out(offsets, is_idle, warnings)?;
            if let Some(offset) = offsets.iter().find(|offset| offset.iter().any(|x| x.abs() > COORDINATE)) {
                let problem = format!("an offset of {offset:?} is past the limit of ±{COORDINATE:e}");
                let place = format_args!("{}.{name}", target.at);
                return Err(Error::new(ErrorKind::TooLarge, place, problem, "scale the mesh down"));
            }
            append::<3>(list, offsets, base.used.len());
        }
    }
    Ok(())
}

/// Reads the offsets of colours and UVs, and leaves the primitive's own as they are at rest.
pub fn read_attributes(
    primitive: &mut Primitive,
    base: &VertexReader<'_>,
    targets: &[Target],
    at: &str,
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let count = base.used.len();
    let sets = primitive.uv_sets.len();
    let mut it = AttributeMorphs::default();
    if !primitive.colors.is_empty() && is_morphed(targets, "COLOR_0") {
        for (target, weight) in readers(base, targets, at) {
            let offsets = target.read_fractions("COLOR_0", &[Shape::Vec4, Shape::Vec3], 0.0);
            append(&mut it.target_colors, or_left_out(offsets, weight == 0.0, warnings)?, count);
        }
    }
    if are_uvs_morphed(targets, sets) {
        for (target, weight) in readers(base, targets, at) {
            for set in 0..sets {
                let offsets = target.read(&format!("TEXCOORD_{set}"), &[Shape::Vec2], 0.0);
                append(&mut it.target_uvs, or_left_out(offsets, weight == 0.0, warnings)?, count);
            }
        }
    }

    let mut at_rest = morph(&mut it.colors, || primitive.colors.clone(), &mut it.target_colors, targets, at)?;
    if !at_rest.is_empty() {
        at_rest.as_flattened_mut().iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0));
        primitive.colors = at_rest;
    }
    let at_rest = morph(&mut it.uvs, || primitive.uv_sets.concat(), &mut it.target_uvs, targets, at)?;
    if !at_rest.is_empty() {
        primitive.uv_sets = at_rest.chunks(count).map(<[_]>::to_vec).collect();
    }
    primitive.attribute_morphs = Some(it).filter(|it| *it != AttributeMorphs::default());
    Ok(())
}

/// Keeps the `authored` values as the `base`, and gives them as they are at rest. Offsets that are all zero would cost
/// work in every pose, so they are dropped, and it gives nothing.
fn morph<const N: usize>(
    base: &mut Vec<[f32; N]>,
    authored: impl FnOnce() -> Vec<[f32; N]>,
    offsets: &mut Vec<[f32; N]>,
    targets: &[Target],
    at: &str,
) -> Result<Vec<[f32; N]>, Error> {
    if offsets.as_flattened().iter().all(|&offset| offset == 0.0) {
        *offsets = Vec::new();
        return Ok(Vec::new());
    }
    *base = authored();
    let mut at_rest = base.clone();
    add_at_rest(&mut at_rest, offsets, targets);
    match at_rest.as_flattened().iter().find(|value| !value.is_finite()) {
        Some(value) => Err(malformed(format_args!("{at}.targets"), format_args!("a UV or colour morphs to {value}"))),
        None => Ok(at_rest),
    }
}

/// Adds each target's offsets, if there are any, by its weight at rest.
pub fn add_at_rest<const N: usize, const M: usize>(values: &mut [[f32; N]], offsets: &[[f32; M]], targets: &[Target]) {
    for (offsets, target) in offsets.chunks(values.len().max(1)).zip(targets).filter(|(_, it)| it.weight() != 0.0) {
        let pairs = values.iter_mut().zip(offsets).flat_map(|(value, offset)| value.iter_mut().zip(offset));
        pairs.for_each(|(value, offset)| *value += target.weight() * offset);
    }
}

/// Damaged offsets refuse a file only where its shape depends on them.
fn or_left_out<T>(offsets: Result<Vec<T>, Error>, is_optional: bool, warnings: &mut Warnings) -> Result<Vec<T>, Error> {
    match offsets {
        Err(error) if is_optional && error.kind() == ErrorKind::Malformed => {
            warnings.add(error.place(), "a morph target's offsets cannot be read, and are left out");
            Ok(Vec::new())
        }
        offsets => offsets,
    }
}

/// A reader for each target, with its weight at rest.
fn readers<'a>(
    base: &VertexReader<'a>,
    targets: &[Target<'a>],
    at: &str,
) -> impl Iterator<Item = (VertexReader<'a>, f32)> {
    let reader = move |(i, target): (usize, &Target<'a>)| VertexReader {
        attributes: target.attributes,
        at: format!("{at}.targets[{i}]"),
        ..*base
    };
    targets.iter().enumerate().map(reader).zip(targets.iter().map(Target::weight))
}

/// A target that lacks an attribute has zeros for it.
fn append<const N: usize>(list: &mut Vec<[f32; N]>, offsets: Vec<[f32; N]>, count: usize) {
    let end = list.len() + count;
    list.extend(offsets);
    list.resize(end, [0.0; N]);
}
