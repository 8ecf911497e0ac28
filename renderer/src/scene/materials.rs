//! Materials, and the instances that use them in place of their model's own.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Scene, custom::CustomState};
use crate::{Error, InstanceId, Material, MaterialId, ModelId, Result, error::ensure};

pub(crate) struct SceneMaterial {
    pub material: Material,
    /// The model whose images its maps name.
    pub images_of: Option<ModelId>,
    pub custom: Option<CustomState>,
    /// False for one that the caller added.
    pub(super) is_the_models: bool,
    /// The instances that were given it by handle.
    pub(super) users: HashSet<InstanceId>,
}

impl Scene {
    pub fn check_material(&self, material: &Material, images_of: Option<ModelId>) -> Result<()> {
        let model = images_of.map(|id| self.model(id)).transpose()?;
        Ok(material.validate(model.map_or(0, |model| model.artifact.images.len()))?)
    }

    /// It must have been [checked](Self::check_material).
    pub fn add_material(
        &mut self,
        material: Material,
        images_of: Option<ModelId>,
        custom: Option<CustomState>,
    ) -> MaterialId {
        let users = HashSet::default();
        let id = self.materials.insert(SceneMaterial { material, images_of, custom, is_the_models: false, users });
        if let Some(model) = images_of {
            self.models[model].added_materials.insert(id);
        }
        self.asset_changes.materials.push(id);
        id
    }

    pub fn material(&self, id: MaterialId) -> Result<&SceneMaterial> {
        self.materials.get(id).ok_or(Error::Removed("material"))
    }

    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        ensure!(!self.material(id)?.is_the_models, "a model's own material goes with the model");
        self.remove_draws_using(self.users_of(&[id]), "material")?;
        self.forget_material(id);
        Ok(())
    }

    /// The slots of every instance that was given a material by handle, hidden ones included.
    pub fn slots_with_material(&self, id: MaterialId) -> impl Iterator<Item = u32> {
        let users = if self.materials.contains_key(id) { self.users_of(&[id]) } else { BTreeSet::new() };
        users.into_iter().flat_map(|user| self.instances[user].slots().clone())
    }

    /// In order, since that decides which handles and slots are used next.
    pub(super) fn users_of(&self, materials: &[MaterialId]) -> BTreeSet<InstanceId> {
        materials.iter().flat_map(|&material| &self.materials[material].users).copied().collect()
    }

    /// It may now belong in other bins, and so may the objects that use it.
    pub(super) fn note_redefined(&mut self, id: MaterialId) {
        self.asset_changes.materials.push(id);
        let slots: Vec<_> = self.slots_with_material(id).collect();
        slots.into_iter().for_each(|slot| self.objects.refresh(slot));
    }

    /// It must have no users.
    pub(super) fn forget_material(&mut self, id: MaterialId) {
        let Some(material) = self.materials.remove(id) else { return };
        if let Some(model) = material.images_of {
            self.models[model].added_materials.remove(&id);
        }
        for &texture in material.custom.iter().flat_map(|custom| custom.textures.iter().flatten()) {
            self.textures[texture].readers.remove(&id);
        }
        self.asset_changes.new_inputs.remove(&id);
        self.asset_changes.materials.push(id);
    }
}
