//! Everything on the device, as one value that is derived from the scene and can be built from it again.

use dapple_rhi::{Device, Error::OverBudget, Queue, Swapchain};
use slotmap::SecondaryMap;

use super::demand::Demand;
use crate::{
    Artifact, Bundle, Capacities, Error, MaterialId, ModelId, Options, Result, View, ViewId, WindowId,
    features::{Targets, host::PassResources, outputs::Requests, shadows::ShadowMaps},
    gpu::{FrameMemory, Pipelines},
    resident::{
        ResidentScene,
        models::Upload,
        textures::{TextureKey, texture_keys},
    },
    scene::Scene,
};

pub(crate) struct DeviceState {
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
    pub passes: PassResources,
    pub requests: Requests,
    /// Made again by the first present after a loss.
    pub swapchains: SecondaryMap<WindowId, Swapchain>,
    /// The most that its frames have been asked for since its caches were last given back.
    pub peak_demand: Demand,
    /// From then until its frames have taken their memory again, nothing is taken for speed alone.
    pub is_short_of_memory: bool,
}

impl DeviceState {
    /// Puts a scene's models on a device: none at first, and all of them after a loss.
    pub fn new(device: Device, mut queue: Queue, options: &Options, bundle: &Bundle, scene: &Scene) -> Result<Self> {
        let mut gpu = Self {
            pipelines: Pipelines::new(&device, bundle)?,
            scene: ResidentScene::new(&device, &mut queue, options)?,
            uploads: SecondaryMap::new(),
            local_shadows: ShadowMaps::default(),
            frame_memory: None,
            views: SecondaryMap::new(),
            passes: PassResources::default(),
            requests: Requests::default(),
            swapchains: SecondaryMap::new(),
            peak_demand: Demand::default(),
            is_short_of_memory: false,
            capacities: options.capacities.clone(),
            device,
            queue,
        };
        let budget = options.device.budget;
        scene.models.keys().try_for_each(|id| gpu.readmit(budget, |gpu| gpu.restore_model(scene, id)))?;
        scene.textures.keys().try_for_each(|id| gpu.readmit(budget, |gpu| gpu.restore_texture(scene, id)))?;
        gpu.scene.add_new_materials(scene);
        gpu.pipelines.retain_materials(gpu.scene.custom().shaders());
        Ok(gpu)
    }

    /// What was accepted once, perhaps when there was more room for its scratch, must not be lost now.
    fn readmit(&mut self, budget: Option<u64>, restore: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        match restore(self) {
            Err(Error::Device(OverBudget { by_driver: false, .. })) => {
                self.device.set_budget(None);
                restore(self).inspect(|()| self.device.set_budget(budget))
            }
            result => result,
        }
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
        // Its instances may be in a pose, which the new contents' skins must then take.
        let had_clips = !scene.models[id].artifact.animations.is_empty();
        scene.replace_model(id, artifact)?;
        scene.candidates.remove(place);
        self.scene.models.insert(id, upload.accept());
        if had_materials || had_clips {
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
        self.pipelines.retain_materials(self.scene.custom().shaders());
        Ok(())
    }

    pub fn replace_shaders(&mut self, bundle: &Bundle) -> Result<()> {
        self.pipelines.replace(bundle)?;
        self.passes = PassResources::default();
        self.scene.casters.note_everywhere();
        Ok(())
    }

    /// Retires a view's memory, and what frames share, which may have grown for that view alone.
    pub fn release_view(&mut self, view: ViewId) {
        self.frame_memory = None;
        self.views.remove(view);
        self.passes.release_view(view);
        if self.views.is_empty() {
            self.local_shadows = ShadowMaps::default();
        }
    }

    /// Gives back all that frames keep for speed, or that has grown for a larger scene. Every picture stays.
    pub fn release_caches<'a>(&mut self, settings: impl Fn(ViewId) -> &'a View) -> Result<()> {
        // Reports that are on their way hold staging memory.
        self.wait()?;
        (self.frame_memory, self.local_shadows, self.peak_demand) = Default::default();
        self.views.retain(|_, targets| targets.drawn.is_some());
        self.views.iter_mut().for_each(|(id, targets)| targets.release_caches(settings(id)));
        self.scene.release_tables();
        self.is_short_of_memory = true;
        Ok(())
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
        let keys = materials.flat_map(|material| texture_keys(material, artifact, self.scene.materials.mips));
        keys.flatten().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
