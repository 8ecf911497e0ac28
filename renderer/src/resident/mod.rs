//! The scene on the device, as shaders read it.
//!
//! Models, textures, materials and objects each keep one slot for as long as they live, so an edit rewrites only its
//! own records. This side follows the scene's changes and never writes to the scene. Changes to assets are applied
//! straight after the edit, and cannot fail. Changes to objects are applied by the next frame, which takes whatever
//! memory the tables then need.

pub(crate) mod materials;
pub(crate) mod models;
pub(crate) mod objects;
pub(crate) mod textures;

use std::collections::BTreeSet;

use dapple_rhi::{Error::OverBudget, Image};
use dapple_shaders::{Program, shared::SceneTables};

use crate::{
    Artifact, Error, Material, ModelId, Options, Result, TextureId,
    gpu::{Buffer, Gpu, Linked, Links, Uploads},
    scene::{AssetChanges, Scene},
};
use materials::Materials;
use models::{Models, ResidentModel, Upload, upload_texture};
use objects::{Objects, ResidentObject};
use textures::{ModelTexture, SlotTexture, SlotTextures, TextureKey, picture_sampler, texture_keys};

pub(crate) struct ResidentScene {
    pub models: Models,
    pub materials: Materials,
    pub textures: SlotTextures,
    pub objects: Objects,
}

/// Where the scene's tables are, until it next changes.
pub(crate) struct SceneBuffers {
    pub tables: Linked<SceneTables>,
    pub groups: Buffer,
    pub group_members: Buffer,
}

impl ResidentScene {
    /// Puts a scene's assets on a device: none at first, and all of them after a loss.
    pub fn new(gpu: &mut Gpu, options: &Options, scene: &Scene) -> Result<Self> {
        let mut resident = Self {
            models: Models::default(),
            materials: Materials::new(gpu, options.mips)?,
            textures: SlotTextures::default(),
            objects: Objects::default(),
        };
        let budget = options.device.budget;
        for (id, model) in &scene.models {
            let keys = resident.texture_keys_in_use(scene, id);
            let uploaded = readmit(gpu, budget, |gpu| Upload::whole(gpu, &model.name, &model.artifact, &keys))?;
            resident.models.insert(id, uploaded);
        }
        for (id, texture) in scene.textures.iter().filter_map(|(id, it)| Some((id, it.image.as_ref()?))) {
            resident.textures.insert(id, readmit(gpu, budget, |gpu| upload_texture(gpu, texture))?);
        }
        resident.materials.repack(scene);
        Ok(resident)
    }

    /// Every texture that a model needs with these contents, for its own materials and the caller's.
    pub fn texture_keys(&self, scene: &Scene, id: ModelId, artifact: &Artifact) -> Vec<TextureKey> {
        let added = scene.models[id].added_materials.iter().map(|&added| &scene.materials[added].material);
        let materials = artifact.materials.iter().chain(added);
        let keys = materials.flat_map(|material| texture_keys(material, artifact, self.materials.mips));
        keys.flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Every texture that a model's materials read now.
    fn texture_keys_in_use(&self, scene: &Scene, id: ModelId) -> Vec<TextureKey> {
        let model = &scene.models[id];
        let materials = model.every_material().map(|material| &scene.materials[material].material);
        let keys = materials.flat_map(|material| texture_keys(material, &model.artifact, self.materials.mips));
        keys.flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Makes the textures that a material will need, before it joins the scene.
    pub fn add_textures_for(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        material: &Material,
        model: ModelId,
    ) -> Result<()> {
        let artifact = &scene.models[model].artifact;
        let keys: Vec<_> = texture_keys(material, artifact, self.materials.mips).into_iter().flatten().collect();
        // A model whose first contents are still on their way has no images.
        self.models.get_mut(model).map_or(Ok(()), |resident| resident.add_textures(gpu, artifact, &keys))
    }

    /// Swaps in the contents that the scene has just given a model.
    pub fn replace_model(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        changes: &AssetChanges,
        id: ModelId,
        model: ResidentModel,
    ) {
        self.models.insert(id, model);
        self.apply_assets(gpu, scene, changes);
        // Materials may have been removed while it was on its way.
        self.models[id].textures.retain(|&key, _| self.materials.uses_texture(ModelTexture { model: id, key }));
    }

    pub fn apply_assets(&mut self, gpu: &mut Gpu, scene: &Scene, changes: &AssetChanges) {
        let unused = self.materials.apply(scene, changes);
        for ModelTexture { model, key } in unused.textures {
            if let Some(model) = self.models.get_mut(model) {
                model.textures.remove(&key);
            }
        }
        unused.shaders.iter().for_each(|shader| gpu.pipelines.retire(shader));
        changes.removed_models.iter().for_each(|&model| drop(self.models.remove(model)));
        changes.removed_textures.iter().for_each(|&texture| self.textures.remove(texture));
    }

    /// Gives a capture its latest picture, or with `None` takes its image away.
    pub fn set_capture(&mut self, scene: &Scene, id: TextureId, image: Option<Image>) {
        // A capture keeps its image for as long as it keeps its size.
        let is_rebound = self.textures.image(id).map(Image::size) != image.as_ref().map(Image::size);
        match image {
            Some(image) => self.textures.insert(id, SlotTexture { image, sampler: picture_sampler() }),
            None => self.textures.remove(id),
        }
        for &reader in &scene.textures[id].readers {
            self.materials.custom.note_new_texels(reader, is_rebound);
        }
    }

    /// What is in a slot, with its material and its geometry.
    pub fn object<'a>(&'a self, scene: &'a Scene, slot: u32) -> Option<ResidentObject<'a>> {
        ResidentObject::find(scene, &self.models, &self.materials, slot)
    }

    /// Takes the memory and makes the sets that the next frame needs. `vertices` are the buffers that the objects'
    /// records lead to.
    pub fn prepare(&mut self, gpu: &Gpu, mut vertices: Links) -> Result<SceneBuffers> {
        let image = |texture: ModelTexture| &self.models[texture.model].textures[&texture.key];
        self.materials.tables.prepare(gpu, image)?;
        let parameters = self.materials.custom.prepare(gpu, &self.textures, &mut self.materials.tables)?;
        let materials = self.materials.records.prepare(gpu)?;
        let objects = self.objects.prepare(gpu)?;
        let tables = SceneTables {
            objects: vertices.address(&objects.records),
            materials: vertices.address(&materials),
            cluster_owners: vertices.address(&objects.cluster_owners),
            parameters: vertices.address(&parameters),
            looks: vertices.address(&objects.looks.records),
            look_rows: vertices.address(&objects.looks.rows),
        };
        Ok(SceneBuffers { tables: vertices.with(tables), groups: objects.groups, group_members: objects.group_members })
    }

    /// Every change since the last [`commit`](Self::commit).
    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        self.materials.records.upload(uploads);
        self.materials.custom.parameters.upload(uploads);
        self.objects.upload(uploads);
    }

    pub fn commit(&mut self) {
        self.materials.records.commit();
        self.materials.custom.parameters.commit();
        self.objects.commit();
    }

    /// Gives back the memory of every table, and closes the gaps among materials. Every object must then be placed
    /// again.
    pub fn release_tables(&mut self, scene: &Scene) {
        self.materials.repack(scene);
        self.objects = Objects::default();
    }
}

/// The programs that put things on the device.
pub(crate) const PROGRAMS: [Program; 5] =
    [Program::SCATTER, Program::MIP_AVERAGE, Program::MIP_HISTOGRAM, Program::MIP_THRESHOLD, Program::MIP_ENCODE];

/// What was accepted once, perhaps when there was more room for its scratch, must not be lost now.
fn readmit<T>(gpu: &mut Gpu, budget: Option<u64>, restore: impl Fn(&mut Gpu) -> Result<T>) -> Result<T> {
    match restore(gpu) {
        Err(Error::Device(OverBudget { by_driver: false, .. })) => {
            gpu.device.set_budget(None);
            restore(gpu).inspect(|_| gpu.device.set_budget(budget))
        }
        result => result,
    }
}
