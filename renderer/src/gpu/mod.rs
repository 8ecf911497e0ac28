//! Everything on the device, as one value that is derived from the scene and can be built from it again.

mod geometry;
mod groups;
mod materials;
mod mips;
mod pipelines;
mod readback;
mod resident_scene;
mod room;
mod shadow_maps;
mod table;
mod targets;
mod texture_tables;
mod upload;

use dapple_rhi::{Device, Error::OverBudget, Queue};
use slotmap::SecondaryMap;

pub(crate) use groups::{Bin, BinKey, Groups, Load};
pub(crate) use pipelines::Pipelines;
pub(crate) use resident_scene::ResidentScene;
pub(crate) use room::Room;
pub(crate) use shadow_maps::{ShadowMaps, ShadowView, admit_shadows};
pub(crate) use targets::{Drawn, Targets};

use crate::{
    Artifact, Bundle, Capacities, Error, MaterialId, ModelId, Options, Result, ViewId, frame::FrameMemory, scene::Scene,
};
use mips::TextureKey;
use upload::{ResidentModel, Upload};

pub(crate) struct Gpu {
    pub capacities: Capacities,
    pub device: Device,
    pub queue: Queue,
    pub pipelines: Pipelines,
    pub scene: ResidentScene,
    /// Of the scene's candidates that have been admitted on this device.
    pub uploads: SecondaryMap<ModelId, Upload>,
    /// Of point and spot lights, which every view shares.
    pub local_shadows: ShadowMaps,
    /// Made by the first frame that needs it.
    pub frame_memory: Option<FrameMemory>,
    pub views: SecondaryMap<ViewId, Targets>,
}

impl Gpu {
    /// Puts a scene's models on a device: none at first, and all of them after a loss.
    pub fn new(device: Device, mut queue: Queue, options: &Options, bundle: &Bundle, scene: &Scene) -> Result<Self> {
        let mut gpu = Self {
            pipelines: Pipelines::new(&device, bundle)?,
            scene: ResidentScene::new(&device, &mut queue, options)?,
            uploads: SecondaryMap::new(),
            local_shadows: ShadowMaps::default(),
            frame_memory: None,
            views: SecondaryMap::new(),
            capacities: options.capacities.clone(),
            device,
            queue,
        };
        for id in scene.models.keys() {
            match gpu.restore_model(scene, id) {
                // It was accepted once, perhaps when there was more room for its scratch, and must not be lost now.
                Err(Error::Device(OverBudget { by_driver: false, .. })) => {
                    gpu.device.set_budget(None);
                    gpu.restore_model(scene, id)?;
                    gpu.device.set_budget(options.device.budget);
                }
                result => result?,
            }
        }
        gpu.scene.add_new_materials(scene);
        Ok(gpu)
    }

    fn restore_model(&mut self, scene: &Scene, id: ModelId) -> Result<()> {
        let model = &scene.models[id];
        let keys = self.texture_keys(scene, id, &model.artifact);
        let mut upload = Upload::begin(&self.device, &model.name, &model.artifact, &keys)?;
        upload.advance(&mut self.queue, &mut self.pipelines, &mut { u64::MAX })?;
        self.scene.models.insert(id, upload.accept());
        Ok(())
    }

    /// Admits a model's candidate if that is still to do, and uploads up to `bytes` of it. Once it is whole, swaps it
    /// into the scene and returns true. A candidate that fails is destroyed.
    pub fn advance_upload(&mut self, scene: &mut Scene, id: ModelId, bytes: &mut u64) -> Result<bool> {
        let place = scene.candidates.iter().position(|(model, _)| *model == id).ok_or(Error::Removed("candidate"))?;
        let artifact = scene.candidates[place].1.clone();
        let begun = self.uploads.remove(id);
        // The caller may have added materials since the last step.
        scene.check_replacement(id, &artifact)?;
        let keys = self.texture_keys(scene, id, &artifact);
        let mut upload = match begun {
            Some(upload) => upload,
            None => Upload::begin(&self.device, &scene.models[id].name, &artifact, &keys)?,
        };
        upload.want(&keys)?;
        if *bytes == 0 || !upload.advance(&mut self.queue, &mut self.pipelines, bytes)? {
            self.uploads.insert(id, upload);
            return Ok(false);
        }

        let had_materials = scene.materials.values().any(|material| material.images_of == Some(id));
        scene.replace_model(id, artifact)?;
        scene.candidates.remove(place);
        self.scene.models.insert(id, upload.accept());
        if had_materials {
            self.scene.release_removed(scene);
        } else {
            self.scene.add_new_materials(scene);
        }
        Ok(true)
    }

    /// Makes the textures that a material of the scene needs, and gives it a record.
    pub fn add_material(&mut self, scene: &Scene, id: MaterialId) -> Result<()> {
        let keys: Vec<_> = self.scene.materials.textures(scene, id).into_iter().flatten().map(|(_, key)| key).collect();
        if let Some(model) = scene.materials[id].images_of
            && let Some(resident) = self.scene.models.get_mut(model)
        {
            resident.add_textures(&mut self.queue, &mut self.pipelines, &scene.models[model].artifact, &keys)?;
        }
        self.scene.add_new_materials(scene);
        Ok(())
    }

    pub fn replace_shaders(&mut self, bundle: &Bundle) -> Result<()> {
        self.pipelines.replace(bundle)?;
        self.scene.caster_revision += 1;
        Ok(())
    }

    /// Retires a view's memory, and what frames share, which may have grown for that view alone.
    pub fn release_view(&mut self, view: ViewId) {
        self.frame_memory = None;
        self.views.remove(view);
        if self.views.is_empty() {
            self.local_shadows = ShadowMaps::default();
        }
    }

    pub fn wait(&mut self) -> Result<()> {
        self.queue.wait_idle()?;
        self.views.values_mut().try_for_each(|targets| targets.feedback.collect())
    }

    pub fn has_finished_a_frame(&self) -> bool {
        self.views.values().any(|targets| targets.feedback.has_reported())
    }

    /// Every texture that a model needs with these contents, for its own materials and the caller's.
    fn texture_keys(&self, scene: &Scene, id: ModelId, artifact: &Artifact) -> Vec<TextureKey> {
        let materials = artifact.materials.iter().chain(scene.added_materials(id).map(|added| &added.material));
        let keys = materials.flat_map(|material| mips::texture_keys(material, artifact, self.scene.materials.mips));
        keys.flatten().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
