//! Placing, moving and posing models. An edit touches only the objects and lights that it changes.

use std::ops::Range;

use glam::{Affine3A, DAffine3};

use super::{
    Lights, Scene, attachments::Child, model::Model, objects::SceneObjects, overrides::Overrides, parts::PartEdits,
    placing::Edit,
};
use crate::{Camera, Error, InstanceId, LightId, MaterialId, ModelId, Placement, Pose, Result, error::ensure};

/// What a move needs comes last, next to the version that the slot map checks, to lie in as few cache lines as it can.
#[repr(C)]
pub(super) struct Instance {
    tag: u64,
    /// One for each of the model's light nodes.
    pub lights: Vec<LightId>,
    pub parts: Option<Box<PartEdits>>,
    pub style: Style,
    /// Whether it is among the scene's `reposed`.
    pub is_reposed: bool,
    /// Whether it stands for an immediate draw.
    pub is_a_draw: bool,
    /// Whether it hangs on another, and whether anything hangs on it.
    pub is_attached: bool,
    pub has_children: bool,
    pub reservation: Range<u32>,
    pub model: ModelId,
    pub pose: Option<Box<Pose>>,
    pub overrides: Option<Box<Overrides>>,
    /// What `world_from_model` was rounded from, if it was.
    pub precise: Option<Box<DAffine3>>,
    pub world_from_model: Affine3A,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Style {
    pub visible: bool,
    /// Whether its look has a fade of zero, which hides it too.
    pub is_faded_out: bool,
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
        let reservation = self.objects.reserve(model.object_count)?;
        let lights = model.lights().map(|light| self.lights.insert(light)).collect();
        let style = Style {
            visible: true,
            is_faded_out: false,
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
            is_attached: false,
            has_children: false,
            overrides: None,
            parts: None,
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
        let instance = self.instances.get(id).ok_or(Error::Removed("instance"))?;
        if instance.is_attached || instance.has_children {
            self.detach(Child::Instance(id));
            self.rehang_children(id, |_| None);
        }
        self.forget_part_edits(id);
        let instance = self.instances.remove(id).ok_or(Error::Removed("instance"))?;
        self.models[instance.model].instances.remove(&id);
        self.looks.remove(id);
        if instance.posture().deforms() || instance.is_reposed {
            self.unposed.push(id);
        }
        if let Some(material) = instance.style.material {
            self.materials[material].users.remove(&id);
        }
        self.objects.release(instance.reservation);
        instance.lights.into_iter().for_each(|light| drop(self.remove_light(light)));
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
        let mut are_all_free = true;
        for (id, _) in moves {
            let found = self.instances.get(*id).map(|it| (it.is_attached, it.reservation.start));
            are_all_free &= matches!(std::hint::black_box(found), Some((false, _)));
        }
        if !are_all_free {
            moves
                .iter()
                .try_for_each(|&(id, _)| self.instances.get(id).ok_or(Error::Removed("instance"))?.check_free())?;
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
        instance.check_free()?;
        instance.put(rounded, precise, &self.models[instance.model], &mut self.objects, &mut self.lights);
        if instance.has_children {
            self.carry_attachments(id);
        }
        Ok(())
    }

    pub fn restyle(&mut self, id: InstanceId, change: impl FnOnce(&mut Style)) -> Result<()> {
        let instance = self.instances.get_mut(id).ok_or(Error::Removed("instance"))?;
        let old_material = instance.style.material;
        change(&mut instance.style);
        let new_material = instance.style.material;
        let custom = instance.style.material.and_then(|material| self.materials.get(material)?.custom.as_ref());
        instance.style.displacement = custom.map_or(0.0, |custom| custom.displacement);
        instance.place(Edit::Style, &self.models[instance.model], &mut self.objects, &mut self.lights);
        if new_material != old_material {
            old_material.into_iter().chain(new_material).for_each(|material| self.note_use(id, material));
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
            look: self.looks.of_instance(id),
            tag,
        })
    }

    pub fn instance_lights(&self, id: InstanceId) -> Result<Vec<LightId>> {
        let instance = self.instances.get(id).ok_or(Error::Removed("instance"))?;
        let model = &self.models[instance.model];
        let shown = instance.lights.iter().zip(&model.light_nodes).filter(|(_, node)| !instance.hides(model, **node));
        Ok(shown.map(|(&light, _)| light).filter(|&light| self.lights.contains_key(light)).collect())
    }

    pub fn instance_cameras(&self, id: InstanceId) -> Result<Vec<Camera>> {
        let instance = self.instances.get(id).ok_or(Error::Removed("instance"))?;
        let model = &self.models[instance.model];
        let camera = |&node: &usize| {
            let camera = model.artifact.nodes[node].camera?;
            let at_rest = model.artifact.cameras[camera as usize];
            let lens = instance.played().map_or(at_rest, |it| it.lens(camera, at_rest));
            Camera::from_node(&lens, &instance.world_from_node(model, node))
        };
        Ok(model.camera_nodes.iter().filter_map(camera).collect())
    }

    /// Closes the gaps that removals have left, and returns whether there were any. The device's tables must then be
    /// written afresh. Slots keep their order, and so depth ties their winners.
    pub fn pack(&mut self) -> Result<bool> {
        if !self.objects.has_gaps() {
            return Ok(false);
        }
        let mut order: Vec<_> = self.instances.keys().collect();
        order.sort_by_key(|&id| self.instances[id].reservation.start);
        let mut objects = SceneObjects::default();
        let reserve = |&id: &InstanceId| objects.reserve(self.models[self.instances[id].model].object_count);
        let reservations = order.iter().map(reserve).collect::<Result<Vec<_>>>()?;

        self.objects = objects;
        self.owners.begin_packing();
        for (id, reservation) in order.into_iter().zip(reservations) {
            self.owners.note_packed(self.instances[id].slots(), &reservation);
            self.instances[id].reservation = reservation;
            self.restyle(id, |_| ())?;
        }
        Ok(true)
    }

    /// Moves an instance over to its model's new contents. What it has by node or by joint stays only if they are
    /// [rigged alike](Model::is_rigged_like).
    pub(super) fn refit_instance(&mut self, id: InstanceId, reservation: Range<u32>, is_rigged_alike: bool) {
        if self.instances[id].posture().deforms() || self.instances[id].is_reposed {
            self.unposed.push(id);
            self.note_reposed(id);
        }
        if !is_rigged_alike {
            self.instances[id].overrides = None;
            self.forget_part_edits(id);
        }
        let instance = &mut self.instances[id];
        let model = &mut self.models[instance.model];
        instance.parts.iter_mut().for_each(|edits| edits.follow(model));
        self.owners.note(&reservation, id);
        self.objects.release(std::mem::replace(&mut instance.reservation, reservation));
        instance.pose = instance.pose.take().filter(|pose| pose.validate(model.artifact.animations.len()).is_ok());
        instance.pose.iter().for_each(|pose| model.prepare_bounds(pose.clips()));
        let surplus = instance.lights.split_off(model.light_nodes.len().min(instance.lights.len()));
        for (index, light) in model.lights().enumerate() {
            match instance.lights.get(index).map(|&handle| self.lights.get_mut(handle)) {
                Some(Some(held)) if held.light.is_sun() == light.is_sun() => {
                    held.light = light.with_settings_of(&held.light)
                }
                Some(Some(held)) => held.light = light,
                // The caller removed it.
                Some(None) => {}
                None => instance.lights.push(self.lights.insert(light)),
            }
        }
        instance.place(Edit::Whole, model, &mut self.objects, &mut self.lights);
        surplus.into_iter().for_each(|light| drop(self.remove_light(light)));
        self.refit_to_overrides(id);
    }
}

impl Style {
    pub fn is_shown(&self) -> bool {
        self.visible && !self.is_faded_out
    }
}

impl Instance {
    /// Leaves behind whatever is attached to it.
    #[inline]
    pub fn put(
        &mut self,
        rounded: Affine3A,
        precise: Option<Box<DAffine3>>,
        model: &Model,
        objects: &mut SceneObjects,
        lights: &mut Lights,
    ) {
        self.world_from_model = rounded;
        self.precise = precise;
        match model.sole_node.filter(|_| self.posture().is_rest()) {
            Some(node) => self.slots().clone().for_each(|slot| objects.move_to(slot, rounded * node)),
            None => self.place(Edit::Transform, model, objects, lights),
        }
    }

    #[inline]
    fn check_free(&self) -> Result<()> {
        ensure!(!self.is_attached, "an attached instance goes where its parent does; detach it, or change its offset");
        Ok(())
    }

    pub fn slots(&self) -> &Range<u32> {
        &self.reservation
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
