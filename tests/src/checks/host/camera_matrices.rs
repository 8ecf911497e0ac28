//! Cameras from a host's matrices, against a ray cast through the same rectangle.

use dapple::{Camera, ClipSpace, Projection, Sky};
use glam::{
    Mat4, Vec2, Vec3,
    camera::rh::{
        proj::{directx, opengl, vulkan},
        view::look_at_mat4,
    },
};

use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::ray_cast,
    scenes::solids::{FLOOR, LAMP, SPOT, Solid, World, court},
};

pub const CASES: &[Case] = &[
    Case("off-centre", ONCE, "An off-centre, stretched frustum has the right shadows, lights and sky.", |context| {
        let (min, max) = (Vec2::new(0.1, -0.95), Vec2::new(1.3, 0.1));
        let matrix = vulkan::frustum(min.x * NEAR, max.x * NEAR, min.y * NEAR, max.y * NEAR, NEAR, FAR);
        let world = seen_from(Vec3::new(-2.5, 2.5, 4.0), Vec3::new(-2.5, 2.5, 0.0))
            .changed(|world| world.view.sky = Some(Sky::default()));
        through(context, &world, Projection::PerspectiveOffCenter { min, max }, matrix, ClipSpace::Vulkan)
    }),
    Case("off-centre-orthographic", ONCE, "So has an off-centre box, in OpenGL's convention.", |context| {
        let (min, max) = (Vec2::new(6.0, -1.0), Vec2::new(10.0, 2.2));
        let matrix = opengl::orthographic(min.x, max.x, min.y, max.y, NEAR, FAR);
        let world = seen_from(Vec3::new(-8.0, 5.0, 4.0), Vec3::new(-8.0, 0.0, 0.5));
        through(context, &world, Projection::OrthographicOffCenter { min, max }, matrix, ClipSpace::OpenGl)
    }),
    Case("reversed-depth", ONCE, "So has a frustum with reversed depth and no far plane.", |context| {
        let (max, world) = (Vec2::new(0.9, 1.0) * 0.4f32.tan(), seen_from(Vec3::new(0.5, 5.0, 3.5), Vec3::ZERO));
        let matrix = directx::perspective_infinite_reverse(0.8, 0.9, NEAR);
        let projection = Projection::PerspectiveOffCenter { min: -max, max };
        through(context, &world, projection, matrix, ClipSpace::DirectXReversed)
    }),
];

const NEAR: f32 = 0.25;
const FAR: f32 = 64.0;

/// The court on a floor wide enough for several of a sun's levels, with lights that reach only some tiles.
fn seen_from(eye: Vec3, target: Vec3) -> World {
    court().changed(|world| {
        world.solids[FLOOR] = Solid::card(Vec3::ZERO, Vec3::Y, [16.0, 12.0], world.solids[FLOOR].paint);
        (world.lights[LAMP].range, world.lights[SPOT].range) = (Some(2.5), Some(4.5));
        world.view.camera = Camera::look_at(eye, target, 0.8);
    })
}

/// `world` has a centred camera, which is the control.
fn through(context: &mut Context, world: &World, lens: Projection, matrix: Mat4, space: ClipSpace) -> Result<Outcome> {
    let cast = ray_cast::cast(&world.changed(|world| world.view.camera.projection = lens));
    let Camera { position, rotation, .. } = world.view.camera;
    let view_from_world = look_at_mat4(position, position + rotation * Vec3::NEG_Z, Vec3::Y);

    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let control = stage.draw()?.color;
    stage.settings()?.camera = Camera::from_matrices(view_from_world, matrix, space)?;
    let frame = stage.draw()?;
    let mut outcome = Outcome::of(cast.off_rims(), &frame.color, &cast.color, &control);

    let given = stage.renderer.view_matrices(stage.views[0], ClipSpace::VulkanReversed)?;
    let on_floor = Vec3::new(0.0, 0.0, 1.0);
    let seen = given.view_from_world.transform_point3(on_floor);
    let size = Vec2::new(frame.color.width as f32, frame.color.height as f32);
    let pixel = ((given.clip_from_view.project_point3(seen).truncate() + 1.0) / 2.0 * size).as_uvec2();
    let drawn = frame.distances().get((pixel.y * frame.color.width + pixel.x) as usize).unwrap_or(&f32::INFINITY);
    let name = "metres from a point to what is drawn where the matrices given back put it";
    outcome.measure(name, (drawn + seen.z).abs(), Bound::AtMost(0.02));
    Ok(outcome)
}
