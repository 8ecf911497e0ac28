//! Placing, moving and posing models. An edit touches only the parts and lights that it changes.

use glam::{Affine3A, Vec3};
use slotmap::SlotMap;

use super::{Model, Part, Parts, Scene, SceneLight, parts::Reservation};
use crate::{Camera, Error, InstanceId, LightId, MaterialId, ModelId, Placement, Pose, Result, error::ensure};

/// What a move reads comes first, to lie in as few cache lines as it can.
#[repr(C)]
pub(super) struct Instance {
    pub world_from_model: Affine3A,
    pub model: ModelId,
    reservation: Reservation,
    pub pose: Option<Pose>,
    pub style: Style,
    /// Whether it is among the scene's `reposed`.
    pub is_reposed: bool,
    /// One for each of the model's light nodes.
    lights: Vec<LightId>,
    tag: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Style {
    pub visible: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    pub material: Option<MaterialId>,
    pub variant: Option<u32>,
    pub layers: u16,
    /// That of its material.
    pub displacement: f32,
}

impl Scene {
    pub fn add_instance(&mut self, id: ModelId, world_from_model: Affine3A) -> Result<InstanceId> {
        check_transform(&world_from_model)?;
        self.admit_lights(self.model(id)?.light_nodes.len())?;
        let model = &self.models[id];
        let reservation = self.parts.reserve(model.extent)?;
        let lights = model.lights().map(|light| self.lights.insert(SceneLight { light, shining: true })).collect();
        let style = Style {
            visible: true,
            casts_shadows: true,
            receives_shadows: true,
            material: None,
            variant: None,
            layers: 1,
            displacement: 0.0,
        };
        let instance =
            Instance { model: id, style, world_from_model, pose: None, is_reposed: false, reservation, lights, tag: 0 };
        let instance = self.instances.insert(instance);
        self.owners.note(self.instances[instance].slots(), instance);
        self.instances[instance].place_all(model, &mut self.parts, &mut self.lights);
        Ok(instance)
    }

    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        let instance = self.instances.remove(id).ok_or(Error::Removed("instance"))?;
        if instance.pose.is_some() && !instance.is_reposed && self.models[instance.model].skeleton.is_some() {
            self.reposed.push(id);
        }
        self.owners.forget(instance.slots());
        self.parts.release(instance.reservation);
        for light in instance.lights {
            self.lights.remove(light);
        }
        Ok(())
    }

    pub fn set_transform(&mut self, id: InstanceId, world_from_model: Affine3A) -> Result<()> {
        check_transform(&world_from_model)?;
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        let model = &self.models[instance.model];
        instance.world_from_model = world_from_model;
        model.visit_all(instance.pose.as_ref(), |node, matrix| {
            instance.move_node(model, node, matrix, &mut self.parts, &mut self.lights)
        });
        Ok(())
    }

    pub fn restyle(&mut self, id: InstanceId, change: impl FnOnce(&mut Style)) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        change(&mut instance.style);
        let custom = instance.style.material.and_then(|material| self.materials.get(material)?.custom.as_ref());
        instance.style.displacement = custom.map_or(0.0, |custom| custom.displacement);
        let model = &self.models[instance.model];
        model.visit_all(instance.pose.as_ref(), |node, matrix| {
            instance.place_parts(model, node, matrix, &mut self.parts)
        });
        for &light in &instance.lights {
            if let Some(light) = self.lights.get_mut(light) {
                light.shining = instance.style.visible;
            }
        }
        Ok(())
    }

    pub fn set_variant(&mut self, id: InstanceId, variant: Option<usize>) -> Result<()> {
        let instance = self.instances.get(id).ok_or(Error::Removed("instance"))?;
        let variant = check_variant(&self.models[instance.model], variant)?;
        self.restyle(id, |style| style.variant = variant)
    }

    pub fn set_tag(&mut self, id: InstanceId, tag: u64) -> Result<()> {
        self.instances.get_mut(id).ok_or(Error::Removed("instance"))?.tag = tag;
        Ok(())
    }

    pub fn placement(&self, id: InstanceId) -> Result<Placement> {
        let Instance { model, world_from_model, pose, style, tag, .. } =
            *self.instances.get(id).ok_or(Error::Removed("instance"))?;
        let Style { material, layers, visible, casts_shadows, receives_shadows, .. } = style;
        let variant = style.variant.map(|variant| variant as usize);
        Ok(Placement {
            model,
            world_from_model,
            pose,
            material,
            variant,
            layers,
            visible,
            casts_shadows,
            receives_shadows,
            tag,
        })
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
            Camera::from_node(lens, &(instance.world_from_model * model.model_from_node(node, instance.pose.as_ref())))
        };
        Ok(model.camera_nodes.iter().filter_map(camera).collect())
    }

    /// Moves an instance over to its model's new contents.
    pub(super) fn refit_instance(&mut self, id: InstanceId, reservation: Reservation) {
        let instance = &mut self.instances[id];
        let model = &mut self.models[instance.model];
        self.owners.forget(instance.slots());
        self.owners.note(&reservation.slots, id);
        self.parts.release(std::mem::replace(&mut instance.reservation, reservation));
        instance.pose = instance.pose.filter(|pose| pose.validate(model.artifact.animations.len()).is_ok());
        instance.pose.iter().for_each(|pose| model.expect(pose.clips()));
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
}

impl Instance {
    pub fn slots(&self) -> &std::ops::Range<u32> {
        &self.reservation.slots
    }

    pub fn place_all(&self, model: &Model, parts: &mut Parts, lights: &mut SlotMap<LightId, SceneLight>) {
        model.visit_all(self.pose.as_ref(), |node, matrix| {
            self.place_parts(model, node, matrix, parts);
            self.place_light(model, node, matrix, lights);
        });
    }

    /// Changes only the matrices of a node that has been placed.
    pub fn move_node(
        &self,
        model: &Model,
        index: usize,
        model_from_node: Affine3A,
        parts: &mut Parts,
        lights: &mut SlotMap<LightId, SceneLight>,
    ) {
        let node = &model.artifact.nodes[index];
        if let Some(mesh) = node.mesh {
            let (world_from_node, count) =
                (self.world_from_model * model_from_node, model.artifact.meshes[mesh as usize].parts.len());
            let mut slots = self.reservation.slots.start + model.node_starts[index].parts as u32..;
            let mut move_mesh = |matrix| slots.by_ref().take(count).for_each(|slot| parts.move_to(slot, matrix));
            if node.copies.is_empty() {
                move_mesh(world_from_node);
            }
            node.copies.iter().for_each(|&copy| move_mesh(world_from_node * copy));
        }
        if node.light.is_some() {
            self.place_light(model, index, model_from_node, lights);
        }
    }

    fn place_parts(&self, model: &Model, index: usize, model_from_node: Affine3A, parts: &mut Parts) {
        let node = &model.artifact.nodes[index];
        let Some(mesh) = node.mesh else { return };
        let world_from_node = self.world_from_model * model_from_node;
        let mut slot = self.reservation.slots.start + model.node_starts[index].parts as u32;
        let mut cluster = self.reservation.clusters.start + model.node_starts[index].clusters as u32;
        let copies = node.copies.iter().map(|&copy| world_from_node * copy);
        for world_from_local in copies.chain(node.copies.is_empty().then_some(world_from_node)) {
            for (within, mesh_part) in model.artifact.meshes[mesh as usize].parts.iter().enumerate() {
                let primitive = mesh_part.primitive as usize;
                let deformed = self.pose.as_ref().and_then(|pose| model.envelope(pose, index, within));
                let material = model.artifact.meshes[mesh as usize].material(within, self.style.variant);
                let part = Part {
                    world_from_local,
                    local_bounds: deformed.unwrap_or(model.primitive_bounds[primitive]).grown(self.style.displacement),
                    wobble: model.mesh_wobbles[mesh as usize],
                    model: self.model,
                    primitive: mesh_part.primitive,
                    material: self.style.material.unwrap_or(model.materials[material as usize]),
                    clusters: cluster..cluster + model.artifact.primitives[primitive].clusters.len() as u32,
                    layers: self.style.layers,
                    casts_shadows: self.style.casts_shadows,
                    receives_shadows: self.style.receives_shadows,
                };
                cluster = part.clusters.end;
                parts.set(slot, self.style.visible.then_some(part));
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

pub(super) fn check_transform(matrix: &Affine3A) -> Result<()> {
    ensure!(matrix.is_finite(), "the transform {matrix} is not finite");
    Ok(())
}

pub(super) fn check_variant(model: &Model, variant: Option<usize>) -> Result<Option<u32>> {
    let Some(variant) = variant else { return Ok(None) };
    let count = model.artifact.variants.len();
    ensure!(variant < count, "there is no material variant {variant}: the model has {count}");
    Ok(Some(variant as u32))
}
