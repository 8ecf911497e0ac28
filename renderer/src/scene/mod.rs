//! The scene as the CPU holds it: the truth that everything on the device is derived from. It knows nothing of Vulkan.
//!
//! A *model* is an artifact, an *instance* places one, and each primitive that an instance places is an *object*.
//! Every edit notes what it touched, and the device's side takes those notes as a set of changes. Models, materials
//! and textures know their users, so no edit has to search the scene.

mod animated_bounds;
mod attachments;
mod bind_edits;
mod changes;
mod custom;
mod draws;
mod far_skins;
mod geometry;
mod geometry_replacement;
mod host_poses;
mod instances;
mod lights;
mod looks;
mod material_edits;
mod materials;
mod model;
mod nodes;
mod object_ids;
mod objects;
mod origin;
pub(crate) mod overlays;
mod overrides;
mod parts;
mod placing;
mod pointers;
mod poses;
mod precision;
mod reach;
mod replacement;
mod skeleton;
mod textures;
mod vertex_edits;
mod vertex_writes;

use dapple_shaders::limits::LIGHTS;
use glam::DVec3;
use slotmap::SlotMap;

use crate::{Artifact, Error, InstanceId, Light, LightId, MaterialId, ModelId, Result, TextureId};
use attachments::Attachments;
use instances::Instance;
use object_ids::Owners;
use objects::SceneObjects;
use overlays::SceneOverlays;
use textures::SceneTexture;

pub(crate) use attachments::Child;
pub(crate) use changes::{AssetChanges, Move, ObjectChanges, PackedMatrix, follow_origin};
pub(crate) use custom::CustomState;
pub(crate) use geometry::{EditedPrimitive, PrimitiveId, VertexChanges, host_vertex_count, source_of};
pub(crate) use lights::{Lights, slot_of};
pub(crate) use looks::{Looks, ObjectLook};
pub(crate) use materials::SceneMaterial;
pub(crate) use model::Model;
pub(crate) use objects::SceneObject;
pub(crate) use overrides::Posture;
pub(crate) use skeleton::Skeleton;
pub(crate) use textures::{Definition, MapTextures};
pub(crate) use vertex_writes::VertexWrite;

#[derive(Default)]
pub(crate) struct Scene {
    pub models: SlotMap<ModelId, Model>,
    pub materials: SlotMap<MaterialId, SceneMaterial>,
    pub lights: Lights,
    pub textures: SlotMap<TextureId, SceneTexture>,
    /// In seconds, for custom materials.
    pub time: f32,
    /// In the coordinates that the scene began with.
    pub origin: DVec3,
    pub objects: SceneObjects,
    pub owners: Owners,
    pub overlays: SceneOverlays,
    pub looks: Looks,
    instances: SlotMap<InstanceId, Instance>,
    /// The instances that stand for the last frame's immediate draws, in their order.
    pub drawn: Vec<InstanceId>,
    attachments: Attachments,
    asset_changes: AssetChanges,
    unposed: Vec<InstanceId>,
    reposed: Vec<InstanceId>,
    /// Those whose objects have not yet been told of an edit.
    edited_primitives: Vec<PrimitiveId>,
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
        let model = self.model(id)?;
        let materials: Vec<_> = model.every_material().collect();
        let mut users = self.users_of(&materials);
        users.extend(&model.instances);
        self.remove_draws_using(users, "model")?;
        materials.into_iter().for_each(|material| self.forget_material(material));
        self.models.remove(id);
        self.asset_changes.removed_models.push(id);
        Ok(())
    }

    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        light.validate()?;
        self.admit_lights(1)?;
        Ok(self.lights.insert(light))
    }

    pub fn remove_light(&mut self, id: LightId) -> Result<Light> {
        self.detach(Child::Light(id));
        self.lights.remove(id).ok_or(Error::Removed("light"))
    }

    fn admit_lights(&self, more: usize) -> Result<()> {
        Error::check_limit("lights", (self.lights.len() + more) as u64, LIGHTS)
    }
}
