//! A model, with what placing and posing it needs worked out once.

use std::ops::Range;

use dapple_compiler::{Animation, Node};
use glam::Affine3A;

use crate::{Artifact, Bounds, Light, MaterialId};

/// A moment of one of a model's clips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// An index into the artifact's animations.
    pub animation: usize,
    /// In seconds. Before a channel's first key and after its last, that key holds.
    pub time: f32,
}

impl Pose {
    /// Clip number `animation`, at `time` seconds.
    pub fn new(animation: usize, time: f32) -> Self {
        Self { animation, time }
    }
}

/// How many parts and clusters something places.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub parts: u64,
    pub clusters: u64,
}

pub(crate) struct Model {
    pub name: String,
    pub artifact: Artifact,
    pub materials: Vec<MaterialId>,
    pub(super) primitive_bounds: Vec<Bounds>,
    /// What the nodes before each one place.
    pub(super) node_starts: Vec<Extent>,
    pub(super) extent: Extent,
    pub(super) light_nodes: Vec<usize>,
    /// In the order of their lenses.
    pub(super) camera_nodes: Vec<usize>,
    model_from_rest: Vec<Affine3A>,
    /// For each clip, the subtrees that it moves.
    moving_nodes: Vec<Vec<Range<usize>>>,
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
        let mut model_from_rest = Vec::<Affine3A>::with_capacity(nodes.len());
        let mut node_starts = Vec::with_capacity(nodes.len());
        let mut extent = Extent::default();
        for node in nodes {
            let local = node.transform.parent_from_node();
            model_from_rest.push(node.parent.map_or(local, |parent| model_from_rest[parent as usize] * local));
            node_starts.push(extent);
            if let Some(mesh) = node.mesh {
                let copies = node.copies.len().max(1) as u64;
                let parts = artifact.meshes[mesh as usize].parts.len() as u64;
                extent.parts = extent.parts.saturating_add(copies * parts);
                extent.clusters = extent.clusters.saturating_add(copies.saturating_mul(mesh_clusters[mesh as usize]));
            }
        }

        let having = |has: fn(&Node) -> bool| (0..nodes.len()).filter(|&node| has(&nodes[node])).collect::<Vec<_>>();
        let mut camera_nodes = having(|node| node.camera.is_some());
        camera_nodes.sort_by_key(|&node| nodes[node].camera);
        let ends = subtree_ends(nodes);
        Self {
            name,
            materials: Vec::new(),
            primitive_bounds: artifact
                .primitives
                .iter()
                .map(|p| p.bounds())
                .map(|(min, max)| Bounds { min, max })
                .collect(),
            node_starts,
            extent,
            light_nodes: having(|node| node.light.is_some()),
            camera_nodes,
            model_from_rest,
            moving_nodes: artifact.animations.iter().map(|clip| moving_subtrees(clip, &ends)).collect(),
            artifact,
        }
    }

    /// A light for each of `light_nodes`, not yet in its place.
    pub(super) fn lights(&self) -> impl Iterator<Item = Light> {
        let nodes = self.light_nodes.iter().map(|&node| &self.artifact.nodes[node]);
        nodes.filter_map(|node| Some(Light::from_model(&self.artifact.lights[node.light? as usize], &node.name)))
    }

    /// Visits every node, in order, with its `model_from_node`.
    pub(super) fn visit_all(&self, pose: Option<Pose>, mut visit: impl FnMut(usize, Affine3A)) {
        let mut next = 0;
        if let Some(pose) = pose {
            self.visit_moving(pose, |node, matrix| {
                (next..node).for_each(|still| visit(still, self.model_from_rest[still]));
                visit(node, matrix);
                next = node + 1;
            });
        }
        (next..self.model_from_rest.len()).for_each(|still| visit(still, self.model_from_rest[still]));
    }

    /// Visits only the nodes that a pose's clip moves, in order.
    pub(super) fn visit_moving(&self, pose: Pose, mut visit: impl FnMut(usize, Affine3A)) {
        let mut posed = Vec::new();
        for subtree in &self.moving_nodes[pose.animation] {
            posed.clear();
            for node in subtree.clone() {
                let parent = self.artifact.nodes[node].parent.map(|parent| match parent as usize {
                    inside if inside >= subtree.start => posed[inside - subtree.start],
                    outside => self.model_from_rest[outside],
                });
                let local = self.parent_from_node(node, Some(pose));
                posed.push(parent.map_or(local, |parent| parent * local));
                visit(node, posed[node - subtree.start]);
            }
        }
    }

    pub(super) fn model_from_node(&self, node: usize, pose: Option<Pose>) -> Affine3A {
        let lineage = std::iter::successors(Some(node), |&node| self.artifact.nodes[node].parent.map(|p| p as usize));
        lineage.fold(Affine3A::IDENTITY, |below, node| self.parent_from_node(node, pose) * below)
    }

    fn parent_from_node(&self, node: usize, pose: Option<Pose>) -> Affine3A {
        let mut transform = self.artifact.nodes[node].transform;
        if let Some(Pose { animation, time }) = pose {
            let channels = &self.artifact.animations[animation].channels;
            let first = channels.partition_point(|channel| (channel.node as usize) < node);
            for channel in channels[first..].iter().take_while(|channel| channel.node as usize == node) {
                channel.apply(time, &mut transform);
            }
        }
        transform.parent_from_node()
    }
}

/// Nodes are depth first, so each subtree is a range.
fn subtree_ends(nodes: &[Node]) -> Vec<usize> {
    let mut ends: Vec<usize> = (1..=nodes.len()).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            ends[parent as usize] = ends[parent as usize].max(ends[index]);
        }
    }
    ends
}

fn moving_subtrees(clip: &Animation, subtree_ends: &[usize]) -> Vec<Range<usize>> {
    let mut subtrees = Vec::<Range<usize>>::new();
    for node in clip.channels.iter().map(|channel| channel.node as usize) {
        if subtrees.last().is_none_or(|last| node >= last.end) {
            subtrees.push(node..subtree_ends[node]);
        }
    }
    subtrees
}
