//! Custom materials, their parameters and their slots.

use crate::{
    CustomMaterial, MaterialId, MaterialShader, Renderer, Result, TextureId, Value, error::ensure, frame::DeviceState,
    scene::CustomState,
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
