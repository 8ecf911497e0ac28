//! Models, materials and shaders.

use dapple_compiler::Contents;

use crate::{Artifact, Bundle, Error, Material, MaterialId, ModelId, Renderer, Result, scene::CustomState};

/// Models.
impl Renderer {
    /// Uploads a model and makes its mips. Nothing is drawn until it has an instance. An image that another model has
    /// already is stored once.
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
        self.world.uploads.len()
    }

    /// Ends every upload now, each with its event. If all pages would fit with as much room to spare, it loads them too,
    /// which frames would otherwise do bit by bit.
    pub fn finish_uploads(&mut self) -> Result<()> {
        self.advance_uploads(u64::MAX)?;
        if self.world.scene.models.values().all(|model| !model.artifact.is_paged()) {
            return Ok(());
        }
        self.run(|state, _| {
            state.resident.streaming.load_all_if_roomy(&mut state.gpu, &mut state.resident.materials.tables)
        })
    }

    /// A model's artifact, with its warnings, its clips and its uncut geometry.
    pub fn model(&self, model: ModelId) -> Result<&Artifact> {
        Ok(&self.world.scene.model(model)?.artifact)
    }

    /// Removes a model that no instance uses, and every material that reads its images.
    pub fn remove_model(&mut self, model: ModelId) -> Result<()> {
        self.world.scene.remove_model(model)?;
        self.abandon_upload(model);
        self.hand_over_assets();
        Ok(())
    }

    fn add_empty_then(&mut self, name: &str, fill: impl FnOnce(&mut Self, ModelId) -> Result<()>) -> Result<ModelId> {
        let model = self.world.scene.add_model(name, Artifact::new(Contents::default())?);
        fill(self, model).inspect_err(|_| drop(self.remove_model(model)))?;
        Ok(model)
    }
}

/// Materials and shaders.
impl Renderer {
    /// A model's own materials, in the order of its artifact's.
    pub fn model_materials(&self, model: ModelId) -> Result<&[MaterialId]> {
        Ok(&self.world.scene.model(model)?.materials)
    }

    /// Adds a material for [`set_material`](Self::set_material). Its maps, if any, name the images of `images_of`.
    pub fn add_material(&mut self, material: Material, images_of: Option<ModelId>) -> Result<MaterialId> {
        self.admit_material(material, images_of, None)
    }

    pub(super) fn admit_material(
        &mut self,
        material: Material,
        images_of: Option<ModelId>,
        custom: Option<CustomState>,
    ) -> Result<MaterialId> {
        let definition = material.into();
        self.make_textures_for(&definition, images_of)?;
        let id = self.world.scene.add_material(definition.material, images_of, custom);
        self.hand_over_assets();
        Ok(id)
    }

    /// Removes a material that was added with [`add_material`](Self::add_material), and that no instance uses.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        self.world.scene.remove_material(material)?;
        self.hand_over_assets();
        Ok(())
    }

    /// Replaces every shader, or none: interfaces are checked and pipelines are made before anything is swapped.
    ///
    /// What a shader does is trusted like linked code. Textures that are already made keep their levels, and custom
    /// materials the code that they were compiled with. Passes make their own pipelines, in their next frame.
    pub fn replace_shaders(&mut self, bundle: Bundle) -> Result<()> {
        bundle.check().map_err(Error::Shaders)?;
        self.run(|state, _| state.replace_shaders(&bundle))?;
        self.device.bundle = bundle;
        Ok(())
    }
}
