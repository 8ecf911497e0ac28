//! The shading modes that are known by what they depend on, and by what they ignore.

use dapple::{Camera, Shading};
use dapple_fixtures::Geometry;
use glam::{Affine3A, Quat, Vec3};

use super::steps::beside_lambert;
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    reference::color::{linear, luminance},
    rule::Rule,
    scenes::{
        PIXELS_PER_UNIT,
        balls::{self, COLORS, RADIUS, Spot},
        solids::coarse_court,
    },
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("flat", ONCE, "Flat shading is Lambert on the same triangles with no normals.", flat),
    Case("matcap", ONCE, "A matcap follows the view normal, and not the camera, the sun or base colour.", matcap),
    Case("iridescent", ONCE, "Iridescence changes with the view's angle and with the place in the world.", iridescent),
    Case("broken-color", ONCE, "Tints stay on the surface as the camera moves, and keep its luminance.", broken_color),
    Case("key-light", ONCE, "Without a sun, modes are lit from over the camera's left shoulder.", key_light),
    Case("sun-shadows", ONCE, "A mode takes the first sun's shadows, and nothing from other lights.", sun_shadows),
];

fn flat(context: &mut Context) -> Result<Outcome> {
    let smooth = Geometry::sphere(RADIUS, 12, 7);
    let mut bare = smooth.clone();
    bare.normals.clear();
    let mut draw = |ball, mode| Ok::<_, crate::Error>(context.draw(&balls::shot_of(ball, COLORS, mode)?)?.color);
    let (picture, reference) = (draw(&smooth, Shading::Flat)?, draw(&bare, Shading::Lambert)?);
    Ok(Outcome::of(Rule::STRICT, &picture, &reference, &draw(&smooth, Shading::Lambert)?))
}

/// The camera and the models, moved together.
fn carried(mut shot: Shot, motion: Affine3A) -> Shot {
    let Camera { position, rotation, .. } = &mut shot.view.camera;
    (*position, *rotation) = (motion.transform_point3(*position), Quat::from_affine3a(&motion) * *rotation);
    shot.models.iter_mut().for_each(|(_, place)| *place = motion * *place);
    shot
}

fn matcap(context: &mut Context) -> Result<Outcome> {
    let recoloured = balls::shot_of(&Geometry::sphere(RADIUS, 96, 48), [COLORS[1], COLORS[0]], Shading::Matcap)?;
    let turned = carried(recoloured, Affine3A::from_rotation_y(2.0));
    let reference = context.draw(&balls::shot(Shading::Matcap)?)?.color;
    let control = context.draw(&balls::shot(Shading::Lambert)?)?.color;
    let mut outcome = Outcome::of(Rule::Edges, &context.draw(&turned)?.color, &reference, &control);
    let value = |spot: Spot| luminance(linear(reference.pixels[spot.index]));
    let range = balls::spots().map(value).fold(0.0, f32::max) / balls::spots().map(value).fold(1.0, f32::min);
    outcome.measure("its brightest over its darkest", range, Bound::MoreThan(8.0));
    Ok(outcome)
}

fn changed_share(a: &Bitmap, b: &Bitmap) -> f64 {
    let differs = |spot: &Spot| linear(a.pixels[spot.index]).distance(linear(b.pixels[spot.index])) > 0.02;
    balls::spots().filter(differs).count() as f64 / balls::spots().count() as f64
}

fn iridescent(context: &mut Context) -> Result<Outcome> {
    let shot = balls::shot(Shading::Iridescent)?;
    let (mut outcome, picture, plain) = beside_lambert(context, &shot)?;
    let (_, raised, raised_plain) =
        beside_lambert(context, &carried(shot.clone(), Affine3A::from_translation(Vec3::Y)))?;
    outcome.measure("share that changes a metre higher", changed_share(&picture, &raised), Bound::MoreThan(0.9));
    outcome.measure("share of Lambert's that does", changed_share(&plain, &raised_plain), Bound::Exactly(0.0));

    // Seen from above, the point of each ball that faced the camera at 45° is a row of the same picture.
    let mut from_above = shot;
    let tilt = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_4);
    (from_above.view.camera.position, from_above.view.camera.rotation) = (tilt * Vec3::Z * 4.0, tilt);
    let (_, tilted, tilted_plain) = beside_lambert(context, &from_above)?;
    let lower = (RADIUS * std::f32::consts::FRAC_1_SQRT_2 * PIXELS_PER_UNIT) as u32;
    let change = |a: &Bitmap, b: &Bitmap| linear(a.at(120, HEIGHT / 2)).distance(linear(b.at(120, HEIGHT / 2 + lower)));
    outcome.measure("change in one point, seen from 45°", change(&picture, &tilted), Bound::MoreThan(0.1));
    outcome.measure("change in it under Lambert", change(&plain, &tilted_plain), Bound::AtMost(0.02));
    Ok(outcome)
}

fn broken_color(context: &mut Context) -> Result<Outcome> {
    const PAN: u32 = 4;
    let dim = COLORS.map(|color| color * 0.5);
    let mut shot = balls::shot_of(&Geometry::sphere(RADIUS, 96, 48), dim, Shading::BrokenColor)?;
    let (mut outcome, picture, plain) = beside_lambert(context, &shot)?;
    let value = |picture: &Bitmap, spot: Spot| luminance(linear(picture.pixels[spot.index]));
    let drift =
        balls::spots().map(|spot| (value(&picture, spot) / value(&plain, spot) - 1.0).abs()).fold(0.0, f32::max);
    // One byte of the darkest green is 3.5% of its light.
    outcome.measure("largest relative change in luminance", drift, Bound::AtMost(0.04));
    outcome.measure("share that is tinted", changed_share(&picture, &plain), Bound::MoreThan(0.4));

    shot.view.camera.position.x += PAN as f32 / PIXELS_PER_UNIT;
    let panned = context.draw(&shot)?.color;
    let shifted = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| panned.at(x.saturating_sub(PAN), y));
    outcome.measure("share that changes as the camera pans", changed_share(&picture, &shifted), Bound::AtMost(0.005));
    outcome.measure("share that a pattern on the screen would", changed_share(&picture, &panned), Bound::MoreThan(0.2));
    Ok(outcome)
}

fn key_light(context: &mut Context) -> Result<Outcome> {
    let shot = balls::shot(Shading::Lambert)?;
    let (mut sunless, mut keyed) = (carried(shot.clone(), Affine3A::from_rotation_y(2.0)), shot.clone());
    sunless.lights.clear();
    keyed.lights[0].direction = Vec3::new(0.48, -0.6, -0.64);
    let [picture, reference, control] = [sunless, keyed, shot].map(|shot| context.draw(&shot));
    Ok(Outcome::of(Rule::Edges, &picture?.color, &reference?.color, &control?.color))
}

fn sun_shadows(context: &mut Context) -> Result<Outcome> {
    let court = coarse_court().changed(|world| world.view.shading = Shading::Lambert);
    let sun_alone = court.changed(|world| world.lights.truncate(1));
    let [picture, reference, control] =
        [&court, &sun_alone, &court.without_shadows()].map(|world| context.draw(&world.shot()?));
    Ok(Outcome::of(Rule::IDENTICAL, &picture?.color, &reference?.color, &control?.color))
}
