//! A model's nodes in a pose.

use std::{borrow::Cow, ops::Range};

use dapple_compiler::{Animation, Channel, Node, Property};
use glam::{Affine3A, FloatExt};

use super::{
    model::Model,
    overrides::{Overrides, Posture, is_given},
    precision::Matrix,
};
use crate::{
    Pose,
    util::{BATCH, touch},
};

impl Model {
    /// Visits every node that has a mesh or a light, and perhaps others, in order, with its `model_from_node`.
    pub(super) fn visit_all<M: Matrix>(&self, posture: Posture, mut visit: impl FnMut(usize, M)) {
        let at_rest = M::model_from_rest(self);
        let mut waiting = self.placing_nodes.iter().copied().peekable();
        let mut subtrees = posture.clips.map(|pose| self.moving_subtrees(pose)).unwrap_or_default();
        if let Some(overridden) = posture.overrides.map(|it| self.overridden_subtrees(it)).filter(|it| !it.is_empty()) {
            subtrees.to_mut().extend(overridden);
            merge_subtrees(subtrees.to_mut());
        }
        self.visit_subtrees(posture, &subtrees, |node, matrix| {
            while let Some(still) = waiting.next_if(|&still| still < node) {
                visit(still, at_rest[still]);
            }
            waiting.next_if_eq(&node);
            visit(node, matrix);
        });
        waiting.for_each(|still| visit(still, at_rest[still]));
    }

    /// Visits only those nodes of some subtrees that carry something, in order.
    pub(super) fn visit_subtrees<M: Matrix>(
        &self,
        posture: Posture,
        subtrees: &[Range<usize>],
        mut visit: impl FnMut(usize, M),
    ) {
        let Some(first) = subtrees.first() else { return };
        let clip = self.first_clip(posture);
        let mut channels = &clip[clip.partition_point(|channel| (channel.node as usize) < first.start)..];
        let mut posed = Vec::<M>::new();
        for (index, subtree) in subtrees.iter().enumerate() {
            if index % BATCH == 0 {
                touch(subtrees[index..].iter().take(BATCH).map(|subtree| {
                    let node = &self.artifact.nodes[subtree.start];
                    (node.transform, node.parent, node.mesh, node.copies.len(), self.node_starts[subtree.start])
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
                let own = channels.split_off(..own).unwrap_or_default();
                let local = M::parent_from_node(self.sampled::<M>(node, own, posture));
                let matrix = match self.artifact.nodes[node].parent.map(|parent| parent as usize) {
                    Some(inside) if inside >= subtree.start => posed[inside - subtree.start] * local,
                    Some(outside) if self.is_still(outside, posture) => M::model_from_rest(self)[outside] * local,
                    Some(outside) => self.model_from_node::<M>(outside, posture) * local,
                    None => local,
                };
                let matrix = self.pinned(node, posture).map_or(matrix, M::from_single);
                posed.push(matrix);
                visit(node, matrix);
            }
        }
    }

    /// The subtrees that a pose's clips move, and that carry something.
    pub(super) fn moving_subtrees(&self, pose: &Pose) -> Cow<'_, [Range<usize>]> {
        let mut subtrees = Cow::from(&self.moving_nodes[pose.animation]);
        for other in pose.moments().skip(1).map(|it| &self.moving_nodes[it.animation]).filter(|it| !it.is_empty()) {
            subtrees.to_mut().extend_from_slice(other);
            merge_subtrees(subtrees.to_mut());
        }
        subtrees
    }

    /// The subtrees that overrides may move, and that carry something.
    pub(super) fn overridden_subtrees(&self, overrides: &Overrides) -> Vec<Range<usize>> {
        let others = overrides.other_nodes.keys().filter(|&&node| self.carries[node]).map(|&node| self.subtree(node));
        let mut subtrees: Vec<_> = others.collect();
        if overrides.moves_skeleton() {
            subtrees.extend_from_slice(&self.skeleton_subtrees);
        }
        merge_subtrees(&mut subtrees);
        subtrees
    }

    pub(super) fn subtree(&self, node: usize) -> Range<usize> {
        node..self.subtree_ends[node]
    }

    /// Where a node is. A joint with a skinning matrix is where that puts it.
    pub(super) fn model_from_node<M: Matrix>(&self, node: usize, posture: Posture) -> M {
        self.compose_down(node, posture, |node| self.pinned(node, posture))
    }

    /// Where a node's and its ancestors' transforms put it, which is what skins without given matrices follow.
    pub(super) fn composed<M: Matrix>(&self, node: usize, posture: Posture) -> M {
        self.compose_down(node, posture, |_| None)
    }

    pub(super) fn local_transform<M: Matrix>(&self, node: usize, posture: Posture) -> M::Transform {
        self.sampled::<M>(node, channels_of(self.first_clip(posture), node), posture)
    }

    pub(super) fn weights(&self, node: usize, posture: Posture) -> Vec<f32> {
        let rest = &self.artifact.nodes[node].weights;
        let mut weights = posture.clips.iter().flat_map(|pose| pose.moments()).fold(rest.clone(), |so_far, moment| {
            let mut own = rest.clone();
            let clip = &self.artifact.animations[moment.animation].channels;
            channels_of(clip, node).iter().for_each(|channel| channel.apply_to_weights(moment.time, &mut own));
            so_far.into_iter().zip(own).map(|(so_far, own)| so_far.lerp(own, moment.share)).collect()
        });
        let first = self.skeleton.as_ref().and_then(|skeleton| skeleton.first_weight(node));
        let given = posture.overrides.zip(first).and_then(|(it, first)| it.weights.get(first..)).unwrap_or_default();
        weights.iter_mut().zip(given).filter(|(_, given)| is_given(**given)).for_each(|(it, given)| *it = *given);
        weights
    }

    /// From the root down, as a walk over the tree does, so that both round alike.
    fn compose_down<M: Matrix>(&self, node: usize, posture: Posture, pinned: impl Fn(usize) -> Option<Affine3A>) -> M {
        if posture.is_rest() {
            return M::model_from_rest(self)[node];
        }
        let own = |node| M::parent_from_node(self.local_transform::<M>(node, posture));
        let mut below = Vec::new();
        let mut top = node;
        let start = loop {
            match (pinned(top), self.artifact.nodes[top].parent) {
                (Some(matrix), _) => break M::from_single(matrix),
                (None, None) => break own(top),
                (None, Some(parent)) => below.push(std::mem::replace(&mut top, parent as usize)),
            }
        };
        below.into_iter().rev().fold(start, |above, node| above * own(node))
    }

    /// Whether a node that carries something is sure to be at rest.
    fn is_still(&self, node: usize, posture: Posture) -> bool {
        let moves = |clip: usize| {
            let subtrees = &self.moving_nodes[clip];
            subtrees.get(subtrees.partition_point(|it| it.end <= node)).is_some_and(|it| it.start <= node)
        };
        posture.overrides.is_none() && !posture.clips.iter().flat_map(|it| it.moments()).any(|it| moves(it.animation))
    }

    /// The `model_from_node` of a joint that has been given a skinning matrix.
    fn pinned(&self, node: usize, posture: Posture) -> Option<Affine3A> {
        let overrides = posture.overrides.filter(|it| !it.matrices.is_empty())?;
        let skeleton = self.skeleton.as_ref()?;
        skeleton.joints_at(node).find_map(|(skin, joint)| {
            let model_from_mesh = overrides.matrix(skeleton.joints_of(skin).start + joint)?;
            let node_from_mesh = self.artifact.skins[skin].joints[joint].node_from_mesh;
            Some(model_from_mesh * node_from_mesh.inverse()).filter(Affine3A::is_finite)
        })
    }

    fn first_clip(&self, posture: Posture) -> &[Channel] {
        posture.clips.map_or(&[], |pose| &self.artifact.animations[pose.animation].channels)
    }

    /// `own` are the node's channels in the first clip.
    fn sampled<M: Matrix>(&self, node: usize, own: &[Channel], posture: Posture) -> M::Transform {
        if let Some(given) = posture.overrides.and_then(|it| it.transform(self, node)) {
            return given.into();
        }
        let sampled = |channels: &[Channel], time| M::sampled(&self.artifact.nodes[node], channels, time);
        let Some(pose) = posture.clips else { return sampled(&[], 0.0) };
        pose.moments().skip(1).fold(sampled(own, pose.time), |so_far, moment| {
            let channels = channels_of(&self.artifact.animations[moment.animation].channels, node);
            M::blended(so_far, sampled(channels, moment.time), moment.share)
        })
    }
}

/// Puts subtrees in order, and drops those that lie within others.
pub(super) fn merge_subtrees(subtrees: &mut Vec<Range<usize>>) {
    subtrees.sort_by_key(|subtree| subtree.start);
    subtrees.dedup_by(|next, kept| next.start < kept.end);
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

pub(super) fn moved_nodes(clip: &Animation) -> impl Iterator<Item = u32> {
    let channels = clip.channels.iter().filter(|channel| !matches!(channel.property, Property::Weights { .. }));
    channels.map(|channel| channel.node)
}

/// The subtrees of those of `nodes` that carry something.
pub(super) fn carrying_subtrees(
    nodes: impl Iterator<Item = u32>,
    ends: &[usize],
    carries: &[bool],
) -> Vec<Range<usize>> {
    let carrying = nodes.map(|node| node as usize).filter(|&node| carries[node]);
    let mut subtrees = carrying.map(|node| node..ends[node]).collect();
    merge_subtrees(&mut subtrees);
    subtrees
}
