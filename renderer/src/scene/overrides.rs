//! What a host has given an instance in place of its clips' values, laid out as the device reads it.

use std::collections::BTreeMap;

use dapple_compiler::NodeTransform;
use dapple_shaders::shared::{GivenMatrix, GivenTransform, NONE};
use glam::{Affine3A, Quat};

use super::skeleton::Skeleton;
use crate::{Bounds, Pose, Transform};

/// As a value's first number, it leaves that value to the clips. It is a NaN, which no host may give.
pub(super) const NOT_GIVEN: f32 = f32::from_bits(NONE);
pub(super) const NO_TRANSFORM: GivenTransform =
    GivenTransform { rotation: [NOT_GIVEN; 4], translation: [0.0; 3], scale: [0.0; 3] };
pub(super) const NO_MATRIX: GivenMatrix = GivenMatrix { model_from_mesh: [[NOT_GIVEN; 3]; 4] };

/// Each list is empty until something is given in it.
#[derive(Default)]
pub(crate) struct Overrides {
    /// For each of the skeleton's nodes.
    pub skeleton: Vec<GivenTransform>,
    /// For each joint of each skin.
    pub matrices: Vec<GivenMatrix>,
    /// For each number in the skeleton's tracks of morph weights.
    pub weights: Vec<f32>,
    /// Nodes outside the skeleton, of which a level has many and a game moves few.
    pub(super) other_nodes: BTreeMap<usize, GivenTransform>,
    /// For each of the skeleton's parts, while it [deforms](Self::deforms) them.
    pub(super) bounds: Vec<Bounds>,
}

/// All that takes an instance out of its rest pose.
#[derive(Clone, Copy, Default)]
pub(crate) struct Posture<'a> {
    pub clips: Option<&'a Pose>,
    pub overrides: Option<&'a Overrides>,
}

impl Overrides {
    pub fn deforms(&self) -> bool {
        self.moves_skeleton() || !self.weights.is_empty()
    }

    pub(super) fn moves_skeleton(&self) -> bool {
        !self.skeleton.is_empty() || !self.matrices.is_empty()
    }

    pub(super) fn transform(&self, skeleton: Option<&Skeleton>, node: usize) -> Option<NodeTransform> {
        let given = match skeleton.and_then(|it| it.node_index(node as u32)) {
            Some(index) => self.skeleton.get(index as usize),
            None => self.other_nodes.get(&node),
        };
        given.filter(|it| is_given(it.rotation[0])).map(|it| NodeTransform::Parts {
            translation: it.translation.into(),
            rotation: Quat::from_array(it.rotation).normalize(),
            scale: it.scale.into(),
        })
    }

    /// `joint` counts through all the model's skins.
    pub(super) fn matrix(&self, joint: usize) -> Option<Affine3A> {
        let given = self.matrices.get(joint).filter(|it| is_given(it.model_from_mesh[0][0]))?;
        Some(Affine3A::from_cols_array_2d(&given.model_from_mesh))
    }
}

impl Posture<'_> {
    pub fn is_rest(&self) -> bool {
        self.clips.is_none() && self.overrides.is_none()
    }

    /// Whether skins and morph targets, if there are any, are out of their rest pose.
    pub fn deforms(&self) -> bool {
        self.clips.is_some() || self.overrides.is_some_and(Overrides::deforms)
    }
}

#[inline]
pub(super) fn is_given(first_number: f32) -> bool {
    first_number.to_bits() != NONE
}

#[inline]
pub(super) fn packed(transform: &Transform) -> GivenTransform {
    GivenTransform {
        rotation: transform.rotation.into(),
        translation: transform.translation.into(),
        scale: transform.scale.into(),
    }
}
