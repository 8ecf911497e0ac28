//! What shadows cost: pages for what the picture reads, and no more drawing than a change needs.

use dapple::{Camera, Light, Material, MeshData, rhi::Category};
use glam::{Affine3A, Vec3};

use super::maps::white;
use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::ray_cast,
    rule::Rule,
    scenes::solids::{BENCH, Solid, World, court},
    stage::{self, by_both_rasterisers},
};

pub const CASES: &[Case] = &[
    Case("mover", ONCE, "A caster that keeps moving does not have the still ones drawn again.", mover),
    Case("town", ONCE, "Of 4,096 shadowed lamps, only those that reach the picture cost anything.", town),
];

/// The bench slides beside a ball of many triangles.
fn mover(context: &mut Context) -> Result<Outcome> {
    let world = court();
    let ball = MeshData::sphere(0.4, 48).translated([0.9, 0.7, 0.6]);
    let mut stage = context.stage(Setup::Default, &world.shot()?.with_mesh(ball, Material::matte([0.8; 3]))?)?;
    let mut frames = vec![stage.draw()?];
    for step in 1..=3 {
        let place = Affine3A::from_translation(Vec3::X * 0.02 * step as f32) * world.solids[BENCH].place;
        stage.renderer.set_transform(stage.instances[BENCH], place)?;
        frames.push(stage.draw()?);
    }
    let fresh = stage.draw_changed(|view| view.cull = false)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &frames[3].color, &fresh.color, &frames[0].color);
    let [first, last] = [0, 3].map(|number| frames[number].statistics);
    let share = by_both_rasterisers(last.shadow_triangles) / by_both_rasterisers(first.shadow_triangles);
    outcome.measure("shadow triangles of a later step, over those of the first frame", share, Bound::AtMost(0.02));
    let share = f64::from(last.shadow_pages_drawn) / f64::from(last.shadow_pages);
    outcome.measure("share of the pages that it draws", share, Bound::Between(0.01, 0.4));
    Ok(outcome)
}

/// A lattice of lamps, with posts beside the few that the camera looks down on.
fn town(context: &mut Context) -> Result<Outcome> {
    let place = |index: u32| Vec3::new((index % 64) as f32 - 31.5, 0.5, (index / 64) as f32 - 31.5) * 3.0;
    let lights: Vec<_> = (0..4096).map(|index| Light::point(place(index), 4.0).with_range(2.6)).collect();
    let near: Vec<_> = lights.iter().filter(|it| it.position.length() < 9.0).cloned().collect();
    let post = |lamp: &Light| Solid::block(lamp.position.with_y(0.4) + Vec3::X * 0.7, [0.3, 0.8, 0.5], 0.3, white());
    let ground = Solid::card(Vec3::ZERO, Vec3::Y, [200.0, 200.0], white());
    let view = stage::view(Camera::look_at(Vec3::new(0.3, 7.0, 1.0), Vec3::ZERO, 0.7));
    let few = World { solids: near.iter().map(post).chain([ground]).collect(), lights: near, view };
    let of_few = context.draw(&few.shot()?)?.statistics;

    let mut stage = context.stage(Setup::Default, &World { lights, ..few.clone() }.shot()?)?;
    let (first, second, cast) = (stage.draw()?, stage.draw()?.statistics, ray_cast::cast(&few));
    let mut outcome = Outcome::default();
    outcome.measure("MiB of shadows", stage.bytes_of(Category::Shadows) / f64::from(1 << 20), Bound::AtMost(32.0));
    let control = stage.draw_changed(|view| view.shadows = false)?;
    outcome.compare("color", cast.off_rims(), &first.color, &cast.color, Some(&control.color));
    outcome.measure("pages", first.statistics.shadow_pages, Bound::Exactly(of_few.shadow_pages.into()));
    outcome.measure("coarsening", first.statistics.shadow_coarsening, Bound::Exactly(0.0));
    outcome.measure("pages that the next frame draws", second.shadow_pages_drawn, Bound::Exactly(0.0));
    outcome.measure("bytes that it uploads", second.uploaded_bytes as f64, Bound::Exactly(0.0));
    Ok(outcome)
}
