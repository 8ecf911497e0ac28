//! What changing the shading mode leaves alone, and the one mode that moves geometry.

use std::collections::HashSet;

use dapple::{Fog, Light, Shading, Sky, rhi::internal::CallSite};
use dapple_fixtures::{Geometry, Material};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    rig::Rig,
    rule::Rule,
    scenes::{
        balls::{self, COLORS, RADIUS},
        booth, model, sized,
    },
    stage::{self, Shot},
};

pub const CASES: &[Case] = &[
    Case(
        "twenty",
        ONCE,
        "The twenty modes differ, repeat exactly and leave the sky alone; one moves geometry.",
        twenty,
    ),
    Case("changes", ONCE, "A thousand changes of mode make no buffer, image or pipeline.", changes),
    Case("wobble", BOTH, "The wobble moves curved surfaces a little, with their shadows, and no flat one.", wobble),
];

/// Coarse balls before a wall that takes their shadows and leaves some sky.
fn balls_and_wall(mode: Shading) -> Result<Shot> {
    let mut shot = balls::shot_of(&Geometry::sphere(RADIUS, 40, 20), COLORS, mode)?;
    shot.lights = vec![sized(Light::sun(Vec3::new(-0.3, -0.15, -1.0), 3.0), 256)];
    (shot.view.sky, shot.view.fog) = (Some(Sky::default()), Some(Fog::new(0.02)));
    let wall = model(&Geometry::grid(5.0, 2.0, 20, 8), &Material::color([0.7, 0.7, 0.6]));
    shot.with_at(wall, Affine3A::from_translation(Vec3::new(0.0, -0.6, -1.5)))
}

fn twenty(context: &mut Context) -> Result<Outcome> {
    let mut shot = balls_and_wall(Shading::Lambert)?;
    (shot.view.width, shot.view.height) = (160, 100);
    let mut stage = context.stage(Setup::Default, &shot)?;
    let mut frames = Vec::new();
    for mode in Shading::MODES.iter().copied().chain([Shading::Lambert]) {
        stage.settings()?.shading = mode;
        frames.push(stage.draw()?);
    }
    let (first, mut outcome) = (&frames[0], Outcome::default());
    outcome.compare("repeat", Rule::IDENTICAL, &frames[20].color, &first.color, Some(&frames[1].color));
    let sheet = |pictures: Vec<Bitmap>| Bitmap::sheet(&pictures.chunks(4).map(<[_]>::to_vec).collect::<Vec<_>>());
    let all = sheet(frames[..20].iter().map(|frame| frame.color.clone()).collect());
    outcome.compare("all", Rule::Shown, &all, &sheet(vec![first.color.clone(); 20]), None);

    let distinct = frames.iter().map(|frame| &frame.color.pixels).collect::<HashSet<_>>().len();
    outcome.measure("different pictures", distinct as f64, Bound::Exactly(20.0));
    let (mut least_sky, mut changed_sky) = (usize::MAX, 0);
    for frame in &frames {
        let is_sky = |&index: &usize| [first, frame].iter().all(|it| it.distances()[index].is_infinite());
        let sky = (0..first.color.pixels.len()).filter(is_sky);
        least_sky = least_sky.min(sky.clone().count());
        changed_sky += sky.filter(|&index| frame.color.pixels[index] != first.color.pixels[index]).count();
    }
    outcome.measure("fewest pixels that are sky in a mode and in S00", least_sky as f64, Bound::MoreThan(1000.0));
    outcome.measure("those that differ, in all modes", changed_sky as f64, Bound::Exactly(0.0));
    let moving =
        Shading::MODES.iter().copied().zip(&frames).filter(|(_, frame)| frame.distances() != first.distances());
    outcome.require("the wobble alone changes depth", moving.map(|(mode, _)| mode).eq([Shading::Wobble]));
    Ok(outcome)
}

fn changes(context: &mut Context) -> Result<Outcome> {
    let options = context.own_options();
    let faults = &options.device.faults;
    let is_wanted = |call: &str| ["Buffer", "Image", "Pipelines"].iter().any(|kind| call.ends_with(kind));
    let makes = |site: &&CallSite| site.call.starts_with("vkCreate") && is_wanted(site.call);
    let made = || faults.take_recorded().iter().filter(makes).count() as f64;
    faults.record(true);
    let mut rig = Rig::showing(&options, &stage::import(booth::glb(0, 8))?)?;
    let before = rig.draw()?;
    let counts = |rig: &mut Rig| rig.renderer.wait().map(|()| faults.outstanding());
    let (held, made_at_first) = (counts(&mut rig)?, made());

    let mut last = before.clone();
    for mode in Shading::MODES.iter().copied().cycle().take(1000) {
        rig.renderer.view_mut(rig.view)?.shading = mode;
        last = rig.draw()?;
    }
    rig.renderer.view_mut(rig.view)?.shading = Shading::Pbr;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &rig.draw()?, &before, &last);

    let now = counts(&mut rig)?;
    for (name, held, now) in [
        ("buffers", held.buffers, now.buffers),
        ("images", held.images, now.images),
        ("pipelines", held.pipelines, now.pipelines),
    ] {
        outcome.measure(format!("{name} before"), held as f64, Bound::MoreThan(0.0));
        outcome.measure(format!("{name} after"), now as f64, Bound::Exactly(held as f64));
    }
    let all = Bound::MoreThan((held.buffers + held.images + held.pipelines) as f64 - 1.0);
    outcome.measure("all three, made up to the first picture", made_at_first, all);
    outcome.measure("made after it", made(), Bound::Exactly(0.0));
    Ok(outcome)
}

fn wobble(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &balls_and_wall(Shading::Lambert)?)?;
    let still = stage.draw()?;
    stage.settings()?.shading = Shading::Wobble;
    let moved = stage.draw()?;
    let plain = stage.add_view(|view| (view.cull, view.shadow_cache) = (false, false))?;
    let mut outcome = Outcome::default();
    outcome.compare(
        "culled-and-cached",
        Rule::IDENTICAL,
        &moved.color,
        &stage.draw_view(plain)?.color,
        Some(&still.color),
    );

    // Where a ball faces the camera, its depth changes by the wave's height.
    let heights = balls::spots().filter(|spot| spot.normal.z > 0.7);
    let heights = heights.map(|spot| (still.distances()[spot.index] - moved.distances()[spot.index]) * spot.normal.z);
    let reach = Bound::Between(0.02, 0.045);
    outcome.measure("highest crest, in diameters", heights.clone().fold(0.0, f32::max) / (2.0 * RADIUS), reach);
    outcome.measure("deepest trough, in diameters", -heights.fold(0.0, f32::min) / (2.0 * RADIUS), reach);

    let on_wall = |&index: &usize| [&still, &moved].iter().all(|it| (5.4..5.6).contains(&it.distances()[index]));
    let wall = (0..still.color.pixels.len()).filter(on_wall);
    let shifted = wall.clone().filter(|&index| still.distances()[index] != moved.distances()[index]).count();
    let reshaded = wall.filter(|&index| still.color.pixels[index] != moved.color.pixels[index]).count();
    outcome.measure("pixels of the flat wall that move", shifted as f64, Bound::Exactly(0.0));
    outcome.measure("those whose shadow changes", reshaded as f64, Bound::MoreThan(64.0));
    Ok(outcome)
}
