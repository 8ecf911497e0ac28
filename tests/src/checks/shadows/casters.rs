//! What stops a light, and how much of it: sides, skies, bulbs, walls of no thickness, blended surfaces and glass.

use dapple::{AlphaMode, ImportOptions, Light, Map, Material, Texture, compiler::Profile};
use dapple_fixtures::Geometry;
use glam::{Affine3A, Quat, Vec3};

use super::maps::{ROOM, corner_cameras, lamp_in_room, white};
use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{BOTH, Case, EXTREMES, ONCE, against_ray_cast},
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::{
        head_on, layered, model, noise,
        solids::{LAMP, Paint, SUN, Solid, World, court, room},
        unshadowed,
    },
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case(
        "sides",
        BOTH,
        "A sun is stopped by a surface's back too, unless the profile is bounded. A lamp is not.",
        sides,
    ),
    Case("sky-and-bulb", ONCE, "A sky box does not put out the sun, nor a bulb the lamp inside it.", sky_and_bulb),
    Case("thin-walls", BOTH, "No light leaks along the corners of walls that have no thickness.", thin_walls),
    Case("tints", EXTREMES, "A blended surface lets by 1 - alpha of the light, and glass tints and dims it.", tints),
];

const WAY: Vec3 = Vec3::new(0.11, -0.07, -1.0);

/// A wall before the camera, and a card behind the camera.
fn card_before_wall(normal: Vec3, lights: Vec<Light>) -> World {
    let wall = Solid::card(Vec3::ZERO, Vec3::Z, [6.0, 4.0], white());
    World { solids: vec![wall, Solid::card(WAY * -5.0, normal, [1.0, 0.8], white())], lights, view: head_on() }
}

fn sides(context: &mut Context) -> Result<Outcome> {
    let (sun, lamp) = (Light::sun(WAY, 2.0).with_color(Vec3::X), Light::point(WAY * -9.0, 150.0).with_color(Vec3::Y));
    let turned_away = card_before_wall(Vec3::NEG_Z, vec![sun.clone(), lamp.clone()]);
    let mut outcome = against_ray_cast(context, &turned_away, &card_before_wall(Vec3::Z, vec![sun.clone(), lamp]))?;

    let mut bounded = |normal, shadows| -> Result<_> {
        let world = card_before_wall(normal, vec![sun.clone()]).changed(|world| world.view.shadows = shadows);
        let card = model(&Geometry::quad(1.0, 1.0), &white().material()).finish();
        let options = ImportOptions::default().with_profile(Profile::GlbSurface1);
        let mut shot = world.shot()?;
        shot.models[1].0 = dapple::import_bytes("card.glb", &card, &options)?;
        Ok(context.draw(&shot)?.color)
    };
    let (picture, reference, control) =
        (bounded(Vec3::NEG_Z, true)?, bounded(Vec3::Z, false)?, bounded(Vec3::Z, true)?);
    outcome.compare("bounded", Rule::STRICT, &picture, &reference, Some(&control));
    Ok(outcome)
}

/// Both are solid from outside. In the controls they are of plain paint.
fn sky_and_bulb(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let lamp = court().lights[LAMP].position;
    let glowing = Paint { emissive: Vec3::ONE, ..white() };
    let shells = [
        ("sky", SUN, Vec3::ZERO, 80.0, Paint::unlit([0.0; 3])),
        ("glowing-sky", SUN, Vec3::ZERO, 80.0, glowing),
        ("bulb", LAMP, lamp, 0.1, glowing),
    ];
    for (name, light, centre, size, paint) in shells {
        let mut bare = court();
        (bare.lights, bare.view.background) = (vec![bare.lights[light].clone()], glam::Vec4::W);
        let cast = ray_cast::cast(&bare);
        let mut draw = |paint: Paint| -> Result<_> {
            let geometry = Geometry::cuboid(Vec3::splat(size));
            let shell = model(&geometry, &paint.material().double_sided());
            let mut stage =
                context.stage(Setup::Default, &bare.shot()?.with_at(shell, Affine3A::from_translation(centre))?)?;
            // On a layer that is not shown, it leaves only its shadow.
            stage.renderer.set_layers(stage.instances[bare.solids.len()], 2)?;
            Ok(stage.draw()?.color)
        };
        outcome.compare(name, cast.off_rims(), &draw(paint)?, &cast.color, Some(&draw(white())?));
    }

    let sunny = court().changed(|world| world.lights = vec![world.lights[SUN].clone()]);
    let mut draw = |paint: Option<Paint>| {
        let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let faces = ways.filter_map(|way| Some(Solid::card(way * 40.0, way, [80.0; 2], paint?)));
        hidden_after(context, &sunny.changed(|world| world.solids.extend(faces)), sunny.solids.len(), |_| Ok(()))
    };
    let (picture, reference, control) = (draw(Some(Paint::unlit([0.5; 3])))?, draw(None)?, draw(Some(white()))?);
    outcome.compare("six-faces", Rule::Edges, &picture, &reference, Some(&control));

    let domed = sunny.changed(|world| world.solids.push(Solid::block(Vec3::ZERO, [80.0; 3], 0.0, white())));
    let kindled = hidden_after(context, &domed, sunny.solids.len(), |stage| {
        let paint = stage.add_material(Material::matte(Vec3::ONE).with_emissive(Vec3::splat(0.1)))?;
        stage.renderer.set_material(stage.instances[sunny.solids.len()], Some(paint))?;
        stage.draw()?;
        Ok(stage.renderer.edit_material(paint, |it| it.emissive = [1.0; 3])?)
    })?;
    outcome.compare("sky-that-brightens", Rule::Edges, &kindled, &reference, Some(&control));

    // Its map of emission leaves it dark, as the shade of a lamp is in the atlas of its bulb.
    let lit = court().changed(|world| world.lights = vec![world.lights[LAMP].clone()]);
    let shaded = lit.changed(|world| world.solids.push(Solid::block(lamp - Vec3::Y * 0.04, [0.1; 3], 0.0, white())));
    let mut draw = |emissive: Vec3, has_map: bool| {
        hidden_after(context, &shaded, lit.solids.len(), |stage| {
            let paint = Material::matte(Vec3::ONE).with_emissive(emissive).with_double_sided(true);
            let (paint, black) = (stage.add_material(paint)?, stage.add_texture(Texture::color(1, 1, vec![0; 4])?)?);
            stage.renderer.set_map(paint, Map::Emissive, has_map.then_some(black))?;
            Ok(stage.renderer.set_material(stage.instances[lit.solids.len()], Some(paint))?)
        })
    };
    let (picture, reference, control) = (draw(Vec3::ONE, true)?, draw(Vec3::ZERO, false)?, draw(Vec3::ONE, false)?);
    outcome.compare("shade", Rule::IDENTICAL, &picture, &reference, Some(&control));

    // Samples move a lamp about within its radius, and so out of a smaller bulb.
    let mut soft = court().changed(|world| (world.view.width, world.view.height, world.view.samples) = (96, 60, 8));
    soft.lights = vec![soft.lights[LAMP].clone().with_radius(0.2)];
    let mut draw = |paint: Option<Paint>| {
        let bulb = paint.map(|paint| Solid::block(lamp, [0.1; 3], 0.0, paint));
        hidden_after(context, &soft.changed(|world| world.solids.extend(bulb)), soft.solids.len(), |_| Ok(()))
    };
    let (picture, reference, control) = (draw(Some(glowing))?, draw(None)?, draw(Some(white()))?);
    outcome.compare("small-bulb", Rule::Within(8), &picture, &reference, Some(&control));
    Ok(outcome)
}

/// The solids past the first `shown` are on a layer that the view leaves out, and so only cast.
fn hidden_after(
    context: &mut Context,
    world: &World,
    shown: usize,
    edit: impl FnOnce(&mut Stage) -> Result<()>,
) -> Result<Bitmap> {
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    stage.instances[shown..].iter().try_for_each(|&it| stage.renderer.set_layers(it, 2))?;
    edit(&mut stage)?;
    Ok(stage.draw()?.color)
}

/// The room is turned at random, with its camera, so that no wall lines up with any texels.
fn thin_walls(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for (seed, (_, camera)) in (0..4).zip(corner_cameras().into_iter().cycle()) {
        let turn = Quat::from_array(noise(16, seed, 0).map(|it| f32::from(it) - 127.5)).normalize();
        let mut world = lamp_in_room(Vec3::ZERO);
        world.solids = room(ROOM, white());
        world.solids.iter_mut().for_each(|wall| wall.place = Affine3A::from_quat(turn) * wall.place);
        world.view.camera = camera;
        (world.view.camera.position, world.view.camera.rotation) = (turn * camera.position, turn * camera.rotation);
        world.lights = vec![Light::sun(Vec3::new(0.6, -0.7, 0.4), 20.0)];
        let mut draw = |world: &World| context.draw(&world.shot()?).map(|frame| frame.color);
        let dark = draw(&world.changed(|world| world.lights.clear()))?;
        outcome.compare(
            &format!("room-{seed}"),
            Rule::STRICT,
            &draw(&world)?,
            &dark,
            Some(&draw(&world.without_shadows())?),
        );
    }
    Ok(outcome)
}

/// For the reference, each light is split in two: the share that gets through casts no shadow, and the rest does.
fn tints(context: &mut Context) -> Result<Outcome> {
    let mut smoke = Material::matte([0.2, 0.9, 0.4]).with_alpha_mode(AlphaMode::Blend);
    smoke.base_color[3] = 0.3;
    let red = Vec3::new(0.9, 0.3, 0.1);
    let glass = layered(Material::matte(red).with_roughness(0.0), |it| it.transmission = 1.0);
    // Glass of the default index reflects 4% of the light that meets it squarely.
    let cases = [
        ("blended", &smoke, 1, Vec3::splat(0.7)),
        ("two-layers", &smoke, 2, Vec3::splat(0.49)),
        ("glass", &glass, 1, red * 0.96),
    ];
    let mut outcome = Outcome::default();
    for (kind, light) in [("sun", Light::sun(WAY, 2.5)), ("lamp", Light::point(WAY * -9.0, 200.0))] {
        for (name, material, layers, through) in cases {
            let world = card_before_wall(Vec3::Z, vec![light.clone()]);
            let split = vec![light.clone().with_color(1.0 - through), unshadowed(light.clone().with_color(through))];
            let cast = ray_cast::cast(&card_before_wall(Vec3::Z, split));
            let mut stage = context.stage(Setup::Default, &world.shot()?)?;
            let solid = stage.draw()?.color;
            let material = stage.add_material(material.clone())?;
            for _ in 1..layers {
                stage.add_instance(stage.models[1], Affine3A::from_translation(WAY * 0.001) * world.solids[1].place)?;
            }
            for index in 1..=layers {
                stage.renderer.set_material(stage.instances[index], Some(material))?;
            }
            outcome.compare(
                &format!("{kind}-{name}"),
                cast.off_rims(),
                &stage.draw()?.color,
                &cast.color,
                Some(&solid),
            );
        }
    }
    Ok(outcome)
}
