//! Adding, moving and removing things, against a ray cast of the result and against the ledger.

use dapple::{Camera, InstanceId, LedgerReport, Light, rhi::Category};
use glam::{Affine3A, Vec3};

use crate::{
    Bound, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE, materials::alpha_masks::letter},
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::{
        sized,
        solids::{BENCH, LAMP, Paint, SPOT, SUN, Solid, TOWER, World, coarse_court, court},
    },
    stage::{Stage, import},
};

pub const CASES: &[Case] = &[
    Case("instances-and-lights", BOTH, "An edited scene is drawn as if it had been built that way.", edited),
    Case("many-instances", ONCE, "Hundreds of instances come and go in each other's places.", many_instances),
    Case("batch", ONCE, "A batch of moves is those moves in order, or none if one is refused.", batch),
    Case("views", ONCE, "Views of one scene keep their own pictures.", views),
    Case("ledger", ONCE, "Removing what was added gives its memory back.", ledger),
];

fn edited(context: &mut Context) -> Result<Outcome> {
    let mut world = court().changed(|world| _ = world.lights.remove(SUN));
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let before = stage.draw()?.color;

    let twin = Solid {
        place: Affine3A::from_translation(Vec3::new(-2.2, 0.0, 0.6)) * world.solids[BENCH].place,
        ..world.solids[BENCH]
    };
    stage.add_instance(stage.models[BENCH], twin.place)?;
    world.solids.push(twin);
    world.solids[BENCH].place.translation.z += 0.6;
    stage.renderer.set_transform(stage.instances[BENCH], world.solids[BENCH].place)?;
    stage.renderer.remove_instance(stage.instances[TOWER])?;
    stage.renderer.remove_model(stage.models[TOWER])?;
    world.solids[TOWER] = Solid::block([-0.9, 0.3, -0.6], [0.8, 0.6, 0.4], -0.4, Paint::matte([0.9, 0.8, 0.2]));
    stage.add(world.shot()?.models[TOWER].0.clone(), world.solids[TOWER].place)?;

    let (lamp, spot) = (LAMP - 1, SPOT - 1);
    world.lights[lamp].position += Vec3::new(0.3, 0.2, -0.4);
    stage.light(lamp)?.position = world.lights[lamp].position;
    stage.renderer.remove_light(stage.lights[spot])?;
    world.lights[spot] = court().lights[SUN].clone();
    stage.add_light(world.lights[spot].clone())?;

    let cast = ray_cast::cast(&world);
    Ok(Outcome::of(cast.off_rims(), &stage.draw()?.color, &cast.color, &before))
}

/// The reference is a scene that was given only the survivors.
fn many_instances(context: &mut Context) -> Result<Outcome> {
    let place = |index: usize| {
        let spot = Vec3::new((index % 25) as f32 - 12.0, 0.5, (index / 25) as f32 - 8.0) * 0.2;
        Affine3A::from_translation(spot) * Affine3A::from_scale(Vec3::splat(0.12))
    };
    let shot = coarse_court().changed(|world| world.lights.truncate(1)).shot()?;
    let reference = {
        let mut stage = context.stage(Setup::Default, &shot)?;
        for index in (0..400).filter(|index| index % 3 == 0 || *index >= 300) {
            stage.add_instance(stage.models[if index < 300 { TOWER } else { BENCH }], place(index))?;
        }
        stage.draw()?.color
    };
    let mut stage = context.stage(Setup::Default, &shot)?;
    stage.draw()?;
    let first =
        (0..300).map(|index| stage.add_instance(stage.models[TOWER], place(index))).collect::<Result<Vec<_>>>()?;
    let control = stage.draw()?.color;
    for (_, &instance) in first.iter().enumerate().filter(|(index, _)| index % 3 != 0) {
        stage.renderer.remove_instance(instance)?;
    }
    for index in 300..400 {
        stage.add_instance(stage.models[BENCH], place(index))?;
    }
    Ok(Outcome::of(Rule::Edges, &stage.draw()?.color, &reference, &control))
}

/// One instance is moved twice, and one is mirrored.
fn batch(context: &mut Context) -> Result<Outcome> {
    let world = coarse_court();
    let shifted = |solid: usize, x: f32| Affine3A::from_translation(Vec3::X * x) * world.solids[solid].place;
    let mirrored = shifted(BENCH, -0.5) * Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let moves = [(TOWER, shifted(TOWER, 2.0)), (BENCH, mirrored), (TOWER, shifted(TOWER, -0.7))];
    let moved = world.changed(|world| moves.iter().for_each(|&(solid, place)| world.solids[solid].place = place));
    let reference = context.draw(&moved.shot()?)?.color;

    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let before = stage.draw()?.color;
    let moves = moves.map(|(solid, place)| (stage.instances[solid], place));
    let mut outcome = Outcome::default();
    let stale = (InstanceId::default(), Affine3A::IDENTITY);
    for (name, bad) in [("a stale handle", stale), ("a matrix that is not finite", (moves[0].0, Affine3A::NAN))] {
        let is_refused = stage.renderer.set_transforms(&[&moves[..], &[bad]].concat()).is_err();
        outcome.require(format!("a batch that ends with {name} is refused"), is_refused);
    }
    outcome.compare("refused", Rule::IDENTICAL, &stage.draw()?.color, &before, Some(&reference));
    stage.renderer.set_transforms(&moves)?;
    outcome.compare("moved", Rule::IDENTICAL, &stage.draw()?.color, &reference, Some(&before));
    Ok(outcome)
}

/// Both are rendered before either is read, and the first is read after the second has gone.
fn views(context: &mut Context) -> Result<Outcome> {
    let first = coarse_court();
    let camera = Camera::look_at(Vec3::new(-3.0, 3.0, 3.0), Vec3::ZERO, 0.8);
    let second = first.changed(|world| world.view.camera = camera);
    let mut alone = |world: &World| context.draw(&world.shot()?).map(|frame| frame.color);
    let references = [alone(&first)?, alone(&second)?];

    let mut stage = context.stage(Setup::Default, &first.shot()?)?;
    let views = [stage.views[0], stage.add_view(|view| view.camera = camera)?];
    views.iter().try_for_each(|&view| stage.renderer.render(view))?;
    let mut outcome = Outcome::default();
    for (name, index) in [("second", 1), ("first", 0)] {
        let picture = stage.renderer.read_picture(views[index])?.into();
        stage.renderer.remove_view(views[index])?;
        outcome.compare(name, Rule::IDENTICAL, &picture, &references[index], Some(&references[1 - index]));
    }
    Ok(outcome)
}

/// Adds one of everything, draws it, and removes it. Returns the ledger at its fullest, and at the end.
fn come_and_go(stage: &mut Stage) -> Result<[LedgerReport; 2]> {
    let model = stage.renderer.add_model(import(letter().model())?)?;
    let mut material = stage.renderer.model(model)?.materials[0].clone();
    material.alpha_mode = dapple::AlphaMode::Opaque;
    let material = stage.renderer.add_material(material, Some(model))?;
    let instance = stage.renderer.add_instance(model, Affine3A::from_translation(Vec3::Y))?;
    stage.renderer.set_material(instance, Some(material))?;
    let light = stage.renderer.add_light(sized(Light::point(Vec3::ONE * 2.0, 5.0), 128))?;
    let settings = stage.settings()?.clone();
    let view = stage.renderer.add_view(settings);
    stage.draw_view(view)?;
    let fullest = stage.renderer.ledger();

    stage.renderer.remove_view(view)?;
    stage.renderer.remove_light(light)?;
    stage.renderer.remove_instance(instance)?;
    stage.renderer.remove_material(material)?;
    stage.renderer.remove_model(model)?;
    Ok([fullest, settled(stage)?])
}

fn settled(stage: &mut Stage) -> Result<LedgerReport> {
    stage.draw()?;
    stage.renderer.wait()?;
    Ok(stage.renderer.ledger())
}

/// Tables and work lists may keep the room that they grew to, but must not grow again for the same work.
fn ledger(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &coarse_court().shot()?)?;
    let (picture, before) = (stage.draw()?.color, settled(&mut stage)?);
    let [fullest, after] = come_and_go(&mut stage)?;
    let mut outcome = Outcome::default();
    for category in [Category::Geometry, Category::Textures, Category::Targets, Category::Shadows] {
        let bytes = |report: &LedgerReport| report.by_category[category as usize].1 as f64;
        let name = category.name();
        outcome.measure(format!("bytes of {name} added"), bytes(&fullest) - bytes(&before), Bound::MoreThan(0.0));
        outcome.measure(format!("bytes of {name} left over"), bytes(&after) - bytes(&before), Bound::Exactly(0.0));
    }
    come_and_go(&mut stage)?;
    let [_, last] = come_and_go(&mut stage)?;
    outcome.measure("live bytes gained in two more rounds", last.live as f64 - after.live as f64, Bound::Exactly(0.0));
    outcome.measure("bytes still retiring", last.retiring as f64, Bound::Exactly(0.0));
    outcome.compare("afterwards", Rule::IDENTICAL, &stage.draw()?.color, &picture, None);
    Ok(outcome)
}
