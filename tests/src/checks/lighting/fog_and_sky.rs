//! Fog and the sky, against a ray cast.

use dapple::{Camera, Fog, Projection, Sky, Tonemap};
use glam::Vec3;

use crate::{
    Context, Outcome, Result,
    checks::{Case, ONCE, against_ray_cast},
    scenes::solids::{World, court},
};

pub const CASES: &[Case] = &[
    Case("fog", ONCE, "Fog thickens with distance from the eye, and leaves the background alone.", |context| {
        fog(context, &from_the_side())
    }),
    Case("fog-orthographic", ONCE, "Along parallel rays, it thickens with distance along the view.", |context| {
        let parallel = Projection::Orthographic { half_height: 1.6 };
        fog(context, &from_the_side().changed(|world| world.view.camera.projection = parallel))
    }),
    Case("sky", ONCE, "The sky follows each ray's height, and is exposed and tone-mapped but not fogged.", |context| {
        let plain =
            from_the_side().changed(|world| (world.view.exposure, world.view.tonemap) = (1.5, Tonemap::Neutral));
        let open =
            plain.changed(|world| (world.view.sky, world.view.fog) = (Some(Sky::default()), Some(Fog::new(0.1))));
        against_ray_cast(context, &open, &open.changed(|world| world.view.sky = None))
    }),
];

/// The camera is rolled, so that the horizon is no row of the picture.
fn from_the_side() -> World {
    court().without_shadows().changed(|world| {
        world.view.camera = Camera::look_at(Vec3::new(0.5, 1.5, 3.5), Vec3::Y * 0.6, 1.0);
        world.view.camera.rotation *= glam::Quat::from_rotation_z(0.2);
    })
}

fn fog(context: &mut Context, clear: &World) -> Result<Outcome> {
    let fog = Fog::new(0.25).with_color(Vec3::new(0.7, 0.5, 0.3));
    against_ray_cast(context, &clear.changed(|world| world.view.fog = Some(fog)), clear)
}
