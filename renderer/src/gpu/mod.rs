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

use dapple_rhi::{Device, Queue};
use slotmap::SecondaryMap;

pub(crate) use groups::{Bin, BinKey, Groups, Load};
pub(crate) use pipelines::Pipelines;
pub(crate) use resident_scene::ResidentScene;
pub(crate) use room::Room;
pub(crate) use shadow_maps::{ShadowMaps, ShadowView, admit_shadows};
pub(crate) use targets::{Drawn, Targets};

use crate::{Options, Result, ViewId, frame::FrameMemory, scene::Scene};
use geometry::ModelGeometry;
use mips::ModelTextures;

pub(crate) struct Gpu {
    pub options: Options,
    pub device: Device,
    pub queue: Queue,
    pub pipelines: Pipelines,
    pub scene: ResidentScene,
    /// Of point and spot lights, which every view shares.
    pub local_shadows: ShadowMaps,
    pub frame_memory: FrameMemory,
    pub views: SecondaryMap<ViewId, Targets>,
}

/// A model on the device. It never changes once its upload is submitted, so passes need not declare it.
pub(crate) struct ResidentModel {
    geometry: ModelGeometry,
    textures: ModelTextures,
}

impl Gpu {
    pub fn new(options: &Options) -> Result<Self> {
        let (device, mut queue) = Device::open(&options.device)?;
        let pipelines = Pipelines::new(&device)?;
        Ok(Self {
            scene: ResidentScene::new(&device, &mut queue, options)?,
            local_shadows: ShadowMaps::default(),
            frame_memory: FrameMemory::new(&device)?,
            views: SecondaryMap::new(),
            options: options.clone(),
            pipelines,
            device,
            queue,
        })
    }

    /// Uploads whatever models and materials the scene has and the device has not. On failure, it keeps none of them.
    pub fn make_resident(&mut self, scene: &Scene) -> Result<()> {
        let mut candidates = SecondaryMap::new();
        for (id, model) in scene.models.iter().filter(|(id, _)| !self.scene.models.contains_key(*id)) {
            let geometry = ModelGeometry::upload(&self.device, &mut self.queue, &model.artifact)?;
            candidates.insert(id, ResidentModel { geometry, textures: ModelTextures::default() });
        }

        let mut missing = Vec::new();
        for (_, material) in scene.materials.iter().filter(|(id, _)| !self.scene.materials.has(*id)) {
            let Some(model) = material.images_of else { continue };
            let resident = self.scene.models.get(model);
            let keys = mips::texture_keys(&material.material, self.options.mips).into_iter().flatten();
            missing.extend(
                keys.filter(|key| resident.is_none_or(|it| !it.textures.contains_key(key))).map(|key| (model, key)),
            );
        }
        missing.sort_unstable();
        missing.dedup();
        let sources: Vec<_> = missing
            .iter()
            .map(|&(model, key)| (&scene.models[model].artifact.images[key.image as usize], key))
            .collect();
        let images = mips::make_textures(&self.device, &mut self.queue, &mut self.pipelines, &sources)?;

        self.scene.models.extend(candidates);
        for ((model, key), image) in missing.into_iter().zip(images) {
            self.scene.models[model].textures.insert(key, image);
        }
        self.scene.add_new_materials(scene);
        Ok(())
    }

    /// Retires the models and materials that the scene no longer has.
    pub fn release_removed(&mut self, scene: &Scene) {
        self.scene.release_removed(scene);
    }

    /// Retires a view's memory, and what frames share, which may have grown for that view alone.
    pub fn release_view(&mut self, view: ViewId) -> Result<()> {
        self.frame_memory = FrameMemory::new(&self.device)?;
        self.views.remove(view);
        if self.views.is_empty() {
            self.local_shadows = ShadowMaps::default();
        }
        Ok(())
    }

    /// Takes the scene's edits. They reach the device with the next frame.
    pub fn catch_up(&mut self, scene: &mut Scene) -> Result<()> {
        self.scene.catch_up(&self.device, &self.pipelines, scene)
    }
}
