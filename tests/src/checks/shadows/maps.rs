//! Shadows against a ray cast, and surfaces that must have none against the same light without shadows.

use dapple::{Camera, Light, Projection, Shadows};
use dapple_fixtures::Geometry;
use glam::{Affine3A, Vec2, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE, WITH_SPLIT, against_ray_cast},
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::{
        PIXELS_PER_UNIT, head_on, model, sized,
        solids::{LAMP, Paint, SPOT, SUN, Solid, World, court, room},
    },
    stage::{self, Frame, HEIGHT, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("sun", WITH_SPLIT, "A sun's shadows fall where rays say.", |context| alone(context, SUN)),
    Case("point", WITH_SPLIT, "A point light's shadows fall where rays say.", |context| alone(context, LAMP)),
    Case("spot", WITH_SPLIT, "A spot's shadows fall where rays say.", |context| alone(context, SPOT)),
    Case("cascades", WITH_SPLIT, "A sun's shadows carry on through its levels, near and far.", |context| {
        against_ray_cast(context, &receding_boards(), &receding_boards().without_shadows())
    }),
    Case("stable", ONCE, "A sun's shadows stay still, texel for texel, while the camera slides.", stable),
    Case("defaults", ONCE, "By default a shadow is as sharp as the pixels, near and far, for every light.", defaults),
    Case(
        "low-sun",
        ONCE,
        "A sun that grazes a broad surface casts sharp shadows on it, however it is cut up.",
        low_sun,
    ),
    Case("from-afar", ONCE, "A sun's shadows are sharp for an orthographic camera that is far away.", |context| {
        let mut world = card_under_spot(Shadows::default());
        world.lights = vec![Light::sun(Vec3::new(0.9, -0.7, -1.0), 3.0)];
        world.view.camera.projection = Projection::Orthographic { half_height: 1.5 };
        world.view.camera.position.z = 4096.0;
        against_ray_cast(context, &world, &world.without_shadows())
    }),
    Case("six-faces", WITH_SPLIT, "Each face of a cube casts its shadows.", six_faces),
    Case("room-centred", WITH_SPLIT, "A lamp in the middle of an empty room leaves no seams or acne.", |context| {
        empty_room(context, Vec3::ZERO)
    }),
    Case("room-off-centre", WITH_SPLIT, "Nor does a lamp near a corner.", |c| empty_room(c, Vec3::new(1.3, 0.9, -0.8))),
    Case("room-keeps-sun-out", WITH_SPLIT, "No sunlight leaks into a closed room.", sealed_room),
    Case("grazing-sun", WITH_SPLIT, "A low sun leaves no acne on a floor.", grazing_sun),
    Case("caster-behind-camera", WITH_SPLIT, "What the camera cannot see still casts shadows.", caster_behind_camera),
    Case("off-for-one-light", ONCE, "One light's shadows can be off while the others' stay.", |context| {
        against_ray_cast(context, &court().changed(|world| world.lights[LAMP].shadows = None), &court())
    }),
    Case("distance", ONCE, "A sun's shadows end at the view's shadow distance.", distance),
    Case("size", ONCE, "A map a quarter as wide has a rim four times as wide.", size),
    Case("bias", ONCE, "Either bias, if it exceeds a caster's height, lifts the receiver out of its shadow.", bias),
];

pub fn white() -> Paint {
    Paint::matte([0.8; 3])
}

fn alone(context: &mut Context, light: usize) -> Result<Outcome> {
    let world = court().changed(|world| (world.lights, world.view.exposure) = (vec![world.lights[light].clone()], 2.0));
    against_ray_cast(context, &world, &world.without_shadows())
}

/// Each board, with the card that shades it, is twice as far and as large as the last, and so the same in the picture.
fn receding_boards() -> World {
    let mut solids = Vec::new();
    for (index, distance) in [2.0, 4.0, 8.0, 16.0, 32.0, 64.0].into_iter().enumerate() {
        let centre = Vec3::new(0.38 * (index % 3) as f32 - 0.38, 0.18 - 0.36 * (index / 3) as f32, -1.0) * distance;
        solids.push(Solid::card(centre, Vec3::Z, [0.34 * distance; 2], white()));
        let card = centre + Vec3::new(-0.06, 0.06, 0.14) * distance;
        solids.push(Solid::card(card, Vec3::Z, [0.1 * distance; 2], Paint::unlit([0.9, 0.3, 0.2])));
    }
    let lights = vec![Light::sun(Vec3::new(0.6, -0.65, -1.0), 3.5)];
    World { solids, lights, view: head_on() }.changed(|world| world.view.camera.position = Vec3::ZERO)
}

/// The maps are coarse, so that a texel grid that followed the camera would show. The control nudges the caster.
fn stable(context: &mut Context) -> Result<Outcome> {
    const SLIDE: u32 = 7;
    let mut world = card_under_spot(Shadows::new(64));
    world.solids[0] = Solid::card(Vec3::ZERO, Vec3::Z, [60.0, 40.0], white());
    world.view.shadow_distance = Some(8.0);
    world.lights = vec![sized(Light::sun(Vec3::new(0.9, -0.7, -1.0), 3.0), 128)];
    world.view.camera.projection = Projection::Orthographic { half_height: HEIGHT as f32 / 2.0 / PIXELS_PER_UNIT };
    world.view.shadow_cache = false;
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let from_column = |frame: Frame, first| Bitmap::from_fn(WIDTH - SLIDE, HEIGHT, |x, y| frame.color.at(first + x, y));
    let reference = from_column(stage.draw()?, SLIDE);
    stage.settings()?.camera.position.x += SLIDE as f32 / PIXELS_PER_UNIT;
    let picture = from_column(stage.draw()?, 0);
    stage
        .renderer
        .set_transform(stage.instances[1], Affine3A::from_translation(Vec3::Z * 0.02) * world.solids[1].place)?;
    Ok(Outcome::of(Rule::Edges, &picture, &reference, &from_column(stage.draw()?, 0)))
}

/// A card's shadow on a wall, in the same pixels from a centimetre and from a kilometre. The lamps are far behind the
/// camera, where a map of any usual size would be coarse. The filter is three texels wide.
fn defaults(context: &mut Context) -> Result<Outcome> {
    const SIDE_IN_PIXELS: f64 = 100.0;
    let (mut outcome, way) = (Outcome::default(), Vec3::new(0.31, -0.23, -1.0));
    for scale in [0.003, 300.0] {
        let (from, candela) = (way * -60.0 * scale, 9000.0 * scale * scale);
        let (point, spot) = (Light::point(from, candela), Light::spot(from, way, candela, 0.7, 0.8));
        for (kind, light) in [("sun", Light::sun(way, 2.5)), ("point", point), ("spot", spot)] {
            let solids = vec![
                Solid::card(Vec3::ZERO, Vec3::Z, [900.0 * scale; 2], white()),
                Solid::card(way * -5.0 * scale, Vec3::Z, [scale; 2], white()),
            ];
            let mut world = World { solids, lights: vec![light], view: head_on() };
            world.view.camera.position *= scale;
            let found = against_ray_cast(context, &world, &world.without_shadows())?;
            let shown = &found.comparisons[0];
            let rim = shown.control.as_ref().map_or(0.0, |lit| partly_lit(&shown.picture, lit)) / 4.0 / SIDE_IN_PIXELS;
            let name = format!("{kind}-{}", if scale < 1.0 { "near" } else { "far" });
            outcome.measure(format!("{name}: pixels across the shadow's rim"), rim, Bound::Between(0.5, 3.0));
            outcome.include(&name, found);
        }
    }
    Ok(outcome)
}

/// A card's shadow, stretched six times over a wall. Its ends may be three texels of two pixels wide. A row of posts
/// that the sun grazes as much must take no more pages than it does under a limit that rules finer ones out.
fn low_sun(context: &mut Context) -> Result<Outcome> {
    const ROWS: u32 = 80;
    let sun = Light::sun(Vec3::new(6.0, 0.0, -1.0), 15.0);
    let wall = Solid::card(Vec3::ZERO, Vec3::Z, [9.0, 4.0], white());
    let card = Solid::card([-3.0, 0.0, 0.5], Vec3::NEG_X, [0.4, 1.2], white());
    let world = World { solids: vec![wall, card], lights: vec![sun.clone()], view: head_on() };
    let mut outcome = against_ray_cast(context, &world, &world.without_shadows())?;

    let middle = |it: &Bitmap| Bitmap::from_fn(WIDTH, ROWS, |x, y| it.at(x, y + (HEIGHT - ROWS) / 2));
    let lit = middle(&ray_cast::cast(&world.without_shadows()).color);
    for (name, cells) in [("two triangles", 1), ("small triangles", 120)] {
        let wall = model(&Geometry::grid(9.0, 4.0, cells, cells), &white().material());
        let shot = world.changed(|world| world.solids = vec![card]).shot()?.with(wall)?;
        let rim = partly_lit(&middle(&context.draw(&shot)?.color), &lit) / f64::from(2 * ROWS);
        outcome.measure(format!("{name}: pixels across the shadow's ends"), rim, Bound::Between(0.5, 6.0));
    }

    let post = |index: i32| Solid::card(Vec3::X * (0.4 * index as f32), Vec3::Z, [0.08, 2.5], white());
    let posts = world.changed(|world| world.solids = (-5..=5).map(post).collect());
    let diagonal = Vec2::new(WIDTH as f32, HEIGHT as f32).length().ceil() as u32;
    let limited = posts.changed(|world| world.lights = vec![sized(sun, diagonal)]);
    let [pages, least] =
        [context.draw(&posts.shot()?)?, context.draw(&limited.shot()?)?].map(|it| it.statistics.shadow_pages);
    outcome.measure("pages for the posts", pages, Bound::Exactly(least.into()));
    Ok(outcome)
}

pub const ROOM: Vec3 = Vec3::new(4.0, 3.0, 3.5);

/// From two opposite corners, which between them see all six walls.
pub fn corner_cameras() -> [(&'static str, Camera); 2] {
    [("from-above", 1.0), ("from-below", -1.0)]
        .map(|(name, side)| (name, Camera::look_at(ROOM * 0.45 * side, ROOM * -0.1 * side, 1.65)))
}

pub fn lamp_in_room(position: Vec3) -> World {
    let mut view = head_on();
    view.ambient = Vec3::splat(0.02);
    World { solids: room(ROOM, white()), lights: vec![Light::point(position, 4.0)], view }
}

fn six_faces(context: &mut Context) -> Result<Outcome> {
    let mut world = lamp_in_room(Vec3::new(0.1, -0.05, 0.15));
    // The last two straddle a cube's edge and its corner.
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    for outward in axes.chain([Vec3::new(0.7, 0.0, -0.7), Vec3::splat(-0.58)]) {
        world.solids.push(Solid::card(outward * 0.6, -outward, [0.3, 0.2], Paint::unlit([0.9, 0.3, 0.2])));
    }
    let mut outcome = Outcome::default();
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    for (name, camera) in corner_cameras() {
        world.view.camera = camera;
        stage.change_views(|view| (view.camera, view.shadows) = (camera, true))?;
        let (picture, cast) = (stage.draw()?, ray_cast::cast(&world));
        stage.settings()?.shadows = false;
        outcome.compare(name, cast.off_rims(), &picture.color, &cast.color, Some(&stage.draw()?.color));
    }
    Ok(outcome)
}

/// Draws a world in which nothing shades anything. The control's bias sinks each point into its own surface.
fn free_of_acne(context: &mut Context, outcome: &mut Outcome, name: &str, world: &World) -> Result<()> {
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let picture = stage.draw()?;
    let light = stage.light(0)?;
    light.shadows = light.shadows.map(|shadows| shadows.with_bias(0.0, -0.5));
    let control = stage.draw()?;
    stage.light(0)?.shadows = None;
    outcome.compare(name, Rule::Edges, &picture.color, &stage.draw()?.color, Some(&control.color));
    Ok(())
}

pub fn empty_room(context: &mut Context, lamp: Vec3) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for (name, camera) in corner_cameras() {
        free_of_acne(context, &mut outcome, name, &lamp_in_room(lamp).changed(|it| it.view.camera = camera))?;
    }
    Ok(outcome)
}

pub fn grazing_sun(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for degrees in [30.0f32, 8.0, 2.0] {
        let (rise, run) = degrees.to_radians().sin_cos();
        let along = Vec2::from_angle(degrees) * run;
        let world = World {
            solids: vec![Solid::card(Vec3::ZERO, Vec3::Y, [40.0, 40.0], white())],
            lights: vec![sized(Light::sun(Vec3::new(along.x, -rise, along.y), 2.0 / rise), 256)],
            view: stage::view(Camera::look_at(Vec3::new(0.0, 1.7, 12.0), Vec3::new(1.0, 0.0, 6.0), 0.9)),
        };
        free_of_acne(context, &mut outcome, &format!("{degrees}-degrees"), &world)?;
    }
    Ok(outcome)
}

fn sealed_room(context: &mut Context) -> Result<Outcome> {
    let mut world = lamp_in_room(Vec3::ZERO);
    world.solids.push(Solid::block(Vec3::ZERO, ROOM + 0.4, 0.0, white()));
    world.lights = vec![sized(Light::sun(Vec3::new(-0.5, -1.0, -0.3), 3.0), 512)];
    world.view.camera = corner_cameras()[0].1;
    let mut draw = |world: &World| context.draw(&world.shot()?).map(|frame| frame.color);
    let dark = world.changed(|world| world.lights.clear());
    Ok(Outcome::of(Rule::STRICT, &draw(&world)?, &ray_cast::cast(&dark).color, &draw(&world.without_shadows())?))
}

/// A wall before the camera, and behind the camera a block and a light of each kind.
fn caster_behind_camera(context: &mut Context) -> Result<Outcome> {
    let solids = vec![
        Solid::card(Vec3::ZERO, Vec3::Z, [6.0, 4.0], white()),
        Solid::block([0.0, 0.0, 5.0], [0.4, 0.3, 0.3], 0.3, white()),
        Solid::block([-6.0, 2.4, 30.0], [0.8, 0.8, 0.8], 0.3, white()),
    ];
    let lights = vec![
        sized(Light::sun(Vec3::new(0.22, -0.1, -1.0), 2.0).with_color(Vec3::X), 1024),
        sized(Light::point(Vec3::new(0.7, -0.2, 7.5), 100.0).with_color(Vec3::Y), 1024),
        sized(Light::spot(Vec3::new(-0.2, -0.4, 8.0), Vec3::NEG_Z, 120.0, 0.35, 0.45).with_color(Vec3::Z), 512),
    ];
    let world = World { solids, lights, view: head_on() };
    against_ray_cast(context, &world, &world.changed(|world| world.solids.truncate(1)))
}

fn distance(context: &mut Context) -> Result<Outcome> {
    let world = court().changed(|world| world.lights.truncate(1));
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    stage.settings()?.shadow_distance = Some(20.0);
    let reaching = stage.draw()?.color;
    stage.settings()?.shadow_distance = Some(3.0);
    let short = stage.draw()?.color;
    let (shadowed, bare) = (ray_cast::cast(&world), ray_cast::cast(&world.without_shadows()));
    let mut outcome = Outcome::default();
    outcome.compare("beyond-the-scene", shadowed.off_rims(), &reaching, &shadowed.color, Some(&short));
    outcome.compare("short-of-the-scene", bare.off_rims(), &short, &bare.color, Some(&reaching));
    Ok(outcome)
}

/// A card a little way off a wall, under a spot from the side.
fn card_under_spot(shadows: Shadows) -> World {
    let solids = vec![
        Solid::card(Vec3::ZERO, Vec3::Z, [6.0, 4.0], white()),
        Solid::card([-0.3, 0.2, 0.4], Vec3::Z, [1.6, 1.2], Paint::unlit([0.9, 0.3, 0.2])),
    ];
    let spot = Light::spot(Vec3::new(-3.0, 2.5, 4.0), Vec3::new(3.0, -2.5, -4.0), 70.0, 0.4, 0.5);
    World { solids, lights: vec![spot.with_shadows(Some(shadows))], view: head_on() }
}

fn partly_lit(picture: &Bitmap, lit: &Bitmap) -> f64 {
    let is_between = |&(pixel, lit): &(&[u8; 4], &[u8; 4])| pixel[0] > 8 && pixel[0] < lit[0].saturating_sub(4);
    picture.pixels.iter().zip(&lit.pixels).filter(is_between).count() as f64
}

fn size(context: &mut Context) -> Result<Outcome> {
    let (fine, coarse) = (card_under_spot(Shadows::new(512)), card_under_spot(Shadows::new(128)));
    let mut outcome = against_ray_cast(context, &fine, &coarse)?;
    let lit = ray_cast::cast(&fine.without_shadows()).color;
    let rim = |picture: &Bitmap| partly_lit(picture, &lit);
    let shown = &outcome.comparisons[0];
    let ratio = shown.control.as_ref().map_or(0.0, rim) / rim(&shown.picture);
    outcome.measure("partly lit pixels at 128 texels, over those at 512", ratio, Bound::Between(3.0, 5.0));
    Ok(outcome)
}

fn bias(context: &mut Context) -> Result<Outcome> {
    let usual = card_under_spot(Shadows::new(256));
    let (reference, control) = (ray_cast::cast(&usual.without_shadows()), context.draw(&usual.shot()?)?);
    let mut outcome = Outcome::default();
    for (name, depth_bias, normal_bias) in [("depth-bias", 40.0, 0.0), ("normal-bias", 0.0, 30.0)] {
        let picture = context.draw(&card_under_spot(Shadows::new(256).with_bias(depth_bias, normal_bias)).shot()?)?;
        outcome.compare(name, Rule::Edges, &picture.color, &reference.color, Some(&control.color));
    }
    Ok(outcome)
}
