//! Compiling pipelines before a frame needs them.

use super::world::HeldView;
use crate::{Renderer, Result, ViewId, features::ViewExtras};

/// Pipelines. A frame compiles those that it lacks before it is drawn, which takes a few tenths of a second for each on
/// a driver that has not seen it. These calls do that earlier. They never change a picture.
impl Renderer {
    /// Starts compiling, on other threads, what a view with its present settings needs to draw any of the scene's
    /// materials: those that no instance uses yet too, and those of models that are still uploading.
    ///
    /// Frames go on meanwhile, and one waits only for a pipeline that it draws with. A lost device ends the work.
    ///
    /// ```
    /// # use dapple::{glam::{Affine3A, Vec3}, *};
    /// # let mut renderer = Renderer::new(&Options::default())?;
    /// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
    /// # let ball = renderer.add_instance(ball, Affine3A::IDENTITY)?;
    /// # let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8)));
    /// let mut lacquer = Material::matte([0.6, 0.0, 0.0]);
    /// lacquer.layers.clearcoat = 1.0;
    /// let lacquer = renderer.add_material(lacquer, None)?;
    /// renderer.begin_compile_pipelines(view)?;
    /// while renderer.pipelines_pending() > 0 {
    ///     renderer.render(view)?;
    /// }
    /// renderer.set_material(ball, Some(lacquer))?;
    /// # Ok::<(), dapple::Error>(())
    /// ```
    pub fn begin_compile_pipelines(&mut self, view: ViewId) -> Result<()> {
        self.view(view)?.validate()?;
        self.run(|state, world| {
            let HeldView { settings, capture, passes, .. } = &mut world.views[view];
            let extras = ViewExtras { is_captured: capture.is_some(), has_passes: !passes.as_mut_slice().is_empty() };
            state.begin_compile_pipelines(&world.scene, world.uploads.artifacts(), settings, extras);
            Ok(())
        })
    }

    /// How many of those pipelines are still to be compiled.
    pub fn pipelines_pending(&self) -> usize {
        self.device.state().map_or(0, |state| state.gpu.pipelines.pending())
    }

    /// Waits for them all, and helps. If the driver refused one, this is the error; a frame that needs it tries again.
    pub fn finish_pipelines(&mut self) -> Result<()> {
        self.run(|state, _| {
            state.gpu.pipelines.finish()?;
            state.gpu.pipelines.save_new();
            Ok(())
        })
    }
}
