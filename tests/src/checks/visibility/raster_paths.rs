//! Every way of drawing a built-in scene gives the same picture.

use dapple::{Raster, Shadows, Statistics, Triangles, View};
use glam::{Affine3A, Vec3};

use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::head_on,
    stage::{HEIGHT, Shot, Stage, WIDTH, by_both_rasterisers},
};

const CLAIM: &str = "No culling and a repeat are exact on each path; the paths and the baseline agree but at edges.";

/// `Auto` gives everything to compute on some devices, so a mix is asked for too.
const SPLIT_PIXELS: u32 = 8;
/// Nearly all of a large scene's triangles would otherwise be drawn again for the coarsest levels, in every frame.
const SHADOW_DISTANCE: f32 = 50.0;
/// The yard, most of which is in view, keeps about half.
const MOST_KEPT_BY_CULLING: f64 = 0.75;

pub const CASES: &[Case] = &[
    Case("hearth", ONCE, CLAIM, |context| agree(context, "hearth")),
    Case("ivy", ONCE, CLAIM, |context| agree(context, "ivy")),
    Case("grove-small", ONCE, CLAIM, |context| agree(context, "grove-small")),
    Case("lanterns-small", ONCE, CLAIM, |context| agree(context, "lanterns-small")),
    Case("city-small", ONCE, CLAIM, |context| agree(context, "city-small")),
    Case("yard", ONCE, CLAIM, |context| agree(context, "yard")),
    Case("thicket-small", ONCE, CLAIM, |context| agree(context, "thicket-small")),
    Case("plaza-small", ONCE, CLAIM, |context| agree(context, "plaza-small")),
];

/// Through the scene's own camera.
fn open<'a>(context: &'a mut Context, setup: Setup, shot: &Shot) -> Result<Stage<'a>> {
    let mut stage = context.stage(setup, shot)?;
    stage.use_own_camera(|_| Shadows::default())?;
    Ok(stage)
}

fn total(statistics: &Statistics) -> f64 {
    by_both_rasterisers(statistics.camera_triangles) + by_both_rasterisers(statistics.shadow_triangles)
}

/// A split that gave everything to one rasteriser would only repeat that one's check.
pub fn measure_mix(outcome: &mut Outcome, triangles: &[Triangles]) {
    let sum = |count: fn(&Triangles) -> u64| triangles.iter().map(count).sum::<u64>() as f64;
    outcome.measure("split: triangles to compute", sum(|it| it.compute), Bound::MoreThan(0.0));
    outcome.measure("split: triangles to fixed", sum(|it| it.fixed), Bound::MoreThan(0.0));
}

fn agree(context: &mut Context, fixture: &'static str) -> Result<Outcome> {
    let glb = dapple_fixtures::find(fixture).ok_or(Error::Missing(fixture))?.glb();
    let mut view = View::new(WIDTH, HEIGHT, head_on().camera);
    (view.ambient, view.shadow_cache, view.shadow_distance) = (Vec3::splat(0.1), false, Some(SHADOW_DISTANCE));
    let models = vec![(dapple::import_bytes(fixture, &glb, &Default::default())?, Affine3A::IDENTITY)];
    let shot = Shot { models, lights: Vec::new(), view };
    let baseline = open(context, Setup::Baseline, &shot)?.draw()?;

    let mut stage = open(context, Setup::Default, &shot)?;
    let (auto, repeat) = (stage.draw()?, stage.draw()?);
    let compute = stage.draw_changed(|view| view.raster = Raster::Compute)?;
    let fixed = stage.draw_changed(|view| view.raster = Raster::Fixed)?;
    let split = stage.draw_changed(|view| view.raster = Raster::SplitAt(SPLIT_PIXELS))?;
    // Its culling now has a frame to go by, so its lists are in another order.
    let split_repeat = stage.draw_view(stage.views[stage.views.len() - 1])?;
    let unculled = stage.draw_changed(|view| view.cull = false)?;
    let control = stage.draw_changed(|view| view.shadows = false)?;

    let mut outcome = Outcome::default();
    outcome.compare("fixed", Rule::Edges, &fixed.color, &compute.color, Some(&control.color));
    outcome.compare("baseline", Rule::Edges, &baseline.color, &compute.color, None);
    for (name, frame) in [("auto", &auto), ("split", &split)] {
        outcome.compare(name, Rule::Edges, &frame.color, &compute.color, None);
    }
    outcome.compare("split-repeat", Rule::IDENTICAL, &split_repeat.color, &split.color, None);
    outcome.compare("unculled", Rule::IDENTICAL, &unculled.color, &auto.color, None);
    outcome.compare("repeat", Rule::IDENTICAL, &repeat.color, &auto.color, None);

    let (some, none) = (Bound::MoreThan(0.0), Bound::Exactly(0.0));
    for (path, frame, [to_compute, to_fixed]) in [("compute", &compute, [some, none]), ("fixed", &fixed, [none, some])]
    {
        let Statistics { camera_triangles: camera, shadow_triangles: shadow, .. } = frame.statistics;
        outcome.measure(format!("{path}: camera triangles to compute"), camera.compute as f64, to_compute);
        outcome.measure(format!("{path}: camera triangles to fixed"), camera.fixed as f64, to_fixed);
        // Compute always keeps the casters that the hardware would clip.
        let share = if path == "fixed" { Bound::MoreThan(0.5) } else { none };
        let to_fixed = shadow.fixed as f64 / by_both_rasterisers(shadow);
        outcome.measure(format!("{path}: share of shadow triangles to fixed"), to_fixed, share);
    }
    measure_mix(&mut outcome, &[split.statistics.camera_triangles, split.statistics.shadow_triangles]);
    let culled = total(&auto.statistics) / total(&unculled.statistics);
    outcome.measure("triangles with culling, over those without", culled, Bound::AtMost(MOST_KEPT_BY_CULLING));
    Ok(outcome)
}
