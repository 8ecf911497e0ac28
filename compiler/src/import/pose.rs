//! Bakes the rest pose into a primitive: morph targets first, then the skin.

use foldhash::HashMap;
use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{Shape, Whole};
use super::nodes::{self, WantedMesh};
use super::report::{Warnings, lookup, malformed};
use super::tree::Tree;
use super::vertices::VertexReader;
use crate::{Error, Primitive};

/// By skin, each joint's `world_from_mesh`.
pub type Skins = HashMap<Whole, Vec<Mat4>>;

pub fn skins(source: &Source<'_>, tree: &Tree, wanted: &[WantedMesh], budget: &mut Budget) -> Result<Skins, Error> {
    let (mut skins, mut world) = (Skins::default(), None);
    for index in wanted.iter().filter_map(|mesh| mesh.skin) {
        if skins.contains_key(&index) {
            continue;
        }
        let world = world.get_or_insert_with(|| world_from_nodes(source, tree));
        let json = &source.document.skins[index.get()];
        let (count, place) = (json.joints.len(), format!("skins[{index}].inverseBindMatrices"));
        budget.charge(count as u64 * size_of::<Mat4>() as u64, format_args!("skins[{index}].joints"))?;
        let mut inverse_binds = Vec::new();
        if let Some(accessor) = json.inverse_bind_matrices {
            let accessor = Accessor::open(source, accessor, &[Shape::Mat4], &place)?;
            if accessor.count < count {
                return Err(malformed(place, format_args!("there are {} matrices for {count} joints", accessor.count)));
            }
            inverse_binds = accessor.gather(0..count as u32, 0.0)?;
        }
        let joints = json.joints.iter().enumerate().map(|(i, &node)| {
            let world_from_joint = lookup(world, "nodes", node, format_args!("skins[{index}].joints[{i}]"))?;
            Ok(*world_from_joint * inverse_binds.get(i).map_or(Mat4::IDENTITY, Mat4::from_cols_array))
        });
        skins.insert(index, joints.collect::<Result<_, Error>>()?);
    }
    Ok(skins)
}

/// For all of the file's nodes, since joints may lie outside the scene.
fn world_from_nodes(source: &Source<'_>, tree: &Tree) -> Vec<Affine3A> {
    let mut world = vec![Affine3A::IDENTITY; tree.parents.len()];
    let already_reported = &mut Warnings::default();
    for &node in &tree.forest {
        let local = nodes::transform(&source.document.nodes[node as usize], node, already_reported).parent_from_node();
        world[node as usize] = tree.parents[node as usize].map_or(local, |parent| world[parent as usize] * local);
    }
    world
}

pub fn morph(primitive: &mut Primitive, target: &VertexReader<'_>, weight: f32) -> Result<(), Error> {
    fn add<const N: usize>(values: &mut [[f32; N]], offsets: Vec<[f32; N]>, weight: f32) {
        let pairs = values.as_flattened_mut().iter_mut().zip(offsets.as_flattened());
        pairs.for_each(|(value, offset)| *value += weight * offset);
    }
    add(&mut primitive.positions, target.read("POSITION", &[Shape::Vec3], 0.0)?, weight);
    add(&mut primitive.normals, target.read("NORMAL", &[Shape::Vec3], 0.0)?, weight);
    add(&mut primitive.tangents, target.read("TANGENT", &[Shape::Vec3], 0.0)?, weight);
    add(&mut primitive.colors, target.read_fractions("COLOR_0", &[Shape::Vec4, Shape::Vec3], 0.0)?, weight);
    for (set, uvs) in primitive.uv_sets.iter_mut().enumerate() {
        add(uvs, target.read(&format!("TEXCOORD_{set}"), &[Shape::Vec2], 0.0)?, weight);
    }
    Ok(())
}

/// Leaves normals and tangents to be normalised.
pub fn skin(
    primitive: &mut Primitive,
    reader: &VertexReader<'_>,
    joints: &[Mat4],
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let sums = weighted_sums(reader, joints)?;
    if sums.iter().any(|&(_, total)| total == 0.0) {
        warnings.add(&reader.at, "vertices without joint weights follow the skin's first joint");
    }
    let mut mirrored = Vec::with_capacity(sums.len());
    for (i, (sum, total)) in sums.into_iter().enumerate() {
        let matrix = if total > 0.0 { sum / total } else { joints.first().copied().unwrap_or_default() };
        let linear = Mat3::from_mat4(matrix);
        let sign = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        mirrored.push(sign < 0.0);
        primitive.positions[i] = (linear * Vec3::from(primitive.positions[i]) + matrix.w_axis.truncate()).into();
        if let Some(normal) = primitive.normals.get_mut(i) {
            // The cofactors are the inverse transpose up to scale, and exist for a flat matrix too.
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
            *normal = (Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3::from(*normal) * sign).into();
        }
        if let Some(tangent) = primitive.tangents.get_mut(i) {
            *tangent = (linear * Vec4::from(*tangent).truncate()).extend(tangent[3] * sign).into();
        }
    }
    for triangle in primitive.indices.as_chunks_mut::<3>().0 {
        if triangle.iter().all(|&vertex| mirrored[vertex as usize]) {
            triangle.swap(1, 2);
        }
    }
    Ok(())
}

/// For each vertex, the weighted sum of its joints' matrices, and the sum of the weights.
fn weighted_sums(reader: &VertexReader<'_>, joints: &[Mat4]) -> Result<Vec<(Mat4, f32)>, Error> {
    let mut sums = vec![(Mat4::ZERO, 0.0); reader.used.len()];
    for set in 0.. {
        let indices = reader.read::<4>(&format!("JOINTS_{set}"), &[Shape::Vec4], 0.0)?;
        let weights = reader.read_fractions(&format!("WEIGHTS_{set}"), &[Shape::Vec4], 0.0)?;
        if indices.is_empty() {
            break;
        }
        let place = format!("{}.JOINTS_{set}", reader.at);
        for (((sum, total), indices), weights) in sums.iter_mut().zip(indices).zip(weights) {
            for (index, weight) in indices.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                *sum += *lookup(joints, "the skin's joints", Whole(index as u32), &place)? * weight;
                *total += weight;
            }
        }
    }
    Ok(sums)
}
