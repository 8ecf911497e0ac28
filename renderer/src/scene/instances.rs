//! Placing, moving and posing models. An edit touches only the parts and lights that it changes.

use glam::{Affine3A, Vec3};
use slotmap::SlotMap;

use super::{Model, Part, Parts, Scene, SceneLight, parts::Reservation};
use crate::{Camera, Error, InstanceId, LightId, MaterialId, ModelId, Pose, Result, error::ensure};

/// Further than this from the origin, squared distances overflow. Whatever a node tree carries there is not drawn.
const WORLD_EDGE: f32 = 1e18;

pub(super) struct Instance {
    pub model: ModelId,
    pub style: Style,
    world_from_model: Affine3A,
    pose: Option<Pose>,
    reservation: Reservation,
    /// One for each of the model's light nodes.
    lights: Vec<LightId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub visible: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    pub material: Option<MaterialId>,
}

impl Scene {
    pub fn add_instance(&mut self, id: ModelId, world_from_model: Affine3A) -> Result<InstanceId> {
        check_transform(&world_from_model)?;
        self.admit_lights(self.model(id)?.light_nodes.len())?;
        let model = &self.models[id];
        let reservation = self.parts.reserve(model.extent)?;
        let lights = model.lights().map(|light| self.lights.insert(SceneLight { light, shining: true })).collect();
        let style = Style { visible: true, casts_shadows: true, receives_shadows: true, material: None };
        let instance = Instance { model: id, style, world_from_model, pose: None, reservation, lights };
        let instance = self.instances.insert(instance);
        self.edit(instance, |_| ())?;
        Ok(instance)
    }

    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        let instance = self.instances.remove(id).ok_or(Error::Removed("instance"))?;
        self.parts.release(instance.reservation);
        for light in instance.lights {
            self.lights.remove(light);
        }
        Ok(())
    }

    pub fn set_transform(&mut self, id: InstanceId, world_from_model: Affine3A) -> Result<()> {
        check_transform(&world_from_model)?;
        self.edit(id, |instance| instance.world_from_model = world_from_model)
    }

    pub fn restyle(&mut self, id: InstanceId, change: impl FnOnce(&mut Style)) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        change(&mut instance.style);
        let model = &self.models[instance.model];
        model.visit_all(instance.pose, |node, matrix| instance.place_parts(model, node, matrix, &mut self.parts));
        for &light in &instance.lights {
            if let Some(light) = self.lights.get_mut(light) {
                light.shining = instance.style.visible;
            }
        }
        Ok(())
    }

    pub fn set_pose(&mut self, id: InstanceId, pose: Option<Pose>) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        let model = &self.models[instance.model];
        if let Some(pose @ Pose { animation, time }) = pose {
            let count = model.artifact.animations.len();
            ensure!(animation < count, "there is no animation {animation}: the model has {count}");
            ensure!(time.is_finite(), "the time is {time}, which is not finite");
            if instance.pose.is_none_or(|before| before.animation == animation) {
                instance.pose = Some(pose);
                model.visit_moving(pose, |node, matrix| {
                    instance.place_parts(model, node, matrix, &mut self.parts);
                    instance.place_light(model, node, matrix, &mut self.lights);
                });
                return Ok(());
            }
        }
        self.edit(id, |instance| instance.pose = pose)
    }

    pub fn instance_lights(&self, id: InstanceId) -> Result<Vec<LightId>> {
        let instance = self.instances.get(id).ok_or(Error::Removed("instance"))?;
        Ok(instance.lights.iter().copied().filter(|&light| self.lights.contains_key(light)).collect())
    }

    pub fn instance_cameras(&self, id: InstanceId) -> Result<Vec<Camera>> {
        let instance = self.instances.get(id).ok_or(Error::Removed("instance"))?;
        let model = &self.models[instance.model];
        let camera = |&node: &usize| {
            let lens = &model.artifact.cameras[model.artifact.nodes[node].camera? as usize];
            Camera::from_node(lens, &(instance.world_from_model * model.model_from_node(node, instance.pose)))
        };
        Ok(model.camera_nodes.iter().filter_map(camera).collect())
    }

    /// Moves an instance over to its model's new contents.
    pub(super) fn refit_instance(&mut self, id: InstanceId, reservation: Reservation) {
        let instance = &mut self.instances[id];
        let model = &self.models[instance.model];
        self.parts.release(std::mem::replace(&mut instance.reservation, reservation));
        instance.pose = instance.pose.filter(|pose| pose.animation < model.artifact.animations.len());
        for surplus in instance.lights.drain(model.light_nodes.len().min(instance.lights.len())..) {
            self.lights.remove(surplus);
        }
        for (index, light) in model.lights().enumerate() {
            match instance.lights.get(index).map(|&handle| self.lights.get_mut(handle)) {
                Some(Some(held)) if held.light.is_sun() == light.is_sun() => {
                    held.light = light.with_shadows(held.light.shadows)
                }
                Some(Some(held)) => held.light = light,
                // The caller removed it.
                Some(None) => {}
                None => instance.lights.push(self.lights.insert(SceneLight { light, shining: instance.style.visible })),
            }
        }
        instance.place_all(model, &mut self.parts, &mut self.lights);
    }

    /// Changes an instance, and places all of its nodes again.
    fn edit(&mut self, id: InstanceId, change: impl FnOnce(&mut Instance)) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        change(instance);
        instance.place_all(&self.models[instance.model], &mut self.parts, &mut self.lights);
        Ok(())
    }
}

impl Instance {
    fn place_all(&self, model: &Model, parts: &mut Parts, lights: &mut SlotMap<LightId, SceneLight>) {
        model.visit_all(self.pose, |node, matrix| {
            self.place_parts(model, node, matrix, parts);
            self.place_light(model, node, matrix, lights);
        });
    }

    fn place_parts(&self, model: &Model, index: usize, model_from_node: Affine3A, parts: &mut Parts) {
        let node = &model.artifact.nodes[index];
        let Some(mesh) = node.mesh else { return };
        let world_from_node = self.world_from_model * model_from_node;
        let mut slot = self.reservation.slots.start + model.node_starts[index].parts as u32;
        let mut cluster = self.reservation.clusters.start + model.node_starts[index].clusters as u32;
        let copies = node.copies.iter().map(|&copy| world_from_node * copy);
        for world_from_local in copies.chain(node.copies.is_empty().then_some(world_from_node)) {
            for mesh_part in &model.artifact.meshes[mesh as usize].parts {
                let primitive = mesh_part.primitive as usize;
                let part = Part {
                    world_from_local,
                    local_bounds: model.primitive_bounds[primitive],
                    model: self.model,
                    primitive: mesh_part.primitive,
                    material: self.style.material.unwrap_or(model.materials[mesh_part.material as usize]),
                    clusters: cluster..cluster + model.artifact.primitives[primitive].clusters.len() as u32,
                    casts_shadows: self.style.casts_shadows,
                    receives_shadows: self.style.receives_shadows,
                };
                cluster = part.clusters.end;
                let bounds = part.bounds();
                let drawn = self.style.visible && is_in_the_world(bounds.min) && is_in_the_world(bounds.max);
                parts.set(slot, drawn.then_some(part));
                slot += 1;
            }
        }
    }

    fn place_light(&self, model: &Model, node: usize, matrix: Affine3A, lights: &mut SlotMap<LightId, SceneLight>) {
        let index = model.light_nodes.binary_search(&node).ok();
        if let Some(SceneLight { light, .. }) = index.and_then(|index| lights.get_mut(self.lights[index])) {
            let world_from_node = self.world_from_model * matrix;
            light.position = world_from_node.translation.into();
            light.direction = (-Vec3::from(world_from_node.z_axis)).normalize_or(Vec3::NEG_Z);
        }
    }
}

fn is_in_the_world(point: Vec3) -> bool {
    point.abs().cmplt(Vec3::splat(WORLD_EDGE)).all()
}

fn check_transform(matrix: &Affine3A) -> Result<()> {
    ensure!(matrix.is_finite(), "the transform {matrix} is not finite");
    Ok(())
}
