//! Everything that the twenty frames share, and its fingerprint.

use dapple::{Bundle, Light, LightKind, Pose, Projection, View};
use dapple_bench::Settings;
use serde_json::{Value, json};

use crate::{Error, Result, Subject, receipt::sha256};

/// Names are left out, since they change no pixel. Keys are sorted, so equal inputs give equal text.
pub(crate) fn describe(subject: &Subject, view: &View, lights: &[&Light]) -> Value {
    let settings = Settings::new(view, &subject.options);
    let mut inputs = json!({
        "model": subject.artifact.identity().to_string(),
        "pose": subject.pose.map(pose),
        "camera": camera(view),
        "lights": lights.iter().copied().map(light).collect::<Vec<_>>(),
        "ambient": numbers(settings.ambient),
        "environment": settings.environment,
        "variant": subject.variant,
        "background": numbers(settings.background),
        "sky": view.sky.map(|sky| json!({
            "zenith": numbers(sky.zenith.into()),
            "horizon": numbers(sky.horizon.into()),
            "ground": numbers(sky.ground.into()),
        })),
        "fog": view.fog.map(|fog| json!({ "density": number(fog.density), "color": numbers(fog.color.into()) })),
        "tonemap": settings.tonemap,
        "exposure": number(settings.exposure),
        "auto_exposure": view.auto_exposure.map(|it| {
            numbers([it.darken_seconds, it.brighten_seconds, it.frame_seconds, it.least, it.most])
        }),
        "width": settings.width,
        "height": settings.height,
        "samples": settings.samples,
        "taa": view.taa,
        "outputs": view.outputs,
        "motion": view.motion,
        "jitter": numbers(view.jitter.into()),
        "mip_bias": number(view.mip_bias),
        "lod": number(view.lod),
        "first_person": view.first_person.map(|it| numbers([it.layers.into(), it.vertical_fov, it.near, it.far])),
        "debug": view.debug.map(|debug| format!("{debug:?}").to_lowercase()),
        "layers": view.layers,
        "clip_plane": view.clip_plane.map(|plane| [plane.point, plane.normal].map(|it| numbers(it.into()))),
        "shadows": settings.shadows,
        "shadow_distance": settings.shadow_distance.map(number),
        "shadow_pages": settings.shadow_pages,
        "shadow_cache": settings.shadow_cache,
        "raster": settings.raster,
        "cull": settings.cull,
        "mips": settings.mips,
        "baseline": settings.baseline,
        "shaders": subject.options.shaders.clone().unwrap_or_else(Bundle::built_in).sha256(),
    });
    if subject.origin != Default::default() {
        inputs["origin"] = json!(subject.origin.to_array());
    }
    inputs.sort_all_objects();
    inputs
}

pub(crate) fn fingerprint(inputs: &Value) -> Result<String> {
    Ok(sha256(&serde_json::to_vec(inputs).map_err(Error::encoding)?))
}

fn pose(pose: Pose) -> Value {
    let blend = (pose != Pose::new(pose.animation, pose.time)).then(|| format!("{pose:?}"));
    json!({ "animation": pose.animation, "seconds": number(pose.time), "blend": blend })
}

fn camera(view: &View) -> Value {
    let camera = view.camera;
    let projection = match camera.projection_for(view.width, view.height) {
        Projection::Perspective { vertical_fov } => json!({ "vertical_fov_radians": number(vertical_fov) }),
        Projection::Orthographic { half_height } => json!({ "half_height": number(half_height) }),
        other => json!(format!("{other:?}")),
    };
    json!({
        "position": numbers(camera.position.into()),
        "rotation": numbers(camera.rotation.into()),
        "projection": projection,
        "near": camera.near.map(number),
        "far": camera.far.map(number),
    })
}

fn light(light: &Light) -> Value {
    let kind = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => json!({ "spot_radians": numbers([inner_angle, outer_angle]) }),
        plain => json!(format!("{plain:?}").to_lowercase()),
    };
    json!({
        "kind": kind,
        "position": numbers(light.position.into()),
        "direction": numbers(light.direction.into()),
        "color": numbers(light.color.into()),
        "intensity": number(light.intensity),
        "range": light.range.map(number),
        "angle": number(light.angle),
        "radius": number(light.radius),
        "rectangle": light.rectangle.map(|size| json!({
            "size": numbers(size.into()),
            "up": numbers(light.up.into()),
        })),
        "shadows": light.shadows.map(|shadows| json!({
            "size": shadows.size,
            "depth_bias": number(shadows.depth_bias),
            "normal_bias": number(shadows.normal_bias),
        })),
    })
}

/// The shortest decimal that gives the same `f32`: 0.1, where widening would give 0.10000000149011612.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().ok().into()
}

fn numbers<const N: usize>(values: [f32; N]) -> Value {
    values.into_iter().map(number).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use dapple::{Camera, Fog, Mips, Options, Raster, Sky, Tonemap, glam::Vec3};

    use super::*;

    fn subject(fixture: &str) -> Subject {
        let glb = dapple_fixtures::find(fixture).unwrap().glb();
        let artifact = dapple::import_bytes(fixture, &glb, &Default::default()).unwrap();
        Subject::new(fixture, artifact, Vec::new(), Options::default())
    }

    fn view() -> View {
        let mut view = View::new(400, 500, Camera::look_at(Vec3::Z, Vec3::ZERO, 1.0));
        (view.sky, view.fog) = (Some(Sky::default()), Some(Fog::new(0.1)));
        view
    }

    fn fingerprint_after(change: fn(&mut Subject, &mut View, &mut Light)) -> String {
        let (mut subject, mut view, mut sun) = (subject("masked-panel"), view(), Light::sun(Vec3::NEG_Y, 3.0));
        change(&mut subject, &mut view, &mut sun);
        fingerprint(&describe(&subject, &view, &[&sun])).unwrap()
    }

    #[test]
    fn the_fingerprint_follows_every_input_and_no_name() {
        let changes: &[fn(&mut Subject, &mut View, &mut Light)] = &[
            |_, _, _| {},
            |it, _, _| *it = subject("surface-panel"),
            |it, _, _| it.pose = Some(Pose::new(0, 0.0)),
            |it, _, _| it.pose = Some(Pose::new(0, 1.0)),
            |it, _, _| it.options.mips = Mips::Average,
            |it, _, _| it.options.device.baseline = true,
            |_, view, _| view.width += 1,
            |_, view, _| view.height += 1,
            |_, view, _| view.camera.position.z = 1f32.next_up(),
            |_, view, _| view.camera.rotation = Camera::look_at(Vec3::X, Vec3::ZERO, 1.0).rotation,
            |_, view, _| view.camera.projection = Projection::Perspective { vertical_fov: 0.9 },
            |_, view, _| view.camera.projection = Projection::Orthographic { half_height: 1.0 },
            |_, view, _| view.camera.near = Some(0.5),
            |_, view, _| view.camera.far = Some(0.5),
            |_, view, _| view.ambient.y = 0.5,
            |_, view, _| view.environment = Some(dapple::Environment::studio()),
            |_, view, _| view.environment = Some(dapple::Environment::studio().with_visible(true)),
            |it, _, _| it.variant = Some(0),
            |_, view, _| view.background.w = 0.5,
            |_, view, _| view.sky = None,
            |_, view, _| view.sky.as_mut().unwrap().zenith.x = 0.5,
            |_, view, _| view.sky.as_mut().unwrap().horizon.x = 0.5,
            |_, view, _| view.sky.as_mut().unwrap().ground.x = 0.5,
            |_, view, _| view.fog = Some(Fog::new(0.2)),
            |_, view, _| view.fog = Some(Fog::new(0.1).with_color(Vec3::ONE)),
            |_, view, _| view.exposure = 2.0,
            |_, view, _| view.auto_exposure = Some(dapple::AutoExposure::at_once()),
            |_, view, _| view.tonemap = Tonemap::Agx,
            |_, view, _| view.samples = 2,
            |_, view, _| view.jitter.x = 0.25,
            |_, view, _| view.mip_bias = -1.0,
            |_, view, _| view.first_person = Some(dapple::FirstPerson::new(2, 1.0)),
            |_, view, _| view.shadows = false,
            |_, view, _| view.shadow_distance = Some(9.0),
            |_, view, _| view.shadow_pages = Some(99),
            |_, view, _| view.shadow_cache = false,
            |_, view, _| view.raster = Raster::Fixed,
            |_, view, _| view.lod = 0.0,
            |_, view, _| view.cull = false,
            |_, _, sun| sun.kind = LightKind::Point,
            |_, _, sun| sun.position.x = 1.0,
            |_, _, sun| sun.direction.x = 1.0,
            |_, _, sun| sun.color.x = 0.5,
            |_, _, sun| sun.intensity = 1.0,
            |_, _, sun| sun.range = Some(1.0),
            |_, _, sun| sun.angle = 0.1,
            |_, _, sun| sun.radius = 0.1,
            |_, _, sun| sun.rectangle = Some([1.0, 2.0].into()),
            |_, _, sun| sun.shadows.as_mut().unwrap().size = 64,
        ];
        let fingerprints: BTreeSet<_> = changes.iter().copied().map(fingerprint_after).collect();
        assert_eq!(fingerprints.len(), changes.len());
        let renamed = fingerprint_after(|it, _, sun| (it.name, sun.name) = ("a".into(), "b".into()));
        assert_eq!(renamed, fingerprint_after(|_, _, _| {}));
    }

    /// `View` is non-exhaustive, so the compiler cannot tell that a new field is missing from the fingerprint.
    #[test]
    fn every_field_of_a_view_but_its_shading_is_an_input() {
        let (inputs, fields) = (describe(&subject("masked-panel"), &view(), &[]), format!("{:#?}", view()));
        let names = fields.lines().filter_map(|line| Some(line.strip_prefix("    ")?.split_once(':')?.0));
        let missing: Vec<_> = names.filter(|name| !name.starts_with(' ') && inputs.get(name).is_none()).collect();
        assert_eq!(missing, ["shading"]);
    }
}
