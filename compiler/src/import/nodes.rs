//! The chosen scene's nodes, and the meshes that they ask for.

use dapple_shaders::limits::MORPH_TARGETS;
use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DMat4, DQuat, DVec4, Mat4, Quat, Vec4};

use super::accessor::Accessor;
use super::budget::Budget;
use super::buffers::Source;
use super::json::{self, Attributes, Document, Shape, Uint, doubles};
use super::report::{Warnings, lookup};
use super::tree::Tree;
use crate::{Error, ErrorKind, Node, NodeTransform, PreciseTransform};

/// One of the file's meshes in one rest pose. Each becomes a mesh of the artifact.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WantedMesh {
    pub mesh: Uint,
    pub skin: Option<Uint>,
    /// The bits of the node's own morph weights; if empty, the mesh's apply.
    pub weights: Vec<u32>,
}

impl WantedMesh {
    /// One for each of the mesh's morph targets.
    pub fn rest_weights(&self, document: &Document, targets: usize) -> Vec<f32> {
        let of_mesh = &document.meshes[self.mesh.get()].weights;
        let weight = |target: usize| match self.weights.is_empty() {
            true => of_mesh.get(target).map(|weight| weight.0),
            false => self.weights.get(target).copied().map(f32::from_bits),
        };
        (0..targets).map(|target| weight(target).unwrap_or(0.0)).collect()
    }
}

pub fn target_count(mesh: &json::Mesh) -> usize {
    mesh.primitives.iter().map(|it| it.targets.len()).max().unwrap_or(0)
}

pub struct Nodes {
    pub list: Vec<Node>,
    pub meshes: Vec<WantedMesh>,
    /// The file's index of each skin that the nodes name.
    pub skins: Vec<Uint>,
    /// From a node with a skinned mesh to the extra root that draws it.
    pub skin_roots: HashMap<u32, u32>,
}

pub fn read(source: &Source<'_>, tree: &Tree, budget: &mut Budget, warnings: &mut Warnings) -> Result<Nodes, Error> {
    let document = source.document;
    let mut nodes = Vec::with_capacity(tree.scene.len());
    let mut skinned = Vec::new();
    let mut wanted = Vec::new();
    let mut wanted_index = HashMap::default();
    let mut skins = Vec::new();
    let mut skin_index = HashMap::default();
    let mut skin_roots = HashMap::default();
    let target_counts: Vec<_> = document.meshes.iter().map(target_count).collect();
    for &i in &tree.scene {
        let json = &document.nodes[i as usize];
        let extensions = json.extensions.as_deref();
        let mut node = Node {
            name: json.name.clone().unwrap_or_default(),
            parent: tree.parents[i as usize].and_then(|parent| tree.slots[parent as usize]),
            transform: transform(json, i, warnings),
            hidden: is_hidden(json),
            ..Node::default()
        };
        if let Some(camera) = json.camera {
            lookup(&document.cameras, "cameras", camera, format_args!("nodes[{i}].camera"))?;
            node.camera = Some(camera.0);
        }
        if let Some(&json::NodeLight { light }) = extensions.and_then(|extensions| extensions.light.as_ref()) {
            let lights = &document.extensions.lights.lights;
            lookup(lights, "lights", light, format_args!("nodes[{i}].extensions.KHR_lights_punctual.light"))?;
            node.light = Some(light.0);
        }
        if let Some(mesh) = wanted_mesh(document, json, i)? {
            let copies = match extensions.and_then(|extensions| extensions.instancing.as_ref()) {
                Some(instancing) => copies(source, &instancing.attributes, i, budget)?,
                None => None,
            };
            if copies.as_ref().is_none_or(|copies| !copies.is_empty()) {
                let drawing_node = if mesh.skin.is_some() {
                    // A skin places its vertices in the world, whatever their node's transform.
                    let last = skinned.len();
                    skin_roots.insert(nodes.len() as u32, (tree.scene.len() + last) as u32);
                    skinned.push(Node {
                        name: node.name.clone(),
                        draws_for: Some(nodes.len() as u32),
                        ..Node::default()
                    });
                    &mut skinned[last]
                } else {
                    &mut node
                };
                drawing_node.copies = copies.unwrap_or_default();
                let skin = mesh.skin.map(|skin| {
                    *skin_index.entry(skin).or_insert_with(|| {
                        skins.push(skin);
                        skins.len() as u32 - 1
                    })
                });
                let targets = check_targets(target_counts[mesh.mesh.get()], mesh.mesh)?;
                budget.charge((targets * size_of::<f32>()) as u64, format_args!("nodes[{i}].weights"))?;
                drawing_node.skin = skin;
                drawing_node.weights = mesh.rest_weights(document, targets);
                drawing_node.mesh = Some(*wanted_index.entry(mesh).or_insert_with_key(|mesh| {
                    wanted.push(mesh.clone());
                    wanted.len() as u32 - 1
                }));
            }
        }
        nodes.push(node);
    }
    nodes.append(&mut skinned);
    if wanted.is_empty() {
        warnings.add("scenes", "the scene has no meshes");
    }
    Ok(Nodes { list: nodes, meshes: wanted, skins, skin_roots })
}

pub fn is_hidden(node: &json::Node) -> bool {
    node.extensions.as_ref().and_then(|it| it.visibility.as_ref()?.visible) == Some(false)
}

fn check_targets(count: usize, mesh: Uint) -> Result<usize, Error> {
    if count > MORPH_TARGETS as usize {
        let problem = format!("{count} morph targets are past the limit of {MORPH_TARGETS}");
        return Err(Error::new(ErrorKind::TooLarge, format_args!("meshes[{mesh}]"), problem, "split the mesh"));
    }
    Ok(count)
}

pub fn transform(node: &json::Node, index: u32, warnings: &mut Warnings) -> NodeTransform {
    if let Some(matrix) = matrix(node).map(|matrix| matrix.as_mat4()) {
        if !matrix.row(3).abs_diff_eq(Vec4::W, 1e-4) {
            warnings.add(format_args!("nodes[{index}].matrix"), "the matrix's last row was replaced by 0, 0, 0, 1");
        }
        return NodeTransform::Matrix(Affine3A::from_mat4(matrix));
    }
    let rotation = unit_rotation(doubles(node.rotation, DQuat::IDENTITY.to_array()).map(|it| it as f32));
    let rotation = rotation.unwrap_or_else(|| {
        warnings.add(format_args!("nodes[{index}].rotation"), "a zero quaternion was read as no rotation");
        Quat::IDENTITY
    });
    let vector = |numbers, default| doubles(numbers, [default; 3]).map(|it| it as f32).into();
    NodeTransform::Parts { translation: vector(node.translation, 0.0), rotation, scale: vector(node.scale, 1.0) }
}

/// What [`transform`] reads, before it rounds.
pub fn precise_transform(node: &json::Node) -> PreciseTransform {
    if let Some(matrix) = matrix(node) {
        return PreciseTransform::Matrix(DAffine3::from_mat4(matrix));
    }
    let rotation = Some(DVec4::from(doubles(node.rotation, [0.0; 4]))).filter(|it| it.as_vec4() != Vec4::ZERO);
    PreciseTransform::Parts {
        translation: doubles(node.translation, [0.0; 3]).into(),
        rotation: rotation.map_or(DQuat::IDENTITY, |it| DQuat::from_vec4(it.normalize())),
        scale: doubles(node.scale, [1.0; 3]).into(),
    }
}

/// Some exporters write an identity matrix beside the parts that they mean.
fn matrix(node: &json::Node) -> Option<DMat4> {
    let matrix = DMat4::from_cols_array(&node.matrix.as_ref()?.map(|number| number.0));
    (matrix.as_mat4() != Mat4::IDENTITY).then_some(matrix)
}

fn unit_rotation(quaternion: [f32; 4]) -> Option<Quat> {
    Vec4::from(quaternion).as_dvec4().try_normalize().map(|unit| Quat::from_vec4(unit.as_vec4()))
}

fn wanted_mesh(document: &Document, node: &json::Node, index: u32) -> Result<Option<WantedMesh>, Error> {
    let Some(mesh) = node.mesh else { return Ok(None) };
    let json = lookup(&document.meshes, "meshes", mesh, format_args!("nodes[{index}].mesh"))?;
    if let Some(skin) = node.skin {
        lookup(&document.skins, "skins", skin, format_args!("nodes[{index}].skin"))?;
    }
    let skin = node.skin.filter(|_| json.primitives.iter().any(|part| part.attributes.contains_key("JOINTS_0")));
    Ok(Some(WantedMesh { mesh, skin, weights: node.weights.iter().map(|weight| weight.0.to_bits()).collect() }))
}

/// The placements of `EXT_mesh_gpu_instancing`, if it gives any transform.
fn copies(
    source: &Source<'_>,
    attributes: &Attributes,
    node: u32,
    budget: &mut Budget,
) -> Result<Option<Vec<Affine3A>>, Error> {
    let at = format!("nodes[{node}].extensions.EXT_mesh_gpu_instancing.attributes");
    let mut count = None;
    let mut read = |name: &str, shape: Shape| -> Result<Vec<[f32; 4]>, Error> {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        let place = format!("{at}.{name}");
        let accessor = Accessor::open(source, index, &[shape], &place)?;
        if count.is_none() {
            budget.charge(accessor.count as u64 * size_of::<Affine3A>() as u64, &place)?;
        }
        let count = *count.get_or_insert(accessor.count);
        accessor.with_count(count, "the other attributes have", place)?.floats(0.0)
    };
    let translations = read("TRANSLATION", Shape::Vec3)?;
    let rotations = read("ROTATION", Shape::Vec4)?;
    let scales = read("SCALE", Shape::Vec3)?;
    let copy = |i: usize| {
        let vector = |list: &[[f32; 4]], default: f32| Vec4::from(*list.get(i).unwrap_or(&[default; 4])).truncate();
        let rotation = rotations.get(i).copied().and_then(unit_rotation).unwrap_or_default();
        Affine3A::from_scale_rotation_translation(vector(&scales, 1.0), rotation, vector(&translations, 0.0))
    };
    Ok(count.map(|count| (0..count).map(copy).collect()))
}
