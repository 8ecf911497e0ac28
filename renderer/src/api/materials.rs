//! Reading standard materials back, and editing them in place.

use super::reclaim::Claim;
use crate::{
    Error, Map, Material, MaterialId, ModelId, Renderer, Result, TextureId,
    frame::DeviceState,
    scene::{Definition, Scene},
};

/// Editing materials. All of this also works on the base of a custom material.
impl Renderer {
    /// One of a model's own materials, by its index among its artifact's.
    pub fn model_material(&self, model: ModelId, index: usize) -> Result<MaterialId> {
        let all = self.model_materials(model)?;
        let missing = || Error::Invalid(format!("there is no material {index}: the model has {}", all.len()));
        all.get(index).copied().ok_or_else(missing)
    }

    /// A material, as it was added or last edited.
    pub fn material(&self, material: MaterialId) -> Result<&Material> {
        Ok(&self.world.scene.material(material)?.material)
    }

    /// Changes a material for everything that is drawn with it. A model's own keep their edits until the model is
    /// replaced, and its artifact is never changed.
    ///
    /// New factors upload one record. Shadows are drawn again only where objects with this material cast them, and only
    /// for a change to its sides, its alpha mode or its mask. A mask's mips are made again for a new cutoff or alpha.
    ///
    /// ```
    /// # use dapple::*;
    /// # let mut renderer = Renderer::new(&Options::default())?;
    /// # let truck = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
    /// let paint = renderer.model_material(truck, 0)?;
    /// renderer.edit_material(paint, |it| it.base_color = [0.8, 0.05, 0.05, 1.0])?;
    /// assert!(renderer.edit_material(paint, |it| it.roughness = 2.0).is_err());
    /// assert_eq!(renderer.material(paint)?.roughness, 1.0);
    /// # Ok::<(), dapple::Error>(())
    /// ```
    pub fn edit_material(&mut self, material: MaterialId, change: impl FnOnce(&mut Material)) -> Result<()> {
        let mut edited = self.material(material)?.clone();
        change(&mut edited);
        self.replace_material(material, edited)
    }

    /// The same, with a whole new definition. Its maps name the images of the same model as before.
    pub fn replace_material(&mut self, material: MaterialId, definition: Material) -> Result<()> {
        self.redefine(material, Definition::edited(self.world.scene.material(material)?, definition))
    }

    /// Has one of a material's maps read a texture, or with `None` takes that map away.
    ///
    /// The map gets the texture's sampler, and keeps any UV set and transform that it had. Its `image` becomes
    /// `u32::MAX`, and an edit that gives it another goes back to the model's images.
    pub fn set_map(&mut self, material: MaterialId, map: Map, texture: Option<TextureId>) -> Result<()> {
        self.redefine(material, self.world.scene.with_map(material, map, texture)?)
    }

    /// The texture that a map reads. It is `None` too for a map that reads an image of a model.
    pub fn map(&self, material: MaterialId, map: Map) -> Result<Option<TextureId>> {
        Ok(self.world.scene.material(material)?.textures[map as usize])
    }

    fn redefine(&mut self, material: MaterialId, definition: Definition) -> Result<()> {
        let held = self.world.scene.material(material)?;
        if held.material != definition.material || held.textures != definition.textures {
            self.make_textures_for(&definition, held.images_of)?;
            self.world.scene.replace_material(material, definition);
            self.hand_over_assets();
        }
        Ok(())
    }

    /// Checks a material and makes its textures before it joins the scene, so that a refusal leaves that as it was.
    pub(super) fn make_textures_for(&mut self, definition: &Definition, images_of: Option<ModelId>) -> Result<()> {
        self.world.scene.check_material(definition, images_of)?;
        let missing =
            |state: &DeviceState, scene: &Scene| state.resident.missing_textures(scene, definition, images_of);
        if self.device.state().is_none_or(|state| missing(state, &self.world.scene).is_empty()) {
            return Ok(());
        }
        self.with_memory(Claim::Lasting, |state, world| {
            let missing = missing(state, &world.scene);
            state.resident.add_textures(&mut state.gpu, &world.scene, &missing)
        })
    }
}
