//! What TAA knows of the frame before: where each thing was when this view last saw it, and nothing of things that
//! stood still.

use dapple::{
    Camera, InstanceId, Material, MaterialId, MeshData, Pose, Projection, Shading, View, ViewId, rhi::Category,
};
use glam::{Affine3A, Vec3};

use super::taa::{averaged, error};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{custom::probe, worm},
    stage::{Shot, Stage, import},
};

pub const CASES: &[Case] = &[
    Case("rates", ONCE, "Two views that are drawn at different rates each follow every kind of motion.", rates),
    Case("memory", ONCE, "A view's history takes no memory for instances that stand still, posed or not.", memory),
];

/// Each has a square of the picture, from the left.
const ACTORS: [&str; 5] = ["moved", "moved now and then", "restyled while moving", "displaced", "posed"];
const CELL_PIXELS: u32 = 96;
const CELL_WIDTH: f32 = 1.5;
const STEPS: u32 = 30;
/// The slow view is drawn at every third step, the last included.
const SLOW_EVERY: u32 = 3;
/// In one step, which is most of a pixel.
const VELOCITY: Vec3 = Vec3::new(0.011, 0.004, 0.0);

/// One of each actor.
struct Cast {
    instances: Vec<InstanceId>,
    /// They look alike.
    paints: [MaterialId; 2],
}

impl Cast {
    fn add(stage: &mut Stage) -> Result<Self> {
        let slat =
            |index: u8| MeshData::cuboid([0.06, 0.9, 0.06]).translated(Vec3::X * (f32::from(index) - 3.0) * 0.12);
        let comb = (0..7).map(slat).fold(MeshData::default(), MeshData::merged);
        let paint = Material::matte(Vec3::ONE);
        let comb = stage.add_model(comb.transformed(Affine3A::from_rotation_z(0.2)).into_model(paint.clone())?)?;
        let worm = stage.add_model(import(worm::glb())?)?;
        let add = |(actor, model)| stage.add_instance(model, place(actor, 0));
        let instances = [comb, comb, comb, comb, worm].into_iter().enumerate().map(add).collect::<Result<_>>()?;
        let drifting = probe(paint.clone())?.with_displacement(1.0);
        stage.dress(stage.instances.len() - 2, drifting, &[("velocity", VELOCITY.into())])?;
        Ok(Self { instances, paints: [stage.add_material(paint.clone())?, stage.add_material(paint)?] })
    }

    fn go_to(&self, stage: &mut Stage, step: u32) -> Result<()> {
        let renderer = &mut *stage.renderer;
        self.instances.iter().try_for_each(|&instance| renderer.set_visible(instance, true))?;
        renderer.set_transform(self.instances[0], place(0, step))?;
        // It moves just after the slow view is drawn, and has been still for a while when that is next drawn.
        renderer.set_transform(self.instances[1], place(1, step.next_multiple_of(SLOW_EVERY)))?;
        renderer.set_transform(self.instances[2], place(2, step))?;
        renderer.set_material(self.instances[2], Some(self.paints[step as usize % 2]))?;
        renderer.set_time(step as f32)?;
        Ok(renderer.set_pose(self.instances[4], Some(Pose::new(worm::LINEAR, 0.6 + 0.02 * step as f32)))?)
    }

    fn leave(&self, stage: &mut Stage) -> Result<()> {
        Ok(self.instances.iter().try_for_each(|&instance| stage.renderer.set_visible(instance, false))?)
    }
}

fn place(actor: usize, step: u32) -> Affine3A {
    let start = if ACTORS[actor] == "posed" { Vec3::new(-0.4, -0.7, 0.0) } else { -VELOCITY * (STEPS / 2) as f32 };
    Affine3A::from_translation(Vec3::X * (actor as f32 - 2.0) * CELL_WIDTH + start + VELOCITY * step as f32)
}

fn setting() -> Shot {
    let projection = Projection::Orthographic { half_height: CELL_WIDTH / 2.0 };
    let camera = Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 1.0).with_projection(projection);
    let mut view = View::new(CELL_PIXELS * ACTORS.len() as u32, CELL_PIXELS, camera);
    view.taa = true;
    view.shadows = false;
    view.shading = Shading::Normals;
    Shot::new(view)
}

/// Has one view for each rate, which is drawn every so many steps, and gives their last pictures. Several casts take
/// turns by frame, so that none was there in the frame before.
fn film(stage: &mut Stage, casts: &[Cast], rates: &[u32]) -> Result<Vec<Bitmap>> {
    let views = rates.iter().map(|_| stage.add_view(|_| ())).collect::<Result<Vec<ViewId>>>()?;
    let is_drawn = |step: &u32| rates.iter().any(|&every| step.is_multiple_of(every));
    for (frame, step) in (0..=STEPS).filter(is_drawn).enumerate() {
        for (turn, cast) in casts.iter().enumerate() {
            if turn == frame % casts.len() { cast.go_to(stage, step)? } else { cast.leave(stage)? }
        }
        for (&view, _) in views.iter().zip(rates).filter(|&(_, &every)| step.is_multiple_of(every)) {
            stage.renderer.render(view)?;
        }
    }
    views.into_iter().map(|view| Ok(stage.renderer.read_picture(view)?.into())).collect()
}

/// A view that is drawn alone sees just the same moments, so another view must make no difference to it.
fn rates(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &setting())?;
    let mut casts = vec![Cast::add(&mut stage)?];
    let together = film(&mut stage, &casts, &[1, SLOW_EVERY])?;
    let fast_alone = film(&mut stage, &casts, &[1])?;
    let slow_alone = film(&mut stage, &casts, &[SLOW_EVERY])?;
    let expected = stage.draw_changed(averaged)?.color;
    let aliased = stage.draw_changed(|view| view.taa = false)?.color;
    casts.push(Cast::add(&mut stage)?);
    let smeared = &film(&mut stage, &casts, &[SLOW_EVERY])?[0];

    let mut outcome = Outcome::default();
    outcome.compare("slow", Rule::IDENTICAL, &together[1], &slow_alone[0], Some(smeared));
    outcome.compare("fast", Rule::IDENTICAL, &together[0], &fast_alone[0], Some(&aliased));
    for (cell, actor) in (0..).zip(ACTORS) {
        let crop = |it: &Bitmap| Bitmap::from_fn(CELL_PIXELS, CELL_PIXELS, |x, y| it.at(cell * CELL_PIXELS + x, y));
        let error_of = |picture| error(&crop(picture), &crop(&expected));
        for (name, other) in [("one sample's", &aliased), ("that without motion vectors", smeared)] {
            let share = error_of(&together[1]) / error_of(other);
            outcome.measure(format!("{actor}: the slow view's error, over {name}"), share, Bound::AtMost(0.75));
        }
    }
    Ok(outcome)
}

/// The bytes that a view takes for TAA while one cast moves, beside this many still combs and a tenth as many
/// posed worms.
fn bytes_of_history(context: &mut Context, still: u32) -> Result<f64> {
    let mut stage = context.stage(Setup::Default, &setting())?;
    // TAA also chooses finer cuts, and this is about its history alone.
    stage.settings()?.lod = 0.0;
    let cast = Cast::add(&mut stage)?;
    let out_of_sight = Affine3A::from_translation(Vec3::Y * 9.0);
    (0..still).try_for_each(|_| stage.add_instance(stage.models[0], out_of_sight).map(drop))?;
    for _ in 0..still / 10 {
        let worm = stage.add_instance(stage.models[1], out_of_sight)?;
        stage.renderer.set_pose(worm, Some(Pose::new(worm::LINEAR, 0.3)))?;
    }
    let mut bytes_in_motion = |taa: bool| -> Result<f64> {
        stage.settings()?.taa = taa;
        for step in 0..4 {
            cast.go_to(&mut stage, step)?;
            stage.renderer.render(stage.views[0])?;
        }
        stage.renderer.wait()?;
        Ok(stage.lasting_bytes() as f64)
    };
    let without = bytes_in_motion(false)?;
    Ok(bytes_in_motion(true)? - without)
}

fn memory(context: &mut Context) -> Result<Outcome> {
    let few = bytes_of_history(context, 100)?;
    let many = bytes_of_history(context, 1000)?;
    let mut outcome = Outcome::default();
    outcome.measure("bytes of history beside 100 still instances", few, Bound::MoreThan(0.0));
    outcome.measure("beside 1,000", many, Bound::AtMost(few));

    // What was kept for a view would outlive its objects, once the view no longer follows them.
    let mut stage = context.stage(Setup::Default, &setting())?;
    let cast = Cast::add(&mut stage)?;
    let [fast, slow] = [stage.views[0], stage.add_view(|_| ())?];
    for (step, views) in [(0, &[fast, slow][..]), (1, &[fast])] {
        cast.go_to(&mut stage, step)?;
        stage.renderer.render_frame(views, &[])?;
    }
    let before = stage.bytes_of(Category::Targets);
    stage.renderer.reset_history(slow)?;
    let freed = before - stage.bytes_of(Category::Targets);
    outcome.measure("bytes of earlier vertices that a reset drops", freed, Bound::MoreThan(0.0));
    Ok(outcome)
}
