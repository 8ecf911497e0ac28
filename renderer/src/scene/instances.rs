//! Placing, moving and posing models. An edit touches only the objects and lights that it changes.

use glam::{Affine3A, DAffine3};

use super::{
    Scene, SceneLight,
    model::Model,
    objects::{Reservation, SceneObjects},
    placing::Edit,
};
use crate::{Camera, Error, InstanceId, LightId, MaterialId, ModelId, Placement, Pose, Result, error::ensure};

/// What a move needs comes last, next to the version that the slot map checks, to lie in as few cache lines as it can.
#[repr(C)]
pub(super) struct Instance {
    tag: u64,
    /// One for each of the model's light nodes.
    pub lights: Vec<LightId>,
    pub style: Style,
    /// Whether it is among the scene's `reposed`.
    pub is_reposed: bool,
    /// Whether it stands for an immediate draw.
    pub is_a_draw: bool,
    pub reservation: Reservation,
    pub model: ModelId,
    pub pose: Option<Box<Pose>>,
    /// What `world_from_model` was rounded from, if it was.
    pub precise: Option<Box<DAffine3>>,
    pub world_from_model: Affine3A,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Style {
    pub visible: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    pub material: Option<MaterialId>,
    pub variant: Option<u32>,
    pub layers: u16,
    /// How far its material may move its vertices.
    pub displacement: f32,
}

impl Scene {
    pub fn add_instance(&mut self, id: ModelId, world_from_model: Affine3A) -> Result<InstanceId> {
        check_transform(&world_from_model)?;
        self.admit_lights(self.model(id)?.light_nodes.len())?;
        let model = &self.models[id];
        let reservation = self.objects.reserve(model.counts)?;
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
        let instance = Instance {
            model: id,
            style,
            world_from_model,
            precise: None,
            pose: None,
            is_reposed: false,
            is_a_draw: false,
            reservation,
            lights,
            tag: 0,
        };
        let instance = self.instances.insert(instance);
        self.owners.note(self.instances[instance].slots(), instance);
        self.instances[instance].place(Edit::Whole, model, &mut self.objects, &mut self.lights);
        self.models[id].instances.insert(instance);
        Ok(instance)
    }

    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        let instance = self.instances.remove(id).ok_or(Error::Removed("instance"))?;
        self.models[instance.model].instances.remove(&id);
        if instance.pose.is_some() || instance.is_reposed {
            self.unposed.push(id);
        }
        if let Some(material) = instance.style.material {
            self.materials[material].users.remove(&id);
        }
        self.objects.release(instance.reservation);
        for light in instance.lights {
            self.lights.remove(light);
        }
        Ok(())
    }

    pub fn set_transform(&mut self, id: InstanceId, world_from_model: Affine3A) -> Result<()> {
        check_transform(&world_from_model)?;
        self.move_instance(id, world_from_model, None)
    }

    /// All of them, or none.
    pub fn set_transforms(&mut self, moves: &[(InstanceId, Affine3A)]) -> Result<()> {
        moves.iter().try_for_each(|(_, world_from_model)| check_transform(world_from_model))?;
        // A loop this short has many waits for memory under way at once, and leaves the instances in the cache.
        let mut are_all_there = true;
        for (id, _) in moves {
            are_all_there &=
                std::hint::black_box(self.instances.get(*id).map(|it| it.reservation.slots.start)).is_some();
        }
        if !are_all_there {
            return Err(Error::Removed("instance"));
        }
        moves.iter().try_for_each(|&(id, world_from_model)| self.move_instance(id, world_from_model, None))
    }

    pub fn set_precise_transform(&mut self, id: InstanceId, world_from_model: DAffine3) -> Result<()> {
        check_transform(&world_from_model.as_affine3a())?;
        self.move_instance(id, world_from_model.as_affine3a(), Some(Box::new(world_from_model)))
    }

    #[inline]
    fn move_instance(&mut self, id: InstanceId, rounded: Affine3A, precise: Option<Box<DAffine3>>) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        instance.world_from_model = rounded;
        instance.precise = precise;
        let model = &self.models[instance.model];
        match model.sole_node.filter(|_| instance.pose.is_none()) {
            Some(node) => instance.slots().clone().for_each(|slot| self.objects.move_to(slot, rounded * node)),
            None => instance.place(Edit::Transform, model, &mut self.objects, &mut self.lights),
        }
        Ok(())
    }

    pub fn restyle(&mut self, id: InstanceId, change: impl FnOnce(&mut Style)) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        let old_material = instance.style.material;
        change(&mut instance.style);
        if instance.style.material != old_material {
            if let Some(old) = old_material {
                self.materials[old].users.remove(&id);
            }
            if let Some(new) = instance.style.material {
                self.materials[new].users.insert(id);
            }
        }
        let custom = instance.style.material.and_then(|material| self.materials.get(material)?.custom.as_ref());
        instance.style.displacement = custom.map_or(0.0, |custom| custom.displacement);
        instance.place(Edit::Style, &self.models[instance.model], &mut self.objects, &mut self.lights);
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
        let Instance { model, world_from_model, ref pose, style, tag, .. } =
            *self.instances.get(id).ok_or(Error::Removed("instance"))?;
        let Style { material, layers, visible, casts_shadows, receives_shadows, .. } = style;
        let variant = style.variant.map(|variant| variant as usize);
        Ok(Placement {
            model,
            world_from_model,
            pose: pose.as_deref().copied(),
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
            Camera::from_node(lens, &instance.world_from_node(model, node))
        };
        Ok(model.camera_nodes.iter().filter_map(camera).collect())
    }

    /// Closes the gaps that removals have left, and returns whether there were any. The device's tables must then be
    /// written afresh. Clusters keep their order, and so depth ties their winners.
    pub fn pack(&mut self) -> Result<bool> {
        if !self.objects.has_gaps() {
            return Ok(false);
        }
        let mut order: Vec<_> = self.instances.keys().collect();
        order.sort_by_key(|&id| self.instances[id].reservation.clusters.start);
        let mut objects = SceneObjects::default();
        let reserve = |&id: &InstanceId| objects.reserve(self.models[self.instances[id].model].counts);
        let reservations = order.iter().map(reserve).collect::<Result<Vec<_>>>()?;

        self.objects = objects;
        self.owners.begin_packing();
        for (id, reservation) in order.into_iter().zip(reservations) {
            self.owners.note_packed(self.instances[id].slots(), &reservation.slots);
            self.instances[id].reservation = reservation;
            self.restyle(id, |_| ())?;
        }
        Ok(true)
    }

    /// Moves an instance over to its model's new contents.
    pub(super) fn refit_instance(&mut self, id: InstanceId, reservation: Reservation) {
        let instance = &mut self.instances[id];
        let model = &mut self.models[instance.model];
        if instance.pose.is_some() || instance.is_reposed {
            self.unposed.push(id);
            if !std::mem::replace(&mut instance.is_reposed, true) {
                self.reposed.push(id);
            }
        }
        self.owners.note(&reservation.slots, id);
        self.objects.release(std::mem::replace(&mut instance.reservation, reservation));
        instance.pose = instance.pose.take().filter(|pose| pose.validate(model.artifact.animations.len()).is_ok());
        instance.pose.iter().for_each(|pose| model.prepare_bounds(pose.clips()));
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
        instance.place(Edit::Whole, model, &mut self.objects, &mut self.lights);
    }
}

impl Instance {
    pub fn slots(&self) -> &std::ops::Range<u32> {
        &self.reservation.slots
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
