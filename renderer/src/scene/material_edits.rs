//! Editing materials in place, and the private copies that let one instance's factors differ from its model's.

use std::collections::BTreeSet;

use super::{
    Scene,
    materials::{Owner, SceneMaterial},
    textures::Definition,
};
use crate::{InstanceId, Material, MaterialId};

impl Scene {
    /// It must have been [checked](Self::check_material), and its textures made. Its copies take all of it that no
    /// clip changes.
    pub fn replace_material(&mut self, id: MaterialId, Definition { material, textures }: Definition) {
        self.stop_reading(id);
        self.materials[id].textures = textures;
        self.start_reading(id);
        for id in self.materials[id].copies.clone().into_iter().chain([id]) {
            self.materials[id].material.clone_from(&material);
            self.asset_changes.edited_materials.insert(id);
        }
        self.animate_copies_of(id);
    }

    /// The material whose maps one reads: itself, unless it is a copy.
    pub fn original(&self, id: MaterialId) -> &SceneMaterial {
        match self.materials[id].owner {
            Owner::Copy { of } => &self.materials[of],
            _ => &self.materials[id],
        }
    }

    /// The slots of the objects that are drawn with any of these materials.
    pub fn slots_drawn_with(&self, materials: &BTreeSet<MaterialId>) -> Vec<u32> {
        let held = || materials.iter().filter_map(|&id| self.materials.get(id));
        let models: BTreeSet<_> = held().filter(|it| it.owner == Owner::Model).filter_map(|it| it.images_of).collect();
        let of_models = models.into_iter().flat_map(|model| &self.models[model].instances);
        let instances: BTreeSet<_> = held().flat_map(|it| &it.users).chain(of_models).collect();
        let slots = instances.into_iter().filter_map(|&id| self.instances.get(id)).flat_map(|it| it.slots().clone());
        slots.filter(|&slot| self.objects.get(slot).is_some_and(|it| materials.contains(&it.material))).collect()
    }

    /// Has the device's side look again at the objects of materials that are now rasterised in another way.
    pub fn refresh_objects_of(&mut self, materials: &BTreeSet<MaterialId>) {
        self.slots_drawn_with(materials).into_iter().for_each(|slot| self.objects.refresh(slot));
    }
}

/// Private copies. They read their original's textures, so none of this needs the device or can fail, and the next
/// frame takes the changes.
impl Scene {
    /// Copies one of a model's own materials, for the objects of one instance. The copy goes when its original does.
    pub fn copy_material(&mut self, of: MaterialId, user: InstanceId) -> MaterialId {
        let original = &self.materials[of];
        let mut copy = SceneMaterial::new(original.material.clone(), original.images_of, Owner::Copy { of });
        copy.users.insert(user);
        let id = self.materials.insert(copy);
        self.materials[of].copies.insert(id);
        self.asset_changes.materials.push(id);
        id
    }

    /// Changes a copy's factors, its cutoff or its maps' transforms, to values that are valid. A mask's mips stay those
    /// of the original's cutoff.
    pub fn tune_material_copy(&mut self, id: MaterialId, change: impl FnOnce(&mut Material)) {
        change(&mut self.materials[id].material);
        self.asset_changes.edited_materials.insert(id);
    }
}
