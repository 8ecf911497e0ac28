//! Giving a model other contents. Everything that can fail is done before anything is changed.

use super::{Scene, SceneMaterial, model::Model};
use crate::{Artifact, Error, InstanceId, MaterialId, ModelId, Result};

impl Scene {
    /// What can be known before the upload starts. [`Scene::replace_model`] checks it again.
    pub fn check_replacement(&self, id: ModelId, artifact: &Artifact) -> Result<()> {
        self.model(id)?;
        if self.is_held(&self.users_of_surplus_materials(id, artifact)) {
            return Err(Error::InUse("material, which the new model lacks,"));
        }
        for material in self.added_materials(id) {
            material.material.validate(artifact.images.len())?;
        }

        let Some(limit) = artifact.profile.logical_byte_limit() else { return Ok(()) };
        let others = self.candidates.iter().filter(|(model, _)| *model != id).map(|(_, other)| other);
        let counted = self.models.values().map(|model| &model.artifact).chain(others).chain([artifact]);
        let wanted =
            counted.filter(|it| it.profile.logical_byte_limit().is_some()).map(|it| it.logical_size().bytes).sum();
        if wanted > limit {
            return Err(Error::Limit {
                what: "logical bytes of bounded profiles, accepted plus candidate",
                wanted,
                limit,
            });
        }
        Ok(())
    }

    pub fn replace_model(&mut self, id: ModelId, artifact: Artifact) -> Result<()> {
        self.check_replacement(id, &artifact)?;
        self.withdraw(self.users_of_surplus_materials(id, &artifact), "material")?;
        let mut model = Model::new(self.models[id].name.clone(), artifact);
        let instances: Vec<_> = self.instances.iter().filter(|(_, it)| it.model == id).map(|(id, _)| id).collect();
        let more_lights = model.light_nodes.len().saturating_sub(self.models[id].light_nodes.len());
        self.admit_lights(more_lights * instances.len())?;
        let mut reservations = Vec::new();
        for _ in &instances {
            match self.objects.reserve(model.extent) {
                Ok(reservation) => reservations.push(reservation),
                Err(error) => {
                    reservations.into_iter().for_each(|reservation| self.objects.release(reservation));
                    return Err(error);
                }
            }
        }

        model.materials = self.replace_materials(id, &model.artifact);
        self.models[id] = model;
        for (instance, reservation) in instances.into_iter().zip(reservations) {
            self.refit_instance(instance, reservation);
        }
        Ok(())
    }

    fn users_of_surplus_materials(&self, id: ModelId, artifact: &Artifact) -> Vec<InstanceId> {
        match self.models[id].materials.get(artifact.materials.len()..).unwrap_or_default() {
            [] => Vec::new(),
            surplus => self.users(|instance| instance.style.material.is_some_and(|it| surplus.contains(&it))),
        }
    }

    /// Those that the caller added over a model's images.
    pub fn added_materials(&self, id: ModelId) -> impl Iterator<Item = &SceneMaterial> {
        self.materials.values().filter(move |material| material.images_of == Some(id) && !material.is_the_models)
    }

    fn replace_materials(&mut self, id: ModelId, artifact: &Artifact) -> Vec<MaterialId> {
        let mut handles = std::mem::take(&mut self.models[id].materials);
        for surplus in handles.drain(artifact.materials.len().min(handles.len())..) {
            self.materials.remove(surplus);
        }
        for (index, material) in artifact.materials.iter().enumerate() {
            let material =
                SceneMaterial { material: material.clone(), images_of: Some(id), custom: None, is_the_models: true };
            match handles.get(index) {
                Some(&handle) => self.materials[handle] = material,
                None => handles.push(self.materials.insert(material)),
            }
        }
        handles
    }
}
