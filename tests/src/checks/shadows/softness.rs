//! Lights that have a size, against a ray cast of many small lights that are spread over them.

use std::f32::consts::TAU;

use dapple::{Camera, Light};
use glam::{Vec2, Vec3};

use super::maps::white;
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    reference::ray_cast,
    rule::Rule,
    scenes::solids::{Paint, Solid, World},
    stage,
};

pub const CASES: &[Case] = &[
    Case("soft-sun", EXTREMES, "A sun's shadows are sharp at contact, widen with distance, and converge.", |context| {
        shadows(context, Light::sun(Vec3::new(-0.5, -1.0, 0.9), 3.0).with_angle(0.15))
    }),
    Case("soft-lamp", ONCE, "So do those of a lamp with a radius.", |context| {
        shadows(context, Light::point(LAMP, 90.0).with_radius(0.4))
    }),
    Case("rectangle", ONCE, "So do those of a rectangle, which lights its surroundings as its parts do.", |context| {
        shadows(context, Light::rectangle(LAMP, Vec3::new(-0.2, -1.0, 0.4), Vec2::new(1.0, 0.6), 180.0))
    }),
    Case("behind-a-wall", ONCE, "A soft lamp does not light the floor behind the wall that it is on.", behind_a_wall),
    Case("highlights", ONCE, "A highlight widens with its light, and converges.", highlights),
];

const LAMP: Vec3 = Vec3::new(1.5, 4.5, -4.0);
const PARTS_ACROSS: u32 = 12;
const SAMPLES: u32 = 32;

/// A light in parts that have no size of their own. A ball is the disc that it shows to the origin.
fn parts(light: &Light) -> Vec<Light> {
    let count = PARTS_ACROSS * PARTS_ACROSS;
    let part = |index: u32| {
        let mut part = light.clone();
        (part.angle, part.radius, part.intensity) = (0.0, 0.0, light.intensity / count as f32);
        let on_disc = Vec2::from_angle(TAU * 0.381_966 * index as f32) * ((index as f32 + 0.5) / count as f32).sqrt();
        let across = |axis: Vec3, place: Vec2| {
            let right = axis.cross(Vec3::Y).normalize();
            right * place.x + right.cross(axis.normalize()) * place.y
        };
        if let Some(size) = light.rectangle {
            let cell = Vec2::new((index % PARTS_ACROSS) as f32, (index / PARTS_ACROSS) as f32) + 0.5;
            part.position += across(light.direction, (cell / PARTS_ACROSS as f32 - 0.5) * size);
        } else if light.angle > 0.0 {
            part.direction = light.direction.normalize() + across(light.direction, on_disc * (light.angle / 2.0).tan());
        } else {
            part.position += across(light.position, on_disc * light.radius);
        }
        part
    };
    (0..count).map(part).collect()
}

fn floor_under(light: Light, paint: Paint) -> World {
    let mut view = stage::view(Camera::look_at(Vec3::new(0.0, 3.0, 4.0), Vec3::new(0.0, 0.0, 0.3), 0.5));
    (view.width, view.height) = (240, 150);
    World { solids: vec![Solid::card(Vec3::ZERO, Vec3::Y, [20.0, 20.0], paint)], lights: vec![light], view }
}

fn without_size(world: &World) -> World {
    world.changed(|world| {
        let light = &mut world.lights[0];
        (light.angle, light.radius, light.rectangle) = (0.0, 0.0, light.rectangle.map(|size| size * 1e-4));
    })
}

/// In steps of 255, in red.
fn mean_error(picture: &Bitmap, reference: &Bitmap) -> f64 {
    let sum: u32 = picture.pixels.iter().zip(&reference.pixels).map(|(a, b)| u32::from(a[0].abs_diff(b[0]))).sum();
    f64::from(sum) / picture.pixels.len() as f64
}

/// Draws a world with one sample and with many, and measures their errors as shares of that of a light of no size.
fn converges(context: &mut Context, world: &World, most: [f64; 2]) -> Result<Outcome> {
    let reference = ray_cast::cast(&world.changed(|world| world.lights = parts(&world.lights[0]))).color;
    let control = context.draw(&without_size(world).shot()?)?.color;
    let mut outcome = Outcome::default();
    for (samples, most) in [1, SAMPLES].into_iter().zip(most) {
        let picture = context.draw(&world.changed(|world| world.view.samples = samples).shot()?)?.color;
        let share = mean_error(&picture, &reference) / mean_error(&control, &reference);
        outcome.compare(&format!("{samples}-samples"), Rule::Shown, &picture, &reference, Some(&control));
        outcome.measure(format!("error with {samples} samples, over that of no size"), share, Bound::AtMost(most));
    }
    Ok(outcome)
}

/// A pole and a card stand just out of the view, so that the picture has no edges but those of shadows.
fn shadows(context: &mut Context, light: Light) -> Result<Outcome> {
    let mut world = floor_under(light, white());
    world.solids.push(Solid::block([-0.6, 1.25, -2.6], [0.25, 2.5, 0.25], 0.4, white()));
    world.solids.push(Solid::card([1.4, 2.2, -1.7], Vec3::Y, [0.7, 0.5], white()));
    converges(context, &world, [0.4, 0.15])
}

/// The second lamp reaches into the wall, and so do some of its samples.
fn behind_a_wall(context: &mut Context) -> Result<Outcome> {
    const MOST_LEAK: f64 = 0.004;
    let mut outcome = Outcome::default();
    for (name, from_wall, radius, samples) in [("near", 0.45, 0.3, 1), ("touching", 0.1, 0.15, 8)] {
        let lamp = Light::point(Vec3::new(0.0, 1.5, -0.05 - from_wall), 30.0).with_radius(radius);
        let mut world = floor_under(lamp, white());
        world.solids.push(Solid::block([0.0, 1.5, 0.0], [20.0, 3.0, 0.1], 0.0, white()));
        world.view.samples = samples;
        let mut draw = |world: World| context.draw(&world.shot()?).map(|frame| frame.color);
        let (dark, open) = (draw(world.changed(|world| world.lights.clear()))?, draw(world.without_shadows())?);
        let picture = draw(world)?;
        outcome.compare(name, Rule::Shown, &picture, &dark, Some(&open));
        let leak = mean_error(&picture, &dark) / mean_error(&open, &dark);
        outcome.measure(format!("{name}: share of the light that gets by"), leak, Bound::AtMost(MOST_LEAK));
    }
    Ok(outcome)
}

fn highlights(context: &mut Context) -> Result<Outcome> {
    let metal = Paint { metallic: 1.0, roughness: 0.2, ..Paint::matte([0.9; 3]) };
    let (place, way) = (Vec3::new(0.0, 3.0, -3.4), Vec3::new(0.0, -3.0, 3.7));
    let lights = [
        ("sun", Light::sun(way, 0.03).with_angle(0.25)),
        ("ball", Light::point(place, 0.5).with_radius(0.6)),
        ("rectangle", Light::rectangle(place, way, Vec2::new(2.0, 0.8), 0.4)),
    ];
    let mut outcome = Outcome::default();
    for (name, light) in lights {
        outcome.include(name, converges(context, &floor_under(light.with_shadows(None), metal), [0.75, 0.3])?);
    }
    Ok(outcome)
}
