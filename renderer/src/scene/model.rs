//! A model, with what placing and posing it needs worked out once.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use dapple_compiler::{Node, Primitive};
use dapple_shaders::shared::Bone;
use foldhash::{HashMap, HashSet};
use glam::{Affine3A, DAffine3};

use super::{
    animated_bounds::JointBounds,
    geometry::EditedPrimitive,
    nodes::{carriers, carrying_subtrees, moved_nodes, subtree_ends},
    overrides::{Posture, rest_bones},
    precision::compose,
    reach::Reach,
    skeleton::{DeformedPart, Skeleton},
};
use crate::{Artifact, Bounds, InstanceId, Light, MaterialId, Result, error::ensure, types::ClipSet, types::Retention};

pub(crate) struct Model {
    pub name: String,
    pub artifact: Artifact,
    /// Its own, in the order of its artifact's.
    pub materials: Vec<MaterialId>,
    /// Those that the caller added over its images.
    pub added_materials: BTreeSet<MaterialId>,
    pub(super) instances: HashSet<InstanceId>,
    /// The primitives that differ from its artifact's.
    pub edited: BTreeMap<u32, EditedPrimitive>,
    pub retention: Retention,
    pub primitive_bounds: Vec<Bounds>,
    /// What the nodes before each one place.
    pub(super) node_starts: Vec<u64>,
    pub(super) object_count: u64,
    /// The matrix at rest of the one node that places anything. Most of what a game moves has only one, and is moved
    /// without a walk over its nodes. `None` if the model is far, or has lights, copies, or several such nodes.
    pub(super) sole_node: Option<Affine3A>,
    /// Those with a mesh or a light.
    pub(super) placing_nodes: Vec<usize>,
    pub(super) light_nodes: Vec<usize>,
    /// In the order of their lenses.
    pub(super) camera_nodes: Vec<usize>,
    /// Each node's `model_from_node` at rest, in the first of these or, if the model is far, in the second.
    pub(super) near_rest: Vec<Affine3A>,
    pub(super) far_rest: Vec<DAffine3>,
    /// For each node, whether it or one above it is hidden. Empty if none is.
    hidden: Vec<bool>,
    /// For each node, whether it or one below it has a mesh or a light. Joints mostly have neither.
    pub(super) carries: Vec<bool>,
    /// For each clip, the subtrees of such nodes that it moves.
    pub(super) moving_nodes: Vec<Vec<Range<usize>>>,
    /// The same for the nodes of its skeleton, for just its joints, and for the nodes of its deformed parts.
    pub(super) skeleton_subtrees: Vec<Range<usize>>,
    pub(super) joint_subtrees: Vec<Range<usize>>,
    pub(super) deformed_subtrees: Vec<Range<usize>>,
    /// For each node, the end of the range of it and its descendants.
    pub(super) subtree_ends: Vec<usize>,
    pub skeleton: Option<Skeleton>,
    /// For each of the skeleton's nodes.
    pub(super) rest_bones: Vec<Bone>,
    pub(super) reach: Option<Box<Reach>>,
    /// For each primitive, if there is a skeleton.
    pub(super) joint_bounds: Vec<JointBounds>,
    /// The bounds of the skeleton's parts, for each set of clips that an instance has played.
    animated_bounds: HashMap<ClipSet, Vec<Bounds>>,
}

impl Model {
    /// It has no materials until the scene gives it their handles.
    pub(super) fn new(name: String, artifact: Artifact) -> Self {
        let nodes = &artifact.nodes;
        let hidden = artifact.hidden_nodes();
        let is_far = artifact.is_far();
        let mut node_starts = Vec::with_capacity(nodes.len());
        let mut object_count = 0u64;
        for node in nodes {
            node_starts.push(object_count);
            if let Some(mesh) = node.mesh {
                let copies = node.copies.len().max(1) as u64;
                let parts = artifact.meshes[mesh as usize].parts.len() as u64;
                object_count = object_count.saturating_add(copies * parts);
            }
        }

        let having = |has: fn(&Node) -> bool| (0..nodes.len()).filter(|&node| has(&nodes[node])).collect::<Vec<_>>();
        let mut camera_nodes = having(|node| node.camera.is_some());
        camera_nodes.sort_by_key(|&node| nodes[node].camera);
        let ends = subtree_ends(nodes);
        let carries = carriers(nodes);
        let skeleton = Skeleton::of(&artifact);
        let primitive_bounds: Vec<_> =
            artifact.primitives.iter().map(Primitive::bounds).map(|(min, max)| Bounds { min, max }).collect();
        let near_rest = if is_far { Vec::new() } else { compose(nodes) };
        let subtrees = |nodes: &mut dyn Iterator<Item = u32>| carrying_subtrees(nodes, &ends, &carries);
        let joints = artifact.skins.iter().flat_map(|skin| &skin.joints);
        let placing_nodes = having(|node| node.mesh.is_some() || node.light.is_some());
        let sole_node = match placing_nodes[..] {
            [index] if nodes[index].light.is_none() && nodes[index].copies.is_empty() => near_rest.get(index).copied(),
            _ => None,
        };
        Self {
            name,
            sole_node,
            materials: Vec::new(),
            added_materials: BTreeSet::new(),
            instances: HashSet::default(),
            edited: BTreeMap::new(),
            retention: Retention::default(),
            primitive_bounds,
            node_starts,
            object_count,
            placing_nodes,
            light_nodes: having(|node| node.light.is_some()),
            camera_nodes,
            near_rest,
            far_rest: if is_far { compose(nodes) } else { Vec::new() },
            hidden: if hidden.contains(&true) { hidden } else { Vec::new() },
            moving_nodes: artifact.animations.iter().map(|clip| subtrees(&mut moved_nodes(clip))).collect(),
            skeleton_subtrees: subtrees(&mut skeleton.iter().flat_map(|it| &it.nodes).copied()),
            joint_subtrees: subtrees(&mut joints.filter_map(|joint| joint.node)),
            deformed_subtrees: subtrees(&mut skeleton.iter().flat_map(|it| &it.parts).map(|part| part.node)),
            subtree_ends: ends,
            rest_bones: rest_bones(&artifact, skeleton.as_ref().map_or(&[], |it| &it.nodes)),
            reach: None,
            carries,
            joint_bounds: skeleton.iter().flat_map(|_| artifact.primitives.iter().map(JointBounds::of)).collect(),
            skeleton,
            animated_bounds: HashMap::default(),
            artifact,
        }
    }

    /// Every material that reads its images.
    pub fn every_material(&self) -> impl Iterator<Item = MaterialId> {
        self.materials.iter().chain(&self.added_materials).copied()
    }

    pub(super) fn is_far(&self) -> bool {
        !self.far_rest.is_empty()
    }

    /// Whether a node is hidden in an instance that has not said otherwise.
    pub(super) fn hides(&self, node: usize) -> bool {
        self.hidden.get(node) == Some(&true)
    }

    pub(super) fn check_node(&self, node: usize) -> Result<()> {
        let count = self.artifact.nodes.len();
        ensure!(node < count, "there is no node {node}: the model has {count}");
        Ok(())
    }

    /// The extra root that draws a node's skinned mesh.
    pub(super) fn skin_root(&self, node: usize) -> Option<usize> {
        Some(self.artifact.drawing_node(node)).filter(|&root| root != node)
    }

    /// The node that has the mesh and the morph weights that a file gave to `node`.
    pub(super) fn drawing_node(&self, node: usize) -> Result<usize> {
        self.check_node(node)?;
        Ok(self.artifact.drawing_node(node))
    }

    /// Whether indices of nodes, parts, joints and morph targets mean the same in both.
    pub(super) fn is_rigged_like(&self, other: &Self) -> bool {
        let shape = |model: &Self, node: &Node| {
            (node.parent, node.weights.len(), node.mesh.map(|mesh| model.artifact.meshes[mesh as usize].parts.len()))
        };
        let [own, others] = [self, other].map(|model| model.artifact.nodes.iter().map(move |node| shape(model, node)));
        self.skeleton == other.skeleton && own.eq(others)
    }

    /// A light for each of `light_nodes`, not yet in its place.
    pub(super) fn lights(&self) -> impl Iterator<Item = Light> {
        let nodes = self.light_nodes.iter().map(|&node| &self.artifact.nodes[node]);
        nodes.filter_map(|node| Some(Light::from_model(&self.artifact.lights[node.light? as usize], &node.name)))
    }

    /// Must come before an instance is placed in a pose of these clips.
    pub(super) fn prepare_bounds(&mut self, clips: ClipSet) {
        if self.skeleton.is_some() && !self.animated_bounds.contains_key(&clips) {
            self.animated_bounds.insert(clips, self.bounds_in_clips(clips));
        }
    }

    /// Finds again all that was worked out from `joint_bounds`.
    pub(super) fn follow_joint_bounds(&mut self) {
        self.reach = None;
        std::mem::take(&mut self.animated_bounds).into_keys().for_each(|clips| self.prepare_bounds(clips));
    }

    /// `None` for a part that is not deformed.
    pub(super) fn animated_bounds(&self, posture: Posture, node: usize, part: usize) -> Option<Bounds> {
        let index = self.skeleton.as_ref()?.part_index(node, part)?;
        let overridden = posture.overrides.and_then(|it| it.bounds.get(index).copied());
        overridden.or_else(|| Some(self.animated_bounds.get(&posture.clips?.clips())?[index]))
    }

    /// One for each of its node's copies, from an instance's first slot.
    pub fn slots_of(&self, part: &DeformedPart) -> impl Iterator<Item = u32> + use<> {
        let node = &self.artifact.nodes[part.node as usize];
        let stride = node.mesh.map_or(1, |mesh| self.artifact.meshes[mesh as usize].parts.len());
        (self.node_starts[part.node as usize] as u32 + part.part..).step_by(stride).take(node.copies.len().max(1))
    }
}
