//! Which of a model's nodes and parts its skins and morph targets involve, and the numbers of their tracks.

use std::ops::Range;

use dapple_compiler::{Channel, NodeTransform, Property};
use dapple_shaders::shared::NONE;

use crate::Artifact;

/// Translation, rotation and scale.
const TRACKS_OF_A_NODE: u32 = 3;
const WEIGHTS_IN_A_TRACK: u32 = 4;

#[derive(PartialEq)]
pub(crate) struct Skeleton {
    /// Joints and their ancestors, in order.
    pub nodes: Vec<u32>,
    /// The nodes with morph weights, in order, each with its first track.
    pub morphing: Vec<(u32, u32)>,
    pub track_count: u32,
    /// In order.
    pub parts: Vec<DeformedPart>,
    /// For each joint of each skin, its place among `nodes`; `NONE` for one outside the scene.
    pub joint_nodes: Vec<u32>,
    /// Where each skin's joints start among those, and where the last one's end.
    skin_starts: Vec<usize>,
    /// Each joint's node, skin and index, in order.
    joints_by_node: Vec<[u32; 3]>,
}

/// A primitive that poses deform, under one node. That node's copies share it.
#[derive(PartialEq)]
pub(crate) struct DeformedPart {
    pub node: u32,
    /// Among those of the node's mesh.
    pub part: u32,
    pub primitive: u32,
}

impl Skeleton {
    /// `None` if no pose could deform anything.
    pub fn of(artifact: &Artifact) -> Option<Self> {
        if artifact.primitives.iter().all(|it| it.deformation.is_none()) {
            return None;
        }
        let mut is_needed = vec![false; artifact.nodes.len()];
        let joints = artifact.skins.iter().flat_map(|skin| &skin.joints);
        joints.filter_map(|joint| joint.node).for_each(|node| is_needed[node as usize] = true);
        for (index, node) in artifact.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                is_needed[parent as usize] |= is_needed[index];
            }
        }
        let nodes: Vec<_> = (0..).zip(is_needed).filter_map(|(node, is_needed)| is_needed.then_some(node)).collect();

        let mut morphing = Vec::new();
        let mut parts = Vec::new();
        let mut track_count = TRACKS_OF_A_NODE * nodes.len() as u32;
        for (index, node) in (0..).zip(&artifact.nodes) {
            let Some(mesh) = node.mesh else { continue };
            for (part, mesh_part) in (0..).zip(&artifact.meshes[mesh as usize].parts) {
                if artifact.primitives[mesh_part.primitive as usize].deformation.is_some() {
                    parts.push(DeformedPart { node: index, part, primitive: mesh_part.primitive });
                }
            }
            if !node.weights.is_empty() {
                morphing.push((index, track_count));
                track_count += (node.weights.len() as u32).div_ceil(WEIGHTS_IN_A_TRACK);
            }
        }

        let mut joint_nodes = Vec::new();
        let mut skin_starts = vec![0];
        let mut joints_by_node = Vec::new();
        for (index, skin) in (0..).zip(&artifact.skins) {
            let place = |node: u32| nodes.binary_search(&node).ok();
            joint_nodes.extend(skin.joints.iter().map(|it| it.node.and_then(place).map_or(NONE, |it| it as u32)));
            skin_starts.push(joint_nodes.len());
            joints_by_node.extend((0..).zip(&skin.joints).filter_map(|(joint, it)| Some([it.node?, index, joint])));
        }
        joints_by_node.sort_unstable();
        let skeleton = Self { nodes, morphing, track_count, parts, joint_nodes, skin_starts, joints_by_node };
        Some(skeleton).filter(|it| !it.parts.is_empty())
    }

    /// Where a skin's joints are among all the model's.
    pub fn joints_of(&self, skin: usize) -> Range<usize> {
        self.skin_starts[skin]..self.skin_starts[skin + 1]
    }

    /// Each skin that has a node as a joint, with that joint's index.
    pub fn joints_at(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let from = &self.joints_by_node[self.joints_by_node.partition_point(|it| (it[0] as usize) < node)..];
        from.iter().take_while(move |it| it[0] as usize == node).map(|it| (it[1] as usize, it[2] as usize))
    }

    /// Where a node's first morph weight is among the numbers of all weights' tracks.
    pub fn first_weight(&self, node: usize) -> Option<usize> {
        Some(self.weights_before(self.first_weight_track(node as u32)?))
    }

    pub fn weight_count(&self) -> usize {
        self.weights_before(self.track_count)
    }

    fn weights_before(&self, track: u32) -> usize {
        (track as usize - TRACKS_OF_A_NODE as usize * self.nodes.len()) * WEIGHTS_IN_A_TRACK as usize
    }

    /// A node's place among `nodes`.
    pub fn node_index(&self, node: u32) -> Option<u32> {
        self.nodes.binary_search(&node).ok().map(|index| index as u32)
    }

    pub fn part_index(&self, node: usize, part: usize) -> Option<usize> {
        self.parts.binary_search_by_key(&(node, part), |it| (it.node as usize, it.part as usize)).ok()
    }

    pub fn first_weight_track(&self, node: u32) -> Option<u32> {
        self.morphing.binary_search_by_key(&node, |it| it.0).ok().map(|index| self.morphing[index].1)
    }

    /// `None` for a channel that deforms nothing.
    pub fn track_of(&self, artifact: &Artifact, channel: &Channel) -> Option<u32> {
        let node = &artifact.nodes[channel.node as usize];
        let within = match channel.property {
            Property::Weights { first } if (first as usize) < node.weights.len() => {
                return Some(self.first_weight_track(channel.node)? + first / WEIGHTS_IN_A_TRACK);
            }
            _ if !matches!(node.transform, NodeTransform::Parts { .. }) => return None,
            Property::Translation => 0,
            Property::Rotation => 1,
            Property::Scale => 2,
            _ => return None,
        };
        Some(TRACKS_OF_A_NODE * self.node_index(channel.node)? + within)
    }
}
