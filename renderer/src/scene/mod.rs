//! The scene as the CPU holds it: the truth that everything on the GPU is derived from.

mod animated_bounds;
mod custom;
mod draws;
mod far_skins;
mod instances;
mod model;
mod nodes;
mod object_ids;
mod objects;
mod placing;
mod poses;
mod precision;
mod replacement;
mod skeleton;

use dapple_shaders::limits::LIGHTS;
use slotmap::SlotMap;

use crate::{Artifact, Error, Light, Material, Result, error::ensure, features::host::Passes};
use instances::Instance;
use model::Model;
use object_ids::Owners;

pub(crate) use custom::{CustomState, SceneTexture};
pub(crate) use objects::{Move, SceneObject, SceneObjects};
pub(crate) use skeleton::Skeleton;

pub use custom::TextureId;
pub use object_ids::Object;

slotmap::new_key_type! {
    /// Names a model of a renderer.
    pub struct ModelId;
    /// Names a material of a renderer.
    pub struct MaterialId;
    /// Names one placement of a model.
    pub struct InstanceId;
    /// Names a light of a renderer.
    pub struct LightId;
}

#[derive(Default)]
pub(crate) struct Scene {
    pub models: SlotMap<ModelId, Model>,
    pub materials: SlotMap<MaterialId, SceneMaterial>,
    pub lights: SlotMap<LightId, SceneLight>,
    pub textures: SlotMap<TextureId, SceneTexture>,
    /// In seconds, for custom materials.
    pub time: f32,
    pub objects: SceneObjects,
    /// Contents that are on their way to replace a model's, oldest first, and at most one for each.
    pub candidates: Vec<(ModelId, Artifact)>,
    pub owners: Owners,
    /// The host's. What they make on a device is held with it.
    pub passes: Passes,
    instances: SlotMap<InstanceId, Instance>,
    /// Those whose skins or morph targets have been posed anew, or are no longer posed.
    reposed: Vec<InstanceId>,
    /// The instances that stand for the last frame's immediate draws, in their order.
    pub drawn: Vec<InstanceId>,
}

pub(crate) struct SceneMaterial {
    pub material: Material,
    /// The model whose images its maps name.
    pub images_of: Option<ModelId>,
    pub custom: Option<CustomState>,
    /// False for one that the caller added.
    is_the_models: bool,
}

pub(crate) struct SceneLight {
    pub light: Light,
    /// False while the instance that it came with is hidden.
    shining: bool,
}

impl Scene {
    /// `empty` has no materials. Contents come by [`Scene::replace_model`].
    pub fn add_model(&mut self, name: &str, empty: Artifact) -> ModelId {
        self.models.insert(Model::new(name.into(), empty))
    }

    pub fn model(&self, id: ModelId) -> Result<&Model> {
        self.models.get(id).ok_or(Error::Removed("model"))
    }

    pub fn remove_model(&mut self, id: ModelId) -> Result<()> {
        self.model(id)?;
        let reads_its_images = |material: MaterialId| self.materials[material].images_of == Some(id);
        let users = self.users(|it| it.model == id || it.style.material.is_some_and(reads_its_images));
        self.withdraw(users, "model")?;
        self.models.remove(id);
        self.materials.retain(|_, material| material.images_of != Some(id));
        Ok(())
    }

    pub fn add_material(&mut self, material: Material, images_of: Option<ModelId>) -> Result<MaterialId> {
        let model = images_of.map(|id| self.model(id)).transpose()?;
        material.validate(model.map_or(0, |model| model.artifact.images.len()))?;
        Ok(self.materials.insert(SceneMaterial { material, images_of, custom: None, is_the_models: false }))
    }

    pub fn material(&self, id: MaterialId) -> Result<&SceneMaterial> {
        self.materials.get(id).ok_or(Error::Removed("material"))
    }

    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        ensure!(!self.material(id)?.is_the_models, "a model's own material goes with the model");
        self.withdraw(self.users(|instance| instance.style.material == Some(id)), "material")?;
        self.materials.remove(id);
        Ok(())
    }

    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        light.validate()?;
        self.admit_lights(1)?;
        Ok(self.lights.insert(SceneLight { light, shining: true }))
    }

    fn admit_lights(&self, more: usize) -> Result<()> {
        Error::check_limit("lights", (self.lights.len() + more) as u64, LIGHTS)
    }

    pub fn shining_lights(&self) -> impl Iterator<Item = &Light> + Clone {
        self.lights.values().filter(|light| light.shining).map(|placed| &placed.light)
    }
}
