//! The scene's lights, which note every one that may have changed. A frame then looks at no other.

use std::ops::{Index, IndexMut};

use glam::{Affine3A, Vec3};
use slotmap::SlotMap;

use crate::{Light, LightId, Result};

#[derive(Default)]
pub(crate) struct Lights {
    lights: SlotMap<LightId, SceneLight>,
    /// Added, removed, or lent out to be edited.
    touched: Vec<LightId>,
}

pub(crate) struct SceneLight {
    pub light: Light,
    /// False while the instance that it came with, or its node there, is hidden.
    pub(super) shining: bool,
    /// An attachment places it, and not the node that it came with.
    pub(super) is_attached: bool,
    is_touched: bool,
}

impl SceneLight {
    pub(super) fn put_at(&mut self, world_from_light: &Affine3A) {
        self.light.position = world_from_light.translation.into();
        self.light.direction = (-Vec3::from(world_from_light.z_axis)).normalize_or(Vec3::NEG_Z);
        self.light.up = Vec3::from(world_from_light.y_axis).normalize_or(Vec3::Y);
    }
}

impl Lights {
    pub fn len(&self) -> usize {
        self.lights.len()
    }

    pub fn contains_key(&self, id: LightId) -> bool {
        self.lights.contains_key(id)
    }

    pub fn get(&self, id: LightId) -> Option<&SceneLight> {
        self.lights.get(id)
    }

    pub fn get_mut(&mut self, id: LightId) -> Option<&mut SceneLight> {
        let light = self.lights.get_mut(id)?;
        if !std::mem::replace(&mut light.is_touched, true) {
            self.touched.push(id);
        }
        Some(light)
    }

    /// `None` if it is hidden or gone.
    pub fn shining(&self, id: LightId) -> Option<&Light> {
        self.lights.get(id).filter(|it| it.shining).map(|it| &it.light)
    }

    pub fn touched(&self) -> &[LightId] {
        &self.touched
    }

    pub fn keys(&self) -> impl Iterator<Item = LightId> {
        self.lights.keys()
    }

    pub(super) fn insert(&mut self, light: Light) -> LightId {
        // Lights that come and go with no frame between must not pile up. The last to have a slot stands for the rest.
        if self.touched.len() > 2 * self.lights.capacity() {
            let mut slots = foldhash::HashSet::default();
            self.touched.reverse();
            self.touched.retain(|&id| slots.insert(slot_of(id)));
            self.touched.reverse();
        }
        let id = self.lights.insert(SceneLight { light, shining: true, is_attached: false, is_touched: true });
        self.touched.push(id);
        id
    }

    pub(super) fn remove(&mut self, id: LightId) -> Option<Light> {
        self.get_mut(id)?;
        self.lights.remove(id).map(|it| it.light)
    }

    /// Lights are edited in place, so those that may have been are checked again before each frame.
    pub fn validate(&self) -> Result<()> {
        self.touched.iter().filter_map(|&id| self.shining(id)).try_for_each(Light::validate)
    }

    /// In the order of their first touch, so a light that has gone comes before any that took its slot.
    pub(super) fn take_touched(&mut self) -> Vec<LightId> {
        for &id in &self.touched {
            if let Some(light) = self.lights.get_mut(id) {
                light.is_touched = false;
            }
        }
        std::mem::take(&mut self.touched)
    }
}

/// A light keeps it for life, and it is below the most lights that the scene has had at once.
pub(crate) fn slot_of(id: LightId) -> u32 {
    slotmap::Key::data(&id).as_ffi() as u32 - 1
}

impl Index<LightId> for Lights {
    type Output = SceneLight;

    fn index(&self, id: LightId) -> &SceneLight {
        &self.lights[id]
    }
}

impl IndexMut<LightId> for Lights {
    fn index_mut(&mut self, id: LightId) -> &mut SceneLight {
        self.get_mut(id);
        &mut self.lights[id]
    }
}
