//! Views and their pictures.

use super::Renderer;
use crate::{
    DepthPicture, Error, Light, LinearPicture, Picture, Result, Statistics, View, ViewId, frame, gpu::Gpu, scene::Scene,
};

pub(super) struct HeldView {
    settings: View,
    /// As they were when it was last rendered, so that a picture that is lost with the device can be drawn again.
    rendered: Option<View>,
}

/// Views and their pictures.
///
/// Each `read_` call waits for a view's last picture. If that was lost with the device, it is drawn again, from the
/// scene as it is now.
impl Renderer {
    /// Adds a view. It is checked, and takes memory, when it is rendered.
    pub fn add_view(&mut self, view: View) -> ViewId {
        self.views.insert(HeldView { settings: view, rendered: None })
    }

    /// A view.
    pub fn view(&self, view: ViewId) -> Result<&View> {
        self.views.get(view).map(|held| &held.settings).ok_or(Error::Removed("view"))
    }

    /// A view, to change.
    pub fn view_mut(&mut self, view: ViewId) -> Result<&mut View> {
        self.views.get_mut(view).map(|held| &mut held.settings).ok_or(Error::Removed("view"))
    }

    /// Removes a view, with its picture.
    pub fn remove_view(&mut self, view: ViewId) -> Result<View> {
        let held = self.views.remove(view).ok_or(Error::Removed("view"))?;
        if let Some(gpu) = &mut self.link.gpu {
            gpu.release_view(view);
        }
        Ok(held.settings)
    }

    /// Draws a view, after a step of any uploads. It returns once the frame is submitted, and waits only if the device
    /// is several frames behind.
    pub fn render(&mut self, view: ViewId) -> Result<()> {
        let held = self.views.get_mut(view).ok_or(Error::Removed("view"))?;
        held.settings.validate()?;
        let upload_bytes = self.link.options.capacities.upload_bytes.max(1);
        self.link.advance_uploads(&mut self.scene, upload_bytes)?;
        self.link.run(&mut self.scene, |gpu, scene| draw(gpu, scene, view, &held.settings))?;
        held.rendered = Some(held.settings.clone());
        Ok(())
    }

    /// The finished picture.
    pub fn read_picture(&mut self, view: ViewId) -> Result<Picture> {
        self.read(view, Gpu::read_picture)
    }

    /// The picture as it was before tone mapping.
    pub fn read_linear(&mut self, view: ViewId) -> Result<LinearPicture> {
        self.read(view, Gpu::read_linear)
    }

    /// The picture's depth.
    pub fn read_depth(&mut self, view: ViewId) -> Result<DepthPicture> {
        self.read(view, Gpu::read_depth)
    }

    /// What the picture took.
    pub fn read_statistics(&mut self, view: ViewId) -> Result<Statistics> {
        self.read(view, Gpu::read_statistics)
    }

    fn read<T>(&mut self, view: ViewId, read: fn(&mut Gpu, ViewId) -> Result<T>) -> Result<T> {
        let rendered =
            self.views.get(view).ok_or(Error::Removed("view"))?.rendered.as_ref().ok_or(Error::NotRendered)?;
        self.link.run_to_completion(&mut self.scene, |gpu, scene| {
            if gpu.views.get(view).is_none_or(|targets| targets.drawn.is_none()) {
                draw(gpu, scene, view, rendered)?;
            }
            read(gpu, view)
        })
    }
}

fn draw(gpu: &mut Gpu, scene: &mut Scene, id: ViewId, view: &View) -> Result<()> {
    scene.shining_lights().try_for_each(Light::validate)?;
    gpu.scene.catch_up(&gpu.device, &gpu.pipelines, scene)?;
    frame::render(gpu, scene, id, view)?;
    gpu.pipelines.save_new();
    Ok(())
}
