//! Lenses, picture sizes and the scale and place of a scene, against a ray cast.

use dapple::Projection;
use glam::{Affine3A, Vec3};

use crate::{
    Context, Outcome, Result,
    checks::{BOTH, Case, ONCE, against_ray_cast},
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::solids::{World, court},
};

pub const CASES: &[Case] = &[
    Case("perspective", BOTH, "Outlines and depth are where rays say.", |context| {
        outlines(context, &flat_court(), &flat_court().changed(|world| world.view.camera.position.x += 0.02))
    }),
    Case("orthographic", BOTH, "So they are with parallel rays.", |context| {
        outlines(context, &flat_court().changed(orthographic), &flat_court())
    }),
    Case("orthographic-shadows", BOTH, "An orthographic camera sees the right light and shadows.", |context| {
        let world = court().changed(orthographic);
        against_ray_cast(context, &world, &world.without_shadows())
    }),
    Case("near-and-far", BOTH, "Nothing is drawn outside the near and far planes.", |context| {
        let cut =
            flat_court().changed(|world| (world.view.camera.near, world.view.camera.far) = (Some(5.3), Some(6.8)));
        outlines(context, &cut, &flat_court())
    }),
    Case("odd-sizes", BOTH, "Pictures of any size are drawn to their last row and column.", odd_sizes),
    Case(
        "authored-width",
        ONCE,
        "A picture that is narrower than a camera's view shows all its width.",
        authored_width,
    ),
    Case("tiny", BOTH, "A scene scaled by 0.0001 looks the same.", |context| moved(context, 0.0001, Vec3::ZERO)),
    Case("far-out", BOTH, "A scene 50 km from the origin looks the same.", |context| {
        moved(context, 1.0, Vec3::new(40_000.0, 512.0, -30_000.0))
    }),
];

/// Unlit, so that every outline has contrast and every pixel can be judged.
fn flat_court() -> World {
    court().changed(|world| {
        world.lights.clear();
        world.solids.iter_mut().for_each(|solid| solid.paint.unlit = true);
    })
}

fn orthographic(world: &mut World) {
    world.view.camera.projection = Projection::Orthographic { half_height: 1.9 };
}

fn outlines(context: &mut Context, world: &World, control: &World) -> Result<Outcome> {
    let (frame, control, cast) =
        (context.draw(&world.shot()?)?, context.draw(&control.shot()?)?, ray_cast::cast(world));
    let mut outcome = Outcome::of(Rule::Edges, &frame.color, &cast.color, &control.color);
    // Where outlines disagree, so does depth, but perhaps with too little contrast to be excused.
    let same_solid: Vec<_> =
        frame.color.pixels.iter().zip(&cast.color.pixels).map(|(a, b)| a[0].abs_diff(b[0]) <= 1).collect();
    outcome.compare("depth", Rule::Where(&same_solid), &frame.depth(4.0..8.0), &cast.depth(4.0..8.0), None);
    Ok(outcome)
}

/// One view is resized from each to the next.
fn odd_sizes(context: &mut Context) -> Result<Outcome> {
    let mut world = flat_court();
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let mut outcome = Outcome::default();
    for (width, height) in [(479, 301), (1, 1), (129, 65), (1, 37), (5, 3), (1031, 9), (63, 517)] {
        (world.view.width, world.view.height) = (width, height);
        world.view.camera.projection =
            Projection::Perspective { vertical_fov: 0.62 * (height as f32 / 300.0).min(1.0) };
        stage.change_views(|view| (view.width, view.height, view.camera) = (width, height, world.view.camera))?;
        let picture = stage.draw()?.color;
        let control = if outcome.comparisons.is_empty() {
            stage.settings()?.camera.position.x += 0.02;
            Some(stage.draw()?.color)
        } else {
            None
        };
        let reference = ray_cast::cast(&world).color;
        outcome.compare(&format!("{width}x{height}"), Rule::Edges, &picture, &reference, control.as_ref());
    }
    Ok(outcome)
}

/// The authored view is half as wide again as the picture, so the rays are cast through a lens that much taller.
fn authored_width(context: &mut Context) -> Result<Outcome> {
    let perspective = |slope: f32| Projection::Perspective { vertical_fov: 2.0 * slope.atan() };
    let parallel = |half_height| Projection::Orthographic { half_height };
    let mut outcome = Outcome::default();
    for (name, authored, taller) in
        [("perspective", perspective(0.2), perspective(0.3)), ("orthographic", parallel(1.2), parallel(1.8))]
    {
        let mut draw = |share: f32| {
            let world = flat_court().changed(|World { view, .. }| {
                view.camera.projection = authored;
                view.camera.min_aspect = Some(share * view.width as f32 / view.height as f32);
            });
            context.draw(&world.shot()?).map(|frame| frame.color)
        };
        let cast = ray_cast::cast(&flat_court().changed(|world| world.view.camera.projection = taller));
        outcome.compare(name, Rule::Edges, &draw(1.5)?, &cast.color, Some(&draw(0.5)?));
    }
    Ok(outcome)
}

/// The reference is cast at the usual scale, at the origin.
fn moved(context: &mut Context, scale: f32, offset: Vec3) -> Result<Outcome> {
    let change = Affine3A::from_translation(offset) * Affine3A::from_scale(Vec3::splat(scale));
    let relocate = |world: &mut World| {
        world.solids.iter_mut().for_each(|solid| solid.place = change * solid.place);
        world.view.camera.position = change.transform_point3(world.view.camera.position);
        for light in world.lights.iter_mut().filter(|light| light.kind != dapple::LightKind::Sun) {
            light.position = change.transform_point3(light.position);
            light.intensity *= scale * scale;
        }
    };
    let mut draw = |world: World| context.draw(&world.changed(relocate).shot()?).map(|frame| frame.color);
    let cast = ray_cast::cast(&court());
    let mut outcome = Outcome::of(cast.off_rims(), &draw(court())?, &cast.color, &draw(court().without_shadows())?);
    outcome.compare("outlines", Rule::Edges, &draw(flat_court())?, &ray_cast::cast(&flat_court()).color, None);
    Ok(outcome)
}
