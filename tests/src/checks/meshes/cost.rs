//! What an edit of a mesh uploads, and which shadow maps it has drawn again.

use dapple::{Bounds, Light, Point, Vertices};
use glam::{Affine3A, Vec3, Vec4};

use super::{of_earth, shape_of};
use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, ONCE, calls_during},
    context::Setup,
    rule::Rule,
    scenes::{
        sized,
        terrain::{self, ROW, Sculptor, shaped},
    },
    stage::{Shot, Stage},
};

pub const CASES: &[Case] =
    &[Case("cost", ONCE, "An edit uploads its range, and draws only the shadow maps that see its triangles.", cost)];

/// An object's record, its group's, and a list of some clusters.
const OVERHEAD: f64 = 300.0;

/// Draws the scene with its kept maps, and holds that to fresh ones. Both views share the lamps' maps.
fn judge(stage: &mut Stage, outcome: &mut Outcome, name: &str, bytes: Bound, maps: u32) -> Result<()> {
    let kept = stage.draw()?;
    outcome.measure(format!("{name}: bytes uploaded"), kept.statistics.uploaded_bytes as f64, bytes);
    outcome.measure(format!("{name}: maps drawn"), kept.statistics.shadow_views_drawn, Bound::Exactly(maps.into()));
    let fresh = stage.draw_view(stage.views[1])?;
    outcome.compare(name, Rule::IDENTICAL, &kept.color, &fresh.color, None);
    stage.draw().map(drop)
}

fn cost(context: &mut Context) -> Result<Outcome> {
    let down = |z| Light::spot(Vec3::new(-1.5, 3.0, z), Vec3::new(0.5, -1.0, 0.0), 30.0, 0.25, 0.3);
    // It looks over the ground at a board, and does not reach the ground that the others light.
    let level = Light::spot(Vec3::new(0.0, 1.5, 1.5), Vec3::NEG_Z, 30.0, 0.1, 0.15).with_range(3.5);
    let mut shot = Shot::new(terrain::view()).lit_by([down(-2.6), down(2.6), level].map(|it| sized(it, 128)));
    shot = shot.with_mesh(crate::scenes::sheet(0.8, 0.8).translated([0.0, 1.5, -1.2]), terrain::earth())?;
    let mut ground = shaped(|_| 0.0).painted(Vec3::ONE);
    let faults = context.device.faults.clone();
    let mut stage = context.stage(Setup::Default, &shot)?;
    stage.add(of_earth(&ground)?, Affine3A::IDENTITY)?;
    stage.add_view(|view| (view.shadow_cache, view.cull) = (false, true))?;
    let (model, mut outcome) = (stage.models[1], Outcome::default());
    // The first edit ends the mesh's coarser levels, which changes all of its shadows.
    stage.renderer.update_vertices(model, 0, 0, shape_of(&ground))?;
    let flat = stage.draw()?.color;
    let of_vertices = |bytes: usize| Bound::Between(bytes as f64, bytes as f64 + OVERHEAD);

    let near = 33 * ROW + 18;
    ground.positions[near..near + 3].iter_mut().for_each(|it| it.y = 0.7);
    let raise =
        || Ok(stage.renderer.update_vertices(model, 0, near, Vertices::new(&ground.positions[near..near + 3]))?);
    let ((), calls) = calls_during(&faults, raise)?;
    outcome.measure("Vulkan calls in an update", calls.len() as f64, Bound::Exactly(0.0));
    judge(&mut stage, &mut outcome, "three-vertices", of_vertices(3 * 12), 1)?;

    stage.renderer.update_vertices(model, 0, 0, shape_of(&ground))?;
    judge(&mut stage, &mut outcome, "the-same-again", Bound::Exactly(0.0), 0)?;
    ground.positions[7 * ROW + 19].y = 0.3;
    stage.renderer.update_vertices(model, 0, 0, shape_of(&ground))?;
    judge(&mut stage, &mut outcome, "one-that-differs-among-all", of_vertices(64 * 12), 1)?;
    stage.renderer.update_vertices(model, 0, 0, Vertices::default().with_colors(&[Vec4::splat(0.8); ROW * ROW]))?;
    judge(&mut stage, &mut outcome, "colours", of_vertices(ROW * ROW * 16), 0)?;

    // Its triangles cross the level lamp's view, though neither place of the vertex is in it.
    let middle = 20 * ROW + 20;
    for (name, height) in [("a-spike", 6.0), ("its-old-place", 0.0)] {
        stage.renderer.update_vertices(model, 0, middle, Vertices::new(&[Vec3::Y * height]))?;
        judge(&mut stage, &mut outcome, name, of_vertices(12), 1)?;
    }

    ground.positions[near].y = 0.2;
    let changed = Bounds { min: Vec3::new(-1.0, 0.0, 2.2), max: Vec3::new(1.0, 0.7, 3.0) };
    let sculptor = Sculptor { changed: Some(changed), ..Sculptor::new(model, ground) };
    stage.renderer.add_pass(stage.views[0], Point::BeforeFrame, sculptor)?;
    judge(&mut stage, &mut outcome, "written-within-a-box", of_vertices(0), 1)?;
    let last = stage.draw()?.color;
    outcome.compare("all-edits", Rule::IDENTICAL, &last, &stage.draw_view(stage.views[1])?.color, Some(&flat));
    Ok(outcome)
}
