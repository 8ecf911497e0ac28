//! What a host has given an instance in place of its clips' values, laid out as the device reads it.

use std::collections::BTreeMap;

use dapple_compiler::NodeTransform;
use dapple_shaders::shared::{Bone, GivenMatrix, NONE};
use glam::{Affine3A, Quat, Vec4};

use super::model::Model;
use crate::{Artifact, Bounds, Pose, Transform};

/// As a value's first number, it leaves that value to the clips. It is a NaN, which no host may give.
pub(super) const NOT_GIVEN: f32 = f32::from_bits(NONE);
pub(super) const NO_MATRIX: GivenMatrix = GivenMatrix { model_from_mesh: [[NOT_GIVEN; 3]; 4] };

/// Each list is empty until something is given in it.
#[derive(Default)]
pub(crate) struct Overrides {
    /// For each of the skeleton's nodes.
    pub rotations: Vec<[f32; 4]>,
    /// The rest of those nodes' transforms, as far as the last that has left its model's. Most poses move only the
    /// hips, which come early, so this is short and a joint costs 16 bytes.
    pub bones: Vec<Bone>,
    /// For each joint of each skin.
    pub matrices: Vec<GivenMatrix>,
    /// For each number in the skeleton's tracks of morph weights.
    pub weights: Vec<f32>,
    /// Nodes outside the skeleton, of which a level has many and a game moves few.
    pub(super) other_nodes: BTreeMap<usize, Transform>,
    /// For each of the skeleton's parts, while it [deforms](Self::deforms) them.
    pub(super) bounds: Vec<Bounds>,
    /// For each skin, how far it reached from its hub when that was last worked out.
    pub(super) radii: Vec<Option<f32>>,
}

/// What an edit has done to an instance's skeleton.
#[derive(Clone, Copy, Default)]
pub(super) struct Reposing {
    pub has_changed: bool,
    /// From this one of the skeleton's nodes on, at most rotations have changed.
    pub resized_end: usize,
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
        !self.rotations.is_empty() || !self.matrices.is_empty()
    }

    pub(super) fn transform(&self, model: &Model, node: usize) -> Option<NodeTransform> {
        let given = match model.skeleton.as_ref().and_then(|it| it.node_index(node as u32)) {
            Some(index) => self.in_skeleton(index as usize, &model.rest_bones),
            None => self.other_nodes.get(&node).copied(),
        };
        given.map(|it| NodeTransform::Parts {
            translation: it.translation,
            rotation: it.rotation.normalize(),
            scale: it.scale,
        })
    }

    /// `rest` is the model's `rest_bones`, here and below.
    #[inline]
    pub(super) fn in_skeleton(&self, index: usize, rest: &[Bone]) -> Option<Transform> {
        let rotation = Quat::from_array(*self.rotations.get(index).filter(|it| is_given(it[0]))?);
        let bone = self.bones.get(index).unwrap_or(&rest[index]);
        let [translation, scale] = [bone.translation, bone.scale].map(|it| Vec4::from(it).truncate());
        Some(Transform { rotation, translation, scale })
    }

    /// Each comes with its node's place in the skeleton.
    #[inline]
    pub(super) fn give<'a>(
        &mut self,
        given: impl Iterator<Item = (usize, &'a Transform)>,
        rest: &[Bone],
        done: &mut Reposing,
    ) {
        self.rotations.resize(rest.len(), [NOT_GIVEN; 4]);
        for (index, transform) in given {
            let before = std::mem::replace(&mut self.rotations[index], transform.rotation.into());
            done.has_changed |= Vec4::from(before).cmpne(transform.rotation.into()).any();
            let held = self.bones.get(index).unwrap_or(&rest[index]);
            let [translation, scale] = [transform.translation, transform.scale].map(|it| it.extend(0.0));
            let is_resized = (translation.cmpne(held.translation.into()) | scale.cmpne(held.scale.into())).any();
            if is_resized {
                self.bones.extend_from_slice(rest.get(self.bones.len()..=index).unwrap_or_default());
                self.bones[index] = Bone { translation: translation.into(), scale: scale.into() };
            }
            if is_resized || !is_given(before[0]) {
                done.resize(index);
            }
        }
    }

    /// Leaves one of the skeleton's nodes to the clips.
    pub(super) fn withdraw(&mut self, index: usize, done: &mut Reposing) {
        if let Some(rotation) = self.rotations.get_mut(index).filter(|it| is_given(it[0])) {
            *rotation = [NOT_GIVEN; 4];
            done.resize(index);
        }
    }

    /// Keeps what was given as it is, when the model's own bones are about to be others.
    pub(super) fn keep_bones(&mut self, rest: &[Bone]) {
        self.bones.extend_from_slice(rest.get(self.bones.len()..self.rotations.len()).unwrap_or_default());
    }

    /// `joint` counts through all the model's skins.
    pub(super) fn matrix(&self, joint: usize) -> Option<Affine3A> {
        let given = self.matrices.get(joint).filter(|it| is_given(it.model_from_mesh[0][0]))?;
        Some(Affine3A::from_cols_array_2d(&given.model_from_mesh))
    }
}

impl Reposing {
    pub const ANYTHING: Self = Self { has_changed: true, resized_end: usize::MAX };

    fn resize(&mut self, index: usize) {
        *self = Self { has_changed: true, resized_end: self.resized_end.max(index + 1) };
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

/// For each of these nodes. That of a matrix equals no other.
pub(super) fn rest_bones(artifact: &Artifact, nodes: &[u32]) -> Vec<Bone> {
    let bone = |&node: &u32| match artifact.nodes[node as usize].transform {
        NodeTransform::Parts { translation, scale, .. } => {
            Bone { translation: translation.extend(0.0).into(), scale: scale.extend(0.0).into() }
        }
        _ => Bone { translation: [NOT_GIVEN; 4], scale: [NOT_GIVEN; 4] },
    };
    nodes.iter().map(bone).collect()
}
