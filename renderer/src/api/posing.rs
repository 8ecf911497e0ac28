//! Poses that the host gives, the nodes and parts of one instance, and attachments. These calls touch only the scene,
//! so they work even while the device is lost.

use glam::Affine3A;

use crate::{Attachment, InstanceId, LightId, MaterialId, Renderer, Result, Transform, scene::Child};

/// Poses that the host gives.
///
/// Each value that is given is an *override*: it takes the place of what the instance's [clips](Self::set_pose), or its
/// rest pose, would have there, and stays until it is changed or [cleared](Self::clear_overrides). Bounds, shadows,
/// motion vectors and attachments follow. Giving a value again changes nothing, and keeps shadow maps.
///
/// Nodes, skins, joints and morph targets are indices into the model's [artifact](crate::compiler::Contents), which
/// finds them by name.
impl Renderer {
    /// Gives every joint of a skin its transform relative to its parent, in the order of the skin's joints. It undoes
    /// [`set_skinning_matrices`](Self::set_skinning_matrices) for that skin.
    pub fn set_joint_transforms(&mut self, instance: InstanceId, skin: usize, transforms: &[Transform]) -> Result<()> {
        self.world.scene.set_joint_transforms(instance, skin, transforms)
    }

    /// Gives every joint of a skin its finished matrix: the joint in the model's space, times its inverse bind matrix.
    /// Those joints are then wherever the matrices put them, whatever their own transforms say, and so is what they
    /// carry.
    pub fn set_skinning_matrices(&mut self, instance: InstanceId, skin: usize, matrices: &[Affine3A]) -> Result<()> {
        self.world.scene.set_skinning_matrices(instance, skin, matrices)
    }

    /// Gives one node or joint its transform relative to its parent; `None` leaves it to the clips again.
    pub fn set_node_transform(
        &mut self,
        instance: InstanceId,
        node: usize,
        transform: Option<Transform>,
    ) -> Result<()> {
        self.world.scene.set_node_transforms(instance, [(node, transform)].into_iter())
    }

    /// Gives several nodes their transforms, for less than a call each. If any is refused, none changes.
    pub fn set_node_transforms(&mut self, instance: InstanceId, transforms: &[(usize, Transform)]) -> Result<()> {
        self.world.scene.set_node_transforms(instance, transforms.iter().map(|&(node, it)| (node, Some(it))))
    }

    /// Gives one of a node's morph targets its weight; `None` leaves it to the clips again.
    pub fn set_morph_weight(
        &mut self,
        instance: InstanceId,
        node: usize,
        target: usize,
        weight: Option<f32>,
    ) -> Result<()> {
        self.world.scene.set_morph_weights(instance, node, [(target, weight)].into_iter())
    }

    /// Gives a node's morph targets their weights, from the first on. If any is refused, none changes.
    pub fn set_morph_weights(&mut self, instance: InstanceId, node: usize, weights: &[f32]) -> Result<()> {
        self.world.scene.set_morph_weights(instance, node, weights.iter().copied().map(Some).enumerate())
    }

    /// Leaves all of an instance's nodes, joints and morph weights to its clips again.
    pub fn clear_overrides(&mut self, instance: InstanceId) -> Result<()> {
        self.world.scene.clear_overrides(instance)
    }

    /// Where a node or a joint is now, with its instance's transform, clips and overrides. It is worked out on the CPU,
    /// from the node's ancestors alone.
    pub fn world_from_node(&self, instance: InstanceId, node: usize) -> Result<Affine3A> {
        self.world.scene.world_from_node(instance, node)
    }

    /// A node's transform relative to its parent: its override, or else what the clips make of it.
    pub fn node_transform(&self, instance: InstanceId, node: usize) -> Result<Transform> {
        self.world.scene.node_transform(instance, node, true)
    }

    /// What the clips alone make of that transform. An override that is worked out from this needs no clearing.
    pub fn clip_transform(&self, instance: InstanceId, node: usize) -> Result<Transform> {
        self.world.scene.node_transform(instance, node, false)
    }

    /// A node's morph weights: their overrides, or else what the clips make of them.
    pub fn morph_weights(&self, instance: InstanceId, node: usize) -> Result<Vec<f32>> {
        self.world.scene.morph_weights(instance, node)
    }
}

/// One instance's nodes and parts.
impl Renderer {
    /// Shows or hides a node with all below it, and their shadows and lights; `None` goes back to what the model says.
    /// A node is not shown while one above it is hidden. Hidden joints still move their skins.
    pub fn set_node_visible(&mut self, instance: InstanceId, node: usize, visible: Option<bool>) -> Result<()> {
        self.world.scene.set_node_visible(instance, node, visible)
    }

    /// Whether neither a node nor any above it is hidden.
    pub fn is_node_visible(&self, instance: InstanceId, node: usize) -> Result<bool> {
        self.world.scene.is_node_visible(instance, node)
    }

    /// Draws one part of a node's mesh with another material; `None` goes back to the [instance's](Self::set_material),
    /// or the model's own. A picked [`Object`](crate::Object) has both indices.
    pub fn set_part_material(
        &mut self,
        instance: InstanceId,
        node: usize,
        part: usize,
        material: Option<MaterialId>,
    ) -> Result<()> {
        self.world.scene.set_part_material(instance, node, part, material)
    }

    /// What [`set_part_material`](Self::set_part_material) gave a part.
    pub fn part_material(&self, instance: InstanceId, node: usize, part: usize) -> Result<Option<MaterialId>> {
        self.world.scene.part_material(instance, node, part)
    }
}

/// Attachments.
///
/// What is attached takes only its place from its parent, and keeps its own visibility, layers and looks. When it is
/// detached, or its parent or that node goes, it stays where it was.
impl Renderer {
    /// Hangs an instance on a node of another; `None` lets go. While it hangs there, its own transform cannot be set.
    pub fn set_attachment(&mut self, instance: InstanceId, attachment: Option<Attachment>) -> Result<()> {
        self.world.scene.set_attachment(Child::Instance(instance), attachment)
    }

    /// What an instance hangs on.
    pub fn attachment(&self, instance: InstanceId) -> Result<Option<Attachment>> {
        self.world.scene.attachment(Child::Instance(instance))
    }

    /// Hangs a light on an instance's node; `None` lets go. Moving or posing that instance sets the light's position
    /// and direction.
    pub fn set_light_attachment(&mut self, light: LightId, attachment: Option<Attachment>) -> Result<()> {
        self.world.scene.set_attachment(Child::Light(light), attachment)
    }

    /// What a light hangs on.
    pub fn light_attachment(&self, light: LightId) -> Result<Option<Attachment>> {
        self.world.scene.attachment(Child::Light(light))
    }
}
