//! A model's nodes in a pose.

use std::{borrow::Cow, ops::Range};

use dapple_compiler::{Animation, Channel, Node, Property};
use glam::FloatExt;

use super::{model::Model, precision::Matrix};
use crate::{
    Pose,
    util::{BATCH, touch},
};

impl Model {
    /// Visits every node, in order. Each that has a mesh or a light comes with its `model_from_node`.
    pub(super) fn visit_all<M: Matrix>(&self, pose: Option<&Pose>, mut visit: impl FnMut(usize, M)) {
        let at_rest = M::model_from_rest(self);
        let mut next = 0;
        if let Some(pose) = pose {
            self.visit_moving(pose, |node, matrix| {
                (next..node).for_each(|still| visit(still, at_rest[still]));
                visit(node, matrix);
                next = node + 1;
            });
        }
        (next..at_rest.len()).for_each(|still| visit(still, at_rest[still]));
    }

    /// Visits only the nodes that a pose's clips move, and that carry something, in order.
    pub(super) fn visit_moving<M: Matrix>(&self, pose: &Pose, mut visit: impl FnMut(usize, M)) {
        let mut channels = &self.artifact.animations[pose.animation].channels[..];
        let mut posed = Vec::<M>::new();
        let subtrees = self.moving_subtrees(pose);
        for (index, subtree) in subtrees.iter().enumerate() {
            if index % BATCH == 0 {
                touch(subtrees[index..].iter().take(BATCH).map(|subtree| {
                    let node = &self.artifact.nodes[subtree.start];
                    (node.transform, node.parent, node.mesh, node.copies.len(), self.node_starts[subtree.start].objects)
                }));
                touch(channels.iter().take(BATCH).map(|it| (it.times.first().copied(), it.values.first().copied())));
            }
            posed.clear();
            for node in subtree.clone() {
                if !self.carries[node] {
                    posed.push(M::IDENTITY);
                    continue;
                }
                channels = &channels[channels.iter().take_while(|channel| (channel.node as usize) < node).count()..];
                let own = channels.iter().take_while(|channel| channel.node as usize == node).count();
                let local: M = self.parent_from_node(node, channels.split_off(..own).unwrap_or_default(), pose);
                let matrix = match self.artifact.nodes[node].parent.map(|parent| parent as usize) {
                    Some(inside) if inside >= subtree.start => posed[inside - subtree.start] * local,
                    Some(outside) => M::model_from_rest(self)[outside] * local,
                    None => local,
                };
                posed.push(matrix);
                visit(node, matrix);
            }
        }
    }

    fn moving_subtrees(&self, pose: &Pose) -> Cow<'_, [Range<usize>]> {
        let mut subtrees = Cow::from(&self.moving_nodes[pose.animation]);
        for other in pose.moments().skip(1).map(|it| &self.moving_nodes[it.animation]).filter(|it| !it.is_empty()) {
            let merged = subtrees.to_mut();
            merged.extend_from_slice(other);
            merged.sort_by_key(|subtree| subtree.start);
            merged.dedup_by(|next, kept| next.start < kept.end);
        }
        subtrees
    }

    pub(super) fn model_from_node<M: Matrix>(&self, node: usize, pose: Option<&Pose>) -> M {
        let Some(pose) = pose else { return M::model_from_rest(self)[node] };
        let lineage = std::iter::successors(Some(node), |&node| self.artifact.nodes[node].parent.map(|p| p as usize));
        let clip = &self.artifact.animations[pose.animation].channels;
        lineage.fold(M::IDENTITY, |below, node| self.parent_from_node::<M>(node, channels_of(clip, node), pose) * below)
    }

    /// `own` are the node's channels in the pose's first clip.
    pub(super) fn parent_from_node<M: Matrix>(&self, node: usize, own: &[Channel], pose: &Pose) -> M {
        let sampled = |channels: &[Channel], time| M::sampled(&self.artifact.nodes[node], channels, time);
        let blended = pose.moments().skip(1).fold(sampled(own, pose.time), |so_far, moment| {
            let channels = channels_of(&self.artifact.animations[moment.animation].channels, node);
            M::blended(so_far, sampled(channels, moment.time), moment.share)
        });
        M::parent_from_node(blended)
    }

    pub(super) fn weights(&self, node: usize, pose: &Pose) -> Vec<f32> {
        let rest = &self.artifact.nodes[node].weights;
        pose.moments().fold(rest.clone(), |so_far, moment| {
            let mut own = rest.clone();
            let clip = &self.artifact.animations[moment.animation].channels;
            channels_of(clip, node).iter().for_each(|channel| channel.apply_to_weights(moment.time, &mut own));
            so_far.into_iter().zip(own).map(|(so_far, own)| so_far.lerp(own, moment.share)).collect()
        })
    }
}

pub(super) fn channels_of(clip: &[Channel], node: usize) -> &[Channel] {
    let [first, end] = [node, node + 1].map(|node| clip.partition_point(|it| (it.node as usize) < node));
    &clip[first..end]
}

pub(super) fn carriers(nodes: &[Node]) -> Vec<bool> {
    let mut carries: Vec<_> = nodes.iter().map(|node| node.mesh.is_some() || node.light.is_some()).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            carries[parent as usize] |= carries[index];
        }
    }
    carries
}

/// Nodes are depth first, so each subtree is a range.
pub(super) fn subtree_ends(nodes: &[Node]) -> Vec<usize> {
    let mut ends: Vec<usize> = (1..=nodes.len()).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            ends[parent as usize] = ends[parent as usize].max(ends[index]);
        }
    }
    ends
}

pub(super) fn moving_subtrees(clip: &Animation, subtree_ends: &[usize], carries: &[bool]) -> Vec<Range<usize>> {
    let mut subtrees = Vec::<Range<usize>>::new();
    let channels = clip.channels.iter().filter(|channel| !matches!(channel.property, Property::Weights { .. }));
    for node in channels.map(|channel| channel.node as usize).filter(|&node| carries[node]) {
        if subtrees.last().is_none_or(|last| node >= last.end) {
            subtrees.push(node..subtree_ends[node]);
        }
    }
    subtrees
}
