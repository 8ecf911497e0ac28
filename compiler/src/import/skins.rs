//! Skins: their joints at rest, and the joints that each vertex follows.

use dapple_shaders::limits::{INFLUENCES, JOINT_DEPTH};
use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DQuat, DVec3, Mat4, Vec4};

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{Shape, Uint};
use super::nodes::{self, Nodes};
use super::report::{Warnings, lookup, malformed};
use super::tree::Tree;
use super::vertices::VertexReader;
use super::{draco, world_transforms};
use crate::artifact::{is_far, largest_term};
use crate::{Error, ErrorKind, Joint, PreciseTransform, Primitive, Skin};

#[derive(Default)]
pub struct Skins {
    pub list: Vec<Skin>,
    /// By the file's index, where each joint takes the mesh at rest, in the space of the nodes that draw it.
    pub at_rest: HashMap<Uint, Vec<Mat4>>,
}

/// A node of the file, at rest.
#[derive(Clone, Copy, Default)]
struct NodeAtRest {
    model_from_node: Affine3A,
    precise: DAffine3,
    /// The largest number that arose in computing its transform.
    magnitude: f32,
    depth: u32,
}

/// Also moves the nodes that draw a far skin to where it is, so that its vertices can be small numbers.
pub fn read(source: &Source<'_>, tree: &Tree, nodes: &mut Nodes, budget: &mut Budget) -> Result<Skins, Error> {
    let mut skins = Skins::default();
    if nodes.skins.is_empty() {
        return Ok(skins);
    }
    let placed = place_nodes(source, tree);
    let mut skin_roots: Vec<_> = nodes.skins.iter().map(|_| Vec::new()).collect();
    for node in &mut nodes.list {
        if let Some(skin) = node.skin {
            skin_roots[skin as usize].push(node);
        }
    }
    for (&index, skin_roots) in nodes.skins.iter().zip(skin_roots) {
        let mut joints = Vec::new();
        let mut at_rest = Vec::new();
        let mut precise = Vec::new();
        let mut magnitude = 0.0f32;
        let mut scale = 0.0f32;
        let binds = inverse_binds(source, index, budget)?;
        for (i, (&node, bind)) in source.document.skins[index.get()].joints.iter().zip(binds).enumerate() {
            let place = format_args!("skins[{index}].joints[{i}]");
            let joint = lookup(&placed, "nodes", node, place)?;
            let node = tree.slots[node.get()];
            let model_from_mesh = joint.model_from_node * bind;
            if node.is_some() && joint.depth > JOINT_DEPTH {
                let problem = format!("the joint is {} nodes deep, past the limit of {JOINT_DEPTH}", joint.depth);
                return Err(Error::new(ErrorKind::TooLarge, place, problem, "shorten the chain"));
            }
            if !model_from_mesh.is_finite() {
                return Err(world_transforms::overflow(place));
            }
            joints.push(Joint { node, node_from_mesh: if node.is_some() { bind } else { model_from_mesh } });
            at_rest.push(model_from_mesh.into());
            precise.push(joint.precise * bind.as_daffine3());
            magnitude =
                magnitude.max(joint.magnitude).max(largest_term(&joint.model_from_node, bind.translation.into()));
            scale = scale.max((joint.model_from_node.matrix3.abs() * glam::Vec3::ONE).max_element());
        }
        // Copies are placed about the model's origin.
        if is_far(magnitude, scale) && skin_roots.iter().all(|root| root.copies.is_empty()) {
            let mesh = skin_roots.iter().find_map(|root| root.mesh).map(|mesh| nodes.meshes[mesh as usize].mesh);
            let followed = mesh.and_then(|mesh| followed_joint(source, mesh));
            let origin = followed.and_then(|joint| precise.get(joint)).unwrap_or(&precise[0]).translation;
            let from_origin = |joint: &DAffine3| (DAffine3::from_translation(-origin) * *joint).as_affine3a().into();
            at_rest = precise.iter().map(from_origin).collect();
            let moved = PreciseTransform::Parts { translation: origin, rotation: DQuat::IDENTITY, scale: DVec3::ONE };
            for root in skin_roots {
                root.transform = moved.rounded();
                root.precise = Some(Box::new(moved));
            }
        }
        skins.list.push(Skin { joints });
        skins.at_rest.insert(index, at_rest);
    }
    Ok(skins)
}

/// All of the file's nodes, since joints may lie outside the scene.
fn place_nodes(source: &Source<'_>, tree: &Tree) -> Vec<NodeAtRest> {
    let mut placed = vec![NodeAtRest::default(); tree.parents.len()];
    let already_reported = &mut Warnings::default();
    for &node in &tree.forest {
        let json = &source.document.nodes[node as usize];
        let local = nodes::transform(json, node, already_reported).parent_from_node();
        let parent = tree.parents[node as usize].map(|parent| placed[parent as usize]);
        let above = parent.unwrap_or_default();
        placed[node as usize] = NodeAtRest {
            model_from_node: parent.map_or(local, |parent| parent.model_from_node * local),
            precise: above.precise * nodes::precise_transform(json).parent_from_node(),
            magnitude: above.magnitude.max(largest_term(&above.model_from_node, local.translation.into())),
            // A scene may list a node that has a parent, which is then a root.
            depth: match tree.parents[node as usize].and_then(|parent| tree.slots[parent as usize]) {
                Some(_) => above.depth + 1,
                None => 1,
            },
        };
    }
    placed
}

/// One for each of a skin's joints, of which there is at least one.
fn inverse_binds(source: &Source<'_>, skin: Uint, budget: &mut Budget) -> Result<Vec<Affine3A>, Error> {
    let json = &source.document.skins[skin.get()];
    let count = json.joints.len();
    let place = format!("skins[{skin}].inverseBindMatrices");
    if count == 0 {
        return Err(malformed(format_args!("skins[{skin}].joints"), "the skin has no joints"));
    }
    budget.charge(count as u64 * 2 * size_of::<Joint>() as u64, format_args!("skins[{skin}].joints"))?;
    let Some(accessor) = json.inverse_bind_matrices else { return Ok(vec![Affine3A::IDENTITY; count]) };
    let accessor = Accessor::open(source, accessor, &[Shape::Mat4], &place)?;
    if accessor.count < count {
        return Err(malformed(place, format_args!("there are {} matrices for {count} joints", accessor.count)));
    }
    let matrices = accessor.gather(0..count as u32, 0.0)?;
    Ok(matrices.iter().map(|it| Affine3A::from_mat4(Mat4::from_cols_array(it))).collect())
}

/// The heaviest joint of a mesh's first vertex. Others, such as a root, may be nowhere near the mesh. What cannot be
/// read is refused when the mesh is built.
fn followed_joint(source: &Source<'_>, mesh: Uint) -> Option<usize> {
    source.document.meshes[mesh.get()].primitives.iter().find_map(|primitive| {
        let draco_view = draco::compression(source.document, primitive).map(|it| it.buffer_view);
        let first = |name: &str| {
            let accessor = Accessor::open_in(source, draco_view, *primitive.attributes.get(name)?, &[Shape::Vec4], "");
            accessor.ok().filter(|it| it.count > 0).map(|it| it.element::<4>(0, 0.0))
        };
        Some(first("JOINTS_0")?[Vec4::from(first("WEIGHTS_0")?).max_position()] as usize)
    })
}

#[derive(Clone, Copy, Default)]
struct Influence {
    joint: u32,
    weight: f32,
}

/// A vertex's heaviest joints, in order, and then zeros. Of equals, the earlier comes first.
type Heaviest = [Influence; INFLUENCES as usize];

/// Keeps each vertex's heaviest joints, with weights that add up to 1.
pub fn read_influences(
    primitive: &mut Primitive,
    reader: &VertexReader<'_>,
    joints: &[Mat4],
    warnings: &mut Warnings,
) -> Result<(), Error> {
    let mut vertices = vec![Heaviest::default(); reader.used.len()];
    let mut overflows = false;
    for set in 0.. {
        let indices = reader.read::<4>(&format!("JOINTS_{set}"), &[Shape::Vec4], 0.0)?;
        let weights = reader.read_weights(&format!("WEIGHTS_{set}"), warnings)?;
        if indices.is_empty() {
            break;
        }
        let place = format!("{}.JOINTS_{set}", reader.at);
        for ((vertex, indices), weights) in vertices.iter_mut().zip(indices).zip(weights) {
            for (index, weight) in indices.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                lookup(joints, "the skin's joints", Uint(index as u32), &place)?;
                overflows |= vertex.last().is_some_and(|lightest| lightest.weight > 0.0);
                if let Some(rank) = vertex.iter().position(|kept| kept.weight < weight) {
                    vertex[rank..].rotate_right(1);
                    vertex[rank] = Influence { joint: index as u32, weight };
                }
            }
        }
    }
    let mut unweighted = vertices.iter_mut().filter(|vertex| vertex[0].weight == 0.0).peekable();
    if unweighted.peek().is_some() {
        warnings.add(&reader.at, "vertices without joint weights follow the skin's first joint");
    }
    unweighted.for_each(|vertex| vertex[0].weight = 1.0);
    if overflows {
        warnings.add(&reader.at, &format!("vertices follow only their {INFLUENCES} heaviest joints"));
    }
    let most = vertices.iter().map(|vertex| vertex.partition_point(|it| it.weight > 0.0)).max().unwrap_or(1);
    let it = primitive.deformation.get_or_insert_default();
    for kept in vertices.iter().map(|vertex| &vertex[..most]) {
        let total: f64 = kept.iter().map(|it| f64::from(it.weight)).sum();
        it.joints.extend(kept.iter().map(|it| it.joint));
        it.weights.extend(kept.iter().map(|it| (f64::from(it.weight) / total) as f32));
    }
    Ok(())
}
