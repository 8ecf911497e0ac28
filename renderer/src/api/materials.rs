//! Reading standard materials back, and editing them in place.

use super::reclaim::Claim;
use crate::{Error, Material, MaterialId, ModelId, Renderer, Result};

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
        let held = self.world.scene.material(material)?;
        if held.material == definition {
            return Ok(());
        }
        let images_of = held.images_of;
        self.world.scene.check_material(&definition, images_of)?;
        if let Some(model) = images_of {
            self.with_memory(Claim::Lasting, |state, world| {
                state.resident.add_textures_for(&mut state.gpu, &world.scene, &definition, model)
            })?;
        }
        self.world.scene.replace_material(material, definition);
        self.hand_over_assets();
        Ok(())
    }
}
