//! What a host does to a paged model: pins, priorities, prefetches, edits, and other models that come and go.

use dapple::{AlphaMode, Artifact, Event, Material, StreamingMode, Vertices};
use glam::{Affine3A, Vec3};

use super::{budget_for, draw_until_settled, held, streamed};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{custom::probe, market},
    stage::{Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("favours", ONCE, "A pinned model, or one with priority, stays sharp while another is coarsened.", favours),
    Case("prefetch", ONCE, "After a prefetch, the first live frame of a cut lacks nothing.", prefetch),
    Case("arrivals", ONCE, "A model that is uploaded in the background takes its room from the pages.", arrivals),
    Case("successors", ONCE, "What was asked of a model that has left is not asked of the next.", successors),
    Case("edits", ONCE, "A paged model takes the edits that a whole one does.", edits),
];

/// The same model twice, side by side, so that each fills half of the picture.
fn twins(model: &Artifact) -> Shot {
    let mut shot = market::shot(model);
    (shot.view.shadows, shot.view.mip_bias) = (false, -2.0);
    shot.view.camera = dapple::Camera::look_at(Vec3::Z * 2.5, Vec3::ZERO, 0.8);
    shot.models = [-1.05, 1.05].map(|x| (model.clone(), Affine3A::from_translation(Vec3::X * x))).into();
    shot
}

fn half(picture: &Bitmap, which: u32) -> Bitmap {
    Bitmap::from_fn(picture.width / 2, picture.height, |x, y| picture.at(x + which * picture.width / 2, y))
}

fn favours(context: &mut Context) -> Result<Outcome> {
    let mut stage = streamed(context, &twins(&market::cloth_alone()?.paged(false)?), StreamingMode::Settled)?;
    let sharp = stage.draw()?.color;
    let all = stage.renderer.residency().all;
    let budget = budget_for(stage.renderer, all * 6 / 10)?;
    stage.renderer.set_budget(Some(budget));
    let even = stage.draw()?.color;
    let [left, right] = [stage.models[0], stage.models[1]];
    let mut outcome = Outcome::default();
    let mut judge = |name: &str, picture: Bitmap, favoured: u32| {
        outcome.compare(
            name,
            Rule::IDENTICAL,
            &half(&picture, favoured),
            &half(&sharp, favoured),
            Some(&half(&even, favoured)),
        );
        outcome.require(
            format!("{name}: the other gives way"),
            half(&picture, 1 - favoured) != half(&sharp, 1 - favoured),
        );
    };
    stage.renderer.set_priority(right, 3)?;
    judge("priority", stage.draw()?.color, 1);
    stage.renderer.set_pinned(left, true)?;
    judge("pinned", stage.draw()?.color, 0);
    stage.renderer.set_streaming(StreamingMode::Live);
    stage.renderer.set_pinned(left, false)?;
    (0..60).try_for_each(|_| stage.draw().map(drop))?;
    judge("live", stage.draw()?.color, 1);
    stage.renderer.set_pinned(left, true)?;
    outcome.require("a pin with no room is refused", stage.renderer.set_pinned(right, true).is_err());
    let whole = stage.add_model(dapple::MeshData::plane([1.0; 2], [1; 2]).into_model(Material::matte([0.8; 3]))?)?;
    let least = budget_for(stage.renderer, 0)?;
    stage.renderer.set_budget(Some(least));
    outcome.require("that of a whole model takes none", stage.renderer.set_pinned(whole, true).is_ok());
    Ok(outcome)
}

fn prefetch(context: &mut Context) -> Result<Outcome> {
    let mut shot = market::shot(&market::opaque()?.paged(false)?);
    shot.view.shadows = false;
    let mut cut = |prefetches: bool| -> Result<_> {
        let mut stage = streamed(context, &shot, StreamingMode::Live)?;
        draw_until_settled(&mut stage)?;
        if prefetches {
            stage.renderer.prefetch(stage.views[0], market::behind())?;
            (0..30).try_for_each(|_| stage.draw().map(drop))?;
        }
        stage.settings()?.camera = market::behind();
        let first = stage.draw()?.color;
        stage.renderer.wait()?;
        Ok((first, stage.renderer.residency().missing, draw_until_settled(&mut stage)?))
    };
    let ((cold, _, expected), (warm, missing, _)) = (cut(false)?, cut(true)?);
    let mut outcome = Outcome::of(Rule::IDENTICAL, &warm, &expected, &cold);
    outcome.measure("bytes that it lacks", missing as f64, Bound::Exactly(0.0));
    Ok(outcome)
}

fn arrivals(context: &mut Context) -> Result<Outcome> {
    let mut stage = streamed(context, &twins(&market::cloth_alone()?.paged(false)?), StreamingMode::Live)?;
    draw_until_settled(&mut stage)?;
    let before = stage.renderer.residency().resident;
    let budget = budget_for(stage.renderer, before + before / 16)?;
    let model = stage.renderer.begin_add_model("whole", market::gallery(&[256; 16], 1.0)?.0)?;
    stage.models.push(model);
    // Only now, as if pages had taken back the room that it was admitted with.
    stage.renderer.set_budget(Some(budget));
    (0..10).try_for_each(|_| stage.draw().map(drop))?;
    let mut outcome = Outcome::default();
    outcome.require("it is ready", matches!(stage.renderer.take_events()[..], [Event::ModelReady(it)] if it == model));
    let kept = stage.renderer.residency().resident as f64 / before as f64;
    outcome.measure("share of the pages that stay", kept, Bound::Between(0.1, 0.6));
    outcome.require("within the budget", held(stage.renderer) <= budget);
    Ok(outcome)
}

fn successors(context: &mut Context) -> Result<Outcome> {
    let paged = market::cloth_alone()?.paged(false)?;
    let mut stage = streamed(context, &market::shot(&paged), StreamingMode::Live)?;
    stage.draw()?;
    stage.renderer.wait()?;
    let mut outcome = Outcome::default();
    outcome.require("the first is asked for", stage.renderer.residency().needed > 0);
    // Its requests are still on their way when the next, which is never placed, takes its slots.
    stage.renderer.render(stage.views[0])?;
    stage.renderer.remove_instance(stage.instances[0])?;
    stage.renderer.remove_model(stage.models[0])?;
    stage.add_model(paged)?;
    stage.renderer.wait()?;
    outcome.measure("bytes that are needed of the next", stage.renderer.residency().needed as f64, Bound::Exactly(0.0));
    Ok(outcome)
}

fn edits(context: &mut Context) -> Result<Outcome> {
    let whole = market::whole()?;
    let paged = whole.paged(false)?;
    let boulder =
        paged.primitives.iter().position(|it| it.paged.is_some()).ok_or(crate::Error::Missing("paged primitive"))?;
    let edit = |mut stage: Stage| -> Result<[Bitmap; 2]> {
        let before = stage.draw()?.color;
        let model = stage.models[0];
        let raised: Vec<_> =
            stage.renderer.geometry(model, boulder)?.positions.iter().map(|it| *it + Vec3::Y * 0.3).collect();
        stage.renderer.update_vertices(model, boulder, 0, Vertices::new(&raised))?;
        for id in stage.renderer.model_materials(model)?.to_vec() {
            let material = stage.renderer.material(id)?.clone();
            if matches!(material.alpha_mode, AlphaMode::Mask { .. }) {
                stage.renderer.replace_material(id, material.with_alpha_mode(AlphaMode::Mask { cutoff: 0.4 }))?;
            }
        }
        Ok([before, stage.draw()?.color])
    };
    let [before, expected] = edit(context.stage(Setup::Default, &market::shot(&whole))?)?;
    let [_, edited] = edit(streamed(context, &market::shot(&paged), StreamingMode::Settled)?)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &edited, &expected, &before);

    let mut stage = streamed(context, &market::shot(&paged), StreamingMode::Settled)?;
    let refused = stage.renderer.update_vertices(stage.models[0], boulder, usize::MAX, Vertices::new(&[Vec3::ZERO]));
    outcome.require("vertices past the end are refused", refused.is_err());
    outcome.compare("refused", Rule::IDENTICAL, &stage.draw()?.color, &before, None);
    drop(stage);

    let displace = |mut stage: Stage| -> Result<[Bitmap; 2]> {
        stage.settings()?.lod = 0.0;
        let before = stage.draw()?.color;
        let material = probe(Material::matte([0.8; 3]))?.with_displacement(0.3);
        stage.dress(0, material, &[("shift", (Vec3::X * 0.3).into())])?;
        Ok([before, stage.draw()?.color])
    };
    let ring = market::boulder().into_model(Material::matte([0.8; 3]))?;
    let [before, expected] = displace(context.stage(Setup::Default, &market::shot(&ring))?)?;
    let [_, displaced] = displace(streamed(context, &market::shot(&ring.paged(false)?), StreamingMode::Settled)?)?;
    outcome.compare("displaced", Rule::IDENTICAL, &displaced, &expected, Some(&before));
    Ok(outcome)
}
