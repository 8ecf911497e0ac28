//! The Hearth study, which ends a run: everything at once, in a picture for people to look at.

use dapple::{DeviceKind, LightKind, Raster, Shadows, View};
use glam::{Affine3A, Vec3};

use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::head_on,
    stage::{Shot, by_both_rasterisers},
};

pub const GROUP: &str = "study";

pub const CASES: &[Case] =
    &[Case("hearth", ONCE, "Both rasterisers draw the same room, in its own lights and their shadows.", hearth)];

/// Width, height and samples.
const ON_A_GPU: [u32; 3] = [960, 540, 8];
const IN_SOFTWARE: [u32; 3] = [480, 270, 1];

/// The renderer's own choice of rasteriser is the picture, and the one that it used less is the reference.
fn hearth(context: &mut Context) -> Result<Outcome> {
    let glb = dapple_fixtures::find("hearth").ok_or(Error::Missing("hearth"))?.glb();
    let mut view = View::new(1, 1, head_on().camera);
    view.ambient = Vec3::splat(0.08);
    let models = vec![(dapple::import_bytes("hearth", &glb, &Default::default())?, Affine3A::IDENTITY)];
    let mut stage = context.stage(Setup::Default, &Shot { models, lights: Vec::new(), view })?;
    let is_software = stage.renderer.device_info().kind == DeviceKind::Software;
    let view = stage.settings()?;
    [view.width, view.height, view.samples] = if is_software { IN_SOFTWARE } else { ON_A_GPU };
    let sun_side = if is_software { 512 } else { 2048 };
    stage.use_own_camera(|kind| Shadows::new(if kind == LightKind::Sun { sun_side } else { sun_side / 4 }))?;

    let picture = stage.draw()?;
    let triangles = picture.statistics.camera_triangles;
    let other = if triangles.compute < triangles.fixed { Raster::Compute } else { Raster::Fixed };
    let reference = stage.draw_changed(|view| view.raster = other)?;
    let control = stage.draw_changed(|view| view.shadows = false)?;
    let mut outcome = Outcome::of(Rule::Edges, &picture.color, &reference.color, &control.color);
    outcome.measure("triangles drawn", by_both_rasterisers(triangles), Bound::MoreThan(0.0));
    Ok(outcome)
}
