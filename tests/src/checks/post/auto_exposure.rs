//! Metered exposure, against the same choice made from every pixel of a picture.

use dapple::{AutoExposure, Light, Material, Renderer, ViewId};
use glam::Vec3;

use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    rig::Rig,
    rule::Rule,
    scenes::{booth, head_on, layered, sheet, unshadowed},
    stage::{Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("at-once", EXTREMES, "Any strength of light gives one picture, whose middle tones are middle grey.", at_once),
    Case("highlight", ONCE, "A pool of light in the dark is not burnt out for the dark's sake.", highlight),
    Case("adapting", ONCE, "An eye adapts at its stated pace, whatever the device's, and comes to rest.", adapting),
];

pub const WITH_OWN_DEVICES: &[Case] = &[Case("exposure", ONCE, "An adapted exposure outlives a loss.", recovery)];

/// The histogram's bins are 3% either side of their middle.
const AS_METERED: Bound = Bound::Between(0.97, 1.03);

/// A light card and a dark one, with the background showing around them.
fn cards(light: Light) -> Result<Shot> {
    let paper = |albedo: f32| layered(Material::matte([0.5 * albedo, albedo, 0.7 * albedo]), |it| it.specular = 0.0);
    let mut shot = Shot::new(head_on()).lit_by([unshadowed(light)]);
    shot.view.background = glam::Vec4::ZERO;
    (shot.with_mesh(sheet(2.0, 2.4).translated([-1.0, 0.0, 0.0]), paper(0.8)))?
        .with_mesh(sheet(1.4, 2.4).translated([0.7, 0.0, 0.0]), paper(0.1))
}

fn lamp(candela: f32) -> Light {
    Light::point(Vec3::new(0.3, 0.2, 1.5), candela)
}

/// The largest channel of each pixel that shows a surface, from the darkest.
fn sorted_tones(stage: &mut Stage) -> Result<Vec<f32>> {
    let pixels = stage.renderer.read_linear(stage.views[0])?.pixels;
    let mut tones: Vec<_> =
        pixels.iter().filter(|it| it[3] > 0.0).map(|it| Vec3::from_slice(it).max_element()).collect();
    tones.sort_by(f32::total_cmp);
    Ok(tones)
}

fn at_once(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &cards(lamp(4.0))?)?;
    let (view, control) = (stage.views[0], stage.draw()?.color);
    let tones = sorted_tones(&mut stage)?;
    let middle = &tones[tones.len() / 10..tones.len() * 9 / 10];
    let mean_stops = middle.iter().map(|&tone| f64::from(tone).log2()).sum::<f64>() / middle.len() as f64;
    let right = 0.18 / mean_stops.exp2() as f32;
    let reference = stage.draw_changed(|view| view.exposure = right)?.color;

    let mut outcome = Outcome::default();
    stage.settings()?.auto_exposure = Some(AutoExposure::at_once());
    // The second is past what a half float holds, and the third would be black under the second's exposure.
    for (name, strength) in [("lamp", 1.0), ("blinding", 3e7), ("faint", 1e-5)] {
        stage.light(0)?.intensity = 4.0 * strength;
        outcome.compare(name, Rule::STRICT, &stage.draw()?.color, &reference, Some(&control));
        outcome.measure(
            format!("{name}: exposure over the right one"),
            stage.renderer.exposure(view)? * strength / right,
            AS_METERED,
        );
    }
    let metered = stage.renderer.exposure(view)?;
    stage.settings()?.exposure = 2.0;
    stage.draw()?;
    outcome.measure(
        "what the view's own exposure of 2 makes of it",
        stage.renderer.exposure(view)? / metered,
        Bound::Exactly(2.0),
    );
    stage.settings()?.auto_exposure = Some(AutoExposure::at_once().within(0.5, 8.0));
    stage.draw()?;
    outcome.measure(
        "the exposure, when at most 8 may be metered",
        stage.renderer.exposure(view)?,
        Bound::Exactly(16.0),
    );
    Ok(outcome)
}

fn highlight(context: &mut Context) -> Result<Outcome> {
    let mut shot = cards(Light::spot(Vec3::new(-1.0, 0.0, 2.0), Vec3::NEG_Z, 5e4, 0.2, 0.25))?;
    (shot.view.ambient, shot.view.auto_exposure) = (Vec3::splat(0.08), Some(AutoExposure::at_once()));
    let mut stage = context.stage(Setup::Default, &shot)?;
    stage.draw()?;
    let (tones, mut outcome) = (sorted_tones(&mut stage)?, Outcome::default());
    outcome.measure("the 98th percentile, over 2", tones[tones.len() * 98 / 100] / 2.0, Bound::Between(0.96, 1.04));

    let exposure = stage.renderer.exposure(stage.views[0])?;
    let burnt = tones.iter().filter(|&&tone| tone / exposure > 4.0).count() as f32 / tones.len() as f32;
    let metered = stage.renderer.meter(stage.views[0])?.share_above(4.0);
    outcome.measure("the share that is metered above 4, over the true one", metered / burnt, AS_METERED);
    Ok(outcome)
}

/// In stops, for each of some frames.
fn exposures(renderer: &mut Renderer, view: ViewId, frames: usize, waits: bool) -> Result<Vec<f32>> {
    let next = |_| {
        renderer.render(view)?;
        waits.then(|| renderer.wait()).transpose()?;
        Ok(renderer.exposure(view)?.log2())
    };
    (0..frames).map(next).collect()
}

fn adapting(context: &mut Context) -> Result<Outcome> {
    const STOPS: f32 = 6.0;
    /// A picture's metering is first used this many frames later.
    const LAG: usize = 3;
    let mut settings = AutoExposure::adapting(0.4);
    settings.frame_seconds = 0.1;
    let mut shot = cards(lamp(4.0))?;
    (shot.view.width, shot.view.height, shot.view.taa, shot.view.auto_exposure) = (96, 60, true, Some(settings));
    let mut run = |waits: bool| -> Result<[Vec<f32>; 4]> {
        let mut stage = context.stage(Setup::Default, &shot)?;
        let view = stage.views[0];
        let mut after = |candela: f32, frames: usize, cuts: bool| {
            stage.light(0)?.intensity = candela;
            cuts.then(|| stage.renderer.reset_history(view)).transpose()?;
            exposures(stage.renderer, view, frames, waits)
        };
        let bright = 4.0 * STOPS.exp2();
        Ok([after(4.0, 6, false)?, after(bright, 60, false)?, after(4.0, LAG + 12, false)?, after(bright, 1, true)?])
    };
    let (hurried, patient) = (run(false)?, run(true)?);
    let [still, darkening, brightening, cut] = &hurried;
    let (gone, mut outcome) = (|stops: f32| (still[0] - stops) / STOPS, Outcome::default());
    let is_steady = |stops: &[f32]| stops.iter().all(|&it| it == stops[0]);
    outcome.require("it is the same whether or not each frame is waited for", hurried == patient);
    outcome.require(
        "it rests at first, and until the change has been metered",
        is_steady(&[&still[..], &darkening[..LAG]].concat()),
    );
    let one_time_constant = Bound::Between(0.61, 0.65);
    outcome.measure("the way gone after 0.4 s of darkening", gone(darkening[LAG + 3]), one_time_constant);
    outcome.measure("the way gone in the end", gone(darkening[59]), Bound::Between(0.98, 1.0));
    outcome.require("it comes to rest under jitter", is_steady(&darkening[45..]));
    outcome.measure("the way back after 1.2 s of brightening", 1.0 - gone(brightening[LAG + 11]), one_time_constant);
    outcome.measure("the way gone at a cut", gone(cut[0]), Bound::Between(0.995, 1.005));

    // Thirty stops down, nothing is left in a half float.
    shot.view.auto_exposure = Some(AutoExposure::adapting(0.005));
    shot.lights[0].intensity *= 30f32.exp2();
    let mut stage = context.stage(Setup::Default, &shot)?;
    stage.draw()?;
    stage.light(0)?.intensity = 4.0;
    let after_black = exposures(stage.renderer, stage.views[0], 30, false)?;
    outcome.measure(
        "stops from the right exposure after a fall into black",
        after_black[29] - still[0],
        Bound::Between(-0.1, 0.1),
    );
    Ok(outcome)
}

/// It rests a little short of its goal, so metering afresh would give another picture.
fn recovery(context: &mut Context) -> Result<Outcome> {
    let [model, _] = booth::old_and_new()?;
    let mut rig = Rig::showing(&context.own_options(), &model)?;
    rig.renderer.view_mut(rig.view)?.auto_exposure = Some(AutoExposure::adapting(0.01));
    rig.render()?;
    rig.renderer.light_mut(rig.light)?.intensity *= 50.0;
    exposures(&mut rig.renderer, rig.view, 20, false)?;
    let before = rig.read()?;
    rig.renderer.lose_device();
    let (read_again, after) = (rig.read()?, rig.draw()?);
    rig.renderer.reset_history(rig.view)?;
    let afresh = rig.draw()?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &afresh);
    outcome.compare("read-again", Rule::IDENTICAL, &read_again, &before, None);
    outcome.require("the device was lost and replaced", rig.story() == "LR");
    Ok(outcome)
}
