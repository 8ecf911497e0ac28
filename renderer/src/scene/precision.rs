//! The two precisions in which a model's nodes are composed.
//!
//! Most models use single precision, which is all that the device has. A far one uses double, from its file's numbers
//! to its instance's transform, and each result is rounded once: large terms that cancel then leave no error behind.

use std::ops::Mul;

use dapple_compiler::{Channel, Node, NodeTransform, PreciseTransform};
use glam::{Affine3A, DAffine3};

use super::{instances::Instance, model::Model};

pub(super) trait Matrix: Copy + Mul<Output = Self> {
    /// A node's transform, in the parts that channels change.
    type Transform: From<NodeTransform>;

    const IDENTITY: Self;

    fn from_single(matrix: Affine3A) -> Self;

    fn rounded(self) -> Affine3A;

    fn world_from_model(instance: &Instance) -> Self;

    /// For each node. Empty unless this is the model's precision.
    fn model_from_rest(model: &Model) -> &[Self];

    /// With some of the node's channels applied.
    fn sampled(node: &Node, channels: &[Channel], time: f32) -> Self::Transform;

    fn blended(from: Self::Transform, to: Self::Transform, share: f32) -> Self::Transform;

    fn parent_from_node(transform: Self::Transform) -> Self;
}

macro_rules! shared_by_both {
    ($transform:ident) => {
        type Transform = $transform;

        const IDENTITY: Self = Self::IDENTITY;

        fn blended(mut from: $transform, to: $transform, share: f32) -> $transform {
            if let $transform::Parts { translation, rotation, scale } = &mut from
                && let $transform::Parts { translation: to_place, rotation: to_turn, scale: to_size } = to
            {
                *translation = translation.lerp(to_place, share.into());
                *rotation = rotation.slerp(to_turn, share.into()).normalize();
                *scale = scale.lerp(to_size, share.into());
            }
            from
        }

        fn parent_from_node(transform: $transform) -> Self {
            transform.parent_from_node()
        }
    };
}

impl Matrix for Affine3A {
    shared_by_both!(NodeTransform);

    fn from_single(matrix: Affine3A) -> Self {
        matrix
    }

    fn rounded(self) -> Affine3A {
        self
    }

    fn world_from_model(instance: &Instance) -> Self {
        instance.world_from_model
    }

    fn model_from_rest(model: &Model) -> &[Self] {
        &model.near_rest
    }

    fn sampled(node: &Node, channels: &[Channel], time: f32) -> NodeTransform {
        let mut transform = node.transform;
        channels.iter().for_each(|channel| channel.apply(time, &mut transform));
        transform
    }
}

impl Matrix for DAffine3 {
    shared_by_both!(PreciseTransform);

    fn from_single(matrix: Affine3A) -> Self {
        matrix.as_daffine3()
    }

    fn rounded(self) -> Affine3A {
        self.as_affine3a()
    }

    fn world_from_model(instance: &Instance) -> Self {
        instance.precise.as_deref().copied().unwrap_or_else(|| instance.world_from_model.as_daffine3())
    }

    fn model_from_rest(model: &Model) -> &[Self] {
        &model.far_rest
    }

    fn sampled(node: &Node, channels: &[Channel], time: f32) -> PreciseTransform {
        let mut transform = node.precise_transform();
        channels.iter().for_each(|channel| channel.apply_precisely(time, &mut transform));
        transform
    }
}

/// Each node's `model_from_node`, at rest.
pub(super) fn compose<M: Matrix>(nodes: &[Node]) -> Vec<M> {
    let mut composed = Vec::<M>::with_capacity(nodes.len());
    for node in nodes {
        let local = M::parent_from_node(M::sampled(node, &[], 0.0));
        composed.push(node.parent.map_or(local, |parent| composed[parent as usize] * local));
    }
    composed
}
