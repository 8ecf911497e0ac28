//! Immediate draws and frames of several views, against a ray cast and against instances; and loading on other threads.

use std::thread;

use dapple::{Camera, Draw, Error, Pose};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::ray_cast,
    rig::Rig,
    rule::Rule,
    scenes::{
        booth,
        solids::{AWNING, BENCH, FLOOR, TOWER, World, coarse_court, court},
    },
    stage::{Stage, import},
};

pub const CASES: &[Case] = &[
    Case("one-frame", ONCE, "Draws are in every view of their frame, with shadows, and gone in the next.", one_frame),
    Case("repeated", ONCE, "The same draws again take no memory and redraw no shadow map.", repeated),
    Case("changed", ONCE, "Draws that change between frames look as instances with those settings do.", changed),
];

pub const WITH_OWN_DEVICES: &[Case] = &[
    Case("draws", ONCE, "Immediate draws are the same after a loss, before and after they are read.", lost),
    Case("threads", ONCE, "A model is imported on one thread while a renderer draws on another.", threads),
];

/// Leaves only the floor as an instance, and gives the rest as draws.
fn as_draws(stage: &mut Stage, world: &World) -> Result<Vec<Draw>> {
    let draw = |index: usize| {
        stage.renderer.remove_instance(stage.instances[index])?;
        Ok(Draw::new(stage.models[index], world.solids[index].place))
    };
    [TOWER, BENCH, AWNING].into_iter().map(draw).collect()
}

fn show(stage: &mut Stage, draws: &[Draw]) -> Result<Bitmap> {
    stage.renderer.render_frame(&stage.views, draws)?;
    Ok(stage.read(stage.views[0])?.color)
}

fn one_frame(context: &mut Context) -> Result<Outcome> {
    let camera = Camera::look_at(Vec3::new(-3.0, 4.5, 3.0), Vec3::ZERO, 0.62);
    let worlds = [court(), court().changed(|world| world.view.camera = camera)];
    let mut stage = context.stage(Setup::Default, &court().shot()?)?;
    let draws = as_draws(&mut stage, &court())?;
    stage.add_view(|view| view.camera = camera)?;
    let bare = show(&mut stage, &[])?;

    let mut outcome = Outcome::default();
    show(&mut stage, &draws)?;
    for (index, name) in ["first-view", "second-view"].into_iter().enumerate() {
        let (cast, picture) = (ray_cast::cast(&worlds[index]), stage.read(stage.views[index])?.color);
        outcome.compare(name, cast.off_rims(), &picture, &cast.color, Some(&bare));
    }
    outcome.compare("next-frame", Rule::IDENTICAL, &stage.draw()?.color, &bare, None);

    let drawn = show(&mut stage, &draws)?;
    let refused = show(&mut stage, &[Draw::new(draws[0].model, Affine3A::NAN)]).is_err();
    outcome.require("a draw that is not finite is refused", refused);
    outcome.compare("after-a-refusal", Rule::IDENTICAL, &stage.read(stage.views[0])?.color, &drawn, None);
    outcome.require("a past draw does not hold its model", stage.renderer.remove_model(draws[0].model).is_ok());
    let stale = stage.renderer.render_frame(&stage.views, &draws);
    outcome.require("a draw of a removed model is refused", matches!(stale, Err(Error::Removed("model"))));
    Ok(outcome)
}

fn repeated(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &coarse_court().shot()?)?;
    let retained = stage.draw()?.color;
    let mut draws = as_draws(&mut stage, &coarse_court())?;
    let mut frame = |draws: &[Draw]| -> Result<_> {
        let picture = show(&mut stage, draws)?;
        let maps = stage.renderer.read_statistics(stage.views[0])?.shadow_views_drawn;
        stage.renderer.wait()?;
        Ok((picture, maps, stage.renderer.ledger().live as f64))
    };
    // A map that was drawn in part is drawn whole once it has been still.
    (0..3).try_for_each(|_| frame(&draws).map(drop))?;
    let (_, _, bytes) = frame(&draws)?;
    draws.reverse();
    let (picture, maps, later_bytes) = frame(&draws)?;
    draws[1].world_from_model.translation.z += 0.3;
    let (moved, maps_after_a_move, _) = frame(&draws)?;

    let mut outcome = Outcome::of(Rule::Edges, &picture, &retained, &moved);
    outcome.measure("shadow maps drawn for the same draws in another order", maps, Bound::Exactly(0.0));
    outcome.measure("shadow maps drawn after a move", maps_after_a_move, Bound::MoreThan(0.0));
    outcome.measure("live bytes gained", later_bytes - bytes, Bound::Exactly(0.0));
    Ok(outcome)
}

fn changed(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &coarse_court().shot()?)?;
    let grey = stage.renderer.model_materials(stage.models[FLOOR])?[0];
    let (place, pose) = (Affine3A::from_translation(Vec3::new(-1.0, 0.8, -1.0)), Pose::new(0, 0.7));
    let twin = Affine3A::from_translation(Vec3::new(0.7, 0.0, 1.0)) * coarse_court().solids[TOWER].place;
    let booth = stage.add(import(booth::glb(0, 8))?, place)?;
    stage.renderer.set_pose(booth, Some(pose))?;
    stage.renderer.set_visible(stage.instances[AWNING], false)?;
    stage.renderer.set_material(stage.instances[BENCH], Some(grey))?;
    stage.renderer.set_casts_shadows(stage.instances[TOWER], false)?;
    let second_tower = stage.add_instance(stage.models[TOWER], twin)?;
    let retained = stage.draw()?.color;

    [booth, second_tower].into_iter().try_for_each(|instance| stage.renderer.remove_instance(instance))?;
    let (plain, booth) = (as_draws(&mut stage, &coarse_court())?, Draw::new(stage.models[AWNING + 1], place));
    let before = show(&mut stage, &[&plain[..], &[booth]].concat())?;
    let mut tower = plain[0];
    tower.casts_shadows = false;
    let draws = [booth.with_pose(pose), tower, plain[1].with_material(grey), Draw::new(tower.model, twin)];
    Ok(Outcome::of(Rule::Edges, &show(&mut stage, &draws)?, &retained, &before))
}

fn lost(context: &mut Context) -> Result<Outcome> {
    let mut rig = Rig::open(&context.own_options(), booth::view())?;
    let model = rig.renderer.add_model(import(booth::glb(0, 8))?)?;
    let draws = [Draw::new(model, Affine3A::IDENTITY).with_pose(Pose::new(0, 0.2))];
    rig.renderer.render_frame(&[rig.view], &draws)?;
    let before = rig.read()?;
    rig.renderer.lose_device();
    let read_again = rig.read()?;
    rig.renderer.render_frame(&[rig.view], &draws)?;
    let drawn_again = rig.read()?;

    let mut outcome = Outcome::of(Rule::IDENTICAL, &read_again, &before, &rig.draw()?);
    outcome.compare("next-frame", Rule::IDENTICAL, &drawn_again, &before, None);
    outcome.require("the device was lost and recovered once", rig.story() == "LR");
    Ok(outcome)
}

fn threads(context: &mut Context) -> Result<Outcome> {
    let mut options = context.own_options();
    options.capacities.upload_bytes = 1024;
    let mut rig = Rig::open(&options, booth::view())?;
    let empty = rig.draw()?;

    let loader = thread::spawn(|| import(booth::glb(1, 16)));
    let drawer = thread::spawn(move || -> Result<_> {
        while !loader.is_finished() {
            rig.draw()?;
        }
        let artifact = loader.join().map_err(|_| crate::Error::Wrong("the loading thread panicked"))??;
        let model = rig.renderer.begin_add_model("booth", artifact.clone())?;
        let instance = rig.renderer.add_instance(model, Affine3A::IDENTITY)?;
        let frames = rig.draw_until_uploaded()?;
        Ok((rig, artifact, instance, frames))
    });
    let (mut rig, artifact, instance, frames) =
        drawer.join().map_err(|_| crate::Error::Wrong("the drawing thread panicked"))??;

    let loaded = rig.draw()?;
    rig.renderer.remove_instance(instance)?;
    rig.show(&artifact)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &loaded, &rig.draw()?, &empty);
    outcome.measure("frames drawn during the upload", frames.len() as f64, Bound::MoreThan(1.0));
    outcome.require("one event told of the upload's end", rig.story() == "U");
    Ok(outcome)
}
