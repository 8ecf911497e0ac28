//! Custom materials, their parameters and their textures.

use super::reclaim::Claim;
use crate::{
    CustomMaterial, MaterialId, MaterialShader, Renderer, Result, Texture, TextureId, Value, ViewId, error::ensure,
    scene::SceneTexture,
};

/// Custom materials. They are given to instances and removed like any other.
impl Renderer {
    /// Adds one. Its pipelines are compiled by the first frame that draws it.
    pub fn add_custom_material(&mut self, material: CustomMaterial) -> Result<MaterialId> {
        let id = self.scene.add_custom_material(material)?;
        self.admit_material(id)
    }

    /// Gives a custom material another shader. Parameters keep their values where the name and type are the same, and
    /// the rest are zero. Its pipelines are made first: if the driver refuses one, the old shader draws as before.
    pub fn replace_material_shader(&mut self, material: MaterialId, shader: MaterialShader) -> Result<()> {
        let custom = self.scene.custom(material)?;
        let (old, new) = (custom.shader.clone(), custom.with_shader(shader)?);
        self.link.run(&mut self.scene, |gpu, _| gpu.pipelines.try_material(&old, &new.shader))?;
        *self.scene.custom(material)? = new;
        self.release_removed();
        Ok(())
    }

    /// Sets one of its [parameters](MaterialShader::parameters). A wrong name or type is an error.
    pub fn set_parameter(&mut self, material: MaterialId, name: &str, value: impl Into<Value>) -> Result<()> {
        self.scene.custom(material)?.set(name, value.into())
    }

    /// Sets parameters by their bytes. A write that is not of whole words, or does not fit, is an error and changes
    /// nothing.
    pub fn write_parameters(&mut self, material: MaterialId, offset: usize, bytes: &[u8]) -> Result<()> {
        self.scene.custom(material)?.write(offset, bytes)
    }

    /// Fills or empties one of its texture slots. An empty one reads as white.
    pub fn set_texture(&mut self, material: MaterialId, slot: usize, texture: Option<TextureId>) -> Result<()> {
        self.scene.set_texture(material, slot, texture)
    }

    /// Sets what `scene_time()` gives, in seconds. It is 0 until then, and never runs by itself.
    pub fn set_time(&mut self, seconds: f32) -> Result<()> {
        ensure!(seconds.is_finite(), "the time is {seconds}, which is not finite");
        self.scene.time = seconds;
        Ok(())
    }
}

/// Textures for custom materials.
impl Renderer {
    /// Uploads an image, and makes its mips.
    pub fn add_texture(&mut self, texture: Texture) -> Result<TextureId> {
        let id = self.scene.textures.insert(SceneTexture::Image(texture));
        let added = self.with_room(Claim::Lasting, |gpu, scene| gpu.restore_texture(scene, id));
        added.inspect_err(|_| drop(self.scene.textures.remove(id))).map(|()| id)
    }

    /// Makes a view a capture target: from now on, each rendering of it also goes into this texture.
    ///
    /// It holds linear light over the view's background, with the exposure taken out and before tone mapping. It has
    /// no mips, is clamped at its edges, and is white until the view is next rendered. Render that view before those
    /// that show it. After a loss it is drawn again without being asked.
    pub fn capture(&mut self, view: ViewId) -> Result<TextureId> {
        self.view(view)?;
        let existing = self.scene.capture_of(view);
        Ok(existing.unwrap_or_else(|| self.scene.textures.insert(SceneTexture::Capture { view, rendered: None })))
    }

    /// Removes an image or ends a capture, and empties the slots that held it. Removing a view does this too.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<()> {
        self.scene.remove_texture(texture)?;
        if let Some(gpu) = &mut self.link.gpu {
            gpu.scene.release_texture(texture);
        }
        Ok(())
    }
}
