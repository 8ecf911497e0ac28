//! Instances and lights. These calls touch only the scene, so they work even while the device is lost.

use glam::{Affine3A, DAffine3};

use crate::{
    Bounds, Camera, Error, InstanceId, Light, LightId, MaterialId, ModelId, Placement, Pose, Renderer, Result,
};

/// Instances.
impl Renderer {
    /// Places a model's whole scene, in its rest pose, with its lights.
    pub fn add_instance(&mut self, model: ModelId, world_from_model: Affine3A) -> Result<InstanceId> {
        self.world.scene.add_instance(model, world_from_model)
    }

    /// Removes an instance, with its lights.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        self.world.scene.remove_instance(instance)
    }

    /// Moves an instance. Any finite matrix is allowed, mirrors included.
    pub fn set_transform(&mut self, instance: InstanceId, world_from_model: Affine3A) -> Result<()> {
        self.world.scene.set_transform(instance, world_from_model)
    }

    /// Moves many instances, for less than a call each. If any is refused, none moves.
    pub fn set_transforms(&mut self, moves: &[(InstanceId, Affine3A)]) -> Result<()> {
        self.world.scene.set_transforms(moves)
    }

    /// Moves an instance in double precision, for a [far](crate::compiler::Contents::is_far) model. Its nodes are
    /// composed with this before they are rounded, so a transform that brings them near the origin loses nothing.
    pub fn set_precise_transform(&mut self, instance: InstanceId, world_from_model: DAffine3) -> Result<()> {
        self.world.scene.set_precise_transform(instance, world_from_model)
    }

    /// Poses an instance's nodes, skins and morph targets by its model's clips; `None` is the rest pose. What the
    /// clips do to visibility, materials, lights and lenses is played too, for this instance alone.
    pub fn set_pose(&mut self, instance: InstanceId, pose: Option<Pose>) -> Result<()> {
        self.world.scene.set_pose(instance, pose)
    }

    /// Shows or hides an instance, with its shadows and its lights.
    pub fn set_visible(&mut self, instance: InstanceId, visible: bool) -> Result<()> {
        self.world.scene.restyle(instance, |style| style.visible = visible)
    }

    /// Whether an instance casts shadows. It does at first.
    pub fn set_casts_shadows(&mut self, instance: InstanceId, casts: bool) -> Result<()> {
        self.world.scene.restyle(instance, |style| style.casts_shadows = casts)
    }

    /// Whether shadows fall on an instance. They do at first.
    pub fn set_receives_shadows(&mut self, instance: InstanceId, receives: bool) -> Result<()> {
        self.world.scene.restyle(instance, |style| style.receives_shadows = receives)
    }

    /// Shows an instance only in views whose [`layers`](crate::View::layers) share a bit with these. They are 1 at
    /// first. Its shadows and lights are in every view.
    pub fn set_layers(&mut self, instance: InstanceId, layers: u16) -> Result<()> {
        self.world.scene.restyle(instance, |style| style.layers = layers)
    }

    /// Draws all of an instance with one material; `None` goes back to its model's own.
    pub fn set_material(&mut self, instance: InstanceId, material: Option<MaterialId>) -> Result<()> {
        material.map(|material| self.world.scene.material(material)).transpose()?;
        self.world.scene.restyle(instance, |style| style.material = material)
    }

    /// Gives an instance the materials of one of its model's variants; `None` goes back to the default ones.
    pub fn set_variant(&mut self, instance: InstanceId, variant: Option<usize>) -> Result<()> {
        self.world.scene.set_variant(instance, variant)
    }

    /// Gives an instance a number of the caller's own, such as its entity's, to find it by when it is picked. It is 0
    /// at first.
    pub fn set_tag(&mut self, instance: InstanceId, tag: u64) -> Result<()> {
        self.world.scene.set_tag(instance, tag)
    }

    /// An instance's model, and everything that has been set on it.
    pub fn instance(&self, instance: InstanceId) -> Result<Placement> {
        self.world.scene.placement(instance)
    }

    /// The lights that came with an instance, in node order, less those of hidden nodes. They can be edited or removed
    /// like any other; moving or posing the instance sets their positions and directions again.
    pub fn instance_lights(&self, instance: InstanceId) -> Result<Vec<LightId>> {
        self.world.scene.instance_lights(instance)
    }

    /// An instance's cameras as they are now posed, in the file's order.
    pub fn instance_cameras(&self, instance: InstanceId) -> Result<Vec<Camera>> {
        self.world.scene.instance_cameras(instance)
    }

    /// A box around everything visible, if anything is. It visits the whole scene.
    pub fn bounds(&self) -> Option<Bounds> {
        self.world.scene.bounds()
    }
}

/// Lights.
impl Renderer {
    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        self.world.scene.add_light(light)
    }

    /// A light.
    pub fn light(&self, light: LightId) -> Result<&Light> {
        self.world.scene.lights.get(light).map(|placed| &placed.light).ok_or(Error::Removed("light"))
    }

    /// A light, to move or change. It is checked again when it is next rendered.
    pub fn light_mut(&mut self, light: LightId) -> Result<&mut Light> {
        self.world.scene.lights.get_mut(light).map(|placed| &mut placed.light).ok_or(Error::Removed("light"))
    }

    /// Removes a light.
    pub fn remove_light(&mut self, light: LightId) -> Result<Light> {
        self.world.scene.remove_light(light)
    }
}
