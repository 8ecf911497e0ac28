//! Which camera the flags and the files give.

use dapple::{
    Bounds, Camera, InstanceId, Projection, Renderer,
    glam::{DVec3, Vec3},
};

use super::{
    Playing,
    loading::{Model, names},
    origin::Origin,
};
use crate::{
    failure::{Failure, Result},
    flags::CameraFlags,
};

/// What is framed when there is nothing to draw.
const UNIT_BOX: Bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };

/// A camera, and what the flags change of it.
pub struct Viewpoint {
    pub origin: Origin,
    base: Base,
    /// In the files' coordinates.
    target: Option<DVec3>,
    vertical_fov: Option<f32>,
    near: Option<f32>,
}

enum Base {
    Still(Camera),
    /// Neither the flags nor the files placed it.
    Framed(Camera),
    /// One of an instance's cameras, which follows its pose.
    OfModel(InstanceId, usize),
}

pub fn check(flags: &CameraFlags) -> Result<()> {
    if flags.eye.is_some() && flags.eye == flags.target {
        return Err(Failure::Usage("--eye and --target are the same point; move one of them".into()));
    }
    Ok(())
}

impl Viewpoint {
    /// Leaves the scene in any pose, and at its origin.
    pub fn choose(
        flags: &CameraFlags,
        aspect: f32,
        renderer: &mut Renderer,
        models: &[Model],
        instances: &[InstanceId],
        playing: &Playing,
    ) -> Result<Self> {
        let mut cameras = Vec::new();
        for &instance in instances {
            cameras.extend((0..renderer.instance_cameras(instance)?.len()).map(|index| (instance, index)));
        }
        let own = cameras.get(flags.camera.unwrap_or(0)).copied();
        let bounds = |renderer: &mut Renderer| playing.swept_bounds(renderer).map(|bounds| bounds.unwrap_or(UNIT_BOX));
        let origin = Origin::settle(renderer, models, instances, |renderer, origin| match (flags.eye, own) {
            (Some(eye), _) => Ok((eye - origin).as_vec3()),
            (None, Some((instance, index))) => {
                playing.pose(renderer, 0.0)?;
                Ok(of_model(renderer, instance, index)?.position)
            }
            (None, None) => Ok(bounds(renderer)?.center()),
        })?;

        let fov = flags.fov.unwrap_or(Camera::DEFAULT_FOV);
        let [eye, target] = [flags.eye, flags.target].map(|point| point.map(|point| (point - origin.home).as_vec3()));
        let base = match (eye, target, own, flags.camera) {
            (Some(eye), Some(target), ..) => Base::Still(Camera::look_at(eye, target, fov)),
            (Some(eye), None, ..) => Base::Still(Camera::look_at(eye, bounds(renderer)?.center(), fov)),
            (None, _, Some((instance, index)), _) => Base::OfModel(instance, index),
            (None, _, None, Some(wanted)) => return Err(missing(wanted, cameras.len(), models)),
            (None, _, None, None) => Base::Framed(Camera::framing(bounds(renderer)?, fov, aspect)),
        };
        Ok(Self { origin, base, target: flags.target, vertical_fov: flags.fov, near: flags.near })
    }

    /// Replaces the default framing. A camera that the flags or a file placed stays.
    pub fn reframe(&mut self, framing: Camera) {
        if let Base::Framed(camera) = &mut self.base {
            *camera = framing;
        }
    }

    pub fn target(&self) -> Option<Vec3> {
        self.target.map(|target| (target - self.origin.home).as_vec3())
    }

    /// Keeps the origin near a file's camera as the scene is now posed, and gives where it is.
    pub fn follow(&self, renderer: &mut Renderer) -> dapple::Result<DVec3> {
        let Base::OfModel(instance, index) = self.base else { return Ok(self.origin.home) };
        self.origin.follow(renderer, |renderer| Ok(of_model(renderer, instance, index)?.position))
    }

    /// As the scene is now posed, while the origin is at home.
    pub fn camera(&self, renderer: &Renderer) -> dapple::Result<Camera> {
        self.camera_from(renderer, self.origin.home)
    }

    /// The same once [`Self::follow`] has given this origin.
    pub fn camera_from(&self, renderer: &Renderer, origin: DVec3) -> dapple::Result<Camera> {
        let mut camera = match self.base {
            Base::Still(camera) | Base::Framed(camera) => camera,
            Base::OfModel(instance, index) => of_model(renderer, instance, index)?,
        };
        if let Some(target) = self.target.map(|target| (target - origin).as_vec3()) {
            camera.rotation = Camera::look_at(camera.position, target, Camera::DEFAULT_FOV).rotation;
        }
        if let Some(vertical_fov) = self.vertical_fov {
            camera = camera.with_projection(Projection::Perspective { vertical_fov });
            // Only an orthographic camera can start at 0.
            camera.near = camera.near.filter(|&near| near > 0.0);
        }
        camera.near = self.near.or(camera.near);
        Ok(camera)
    }
}

fn of_model(renderer: &Renderer, instance: InstanceId, index: usize) -> dapple::Result<Camera> {
    renderer.instance_cameras(instance)?.get(index).copied().ok_or(dapple::Error::Removed("camera"))
}

fn missing(wanted: usize, count: usize, models: &[Model]) -> Failure {
    let remedy = match count {
        0 => "the scene has none, so leave out --camera".into(),
        _ => format!("the scene has {count}, counting from 0"),
    };
    Failure::NotInModel { models: names(models), wanted: format!("camera {wanted}"), remedy }
}
