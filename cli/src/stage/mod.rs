//! From flags to a renderer that is ready to draw.
//!
//! Nothing here depends on which frames will be drawn, so any part of a sequence matches the whole.

mod animation;
mod camera;
mod lighting;
mod loading;

use dapple::{DeviceInfo, InstanceId, Renderer, ViewId, glam::Affine3A};

use crate::{
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags},
};
pub use animation::Playing;
use camera::Viewpoint;

pub struct Stage {
    pub renderer: Renderer,
    pub view: ViewId,
    pub motion: Motion,
}

/// Whatever changes with time.
pub struct Motion {
    pub playing: Playing,
    viewpoint: Viewpoint,
    view: ViewId,
}

impl Stage {
    /// `admit` may refuse the device before anything is uploaded.
    pub fn new(flags: &SceneFlags, defaults: Defaults, admit: impl FnOnce(&DeviceInfo) -> Result<()>) -> Result<Self> {
        camera::check(&flags.camera)?;
        let (models, mut renderer) = loading::load_and_open(flags)?;
        admit(renderer.device())?;
        let clips = animation::choose(&flags.animation, defaults.animated, &models)?;

        let instances = models.iter().map(|model| place(&mut renderer, model)).collect::<Result<Vec<_>>>()?;
        let playing = Playing::new(&models, &instances, &clips);
        let [width, height] = flags.size(defaults);
        let aspect = width as f32 / height as f32;
        let viewpoint = Viewpoint::choose(&flags.camera, aspect, &mut renderer, &models, &instances, &playing)?;

        playing.pose(&mut renderer, 0.0)?;
        let camera = viewpoint.camera(&renderer)?;
        let ambient = lighting::add(&flags.lights, &mut renderer, &instances, &camera)?;
        let view = renderer.add_view(flags.view(defaults, camera, ambient));
        Ok(Self { renderer, view, motion: Motion { playing, viewpoint, view } })
    }
}

impl Motion {
    pub fn go_to(&self, renderer: &mut Renderer, seconds: f32) -> dapple::Result<()> {
        self.playing.pose(renderer, seconds)?;
        renderer.view_mut(self.view)?.camera = self.viewpoint.camera(renderer)?;
        Ok(())
    }
}

fn place(renderer: &mut Renderer, model: &loading::Model) -> Result<InstanceId> {
    (renderer.add_named_model(&model.name, model.artifact.clone()))
        .and_then(|added| renderer.add_instance(added, Affine3A::IDENTITY))
        .map_err(|source| Failure::Placing { model: model.name.clone(), source })
}
