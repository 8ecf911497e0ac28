//! Skins and morph targets: reads them, and bakes the rest pose, with the targets first and then the skin.

use dapple_shaders::limits::{INFLUENCES, MORPH_TARGETS};
use foldhash::HashMap;
use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{Attributes, Shape, Whole};
use super::nodes;
use super::report::{Warnings, lookup, malformed};
use super::tree::Tree;
use super::vertices::VertexReader;
use crate::{Deformation, Error, ErrorKind, Joint, Primitive, Skin};

#[derive(Default)]
pub struct Skins {
    pub list: Vec<Skin>,
    /// By the file's index, each joint's `world_from_mesh` at rest.
    pub at_rest: HashMap<Whole, Vec<Mat4>>,
}

pub fn skins(source: &Source<'_>, tree: &Tree, wanted: &[Whole], budget: &mut Budget) -> Result<Skins, Error> {
    let (mut skins, mut world) = (Skins::default(), None);
    for &index in wanted {
        let world = world.get_or_insert_with(|| world_from_nodes(source, tree));
        let json = &source.document.skins[index.get()];
        let (count, place) = (json.joints.len(), format!("skins[{index}].inverseBindMatrices"));
        budget.charge(count as u64 * 2 * size_of::<Joint>() as u64, format_args!("skins[{index}].joints"))?;
        let mut inverse_binds = Vec::new();
        if let Some(accessor) = json.inverse_bind_matrices {
            let accessor = Accessor::open(source, accessor, &[Shape::Mat4], &place)?;
            if accessor.count < count {
                return Err(malformed(place, format_args!("there are {} matrices for {count} joints", accessor.count)));
            }
            inverse_binds = accessor.gather(0..count as u32, 0.0)?;
        }
        let (mut joints, mut at_rest) = (Vec::new(), Vec::new());
        for (i, &node) in json.joints.iter().enumerate() {
            let world_from_joint = *lookup(world, "nodes", node, format_args!("skins[{index}].joints[{i}]"))?;
            let bind =
                inverse_binds.get(i).map_or(Affine3A::IDENTITY, |it| Affine3A::from_mat4(Mat4::from_cols_array(it)));
            let (node, world_from_mesh) = (tree.slots[node.get()], world_from_joint * bind);
            joints.push(Joint { node, node_from_mesh: if node.is_some() { bind } else { world_from_mesh } });
            at_rest.push(world_from_mesh.into());
        }
        if joints.is_empty() {
            return Err(malformed(format_args!("skins[{index}].joints"), "the skin has no joints"));
        }
        skins.list.push(Skin { joints });
        skins.at_rest.insert(index, at_rest);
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

/// A morph target's index in the file, its attributes, and the bits of its weight at rest.
pub type Target<'a> = (usize, &'a Attributes, u32);

/// Reads targets into the primitive's deformation. Its UVs and colours are morphed here, once and for all.
pub fn read_targets(
    primitive: &mut Primitive,
    base: &VertexReader<'_>,
    targets: &[Target],
    at: &str,
) -> Result<(), Error> {
    if targets.len() > MORPH_TARGETS as usize {
        let problem = format!("{} morph targets are past the limit of {MORPH_TARGETS}", targets.len());
        return Err(Error::new(ErrorKind::TooLarge, format_args!("{at}.targets"), problem, "split the mesh"));
    }
    let is_morphed = |name: &str| targets.iter().any(|(_, attributes, _)| attributes.contains_key(name));
    let has_normals = !primitive.normals.is_empty() && is_morphed("NORMAL");
    let has_tangents = !primitive.tangents.is_empty() && is_morphed("TANGENT");
    for &(i, attributes, weight) in targets {
        let (target, weight) =
            (VertexReader { attributes, at: format!("{at}.targets[{i}]"), ..*base }, f32::from_bits(weight));
        let it = primitive.deformation.get_or_insert_default();
        for (name, list, is_wanted) in [
            ("POSITION", &mut it.target_positions, true),
            ("NORMAL", &mut it.target_normals, has_normals),
            ("TANGENT", &mut it.target_tangents, has_tangents),
        ] {
            if is_wanted {
                let end = list.len() + base.used.len();
                list.extend(target.read::<3>(name, &[Shape::Vec3], 0.0)?);
                list.resize(end, [0.0; 3]);
            }
        }
        if weight != 0.0 {
            add(&mut primitive.colors, &target.read_fractions("COLOR_0", &[Shape::Vec4, Shape::Vec3], 0.0)?, weight);
            for (set, uvs) in primitive.uv_sets.iter_mut().enumerate() {
                add(uvs, &target.read::<2>(&format!("TEXCOORD_{set}"), &[Shape::Vec2], 0.0)?, weight);
            }
        }
    }
    Ok(())
}

fn add<const N: usize, const M: usize>(values: &mut [[f32; N]], offsets: &[[f32; M]], weight: f32) {
    let pairs = values.iter_mut().zip(offsets).flat_map(|(value, offset)| value.iter_mut().zip(offset));
    pairs.for_each(|(value, offset)| *value += weight * offset);
}

/// Keeps each vertex's heaviest joints, with weights that add up to 1.
pub fn read_influences(
    primitive: &mut Primitive,
    reader: &VertexReader<'_>,
    joints: &[Mat4],
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let mut vertices = vec![Vec::<(u32, f64)>::new(); reader.used.len()];
    for set in 0.. {
        let indices = reader.read::<4>(&format!("JOINTS_{set}"), &[Shape::Vec4], 0.0)?;
        let weights = reader.read_fractions(&format!("WEIGHTS_{set}"), &[Shape::Vec4], 0.0)?;
        if indices.is_empty() {
            break;
        }
        let place = format!("{}.JOINTS_{set}", reader.at);
        for ((vertex, indices), weights) in vertices.iter_mut().zip(indices).zip(weights) {
            for (index, weight) in indices.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                lookup(joints, "the skin's joints", Whole(index as u32), &place)?;
                vertex.push((index as u32, weight.into()));
            }
        }
    }
    let most = vertices.iter().map(Vec::len).max().unwrap_or(0);
    if vertices.iter().any(Vec::is_empty) {
        warnings.add(&reader.at, "vertices without joint weights follow the skin's first joint");
    }
    if most > INFLUENCES as usize {
        warnings.add(&reader.at, &format!("vertices follow only their {INFLUENCES} heaviest joints"));
    }
    let it = primitive.deformation.get_or_insert_default();
    for mut vertex in vertices {
        vertex.extend(vertex.is_empty().then_some((0, 1.0)));
        vertex.sort_by(|a, b| b.1.total_cmp(&a.1));
        vertex.resize(most.clamp(1, INFLUENCES as usize), (0, 0.0));
        let total: f64 = vertex.iter().map(|(_, weight)| weight).sum();
        it.joints.extend(vertex.iter().map(|(joint, _)| joint));
        it.weights.extend(vertex.iter().map(|(_, weight)| (weight / total) as f32));
    }
    Ok(())
}

/// Moves the primitive's vertices into its deformation, and leaves the rest pose in their place. Its normals and
/// tangents are yet to be normalised.
pub fn bake(primitive: &mut Primitive, targets: &[Target], joints: &[Mat4]) {
    let Some(mut it) = primitive.deformation.take() else { return };
    (it.positions, it.normals, it.tangents) =
        (primitive.positions.clone(), primitive.normals.clone(), primitive.tangents.clone());
    let count = it.positions.len();
    for (target, &(.., weight)) in targets.iter().enumerate().filter(|(_, it)| f32::from_bits(it.2) != 0.0) {
        let (range, weight) = (target * count..(target + 1) * count, f32::from_bits(weight));
        add(&mut primitive.positions, &it.target_positions[range.clone()], weight);
        add(&mut primitive.normals, it.target_normals.get(range.clone()).unwrap_or_default(), weight);
        add(&mut primitive.tangents, it.target_tangents.get(range).unwrap_or_default(), weight);
    }
    if !it.joints.is_empty() {
        skin(primitive, &it, joints);
    }
    primitive.deformation = Some(it);
}

fn skin(primitive: &mut Primitive, it: &Deformation, joints: &[Mat4]) {
    let mut mirrored = Vec::with_capacity(it.positions.len());
    for (i, (indices, weights)) in it.joints.chunks(it.influences()).zip(it.weights.chunks(it.influences())).enumerate()
    {
        let matrix: Mat4 = indices.iter().zip(weights).map(|(&joint, &weight)| joints[joint as usize] * weight).sum();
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
        if triangle[1] != triangle[2] && triangle.iter().all(|&vertex| mirrored[vertex as usize]) {
            triangle.swap(1, 2);
        }
    }
}
