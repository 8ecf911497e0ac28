//! Custom materials, their parameters and their textures.

use super::{
    reclaim::Claim,
    world::{Capture, World},
};
use crate::{
    CustomMaterial, Error, MaterialId, MaterialShader, Renderer, Result, Texture, TextureId, Value, ViewId,
    error::ensure, frame::DeviceState, resident::models::upload_texture, scene::CustomState,
};

/// Custom materials. They are given to instances and removed like any other.
impl Renderer {
    /// Adds one. Its pipelines are compiled by the first frame that draws it, or
    /// [ahead of that](Self::begin_compile_pipelines).
    pub fn add_custom_material(&mut self, material: CustomMaterial) -> Result<MaterialId> {
        let CustomMaterial { shader, base, images_of, displacement, writes_depth } = material;
        let custom = CustomState::new(shader, displacement, writes_depth)?;
        self.admit_material(base, images_of, Some(custom))
    }

    /// Gives a custom material another shader. Parameters keep their values where the name and type are the same, and
    /// the rest are zero. Its pipelines are made first: if the driver refuses one, the old shader draws as before.
    pub fn replace_material_shader(&mut self, material: MaterialId, shader: MaterialShader) -> Result<()> {
        let custom = self.world.scene.custom(material)?;
        let old = custom.shader.clone();
        let new = custom.with_shader(shader)?;
        self.run(|DeviceState { gpu, resident, .. }, _| {
            let tried = gpu.pipelines.try_material(&old, &new.shader);
            if tried.is_err() && !resident.materials.custom.uses_shader(&new.shader) {
                gpu.pipelines.retire(&new.shader);
            }
            tried
        })?;
        self.world.scene.replace_custom(material, new)?;
        self.hand_over_assets();
        Ok(())
    }

    /// Sets one of its [parameters](MaterialShader::parameters). A wrong name or type is an error.
    pub fn set_parameter(&mut self, material: MaterialId, name: &str, value: impl Into<Value>) -> Result<()> {
        self.world.scene.set_parameter(material, name, value.into())
    }

    /// Sets parameters by their bytes. A write that is not of whole words, or does not fit, is an error and changes
    /// nothing.
    pub fn write_parameters(&mut self, material: MaterialId, offset: usize, bytes: &[u8]) -> Result<()> {
        self.world.scene.write_parameters(material, offset, bytes)
    }

    /// Fills or empties one of its texture slots. An empty one reads as white.
    pub fn set_texture(&mut self, material: MaterialId, slot: usize, texture: Option<TextureId>) -> Result<()> {
        self.world.scene.set_texture(material, slot, texture)
    }

    /// Sets what `scene_time()` gives, in seconds. It is 0 until then, and never runs by itself.
    pub fn set_time(&mut self, seconds: f32) -> Result<()> {
        ensure!(seconds.is_finite(), "the time is {seconds}, which is not finite");
        self.world.scene.time = seconds;
        Ok(())
    }
}

/// Textures for custom materials.
impl Renderer {
    /// Uploads an image, and makes its mips.
    pub fn add_texture(&mut self, texture: Texture) -> Result<TextureId> {
        let uploaded = self.with_memory(Claim::Lasting, |state, _| upload_texture(&mut state.gpu, &texture))?;
        let id = self.world.scene.add_texture(Some(texture));
        if let Some(state) = self.device.state_mut() {
            state.resident.textures.insert(id, uploaded);
        }
        Ok(id)
    }

    /// Makes a view a capture target: from now on, each rendering of it also goes into this texture.
    ///
    /// It holds linear light over the view's background, with the exposure taken out and before tone mapping. It has
    /// no mips, is clamped at its edges, and is white until the view is next rendered. Render that view before those
    /// that show it. After a loss it is drawn again without being asked.
    pub fn capture(&mut self, view: ViewId) -> Result<TextureId> {
        let World { scene, views, .. } = &mut self.world;
        let held = views.get_mut(view).ok_or(Error::Removed("view"))?;
        Ok(held.capture.get_or_insert_with(|| Capture { texture: scene.add_texture(None), last: None }).texture)
    }

    /// Removes an image or ends a capture, and empties the slots that held it. Removing a view does this too.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<()> {
        let is_a_capture = self.world.scene.textures.get(texture).is_some_and(|it| it.image.is_none());
        self.world.scene.remove_texture(texture)?;
        for held in self.world.views.values_mut().filter(|_| is_a_capture) {
            held.capture.take_if(|capture| capture.texture == texture);
        }
        self.hand_over_assets();
        Ok(())
    }
}
