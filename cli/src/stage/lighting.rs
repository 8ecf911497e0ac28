//! The lights that the flags add, or that stand in when there are none.

use dapple::{Camera, InstanceId, Light, Renderer, glam::Vec3};

use crate::flags::LightFlags;

const DEFAULT_AMBIENT: f32 = 0.08;

/// Adds lights to those of the files, and gives the ambient light.
pub fn add(
    flags: &LightFlags,
    renderer: &mut Renderer,
    instances: &[InstanceId],
    camera: &Camera,
) -> dapple::Result<f32> {
    let mut lights = [flags.sun.as_slice(), &flags.point].concat();
    let by_default = lights.is_empty() && flags.ambient.is_none();
    let mut files_are_lit = false;
    for &instance in instances {
        files_are_lit |= !renderer.instance_lights(instance)?.is_empty();
    }
    if by_default && !files_are_lit {
        lights.extend(rig(camera));
    }
    for light in lights {
        renderer.add_light(light)?;
    }
    Ok(if by_default { DEFAULT_AMBIENT } else { flags.ambient.unwrap_or(0.0) })
}

/// A warm key over the left shoulder, a cool fill from the right, and a rim from behind. Suns suit a model of any size,
/// and one shadow reads better than three.
fn rig(camera: &Camera) -> [Light; 3] {
    let sun = |name: &str, towards_light: [f32; 3], lux: f32, color: [f32; 3]| {
        Light::sun(camera.rotation * -Vec3::from(towards_light), lux).with_name(name).with_color(color.into())
    };
    [
        sun("default key", [-0.6, 0.6, 0.75], 2.6, [1.0, 0.96, 0.9]),
        sun("default fill", [0.85, -0.1, 0.55], 0.8, [0.86, 0.92, 1.0]).with_shadows(None),
        sun("default rim", [0.3, 0.65, -0.7], 1.2, [1.0, 1.0, 1.0]).with_shadows(None),
    ]
}
