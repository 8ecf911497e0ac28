//! The lights that the flags add, or that stand in when there are none.

use std::path::Path;

use dapple::{
    Camera, Environment, InstanceId, Light, LightId, LightKind, Renderer, View,
    glam::{DVec3, Vec3},
};

use crate::{
    failure::{Failure, Result},
    flags::{Background, SceneFlags},
};

const DEFAULT_AMBIENT: f32 = 0.08;
const STUDIO: &str = "studio";

/// What the flags and the files come to.
pub struct Lighting {
    /// The files' own, and then those that were added.
    pub lights: Vec<LightId>,
    /// Those of `--point` and `--rectangle`, with their places in the files' coordinates.
    pub points: Vec<(LightId, DVec3)>,
    ambient: f32,
    environment: Option<Environment>,
}

/// The environment that `--env` names. A file called `studio` can be given as `./studio`.
pub fn named_environment(flags: &SceneFlags) -> dapple::Result<Option<Environment>> {
    let budget = flags.budget().unwrap_or(u64::MAX);
    let load = |path: &Path| {
        if path.as_os_str() == STUDIO { Ok(Environment::studio()) } else { Environment::load_within(path, budget) }
    };
    flags.lights.env.as_deref().map(load).transpose()
}

impl Lighting {
    /// Adds lights to those of the files. `named` is what [`named_environment`] gave.
    pub fn add(
        scene: &SceneFlags,
        named: Option<Environment>,
        renderer: &mut Renderer,
        instances: &[InstanceId],
        camera: &Camera,
        origin: DVec3,
    ) -> Result<Self> {
        let flags = &scene.lights;
        let mut added = flags.sun.clone();
        let placed = || flags.point.iter().chain(&flags.rectangle);
        added.extend(placed().map(|point| point.seen_from(origin)));
        let by_default = added.is_empty() && flags.ambient.is_none() && named.is_none();
        let (mut lights, mut environment, mut facing) = (Vec::new(), named, 0.0);
        for &instance in instances {
            lights.extend(renderer.instance_lights(instance)?);
        }
        let ambient = flags.ambient.unwrap_or(if by_default && !lights.is_empty() { DEFAULT_AMBIENT } else { 0.0 });
        if by_default && lights.is_empty() {
            let back = camera.rotation * Vec3::Z;
            (environment, facing) = (Some(Environment::studio()), back.x.atan2(back.z));
            added.push(key_light(camera));
        }
        for light in added {
            lights.push(renderer.add_light(light)?);
        }
        for &id in &lights {
            let light = renderer.light_mut(id)?;
            match light.kind {
                LightKind::Sun => light.angle = flags.sun_angle.to_radians().min(Light::WIDEST_SUN),
                _ => light.radius = flags.light_radius,
            }
        }
        // They were added last, since the default light comes only without them.
        let points = lights.iter().rev().zip(placed().rev()).map(|(&id, point)| (id, point.place)).collect();
        if let Some(environment) = &mut environment {
            (environment.intensity, environment.occlusion) = (flags.env_intensity, flags.occlusion);
            environment.rotation = facing + flags.env_rotation;
            environment.visible = matches!(scene.picture.background, Some(Background::Environment));
        } else if matches!(scene.picture.background, Some(Background::Environment)) {
            return Err(Failure::NoEnvironment);
        }
        Ok(Self { lights, points, ambient, environment })
    }

    pub fn shine_in(&self, view: &mut View) {
        (view.ambient, view.environment) = (Vec3::splat(self.ambient), self.environment.clone());
    }
}

/// Over the left shoulder, with the studio's own key, for shadows. A sun suits a model of any size.
fn key_light(camera: &Camera) -> Light {
    Light::sun(camera.rotation * Vec3::new(0.6, -0.6, -0.75), 1.4)
        .with_name("default key")
        .with_color([1.0, 0.96, 0.9].into())
}
