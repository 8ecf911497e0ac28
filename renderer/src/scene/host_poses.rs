//! Poses that the host gives: joints, skinning matrices, nodes and morph weights. Each value takes the place of what
//! the clips, or the rest pose, would have there, and stays until it is changed or cleared.

use std::ops::Range;

use bytemuck::{Pod, bytes_of};
use dapple_compiler::NodeTransform;
use dapple_shaders::shared::{GivenMatrix, NONE};
use glam::{Affine3A, Vec3A};

use super::{
    Scene,
    model::Model,
    nodes::merge_subtrees,
    overrides::{NO_MATRIX, NOT_GIVEN, Overrides, Reposing},
    placing::Edit,
};
use crate::{Error, InstanceId, Result, Transform, error::ensure, util::touch};

/// What an edit of overrides has changed.
enum Changed {
    Nothing,
    Weights,
    Joints(Reposing),
    Nodes { subtrees: Vec<Range<usize>>, in_skeleton: Reposing },
}

impl Scene {
    pub fn set_joint_transforms(&mut self, id: InstanceId, skin: usize, transforms: &[Transform]) -> Result<()> {
        let joints = self.joints_of(id, skin, transforms.len())?;
        // A crowd's poses are in no cache, and waiting for them is most of this call.
        touch(self.instances[id].overrides.iter().flat_map(|it| it.rotations.iter().step_by(4)).map(|it| it[0]));
        touch(transforms.iter().map(|it| it.scale.z));
        if !transforms.iter().fold(true, |all, it| all & it.is_valid()) {
            transforms.iter().enumerate().try_for_each(|(joint, it)| it.validate("joint", joint))?;
        }
        self.edit_overrides(id, |overrides, model| {
            let Some(skeleton) = &model.skeleton else { return Changed::Nothing };
            // A joint outside the scene has no node, and stays where the model is.
            let in_the_scene = skeleton.joint_nodes[joints.clone()].iter().zip(transforms).filter(|it| *it.0 != NONE);
            let mut done = Reposing::default();
            overrides.give(in_the_scene.map(|(&index, it)| (index as usize, it)), &model.rest_bones, &mut done);
            for matrix in overrides.matrices.get_mut(joints).unwrap_or_default() {
                store(matrix, NO_MATRIX, &mut done.has_changed);
            }
            if done.has_changed { Changed::Joints(done) } else { Changed::Nothing }
        });
        Ok(())
    }

    pub fn set_skinning_matrices(&mut self, id: InstanceId, skin: usize, matrices: &[Affine3A]) -> Result<()> {
        let joints = self.joints_of(id, skin, matrices.len())?;
        // Only a number that is not finite gives anything but zero. Testing each takes several times as long.
        let zero = |it: &Affine3A| it.x_axis * 0.0 + it.y_axis * 0.0 + it.z_axis * 0.0 + it.translation * 0.0;
        if matrices.iter().map(zero).sum::<Vec3A>() != Vec3A::ZERO {
            for (joint, matrix) in matrices.iter().enumerate() {
                ensure!(matrix.is_finite(), "the skinning matrix of joint {joint} is {matrix}, which is not finite");
            }
        }
        self.edit_overrides(id, |overrides, model| {
            let Some(skeleton) = &model.skeleton else { return Changed::Nothing };
            let mut changes = false;
            overrides.matrices.resize(skeleton.joint_nodes.len(), NO_MATRIX);
            for (held, matrix) in overrides.matrices[joints].iter_mut().zip(matrices) {
                store(held, GivenMatrix { model_from_mesh: matrix.to_cols_array_2d() }, &mut changes);
            }
            if changes { Changed::Joints(Reposing::ANYTHING) } else { Changed::Nothing }
        });
        Ok(())
    }

    pub fn set_node_transforms(
        &mut self,
        id: InstanceId,
        transforms: impl Iterator<Item = (usize, Option<Transform>)> + Clone,
    ) -> Result<()> {
        let model = self.retained_model(id)?;
        for (node, transform) in transforms.clone() {
            model.check_node(node)?;
            transform.iter().try_for_each(|it| it.validate("node", node))?;
        }
        self.edit_overrides(id, |overrides, model| {
            let mut subtrees = Vec::new();
            let mut in_skeleton = Reposing::default();
            for (node, transform) in transforms {
                let mut done = Reposing { has_changed: false, ..in_skeleton };
                let index = model.skeleton.as_ref().and_then(|it| it.node_index(node as u32)).map(|it| it as usize);
                match (index, transform) {
                    (Some(index), Some(it)) => overrides.give([(index, &it)].into_iter(), &model.rest_bones, &mut done),
                    (Some(index), None) => overrides.withdraw(index, &mut done),
                    (None, Some(it)) => done.has_changed = overrides.other_nodes.insert(node, it) != transform,
                    (None, None) => done.has_changed = overrides.other_nodes.remove(&node).is_some(),
                }
                if done.has_changed {
                    subtrees.push(model.subtree(node));
                    in_skeleton = if index.is_some() { done } else { in_skeleton };
                }
            }
            merge_subtrees(&mut subtrees);
            if subtrees.is_empty() { Changed::Nothing } else { Changed::Nodes { subtrees, in_skeleton } }
        });
        Ok(())
    }

    /// `weights` are by target.
    pub fn set_morph_weights(
        &mut self,
        id: InstanceId,
        node: usize,
        weights: impl Iterator<Item = (usize, Option<f32>)> + Clone,
    ) -> Result<()> {
        let model = self.retained_model(id)?;
        let node = model.drawing_node(node)?;
        let count = model.artifact.nodes[node].weights.len();
        for (target, weight) in weights.clone() {
            ensure!(target < count, "there is no morph target {target}: node {node} has {count}");
            let weight = weight.unwrap_or_default();
            ensure!(weight.is_finite(), "the weight of morph target {target} is {weight}, which is not finite");
        }
        self.edit_overrides(id, |overrides, model| {
            let found = model.skeleton.as_ref().and_then(|it| Some((it.first_weight(node)?, it.weight_count())));
            let Some((first, count)) = found else { return Changed::Nothing };
            let mut changes = false;
            for (target, weight) in weights {
                if weight.is_some() || !overrides.weights.is_empty() {
                    overrides.weights.resize(count, NOT_GIVEN);
                    store(&mut overrides.weights[first + target], weight.unwrap_or(NOT_GIVEN), &mut changes);
                }
            }
            if changes { Changed::Weights } else { Changed::Nothing }
        });
        Ok(())
    }

    pub fn clear_overrides(&mut self, id: InstanceId) -> Result<()> {
        self.instance_model(id)?;
        let instance = &mut self.instances[id];
        let Some(overrides) = instance.overrides.take() else { return Ok(()) };
        let model = &self.models[instance.model];
        let moved = model.overridden_subtrees(&overrides);
        instance.place_within(Edit::Transform, &moved, model, &mut self.objects, &mut self.lights);
        if overrides.deforms() {
            instance.place_within(Edit::Style, &model.deformed_subtrees, model, &mut self.objects, &mut self.lights);
            self.note_reposed(id);
        }
        self.carry_attachments(id);
        Ok(())
    }

    pub fn world_from_node(&self, id: InstanceId, node: usize) -> Result<Affine3A> {
        let model = self.instance_model(id)?;
        model.check_node(node)?;
        Ok(self.instances[id].world_from_node(model, node))
    }

    pub fn node_transform(&self, id: InstanceId, node: usize, with_overrides: bool) -> Result<Transform> {
        let model = self.instance_model(id)?;
        model.check_node(node)?;
        let mut posture = self.instances[id].posture();
        posture.overrides = posture.overrides.filter(|_| with_overrides);
        Ok(match model.local_transform::<Affine3A>(node, posture) {
            NodeTransform::Parts { translation, rotation, scale } => Transform { rotation, translation, scale },
            matrix => matrix.parent_from_node().into(),
        })
    }

    pub fn morph_weights(&self, id: InstanceId, node: usize) -> Result<Vec<f32>> {
        let model = self.instance_model(id)?;
        Ok(model.weights(model.drawing_node(node)?, self.instances[id].posture()))
    }

    pub(super) fn instance_model(&self, id: InstanceId) -> Result<&Model> {
        Ok(&self.models[self.instances.get(id).ok_or(Error::Removed("instance"))?.model])
    }

    /// The same, for a setting that a [`Draw`](crate::Draw) lacks. It would pass to whichever draw took over next.
    pub(super) fn retained_model(&self, id: InstanceId) -> Result<&Model> {
        let model = self.instance_model(id)?;
        ensure!(
            !self.instances[id].is_a_draw,
            "this instance stands for an immediate draw, which has only a Draw's settings"
        );
        Ok(model)
    }

    /// Where a skin's joints are among all the model's, if there are `given` of them.
    fn joints_of(&self, id: InstanceId, skin: usize, given: usize) -> Result<Range<usize>> {
        let model = self.retained_model(id)?;
        let count = model.artifact.skins.len();
        ensure!(skin < count, "there is no skin {skin}: the model has {count}");
        let wanted = model.artifact.skins[skin].joints.len();
        ensure!(given == wanted, "{given} joints were given, and skin {skin} has {wanted}");
        Ok(model.skeleton.as_ref().map(|it| it.joints_of(skin)).unwrap_or_default())
    }

    /// Makes the edit, and brings objects, lights, bounds and attachments up to date with it.
    fn edit_overrides(&mut self, id: InstanceId, edit: impl FnOnce(&mut Overrides, &Model) -> Changed) {
        let instance = &mut self.instances[id];
        let model = &self.models[instance.model];
        let overrides = instance.overrides.get_or_insert_default();
        let changed = edit(overrides, model);
        let (moved, done): (&[_], _) = match &changed {
            // Its lists may be new, though all that they hold is what was there.
            Changed::Nothing if overrides.deforms() && overrides.bounds.is_empty() => (&[], Reposing::ANYTHING),
            Changed::Nothing => return,
            Changed::Weights => (&[], Reposing::ANYTHING),
            Changed::Joints(done) => (&model.joint_subtrees, *done),
            Changed::Nodes { subtrees, in_skeleton } => (subtrees, *in_skeleton),
        };
        if !moved.is_empty() {
            instance.place_within(Edit::Transform, moved, model, &mut self.objects, &mut self.lights);
        }
        if done.has_changed {
            self.refit_after(id, done);
            self.note_reposed(id);
        }
        self.carry_attachments(id);
    }

    /// Gives the deformed parts of an instance with overrides the bounds of its present pose.
    pub(super) fn refit_to_overrides(&mut self, id: InstanceId) {
        self.refit_after(id, Reposing::ANYTHING);
    }

    fn refit_after(&mut self, id: InstanceId, done: Reposing) {
        let instance = &mut self.instances[id];
        let model = &mut self.models[instance.model];
        let Some(overrides) = instance.overrides.as_deref_mut().filter(|it| it.deforms()) else { return };
        if model.refit(instance.pose.as_deref(), overrides, done) || model.is_far() {
            instance.place_within(Edit::Style, &model.deformed_subtrees, model, &mut self.objects, &mut self.lights);
        }
    }
}

/// By bits, since what is not given is a NaN. After the first difference there is no more to learn by comparing.
#[inline]
fn store<T: Pod>(held: &mut T, value: T, changes: &mut bool) {
    *changes = *changes || bytes_of(held) != bytes_of(&value);
    *held = value;
}
