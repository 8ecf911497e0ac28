//! Views and their pictures.

use super::reclaim::Claim;
use crate::{
    DepthPicture, Error, Light, LinearPicture, Picture, Renderer, Result, Statistics, View, ViewId,
    features::outputs::capture,
    frame::{self, DeviceState, Job, Purpose},
    scene::Scene,
    types::Eye,
};

pub(super) struct HeldView {
    pub settings: View,
    /// As they were when it was last rendered, so that a picture that is lost with the device can be drawn again.
    pub rendered: Option<View>,
    /// Under auto exposure, as its last picture left it.
    pub eye: Option<Eye>,
}

/// Views and their pictures.
///
/// Each `read_` call waits for a view's last picture. If that was lost with the device, it is drawn again, from the
/// scene as it is now.
impl Renderer {
    /// Adds a view. It is checked, and takes memory, when it is rendered.
    pub fn add_view(&mut self, view: View) -> ViewId {
        self.views.insert(HeldView { settings: view, rendered: None, eye: None })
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
        self.scene.passes.remove_view(view);
        self.scene.capture_of(view).into_iter().try_for_each(|texture| self.remove_texture(texture))?;
        Ok(held.settings)
    }

    /// Draws a view, after a step of any uploads. It returns once the frame is submitted, and waits only if the device
    /// is several frames behind.
    pub fn render(&mut self, view: ViewId) -> Result<()> {
        self.render_frame(&[view], &[])
    }

    pub(super) fn render_view(&mut self, id: ViewId) -> Result<()> {
        let mut view = self.view(id)?.clone();
        let eye = self.next_eye(id, view.auto_exposure)?;
        if let Some(eye) = eye {
            view.exposure = (view.exposure * eye.exposure()).min(f32::MAX);
        }
        let job = Job { id, view: &view, purpose: Purpose::Picture };
        self.with_room(Claim::View(id, &view), |gpu, scene| draw(gpu, scene, job))?;
        (self.views[id].rendered, self.views[id].eye) = (Some(view), eye);
        Ok(())
    }

    /// The finished picture.
    pub fn read_picture(&mut self, view: ViewId) -> Result<Picture> {
        self.read(view, |gpu, scene| gpu.read_picture(view)?.wait(scene))
    }

    /// The picture as it was before tone mapping.
    pub fn read_linear(&mut self, view: ViewId) -> Result<LinearPicture> {
        self.read(view, |gpu, scene| gpu.read_linear(view)?.wait(scene))
    }

    /// The picture's depth.
    pub fn read_depth(&mut self, view: ViewId) -> Result<DepthPicture> {
        self.read(view, |gpu, scene| gpu.read_depth(view)?.wait(scene))
    }

    /// What the picture took.
    pub fn read_statistics(&mut self, view: ViewId) -> Result<Statistics> {
        self.read(view, |gpu, _| gpu.read_statistics(view))
    }

    pub(super) fn read<T>(&mut self, view: ViewId, read: impl Fn(&mut DeviceState, &Scene) -> Result<T>) -> Result<T> {
        self.with_picture(view, read).inspect(|_| self.link.note_finished_work())
    }

    /// Runs `work` on a device that holds the view's last picture.
    pub(super) fn with_picture<T>(
        &mut self,
        id: ViewId,
        work: impl Fn(&mut DeviceState, &Scene) -> Result<T>,
    ) -> Result<T> {
        self.with_picture_claiming(None, id, work)
    }

    /// The same, for work whose memory is not the view's own.
    pub(super) fn with_picture_claiming<T>(
        &mut self,
        claim: Option<Claim>,
        id: ViewId,
        work: impl Fn(&mut DeviceState, &Scene) -> Result<T>,
    ) -> Result<T> {
        let held = self.views.get(id).ok_or(Error::Removed("view"))?;
        // Its exposure has been chosen already.
        let view = &View { auto_exposure: None, ..held.rendered.clone().ok_or(Error::NotRendered)? };
        self.with_room(claim.unwrap_or(Claim::View(id, view)), |gpu, scene| {
            if gpu.views.get(id).is_none_or(|targets| targets.drawn.is_none()) {
                draw(gpu, scene, Job { id, view, purpose: Purpose::Picture })?;
            }
            work(gpu, scene)
        })
    }
}

pub(super) fn draw(gpu: &mut DeviceState, scene: &mut Scene, job: Job) -> Result<()> {
    scene.shining_lights().try_for_each(Light::validate)?;
    // Captures that were lost with the device come first, since this view may show them. They may show each other too,
    // and each round mends one more link of such a chain.
    const MOST_ROUNDS: usize = 4;
    let lost = scene.rendered_captures().into_iter().filter(|&(texture, ..)| !gpu.scene.has_texture(texture));
    let mut lost: Vec<_> = lost.map(|(_, other, settings, _)| (other, settings.clone())).collect();
    if matches!(lost[..], [(only, _)] if only == job.id) {
        lost.clear();
    }
    for (other, settings) in std::iter::repeat_n(&lost, lost.len().min(MOST_ROUNDS)).flatten() {
        draw_alone(gpu, scene, Job { id: *other, view: settings, purpose: Purpose::Picture })?;
    }
    draw_alone(gpu, scene, job)
}

fn draw_alone(gpu: &mut DeviceState, scene: &mut Scene, job: Job) -> Result<()> {
    let Job { id, view, purpose } = job;
    gpu.scene.catch_up(&gpu.device, &gpu.pipelines, scene)?;
    let texture = scene.capture_of(id).filter(|_| purpose == Purpose::Picture);
    let image = texture.map(|texture| capture::image_for(gpu, view, texture)).transpose()?;
    frame::render(gpu, scene, job)?;
    if let Some((texture, image)) = texture.zip(image) {
        capture::into_texture(gpu, id, view, texture, image)?;
        scene.note_captured(texture, view);
    }
    gpu.pipelines.save_new();
    Ok(())
}
