//! A model, with what placing and posing it needs worked out once.

use std::ops::Range;

use dapple_compiler::{Mesh, Node, Primitive};
use foldhash::HashMap;
use glam::{Affine3A, DAffine3, Vec3};

use super::{
    animated_bounds::JointBounds,
    nodes::{carriers, moving_subtrees, subtree_ends},
    precision::compose,
    skeleton::{DeformedPart, Skeleton},
};
use crate::{Artifact, Bounds, Light, MaterialId, Pose, types::ClipSet};

/// How many parts and clusters something places.
#[derive(Clone, Copy, Default)]
pub(crate) struct ObjectCounts {
    pub parts: u64,
    pub clusters: u64,
}

/// The wave of [`Shading::Wobble`](crate::Shading::Wobble), in a mesh's own space.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Wobble {
    pub height: f32,
    pub frequency: f32,
}

impl Wobble {
    /// It follows the mesh's thinnest side, so floors, ramps and the marks on them stay where they are.
    fn of_mesh(bounds: Bounds, positions: impl Iterator<Item = Vec3> + Clone) -> Self {
        let side = 2.0 * bounds.half_extent().min_element();
        if side > 1e-20 && !is_flat(positions, bounds) {
            Self { height: 0.04 * side, frequency: 2.2 / side }
        } else {
            Self::default()
        }
    }
}

/// Whether points lie in one plane, however it is tilted.
fn is_flat(positions: impl Iterator<Item = Vec3> + Clone, bounds: Bounds) -> bool {
    let first = positions.clone().next().unwrap_or_default();
    let mut offsets = positions.map(|position| (position - first) / bounds.radius());
    let longest = |a: Vec3, b: Vec3| if b.length_squared() > a.length_squared() { b } else { a };
    let along = offsets.clone().fold(Vec3::ZERO, longest);
    let normal = offsets.clone().map(|offset| offset.cross(along)).fold(Vec3::ZERO, longest).normalize_or_zero();
    offsets.all(|offset| offset.dot(normal).abs() < 1e-3)
}

pub(crate) struct Model {
    pub name: String,
    pub artifact: Artifact,
    pub materials: Vec<MaterialId>,
    pub(super) primitive_bounds: Vec<Bounds>,
    pub(super) mesh_wobbles: Vec<Wobble>,
    /// What the nodes before each one place.
    pub(super) node_starts: Vec<ObjectCounts>,
    pub(super) extent: ObjectCounts,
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
    pub skeleton: Option<Skeleton>,
    /// For each primitive, if there is a skeleton.
    pub(super) joint_bounds: Vec<JointBounds>,
    /// The bounds of the skeleton's parts, for each set of clips that an instance has played.
    animated_bounds: HashMap<ClipSet, Vec<Bounds>>,
}

impl Model {
    /// It has no materials until the scene gives it their handles.
    pub(super) fn new(name: String, artifact: Artifact) -> Self {
        let nodes = &artifact.nodes;
        let mesh_clusters: Vec<u64> = (artifact.meshes.iter())
            .map(|mesh| {
                mesh.parts.iter().map(|part| artifact.primitives[part.primitive as usize].clusters.len() as u64)
            })
            .map(Iterator::sum)
            .collect();
        let (hidden, is_far) = (artifact.hidden_nodes(), artifact.is_far());
        let mut node_starts = Vec::with_capacity(nodes.len());
        let mut extent = ObjectCounts::default();
        for (node, is_hidden) in nodes.iter().zip(&hidden) {
            node_starts.push(extent);
            if let Some(mesh) = node.mesh.filter(|_| !is_hidden) {
                let copies = node.copies.len().max(1) as u64;
                let parts = artifact.meshes[mesh as usize].parts.len() as u64;
                extent.parts = extent.parts.saturating_add(copies * parts);
                extent.clusters = extent.clusters.saturating_add(copies.saturating_mul(mesh_clusters[mesh as usize]));
            }
        }

        let having = |has: fn(&Node) -> bool| (0..nodes.len()).filter(|&node| has(&nodes[node])).collect::<Vec<_>>();
        let mut camera_nodes = having(|node| node.camera.is_some());
        camera_nodes.sort_by_key(|&node| nodes[node].camera);
        let (ends, carries, skeleton) = (subtree_ends(nodes), carriers(nodes), Skeleton::of(&artifact));
        let joint_bounds =
            |primitive: &Primitive| primitive.deformation.as_ref().map(JointBounds::of).unwrap_or_default();
        let primitive_bounds: Vec<_> =
            artifact.primitives.iter().map(Primitive::bounds).map(|(min, max)| Bounds { min, max }).collect();
        let mesh_wobble = |mesh: &Mesh| {
            let bounds = mesh.parts.iter().map(|part| primitive_bounds[part.primitive as usize]).reduce(Bounds::union);
            let positions = mesh.parts.iter().flat_map(|part| &artifact.primitives[part.primitive as usize].positions);
            bounds
                .map(|bounds| Wobble::of_mesh(bounds, positions.map(|&position| Vec3::from(position))))
                .unwrap_or_default()
        };
        Self {
            name,
            materials: Vec::new(),
            mesh_wobbles: artifact.meshes.iter().map(mesh_wobble).collect(),
            primitive_bounds,
            node_starts,
            extent,
            light_nodes: having(|node| node.light.is_some()).into_iter().filter(|&node| !hidden[node]).collect(),
            camera_nodes,
            near_rest: if is_far { Vec::new() } else { compose(nodes) },
            far_rest: if is_far { compose(nodes) } else { Vec::new() },
            hidden: if hidden.contains(&true) { hidden } else { Vec::new() },
            moving_nodes: artifact.animations.iter().map(|clip| moving_subtrees(clip, &ends, &carries)).collect(),
            carries,
            joint_bounds: skeleton.iter().flat_map(|_| artifact.primitives.iter().map(joint_bounds)).collect(),
            skeleton,
            animated_bounds: HashMap::default(),
            artifact,
        }
    }

    pub(super) fn is_far(&self) -> bool {
        !self.far_rest.is_empty()
    }

    /// The mesh that a node draws, unless it is hidden.
    pub(super) fn shown_mesh(&self, node: usize) -> Option<usize> {
        self.artifact.nodes[node].mesh.filter(|_| self.hidden.get(node) != Some(&true)).map(|mesh| mesh as usize)
    }

    /// A light for each of `light_nodes`, not yet in its place.
    pub(super) fn lights(&self) -> impl Iterator<Item = Light> {
        let nodes = self.light_nodes.iter().map(|&node| &self.artifact.nodes[node]);
        nodes.filter_map(|node| Some(Light::from_model(&self.artifact.lights[node.light? as usize], &node.name)))
    }

    /// Must come before an instance is placed in a pose of these clips.
    pub(super) fn expect(&mut self, clips: ClipSet) {
        if self.skeleton.is_some() && !self.animated_bounds.contains_key(&clips) {
            self.animated_bounds.insert(clips, self.bounds_in_clips(clips));
        }
    }

    /// `None` for a part that is not deformed.
    pub(super) fn animated_bounds(&self, pose: &Pose, node: usize, part: usize) -> Option<Bounds> {
        let index = self.skeleton.as_ref()?.part_index(node, part)?;
        Some(self.animated_bounds.get(&pose.clips())?[index])
    }

    /// One for each of its node's copies, from an instance's first slot.
    pub fn slots_of(&self, part: &DeformedPart) -> impl Iterator<Item = u32> + use<> {
        let node = &self.artifact.nodes[part.node as usize];
        let stride = node.mesh.map_or(1, |mesh| self.artifact.meshes[mesh as usize].parts.len());
        (self.node_starts[part.node as usize].parts as u32 + part.part..).step_by(stride).take(node.copies.len().max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_does_not_wobble_and_a_wedge_does() {
        let ramp = [Vec3::ZERO, Vec3::X, Vec3::new(0.0, 1.0, 1.0), Vec3::ONE];
        let height = |points: &[Vec3]| {
            Wobble::of_mesh(Bounds { min: Vec3::ZERO, max: Vec3::ONE }, points.iter().copied()).height
        };
        assert_eq!([height(&ramp), height(&[&ramp[..], &[Vec3::Z]].concat())], [0.0, 0.04]);
    }
}
