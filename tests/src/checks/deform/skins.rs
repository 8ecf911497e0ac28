//! Skins and morph targets against the CPU's own computation of them.

use dapple::{Camera, Light, Material, Pose, Shading, View, rhi::Category};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EVERY_PATH, ONCE, WITH_SPLIT, post::taa},
    context::Setup,
    rule::Rule,
    scenes::{
        custom::probe,
        sized,
        solids::{Paint, Solid, World},
        worm::{self, CUBIC, LINEAR, Moment, STEP},
    },
    stage::{self, Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case(
        "poses",
        EVERY_PATH,
        "Each instance's skin and morph targets, and their shadows, are as the CPU computes.",
        poses,
    ),
    Case(
        "moving",
        WITH_SPLIT,
        "Kept shadows and culling change nothing while poses change, and rest needs no memory.",
        moving,
    ),
    Case("displaced", ONCE, "A custom material displaces the posed vertices.", displaced),
    Case("taa", ONCE, "History follows a skin as it moves.", under_taa),
];

/// One for each worm: every kind of channel, before the first key and after the last, and blends of two and of four.
const POSES: [&[Moment]; 6] = [
    &[(LINEAR, 0.3, 1.0)],
    &[(CUBIC, 1.2, 1.0)],
    &[(STEP, 0.7, 1.0)],
    &[(LINEAR, 1.1, 1.0), (STEP, 0.1, 0.4)],
    &[(CUBIC, 0.2, 1.0), (LINEAR, 9.0, 0.5), (STEP, 2.0, 0.3), (CUBIC, -1.0, 0.2)],
    &[],
];

/// The second is mirrored.
pub fn place(index: usize) -> Affine3A {
    let scale = Affine3A::from_scale(Vec3::new(if index == 1 { -1.0 } else { 1.0 }, 1.0, 1.0));
    Affine3A::from_translation(Vec3::new(index as f32 * 0.8 - 2.0, 0.1, (index % 2) as f32 * 0.6 - 0.3)) * scale
}

/// A floor under a spot.
pub fn setting() -> Result<Shot> {
    let mut view = stage::view(Camera::look_at(Vec3::new(0.3, 2.6, 4.2), Vec3::Y * 0.4, 0.7));
    // The references are meshes of their own, which would be simplified in other ways.
    (view.ambient, view.lod) = (Vec3::splat(0.1), 0.0);
    let spot = Light::spot(Vec3::new(-1.5, 5.0, 3.0), Vec3::new(1.5, -5.0, -3.0), 80.0, 0.6, 0.7);
    let solids = vec![Solid::card(Vec3::ZERO, Vec3::Y, [200.0; 2], Paint::matte([0.7; 3]))];
    World { solids, lights: vec![sized(spot, 512)], view }.shot()
}

/// The floor is instance 0, and the worms share one model.
fn gather<'a>(context: &'a mut Context, setting: &Shot, poses: &[&[Moment]]) -> Result<Stage<'a>> {
    let mut stage = context.stage(Setup::Default, &setting.clone().with_at(worm::glb(), place(0))?)?;
    (1..poses.len()).try_for_each(|index| stage.add_instance(stage.models[1], place(index)).map(drop))?;
    strike(&mut stage, poses)?;
    Ok(stage)
}

fn strike(stage: &mut Stage, poses: &[&[Moment]]) -> Result<()> {
    for (&instance, moments) in stage.instances[1..].iter().zip(poses) {
        stage.renderer.set_pose(instance, (!moments.is_empty()).then(|| worm::pose(moments)))?;
    }
    Ok(())
}

fn frozen(context: &mut Context, poses: &[&[Moment]]) -> Result<Bitmap> {
    let add = |shot: Shot, (index, moments): (usize, &&[Moment])| {
        shot.with_at(worm::frozen_glb(moments, Vec3::ZERO), place(index))
    };
    Ok(context.draw(&poses.iter().enumerate().try_fold(setting()?, add)?)?.color)
}

fn poses(context: &mut Context) -> Result<Outcome> {
    let reference = frozen(context, &POSES)?;
    let mut stage = gather(context, &setting()?, &POSES)?;
    let picture = stage.draw()?.color;
    let mut outcome = Outcome::default();
    outcome.compare(
        "color",
        Rule::Edges,
        &picture,
        &reference,
        Some(&stage.draw_changed(|it| it.shadows = false)?.color),
    );

    stage.renderer.set_visible(stage.instances[0], false)?;
    let bounds = stage.renderer.bounds().ok_or(crate::Error::Missing("bounds"))?;
    let placed = |(index, moments): (usize, &[Moment])| {
        worm::frozen(moments, Vec3::ZERO).positions.into_iter().map(move |it| place(index).transform_point3(it))
    };
    let (min, max) = POSES
        .into_iter()
        .enumerate()
        .flat_map(placed)
        .fold((Vec3::MAX, Vec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
    outcome.measure(
        "the least room that the scene's bounds leave",
        (min - bounds.min).min(bounds.max - max).min_element(),
        Bound::MoreThan(-1e-4),
    );

    stage.renderer.set_visible(stage.instances[0], true)?;
    strike(&mut stage, &[&[][..]; 6])?;
    let at_rest = stage.draw()?.color;
    drop(stage);
    outcome.compare("at-rest", Rule::Edges, &at_rest, &frozen(context, &[&[][..]; 6])?, Some(&picture));
    Ok(outcome)
}

/// Worms change clips, rest, and come and go. The view is close, so that they swing in and out of it.
fn dance(context: &mut Context, takes_shortcuts: bool) -> Result<(Vec<Bitmap>, [f64; 2])> {
    let mut setting = setting()?;
    setting.view.camera = Camera::look_at(Vec3::new(-0.7, 2.5, 1.5), Vec3::new(-0.7, 1.0, 0.0), 0.5);
    (setting.view.width, setting.view.height) = (120, 150);
    (setting.view.cull, setting.view.shadow_cache) = (takes_shortcuts, takes_shortcuts);
    let mut stage = gather(context, &setting, &[&[][..]; 4])?;
    let (mut pictures, before) = (vec![stage.draw()?.color], stage.bytes_of(Category::Geometry));
    for frame in 0..8u8 {
        if frame == 4 {
            stage.renderer.remove_instance(stage.instances[1])?;
            stage.instances[1] = stage.renderer.add_instance(stage.models[1], place(1))?;
        }
        let time = f32::from(frame) * 0.25;
        let (own, blend) = ([(usize::from(frame / 3), time, 1.0)], [(CUBIC, time, 1.0), (LINEAR, 1.0, time / 2.0)]);
        strike(&mut stage, &[&own, if frame < 6 { &blend } else { &[] }, if frame > 2 { &own } else { &[] }, &blend])?;
        pictures.push(stage.draw()?.color);
    }
    strike(&mut stage, &[&[][..]; 4])?;
    pictures.push(stage.draw()?.color);
    Ok((pictures, [before, stage.bytes_of(Category::Geometry)]))
}

fn moving(context: &mut Context) -> Result<Outcome> {
    let ((quick, [before, after]), (mut plain, _)) = (dance(context, true)?, dance(context, false)?);
    let sheet = |pictures: &[Bitmap]| Bitmap::sheet(&pictures.chunks(5).map(<[_]>::to_vec).collect::<Vec<_>>());
    let reference = sheet(&plain);
    plain.rotate_right(1);
    let mut outcome = Outcome::of(Rule::IDENTICAL, &sheet(&quick), &reference, &sheet(&plain));
    outcome.measure("bytes left once all are at rest", after - before, Bound::Exactly(0.0));
    Ok(outcome)
}

fn displaced(context: &mut Context) -> Result<Outcome> {
    let shift = Vec3::new(0.3, 0.4, 0.0);
    let reference = context.draw(&setting()?.with_at(worm::frozen_glb(POSES[1], shift), place(0))?)?.color;
    let mut stage = gather(context, &setting()?, &[&[]])?;
    stage.dress(1, probe(Material::matte(worm::COLOR))?, &[("shift", shift.into())])?;
    stage.draw()?;
    strike(&mut stage, &POSES[..1])?;
    let earlier = stage.draw()?.color;
    strike(&mut stage, &POSES[1..2])?;
    Ok(Outcome::of(Rule::Edges, &stage.draw()?.color, &reference, &earlier))
}

/// In the control, two worms take turns, so that neither was there a frame before.
fn under_taa(context: &mut Context) -> Result<Outcome> {
    let mut view = View::new(157, 99, Camera::look_at(Vec3::new(-2.0, 0.7, 2.0), Vec3::new(-2.0, 0.7, 0.0), 0.7));
    (view.taa, view.shadows, view.shading) = (true, false, Shading::Normals);
    let mut stage = context.stage(Setup::Default, &Shot::new(view).with_at(worm::glb(), place(0))?)?;
    stage.add_instance(stage.models[0], place(0))?;
    let swung = |frame: u8| Pose::new(LINEAR, 0.6 + 0.04 * f32::from(frame));
    let mut swing = |takes_turns: bool| -> Result<Bitmap> {
        stage.renderer.reset_history(stage.views[0])?;
        for frame in 0..12u8 {
            for (turn, &instance) in (0..).zip(&stage.instances) {
                stage.renderer.set_visible(instance, turn == if takes_turns { frame % 2 } else { 0 })?;
                stage.renderer.set_pose(instance, Some(swung(frame)))?;
            }
            stage.renderer.render(stage.views[0])?;
        }
        Ok(stage.renderer.read_picture(stage.views[0])?.into())
    };
    let (smeared, picture) = (swing(true)?, swing(false)?);
    let moving = stage.bytes_of(Category::Targets);
    stage.renderer.render(stage.views[0])?;
    let freed = moving - stage.bytes_of(Category::Targets);
    let (expected, aliased) =
        (stage.draw_changed(taa::averaged)?.color, stage.draw_changed(|it| it.taa = false)?.color);
    let mut outcome = Outcome::of(Rule::Shown, &picture, &expected, &smeared);
    let share = |picture| taa::error(picture, &expected) / taa::error(&aliased, &expected);
    outcome.measure("error in motion, as a share of one sample's", share(&picture), Bound::AtMost(0.75));
    outcome.measure(
        "and as a share of that without motion vectors",
        share(&picture) / share(&smeared),
        Bound::AtMost(0.75),
    );

    // One worm's body, and nothing of its bead, which moves as a whole.
    let skinned = stage.renderer.model(stage.models[0])?.primitives.iter().filter(|it| it.deformation.is_some());
    let positions = skinned.map(|it| size_of::<Vec3>() * it.drawn_vertex_count()).sum::<usize>() as f64;
    let of_one_worm = Bound::Between(positions, positions + 16.0);
    outcome.measure("bytes of earlier vertices that standing still frees", freed, of_one_worm);

    // A worm that has just been shown has no more of a past than one that has just been added.
    stage.instances.iter().try_for_each(|&instance| stage.renderer.set_visible(instance, false))?;
    stage.renderer.reset_history(stage.views[0])?;
    for frame in 0..12 {
        let newcomer = stage.renderer.add_instance(stage.models[0], place(0))?;
        stage.renderer.set_pose(newcomer, Some(swung(frame)))?;
        stage.renderer.render(stage.views[0])?;
        stage.renderer.remove_instance(newcomer)?;
    }
    let of_newcomers = stage.renderer.read_picture(stage.views[0])?.into();
    outcome.compare("shown-again", Rule::IDENTICAL, &smeared, &of_newcomers, Some(&picture));
    Ok(outcome)
}
