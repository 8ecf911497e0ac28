//! From flags to a renderer that is ready to draw.
//!
//! Nothing here depends on which frames will be drawn, so any part of a sequence matches the whole.

mod animation;
mod camera;
pub mod exposure;
pub mod lighting;
mod loading;
mod named;
mod origin;
pub mod variant;

use dapple::{
    Camera, DeviceInfo, Environment, InstanceId, LightId, ModelId, Renderer, ViewId,
    glam::{Affine3A, DVec3},
};

use crate::{
    failure::{Failure, Result},
    flags::{Defaults, SceneFlags},
    source::Source,
};
pub use animation::{Playing, find as find_animation};
pub use camera::Viewpoint;
use lighting::Lighting;
pub use loading::{Model, names, warn_of};

pub struct Stage {
    pub renderer: Renderer,
    pub view: ViewId,
    pub motion: Motion,
    pub models: Vec<Model>,
    /// For each of `models`.
    pub placed: Vec<(ModelId, InstanceId)>,
    pub lights: Vec<LightId>,
}

/// Whatever changes with time.
pub struct Motion {
    pub playing: Playing,
    pub viewpoint: Viewpoint,
    view: ViewId,
    /// As [`Lighting`] has them.
    points: Vec<(LightId, DVec3)>,
}

impl Stage {
    /// `admit` may refuse the device before anything is uploaded.
    pub fn new(flags: &SceneFlags, defaults: Defaults, admit: impl FnOnce(&DeviceInfo) -> Result<()>) -> Result<Self> {
        Self::prepared(flags, defaults, Source::load, |device, _| admit(device))
    }

    /// `prepare` may also change the models.
    pub fn prepared(
        flags: &SceneFlags,
        defaults: Defaults,
        load: loading::Load,
        prepare: impl FnOnce(&DeviceInfo, &mut [Model]) -> Result<()>,
    ) -> Result<Self> {
        camera::check(&flags.camera)?;
        let (mut models, environment, renderer) = loading::load_and_open(flags, load)?;
        prepare(renderer.device_info(), &mut models)?;
        Self::of_models(flags, defaults, models, environment, renderer)
    }

    /// With these in place of the files that the flags name.
    pub fn of_models(
        flags: &SceneFlags,
        defaults: Defaults,
        models: Vec<Model>,
        environment: Option<Environment>,
        mut renderer: Renderer,
    ) -> Result<Self> {
        let clips = animation::choose(&flags.animation, defaults.animated, &models)?;

        let placed = models.iter().map(|model| place(&mut renderer, model)).collect::<Result<Vec<_>>>()?;
        let instances: Vec<_> = placed.iter().map(|&(_, instance)| instance).collect();
        if let Some(wanted) = &flags.variant
            && !variant::apply(wanted, &mut renderer, &models, &instances)?
        {
            return Err(variant::missing(wanted, &models));
        }
        let playing = Playing::new(&models, &instances, &clips);
        let [width, height] = flags.size(defaults);
        let aspect = width as f32 / height as f32;
        let viewpoint = Viewpoint::choose(&flags.camera, aspect, &mut renderer, &models, &instances, &playing)?;

        playing.pose(&mut renderer, 0.0)?;
        let camera = viewpoint.camera(&renderer)?;
        let lighting = Lighting::add(flags, environment, &mut renderer, &instances, &camera, viewpoint.origin.home)?;
        let view = renderer.add_view(flags.view(defaults, camera));
        lighting.shine_in(renderer.view_mut(view)?);
        let Lighting { lights, points, .. } = lighting;
        Ok(Self { renderer, view, motion: Motion { playing, viewpoint, view, points }, models, placed, lights })
    }
}

impl Motion {
    pub fn to_meter(&self) -> exposure::Subject<impl Fn(&mut Renderer, f32) -> dapple::Result<Camera>> {
        let go_to = |renderer: &mut Renderer, seconds| {
            self.go_to(renderer, seconds)?;
            Ok(renderer.view(self.view)?.camera)
        };
        exposure::Subject { view: self.view, duration: self.playing.duration, go_to }
    }

    pub fn go_to(&self, renderer: &mut Renderer, seconds: f32) -> dapple::Result<()> {
        self.playing.pose(renderer, seconds)?;
        let origin = self.viewpoint.follow(renderer)?;
        for &(light, place) in &self.points {
            renderer.light_mut(light)?.position = (place - origin).as_vec3();
        }
        renderer.view_mut(self.view)?.camera = self.viewpoint.camera_from(renderer, origin)?;
        Ok(())
    }
}

fn place(renderer: &mut Renderer, model: &Model) -> Result<(ModelId, InstanceId)> {
    (renderer.add_named_model(&model.name, model.artifact.clone()))
        .and_then(|added| Ok((added, renderer.add_instance(added, Affine3A::IDENTITY)?)))
        .map_err(|source| Failure::Placing { model: model.name.clone(), source })
}
