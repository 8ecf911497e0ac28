//! Lights, the BRDF and tone mapping against their formulas.

use std::f32::consts::PI;

use dapple::{Light, Tonemap};
use dapple_fixtures::{Glb, Material, Node};
use glam::{Vec2, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    reference::{color, ray_cast},
    rule::Rule,
    scenes::{
        PIXELS_PER_UNIT, head_on, noise,
        solids::{Paint, Solid, World},
        tiles::{self, Tile},
        unshadowed,
    },
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("sun-lux", BOTH, "A matte surface facing a sun shows about albedo × lux / π.", sun_lux),
    Case("point-candela", BOTH, "A point light's candela fall with the square of distance.", |context| {
        compare(context, &wall([lamp()]), |world| world.lights[0].intensity *= 1.05)
    }),
    Case("range", BOTH, "A range fades a light by the extension's window.", |context| {
        compare(context, &wall([lamp().with_range(2.0)]), |world| world.lights[0].range = None)
    }),
    Case("cone", BOTH, "A spot fades between its two angles.", |context| {
        compare(context, &wall([spot(0.3)]), |world| world.lights[0] = unshadowed(spot(0.35)))
    }),
    Case("from-a-file", ONCE, "A file's lights have the same units, and shine along their nodes' -Z.", from_a_file),
    Case("ambient", ONCE, "Ambient light adds albedo × A, and exposure multiplies it all.", |context| {
        let world =
            wall([lamp()]).changed(|world| (world.view.ambient, world.view.exposure) = (Vec3::new(0.1, 0.2, 0.4), 0.6));
        compare(context, &world, |world| world.view.ambient = Vec3::ZERO)
    }),
    Case("brdf", BOTH, "Metal, roughness, emission and unlit paint follow glTF's model.", brdf),
    Case("many-lights", ONCE, "Binning loses none of seventy lights, up to the ends of their ranges.", many_lights),
    Case("tonemap-neutral", ONCE, "The curve is Khronos PBR Neutral.", |c| curve(c, Tonemap::Neutral, Tonemap::None)),
    Case("tonemap-aces", ONCE, "The curve is Hill's fit to ACES.", |c| curve(c, Tonemap::Aces, Tonemap::Neutral)),
    Case("tonemap-agx", ONCE, "The curve is AgX.", |context| curve(context, Tonemap::Agx, Tonemap::Aces)),
    Case("tonemap-none", ONCE, "Without a curve, light is clamped.", |c| curve(c, Tonemap::None, Tonemap::Neutral)),
];

const ALBEDO: Vec3 = Vec3::new(0.8, 0.6, 0.4);
const LAMP_PLACE: Vec3 = Vec3::new(-0.4, 0.2, 1.0);
const SPOT_PLACE: Vec3 = Vec3::new(1.0, 0.5, 2.0);
const SPOT_DIRECTION: Vec3 = Vec3::new(-0.4, -0.2, -1.0);

fn lamp() -> Light {
    Light::point(LAMP_PLACE, 3.0).with_color(Vec3::new(1.0, 0.9, 0.7))
}

fn spot(inner_angle: f32) -> Light {
    Light::spot(SPOT_PLACE, SPOT_DIRECTION, 12.0, inner_angle, 0.55)
}

/// A matte wall that fills the picture.
fn wall(lights: impl IntoIterator<Item = Light>) -> World {
    let solids = vec![Solid::card(Vec3::ZERO, Vec3::Z, [6.0, 4.0], Paint::matte(ALBEDO))];
    World { solids, lights: lights.into_iter().map(unshadowed).collect(), view: head_on() }
}

fn compare(context: &mut Context, world: &World, spoil: impl FnOnce(&mut World)) -> Result<Outcome> {
    let (picture, control) = (context.draw(&world.shot()?)?, context.draw(&world.changed(spoil).shot()?)?);
    Ok(Outcome::of(Rule::STRICT, &picture.color, &ray_cast::cast(world).color, &control.color))
}

fn sun_lux(context: &mut Context) -> Result<Outcome> {
    const LUX: f32 = 3.0;
    let world = wall([Light::sun(Vec3::NEG_Z, LUX)]);
    let mut outcome = compare(context, &world, |world| world.lights[0].intensity *= 1.05)?;
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    stage.draw()?;
    let centre = stage.renderer.read_linear(stage.views[0])?.pixels[(HEIGHT / 2 * WIDTH + WIDTH / 2) as usize];
    // A dielectric's coat takes 4% of the light, and gives a little of it back.
    outcome.measure("red over albedo × lux / π", centre[0] / (ALBEDO.x * LUX / PI), Bound::Between(0.95, 1.0));
    Ok(outcome)
}

fn from_a_file(context: &mut Context) -> Result<Outcome> {
    use dapple_fixtures::Light as FileLight;
    let sunward = Vec3::new(1.0, -1.0, -1.0);
    let mut glb = Glb::new();
    glb.node(Node::light(FileLight::sun(0.5)).facing(sunward));
    glb.node(Node::light(FileLight::point(3.0).color(lamp().color).range(2.0)).at(LAMP_PLACE));
    glb.node(Node::light(FileLight::spot(12.0, 0.3, 0.55)).at(SPOT_PLACE).facing(SPOT_DIRECTION));
    let mut stage = context.stage(Setup::Default, &wall([]).without_shadows().shot()?.with(glb)?)?;
    let picture = stage.draw()?.color;
    stage.renderer.set_visible(stage.instances[1], false)?;
    let reference = ray_cast::cast(&wall([Light::sun(sunward, 0.5), lamp().with_range(2.0), spot(0.3)]));
    Ok(Outcome::of(Rule::STRICT, &picture, &reference.color, &stage.draw()?.color))
}

fn brdf(context: &mut Context) -> Result<Outcome> {
    let paint = |metallic, roughness| Paint { metallic, roughness, ..Paint::matte(ALBEDO) };
    let glowing = Paint { emissive: Vec3::new(0.0, 0.1, 0.4), ..paint(0.0, 0.8) };
    let paints = [paint(1.0, 0.7), paint(0.0, 0.25), paint(1.0, 0.35), paint(0.5, 0.5), glowing, Paint::unlit(ALBEDO)];
    let mut world = wall([lamp(), Light::sun(Vec3::new(-1.0, 0.2, -0.3), 1.0)]);
    let band = |(index, paint)| Solid::card(Vec3::Y * (1.25 - 0.5 * index as f32), Vec3::Z, [6.0, 0.5], paint);
    world.solids = paints.into_iter().enumerate().map(band).collect();
    world.view.exposure = 0.5;
    compare(context, &world, |world| world.solids.iter_mut().for_each(|solid| solid.paint.roughness *= 0.9))
}

fn many_lights(context: &mut Context) -> Result<Outcome> {
    let light = |index: u32| {
        let [x, y, z, range] = noise(5, index, 0).map(|byte| f32::from(byte) / 255.0);
        let position = Vec3::new(5.2 * x - 2.6, 3.4 * y - 1.7, 0.2 + 0.2 * z);
        let light = match index % 3 {
            0 => Light::spot(position, Vec3::new(y - 0.5, x - 0.5, -0.4), 0.25, 0.3, 0.9),
            _ => Light::point(position, 0.2),
        };
        light.with_range(0.5 + 0.4 * range).with_color(color::channels(noise(6, index, 0)))
    };
    compare(context, &wall((0..70).map(light)), |world| world.lights.truncate(64))
}

/// Eight hues at eight strengths, all exact as half floats, before a background that no curve may touch.
fn curve(context: &mut Context, curve: Tonemap, wrong: Tonemap) -> Result<Outcome> {
    const HUES: [[u8; 3]; 8] = [[8, 8, 8], [8, 0, 0], [0, 8, 0], [0, 0, 8], [8, 5, 1], [1, 6, 8], [7, 2, 8], [6, 7, 5]];
    const STRENGTHS: [f32; 8] = [0.0078125, 0.03125, 0.125, 0.25, 0.4375, 0.75, 2.0, 12.0];
    const EXPOSURE: f32 = 2.0;
    let swatch = |place: Vec3| {
        let cell = (tiles::uv(place) * tiles::COUNT as f32).floor();
        let index = |along: f32| (0.0..8.0).contains(&along).then_some(along as usize);
        Some((Vec3::from(HUES[index(cell.y)?].map(f32::from)) / 8.0, STRENGTHS[index(cell.x)?]))
    };
    let chart = tiles::model(|centre| {
        let (hue, strength) = swatch(centre)?;
        Some(Tile { material: Material::color(Vec3::ZERO).emissive(hue).emissive_strength(strength), normal: Vec3::Z })
    });
    let mut view = head_on();
    (view.tonemap, view.exposure) = (curve, EXPOSURE);
    let reference = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        let place = Vec2::new(x as f32 + 0.5 - WIDTH as f32 / 2.0, HEIGHT as f32 / 2.0 - y as f32 - 0.5);
        let mapped = |(hue, strength)| color::tonemap(curve, hue * strength * EXPOSURE);
        color::pixel(swatch(place.extend(0.0) / PIXELS_PER_UNIT).map_or(view.background.truncate(), mapped))
    });
    let mut stage = context.stage(Setup::Default, &Shot::new(view).with(chart)?)?;
    let picture = stage.draw()?.color;
    stage.settings()?.tonemap = wrong;
    Ok(Outcome::of(Rule::STRICT, &picture, &reference, &stage.draw()?.color))
}
