//! The scene on the device, as shaders read it.
//!
//! Models, textures, materials, lights and objects each keep one slot for as long as they live, so an edit rewrites
//! only its own records. This side follows the scene's changes and never writes to the scene. Changes to assets are
//! applied straight after the edit, and cannot fail. Changes to objects are applied by the next frame, which takes
//! whatever memory the tables then need.

pub(crate) mod lights;
mod maps;
pub(crate) mod materials;
pub(crate) mod models;
pub(crate) mod objects;
pub(crate) mod streaming;
pub(crate) mod textures;

use dapple_rhi::{Error::OverBudget, Image};
use dapple_shaders::{
    Program,
    shared::{SceneTables, StreamTables},
};

use crate::{
    Error, Map, MaterialId, ModelId, Options, Result,
    gpu::{Buffer, Gpu, Linked, Links, Uploads},
    scene::{AssetChanges, Scene},
};
use lights::ResidentLights;
use materials::{Materials, Sources};
use models::{Models, Upload, Uploaded};
use objects::{Objects, ResidentObject};
use streaming::{RequestTable, Streaming};
use textures::{OwnTexture, OwnTextures, TextureOwner, TexturePool, TextureUse};

pub(crate) struct ResidentScene {
    pub models: Models,
    pub materials: Materials,
    pub textures: OwnTextures,
    /// Finds the textures that models share.
    pub pool: TexturePool,
    pub streaming: Streaming,
    pub objects: Objects,
    pub lights: ResidentLights,
}

/// Where the scene's tables are, until it next changes.
pub(crate) struct SceneBuffers {
    pub tables: Linked<SceneTables>,
    pub groups: Buffer,
    pub group_members: Buffer,
    pub lamps: Buffer,
    /// `tables` leads to these too.
    pub streams: StreamTables,
    pub requests: Option<RequestTable>,
}

impl ResidentScene {
    /// Puts a scene's assets on a device: none at first, and all of them after a loss.
    pub fn new(gpu: &mut Gpu, options: &Options, scene: &Scene) -> Result<Self> {
        let mut resident = Self {
            models: Models::default(),
            materials: Materials::new(gpu, options.mips)?,
            textures: OwnTextures::default(),
            pool: TexturePool::default(),
            streaming: Streaming::default(),
            objects: Objects::default(),
            lights: ResidentLights::default(),
        };
        let budget = options.device.budget;
        let keys = maps::keys_by_owner(scene, scene.materials.keys(), options.mips);
        let keys_of = |owner| keys.get(&owner).map_or(&[][..], Vec::as_slice);
        for (id, model) in &scene.models {
            let (pool, keys) = (&mut resident.pool, keys_of(TextureOwner::Model(id)));
            let uploaded = readmit(gpu, budget, |gpu| {
                let uploaded = Upload::whole(gpu, pool, &resident.streaming, &model.name, &model.artifact, keys)?;
                Ok(Uploaded { model: uploaded.model.with_edits(gpu, model)?, ..uploaded })
            })?;
            resident.insert_model(scene, id, uploaded);
        }
        for (id, texture) in scene.textures.iter().filter_map(|(id, it)| Some((id, it.image.as_ref()?))) {
            let keys = keys_of(TextureOwner::Own(id));
            resident.textures.insert(id, readmit(gpu, budget, |gpu| OwnTexture::upload(gpu, texture, keys))?);
        }
        resident.materials.repack(Sources { scene, models: &resident.models, textures: &resident.textures });
        resident.streaming.load_all_if_small(gpu, &mut resident.materials.tables)?;
        Ok(resident)
    }

    /// Swaps in the contents that the scene has just given a model.
    pub fn replace_model(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        changes: &AssetChanges,
        id: ModelId,
        model: Uploaded,
    ) {
        self.insert_model(scene, id, model);
        self.apply_assets(gpu, scene, changes);
        // Materials may have been removed while it was on its way.
        self.models[id]
            .textures
            .retain(|key| self.materials.uses_texture(TextureUse { owner: TextureOwner::Model(id), key }));
    }

    fn insert_model(&mut self, scene: &Scene, id: ModelId, Uploaded { model, streams }: Uploaded) {
        self.models.insert(id, model);
        self.streaming.set_model(id, streams.map(|it| (it, scene.models[id].retention)), &mut self.materials.tables);
    }

    pub fn apply_assets(&mut self, gpu: &mut Gpu, scene: &Scene, changes: &AssetChanges) {
        let unused = self.materials.apply(Sources { scene, models: &self.models, textures: &self.textures }, changes);
        self.remove_unused(&unused);
        unused.shaders.iter().for_each(|shader| gpu.pipelines.retire(shader));
        for &model in &changes.removed_models {
            self.models.remove(model);
            self.streaming.set_model(model, None, &mut self.materials.tables);
        }
        changes.removed_textures.iter().for_each(|&texture| self.textures.remove(texture));
    }

    /// The image that one of a material's maps reads.
    pub fn map_image<'a>(&'a self, scene: &'a Scene, material: MaterialId, map: Map) -> Option<&'a Image> {
        let sources = Sources { scene, models: &self.models, textures: &self.textures };
        Some(&sources.texture(self.materials.get(material).uses[map as usize]?)?.image)
    }

    /// What is in a slot, with its material and its geometry.
    pub fn object<'a>(&'a self, scene: &'a Scene, slot: u32) -> Option<ResidentObject<'a>> {
        ResidentObject::find(scene, &self.models, &self.materials, slot)
    }

    /// Takes the memory and makes the sets that the next frame needs. `vertices` are the buffers that the objects'
    /// records lead to.
    pub fn prepare(&mut self, gpu: &mut Gpu, mut vertices: Links) -> Result<SceneBuffers> {
        gpu.pipelines.set_paging(self.streaming.paging());
        let (streams, requests) = self.streaming.prepare(gpu, &mut self.materials.tables, &mut vertices)?;
        self.materials.tables.prepare(gpu)?;
        let parameters = self.materials.custom.prepare(gpu, &self.textures, &mut self.materials.tables)?;
        let materials = self.materials.records.prepare(gpu)?;
        let objects = self.objects.prepare(gpu)?;
        let tables = SceneTables {
            objects: vertices.address(&objects.records),
            materials: vertices.address(&materials),
            cluster_names: Default::default(),
            parameters: vertices.address(&parameters),
            looks: vertices.address(&objects.looks.records),
            look_rows: vertices.address(&objects.looks.rows),
        };
        Ok(SceneBuffers {
            tables: vertices.with(tables),
            groups: objects.groups,
            group_members: objects.group_members,
            lamps: self.lights.prepare(gpu)?,
            streams,
            requests,
        })
    }

    /// Every change since the last [`commit`](Self::commit), but for those of lights.
    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        self.materials.records.upload(uploads);
        self.materials.custom.parameters.upload(uploads);
        self.streaming.upload(uploads);
        self.objects.upload(uploads);
    }

    pub fn commit(&mut self) {
        self.materials.records.commit();
        self.materials.custom.parameters.commit();
        self.streaming.textures.commit();
        self.objects.commit();
        self.lights.commit();
    }

    /// Gives back the memory of every table, and closes the gaps among materials. Every object must then be placed
    /// again.
    pub fn release_tables(&mut self, scene: &Scene) {
        self.materials.repack(Sources { scene, models: &self.models, textures: &self.textures });
        self.objects = Objects::default();
        self.lights.clear();
    }
}

/// The programs that put things on the device.
pub(crate) const PROGRAMS: [Program; 5] =
    [Program::SCATTER, Program::MIP_AVERAGE, Program::MIP_HISTOGRAM, Program::MIP_THRESHOLD, Program::MIP_ENCODE];

/// What was accepted once, perhaps when there was more room for its scratch, must not be lost now.
fn readmit<T>(gpu: &mut Gpu, budget: Option<u64>, mut restore: impl FnMut(&mut Gpu) -> Result<T>) -> Result<T> {
    match restore(gpu) {
        Err(Error::Device(OverBudget { by_driver: false, .. })) => {
            gpu.device.set_budget(None);
            restore(gpu).inspect(|_| gpu.device.set_budget(budget))
        }
        result => result,
    }
}
