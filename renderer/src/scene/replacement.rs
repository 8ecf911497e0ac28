//! Giving a model other contents. Everything that can fail is done before anything is changed.

use std::collections::BTreeSet;

use super::{
    Scene,
    materials::{Owner, SceneMaterial},
    model::Model,
    textures,
};
use crate::{Artifact, Error, MaterialId, ModelId, Result};

impl Scene {
    /// What can be known before the upload starts. [`Scene::replace_model`] checks it again.
    pub fn check_replacement(&self, id: ModelId, artifact: &Artifact) -> Result<()> {
        let model = self.model(id)?;
        if self.is_held(&self.users_of(surplus_materials(model, artifact))) {
            return Err(Error::InUse("material, which the new model lacks,"));
        }
        for &added in &model.added_materials {
            let added = &self.materials[added];
            textures::validate(&added.material, &added.textures, artifact.images.len())?;
        }
        Ok(())
    }

    pub fn replace_model(&mut self, id: ModelId, artifact: Artifact) -> Result<()> {
        self.check_replacement(id, &artifact)?;
        self.remove_draws_using(self.users_of(surplus_materials(&self.models[id], &artifact)), "material")?;
        let old = &self.models[id];
        let new = Model::new(old.name.clone(), artifact);
        let instances: BTreeSet<_> = old.instances.iter().copied().collect();
        let more_lights = new.light_nodes.len().saturating_sub(old.light_nodes.len());
        self.admit_lights(more_lights * instances.len())?;
        let mut reservations = Vec::new();
        for _ in &instances {
            match self.objects.reserve(new.object_count) {
                Ok(reservation) => reservations.push(reservation),
                Err(error) => {
                    reservations.into_iter().for_each(|reservation| self.objects.release(reservation));
                    return Err(error);
                }
            }
        }

        instances.iter().for_each(|&instance| self.stop_pointers(instance));
        let old = std::mem::replace(&mut self.models[id], new);
        let is_rigged_alike = self.models[id].is_rigged_like(&old);
        self.models[id].instances = old.instances;
        self.models[id].retention = old.retention;
        self.models[id].added_materials = old.added_materials;
        self.replace_materials(id, old.materials);
        for (&instance, reservation) in instances.iter().zip(reservations) {
            self.instances[instance].overrides.iter_mut().for_each(|it| it.keep_bones(&old.rest_bones));
            self.refit_instance(instance, reservation, is_rigged_alike);
            self.play_pointers(instance);
        }
        // One may hang on another, so none is carried until all fit the new contents.
        let new = self.models[id].artifact.clone();
        let successor = |node: usize| {
            let name = &old.artifact.nodes[node].name;
            let is_in_place =
                new.nodes.get(node).is_some_and(|it| it.name == *name && (is_rigged_alike || !name.is_empty()));
            if is_in_place { Some(node) } else { new.node_named(name).filter(|_| !name.is_empty()) }
        };
        instances.iter().for_each(|&instance| self.rehang_children(instance, successor));
        instances.iter().for_each(|&instance| self.carry_attachments(instance));
        Ok(())
    }

    /// The model's own materials keep the old `handles`, by order.
    fn replace_materials(&mut self, id: ModelId, mut handles: Vec<MaterialId>) {
        let artifact = self.models[id].artifact.clone();
        let (old_count, limits_tints) = (handles.len(), self.looks.is_any_untinted(&handles));
        for surplus in handles.split_off(artifact.materials.len().min(handles.len())) {
            self.forget_material(surplus);
        }
        for (index, material) in artifact.materials.iter().cloned().enumerate() {
            match handles.get(index) {
                Some(&handle) => self.replace_material(handle, material.into()),
                None => handles.push(self.materials.insert(SceneMaterial::new(material, Some(id), Owner::Model))),
            }
        }
        if limits_tints {
            self.looks.leave_untinted(handles.get(old_count..).unwrap_or_default());
        }
        self.models[id].materials = handles;
        // Those that the caller added read other images now.
        let redefined: Vec<_> = self.models[id].every_material().collect();
        redefined.into_iter().for_each(|material| self.note_redefined(material));
    }
}

fn surplus_materials<'a>(model: &'a Model, replacement: &Artifact) -> &'a [MaterialId] {
    model.materials.get(replacement.materials.len()..).unwrap_or_default()
}
