//! Materials, and the instances that use them in place of their model's own.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{
    Scene,
    custom::CustomState,
    textures::{self, Definition, MapTextures},
};
use crate::{Error, InstanceId, Material, MaterialId, ModelId, Result, error::ensure};

pub(crate) struct SceneMaterial {
    pub material: Material,
    /// The model whose images its maps name.
    pub images_of: Option<ModelId>,
    /// What its maps read in place of those images.
    pub textures: MapTextures,
    pub custom: Option<CustomState>,
    pub(super) owner: Owner,
    /// The instances that were given it by handle.
    pub(super) users: HashSet<InstanceId>,
    pub(super) copies: BTreeSet<MaterialId>,
}

/// Who may remove a material.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Caller,
    Model,
    /// It is one instance's private copy of a model's material.
    Copy {
        of: MaterialId,
    },
}

impl SceneMaterial {
    /// The furthest that it may move a vertex.
    pub fn displacement(&self) -> f32 {
        self.custom.as_ref().map_or(0.0, |custom| custom.displacement)
    }

    pub(super) fn new(material: Material, images_of: Option<ModelId>, owner: Owner) -> Self {
        Self {
            material,
            images_of,
            textures: MapTextures::default(),
            custom: None,
            owner,
            users: HashSet::default(),
            copies: BTreeSet::new(),
        }
    }
}

impl Scene {
    pub fn check_material(&self, definition: &Definition, images_of: Option<ModelId>) -> Result<()> {
        let model = images_of.map(|id| self.model(id)).transpose()?;
        textures::validate(&definition.material, &definition.textures, model.map_or(0, |it| it.artifact.images.len()))
    }

    /// It must have been [checked](Self::check_material).
    pub fn add_material(
        &mut self,
        material: Material,
        images_of: Option<ModelId>,
        custom: Option<CustomState>,
    ) -> MaterialId {
        let id =
            self.materials.insert(SceneMaterial { custom, ..SceneMaterial::new(material, images_of, Owner::Caller) });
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
        ensure!(self.material(id)?.owner == Owner::Caller, "a model's own material goes with the model");
        self.remove_draws_using(self.users_of(&[id]), "material")?;
        self.forget_material(id);
        Ok(())
    }

    /// The slots of the objects that were given a material by handle.
    pub fn slots_with_material(&self, id: MaterialId) -> impl Iterator<Item = u32> {
        let users = if self.materials.contains_key(id) { self.users_of(&[id]) } else { BTreeSet::new() };
        let slots = users.into_iter().flat_map(|user| self.instances[user].slots().clone());
        slots.filter(move |&slot| self.objects.get(slot).is_some_and(|object| object.material == id))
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
        material.copies.iter().for_each(|&copy| self.forget_material(copy));
        if let Owner::Copy { of } = material.owner
            && let Some(original) = self.materials.get_mut(of)
        {
            original.copies.remove(&id);
        }
        if let Some(model) = material.images_of {
            self.models[model].added_materials.remove(&id);
        }
        for texture in material.every_texture() {
            self.textures[texture].readers.remove(&id);
        }
        self.asset_changes.new_inputs.remove(&id);
        self.asset_changes.materials.push(id);
    }
}
