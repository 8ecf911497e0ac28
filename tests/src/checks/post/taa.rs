//! Temporal anti-aliasing against many samples of one moment.

use dapple::{
    Point, View,
    effects::{Bloom, Outline},
};
use glam::{Affine3A, Vec3};

use super::effects::glowing_court;
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::solids::{Paint, Solid, TOWER, World, small_court},
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case(
        "still",
        ONCE,
        "A still view settles on the mean of a cycle of samples, effects and all, and holds it.",
        still,
    ),
    Case(
        "moving",
        ONCE,
        "History follows the camera and what moves, leaves no ghosts, and is dropped when asked.",
        moving,
    ),
    Case("shown-again", ONCE, "What is hidden and then shown elsewhere has not moved there.", shown_again),
];

/// Slats on the floor, of this width. A pixel there is about 0.04.
fn slatted(world: World, width: f32) -> World {
    let slat =
        |index| Solid::block([index as f32 * 0.3 - 2.2, 0.0, 1.2], [width, 0.01, 1.2], 0.2, Paint::unlit([0.02; 3]));
    world.changed(|world| world.solids.extend((0..14).map(slat)))
}

fn run(stage: &mut Stage, frames: u32) -> Result<Bitmap> {
    (1..frames).try_for_each(|_| stage.renderer.render(stage.views[0]))?;
    Ok(stage.draw()?.color)
}

pub fn averaged(view: &mut View) {
    (view.taa, view.samples) = (false, View::TAA_SAMPLES);
}

fn still(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &slatted(glowing_court(), 0.008).shot()?)?;
    let reference = stage.add_view(averaged)?;
    for view in stage.views.clone() {
        let outline = Outline::around([stage.instances[TOWER]], Vec3::Y.extend(1.0));
        stage.renderer.add_pass(view, Point::AfterTransparent, outline)?;
        stage.renderer.add_pass(view, Point::Post, Bloom::default())?;
    }
    let (expected, aliased) = (stage.draw_view(reference)?.color, stage.draw()?.color);
    let without = stage.renderer.ledger().live;
    stage.settings()?.taa = true;
    let settled = run(&mut stage, 2 * View::TAA_SAMPLES + 1)?;
    let mut outcome = Outcome::of(Rule::STRICT, &settled, &expected, &aliased);
    outcome.compare("later", Rule::IDENTICAL, &run(&mut stage, 3)?, &settled, None);

    stage.settings()?.taa = false;
    outcome.compare("off-again", Rule::IDENTICAL, &stage.draw()?.color, &aliased, None);
    outcome.measure(
        "bytes left of the history",
        stage.renderer.ledger().live as f64 - without as f64,
        Bound::AtMost(0.0),
    );
    Ok(outcome)
}

/// The reference shows a new instance there, which can have no past.
fn shown_again(context: &mut Context) -> Result<Outcome> {
    let world = slatted(small_court(), 0.03).changed(|world| world.view.taa = true);
    let mut pictures = |is_new: bool| -> Result<[Bitmap; 2]> {
        let mut stage = context.stage(Setup::Default, &world.shot()?)?;
        let tower = stage.instances[TOWER];
        run(&mut stage, 2)?;
        stage.renderer.set_visible(tower, false)?;
        let hidden = run(&mut stage, 2)?;
        let elsewhere = Affine3A::from_translation(Vec3::Z) * world.solids[TOWER].place;
        if is_new {
            stage.add_instance(stage.models[TOWER], elsewhere)?;
        } else {
            stage.renderer.set_transform(tower, elsewhere)?;
            stage.renderer.set_visible(tower, true)?;
        }
        Ok([hidden, stage.draw()?.color])
    };
    let ([hidden, reference], [_, picture]) = (pictures(true)?, pictures(false)?);
    Ok(Outcome::of(Rule::IDENTICAL, &picture, &reference, &hidden))
}

/// The root of the mean squared difference in green.
pub fn error(picture: &Bitmap, reference: &Bitmap) -> f64 {
    let squares = picture.pixels.iter().zip(&reference.pixels).map(|(a, b)| f64::from(a[1].abs_diff(b[1])).powi(2));
    (squares.sum::<f64>() / picture.pixels.len() as f64).sqrt()
}

fn moving(context: &mut Context) -> Result<Outcome> {
    let world = slatted(small_court(), 0.13).changed(|world| world.view.taa = true);
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let view = stage.views[0];
    // Moving the world gives the same frames as moving the camera. What was hidden a moment ago has no past to follow.
    let originals = stage.instances.clone();
    let twins = stage.models.clone().into_iter().map(|model| stage.add_instance(model, Affine3A::IDENTITY));
    let twins = twins.collect::<Result<Vec<_>>>()?;
    let mut pan = |moves_camera: bool, takes_turns: bool| -> Result<Bitmap> {
        stage.renderer.reset_history(view)?;
        for frame in (0..12).rev() {
            let back = Vec3::new(0.05, 0.02, 0.03) * frame as f32;
            let (of_camera, of_world) = if moves_camera { (back, Vec3::ZERO) } else { (Vec3::ZERO, -back) };
            stage.settings()?.camera.position = world.view.camera.position + of_camera;
            for (turn, instances) in [&originals, &twins].into_iter().enumerate() {
                for (solid, &instance) in world.solids.iter().zip(instances) {
                    stage.renderer.set_visible(instance, turn == if takes_turns { frame % 2 } else { 0 })?;
                    stage.renderer.set_transform(instance, Affine3A::from_translation(of_world) * solid.place)?;
                }
            }
            stage.renderer.render(view)?;
        }
        Ok(stage.renderer.read_picture(view)?.into())
    };
    let (smeared, carried, picture) = (pan(false, true)?, pan(false, false)?, pan(true, false)?);
    let (expected, aliased) = (stage.draw_changed(averaged)?.color, stage.draw_changed(|it| it.taa = false)?.color);
    let mut outcome = Outcome::of(Rule::Shown, &picture, &expected, &smeared);
    let share = |picture| error(picture, &expected) / error(&aliased, &expected);
    outcome.measure("error in motion, as a share of one sample's", share(&picture), Bound::AtMost(0.75));
    outcome.measure("the same when the world moves instead", share(&carried), Bound::AtMost(0.75));
    outcome.measure("the same without reprojection", share(&smeared), Bound::MoreThan(1.0));

    // Clamping allows a ghost only where the new frame has an edge of its own.
    let before = run(&mut stage, 2 * View::TAA_SAMPLES)?;
    let shifted = Affine3A::from_translation(Vec3::new(-1.0, 0.0, -0.5)) * world.solids[TOWER].place;
    stage.renderer.set_transform(stage.instances[TOWER], shifted)?;
    let (picture, first) = (stage.draw()?.color, stage.draw_changed(|_| ())?.color);
    let is_flat = |index: u32| {
        let (x, y) = (index % first.width, index / first.width);
        let is_inside = (2..first.width - 2).contains(&x) && (2..first.height - 2).contains(&y);
        let mut around =
            (0..25).flat_map(|it| first.at(x + it % 5 - 2, y + it / 5 - 2).into_iter().zip(first.at(x, y)));
        is_inside && around.all(|(a, b)| a.abs_diff(b) <= 8)
    };
    let flat: Vec<_> = (0..first.width * first.height).map(is_flat).collect();
    let ghosts = |picture: &Bitmap| {
        let pairs = picture.pixels.iter().zip(&first.pixels).zip(&flat);
        pairs.filter(|&((a, b), &flat)| flat && (0..3).any(|it| a[it].abs_diff(b[it]) > 32)).count() as f64
    };
    outcome.compare("moved", Rule::Shown, &picture, &first, Some(&before));
    outcome.measure("pixels of a ghost, just after a move", ghosts(&picture), Bound::Exactly(0.0));
    outcome.measure("those of the frame before", ghosts(&before), Bound::MoreThan(64.0));

    stage.renderer.reset_history(view)?;
    outcome.compare("reset", Rule::IDENTICAL, &stage.draw()?.color, &first, Some(&picture));
    stage.settings()?.width += 3;
    outcome.compare("resized", Rule::IDENTICAL, &stage.draw()?.color, &stage.draw_changed(|_| ())?.color, None);
    Ok(outcome)
}
