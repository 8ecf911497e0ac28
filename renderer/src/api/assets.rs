//! Models, materials and shaders. Each change is a transaction: admit, build the candidate, swap, retire the old.

use dapple_compiler::Contents;

use super::reclaim::Claim;
use crate::{Artifact, Bundle, Error, Material, MaterialId, ModelId, Picture, Renderer, Result};

/// One of a material's five main maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
#[doc(hidden)]
pub enum Map {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

/// Models.
impl Renderer {
    /// Uploads a model and makes its mips. Nothing is drawn until it has an instance.
    pub fn add_model(&mut self, artifact: Artifact) -> Result<ModelId> {
        self.add_named_model("", artifact)
    }

    /// The same, with a name for the ledger and for refusals.
    pub fn add_named_model(&mut self, name: &str, artifact: Artifact) -> Result<ModelId> {
        self.add_empty_then(name, |renderer, model| renderer.replace_model(model, artifact))
    }

    /// Admits a model now, and uploads it over the next frames. It can have instances at once; it is empty until
    /// [`Event::ModelReady`](crate::Event::ModelReady).
    pub fn begin_add_model(&mut self, name: &str, artifact: Artifact) -> Result<ModelId> {
        self.add_empty_then(name, |renderer, model| renderer.begin_replace_model(model, artifact))
    }

    /// Gives a model other contents, from the next frame on. If that fails, the old ones draw as before.
    ///
    /// Instances keep their handles and settings, and their poses if the new model has that clip. The model's
    /// materials, and each instance's lights, keep their handles by order; lights also keep their shadow settings.
    /// On success, an unfinished upload of the same model is abandoned, with no event.
    pub fn replace_model(&mut self, model: ModelId, artifact: Artifact) -> Result<()> {
        self.offer(model, artifact, u64::MAX)
    }

    /// Admits a replacement now, and uploads it over the next frames, each of which takes
    /// [`Capacities::upload_bytes`](crate::Capacities::upload_bytes). The old contents draw until the new are whole.
    /// The end is an [`Event::ModelReady`](crate::Event::ModelReady) or a
    /// [`ModelRejected`](crate::Event::ModelRejected).
    pub fn begin_replace_model(&mut self, model: ModelId, artifact: Artifact) -> Result<()> {
        self.offer(model, artifact, 0)
    }

    /// How many models are still being uploaded.
    pub fn uploads_pending(&self) -> usize {
        self.scene.candidates.len()
    }

    /// Ends every upload now, each with its event.
    pub fn finish_uploads(&mut self) -> Result<()> {
        self.link.advance_uploads(&mut self.scene, u64::MAX)
    }

    /// A model's artifact, with its warnings, its clips and its uncut geometry.
    pub fn model(&self, model: ModelId) -> Result<&Artifact> {
        Ok(&self.scene.model(model)?.artifact)
    }

    /// Removes a model that no instance uses, and every material that reads its images.
    pub fn remove_model(&mut self, model: ModelId) -> Result<()> {
        self.scene.remove_model(model)?;
        self.abandon_upload(model);
        self.release_removed();
        Ok(())
    }

    fn add_empty_then(&mut self, name: &str, fill: impl FnOnce(&mut Self, ModelId) -> Result<()>) -> Result<ModelId> {
        let model = self.scene.add_model(name, Artifact::new(Contents::default())?);
        fill(self, model).inspect_err(|_| drop(self.scene.remove_model(model)))?;
        Ok(model)
    }

    /// Makes `artifact` a model's candidate, and uploads `bytes` of it. On failure, an earlier candidate starts again.
    fn offer(&mut self, model: ModelId, artifact: Artifact, mut bytes: u64) -> Result<()> {
        self.scene.check_replacement(model, &artifact)?;
        // Contents that are swapped in within the call, for larger ones, may borrow what frames hold.
        let shrinks = artifact.logical_size().bytes <= self.model(model)?.logical_size().bytes;
        let claim = if shrinks && bytes == u64::MAX { Claim::Passing } else { Claim::Lasting };
        let earlier = self.scene.candidates.clone();
        self.abandon_upload(model);
        self.scene.candidates.push((model, artifact));
        let offered = self.with_room(claim, |gpu, scene| gpu.advance_upload(scene, model, &mut bytes));
        offered.map(drop).inspect_err(|_| self.scene.candidates = earlier)
    }

    fn abandon_upload(&mut self, model: ModelId) {
        self.scene.candidates.retain(|(id, _)| *id != model);
        if let Some(gpu) = &mut self.link.gpu {
            gpu.uploads.remove(model);
        }
    }

    pub(super) fn release_removed(&mut self) {
        if let Some(gpu) = &mut self.link.gpu {
            gpu.scene.release_removed(&self.scene);
            gpu.pipelines.retain_materials(gpu.scene.custom().shaders());
        }
    }
}

/// Materials and shaders.
impl Renderer {
    /// A model's own materials, in the order of its artifact's.
    pub fn model_materials(&self, model: ModelId) -> Result<&[MaterialId]> {
        Ok(&self.scene.model(model)?.materials)
    }

    /// Adds a material for [`set_material`](Self::set_material). Its maps, if any, name the images of `images_of`.
    pub fn add_material(&mut self, material: Material, images_of: Option<ModelId>) -> Result<MaterialId> {
        let id = self.scene.add_material(material, images_of)?;
        self.admit_material(id)
    }

    /// Puts a new material of the scene on the device, or takes it out again.
    pub(super) fn admit_material(&mut self, id: MaterialId) -> Result<MaterialId> {
        if let Err(error) = self.with_room(Claim::Lasting, |gpu, scene| gpu.add_material(scene, id)) {
            self.remove_material(id)?;
            return Err(error);
        }
        Ok(id)
    }

    /// Removes a material that was added with [`add_material`](Self::add_material), and that no instance uses.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        self.scene.remove_material(material)?;
        self.release_removed();
        Ok(())
    }

    /// Every mip level of one of a material's maps, as the device holds it; none if it has no such map.
    #[doc(hidden)]
    pub fn read_levels(&mut self, material: MaterialId, map: Map) -> Result<Vec<Picture>> {
        self.link.run(&mut self.scene, |gpu, scene| gpu.read_levels(scene, material, map as usize))
    }

    /// Replaces every shader, or none: interfaces are checked and pipelines are made before anything is swapped.
    ///
    /// What a shader does is trusted like linked code. Textures that are already made keep their levels, and custom
    /// materials the code that they were compiled with. Passes make their own pipelines, in their next frame.
    pub fn replace_shaders(&mut self, bundle: Bundle) -> Result<()> {
        bundle.check().map_err(Error::Shaders)?;
        self.link.run(&mut self.scene, |gpu, _| gpu.replace_shaders(&bundle))?;
        self.link.bundle = bundle;
        Ok(())
    }
}
