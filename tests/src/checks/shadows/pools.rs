//! A pool that is too small makes shadows coarser, by a rule of the frame alone, and spoils nothing else.

use dapple::{AlphaMode, Light, Material, MeshData, Renderer};
use glam::Vec3;

use super::{cache::cache, maps};
use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, EVERY_PATH, ONCE, materials::alpha_masks},
    context::Setup,
    rule::Rule,
    scenes::solids::{LAMP, SUN, court, small_court},
    stage::{Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("steps", ONCE, "Fewer pages give coarser shadows, the same whatever came before.", steps),
    Case("crowd", ONCE, "Lamps that overlap get a larger pool, and in a short one give way before the sun.", crowd),
    Case("seams", EVERY_PATH, "A short pool leaves no seams in a room.", |context| {
        with_short_pools(context, |context| maps::empty_room(context, Vec3::new(1.3, 0.9, -0.8)))
    }),
    Case("acne", EVERY_PATH, "Nor acne under a low sun.", |context| with_short_pools(context, maps::grazing_sun)),
    Case("masks", EVERY_PATH, "Its shadows follow the rules of masks.", |context| {
        with_short_pools(context, |it| alpha_masks::shadows(it, Light::sun(Vec3::new(0.23, -0.17, -1.0), 2.5)))
    }),
    Case("cache", EVERY_PATH, "Its kept pages equal fresh ones.", |context| {
        with_short_pools(context, |context| cache(context, &small_court().changed(|it| it.view.shadows = true)))
    }),
];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("shadows", ONCE, "A budget shortens the pool, and soft, tinted shadows come back from a loss.", budget)];

/// The last is the least that a view may have.
const SHORT_POOLS: [u32; 2] = [48, 24];

/// Runs a check again, at its own bounds. Texels this coarse hide some of its controls, so only the first is kept.
fn with_short_pools(context: &mut Context, check: fn(&mut Context) -> Result<Outcome>) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for pages in SHORT_POOLS {
        context.shadow_pages = Some(pages);
        let found = check(context);
        context.shadow_pages = None;
        let mut found = found?;
        for comparison in found.comparisons.iter_mut().skip(1).filter(|it| it.control.is_some()) {
            (comparison.control, _) = (None, comparison.figures.pop());
        }
        outcome.include(&format!("{pages}-pages"), found);
    }
    let (larger, smaller) = outcome.comparisons.split_at(outcome.comparisons.len() / 2);
    let differ = larger.iter().zip(smaller).any(|(a, b)| (&a.picture, &a.control) != (&b.picture, &b.control));
    outcome.require("the smaller pool is short, and so gives other pictures", differ);
    Ok(outcome)
}

/// With no limits on its lights, and a veil that both casts and receives.
fn veiled_court() -> Result<Shot> {
    let mut world = court();
    world.lights.iter_mut().for_each(|light| light.shadows = Some(Default::default()));
    let mut smoke = Material::matte([0.9, 0.3, 0.8]).with_alpha_mode(AlphaMode::Blend);
    smoke.base_color[3] = 0.4;
    world.shot()?.with_mesh(MeshData::plane([1.5, 1.0], [2, 2]).translated([-0.8, 1.2, 0.6]), smoke)
}

fn steps(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &veiled_court()?)?;
    let bare = stage.draw_changed(|view| view.shadows = false)?.color;
    let pools = [2000, 200, 80, 40];
    let mut draw = |pages: u32, shadow_cache: bool| {
        stage.change_views(|view| (view.shadow_pages, view.shadow_cache) = (Some(pages), shadow_cache))?;
        stage.draw()
    };
    let falling = pools.map(|pages| draw(pages, true));
    let (mut outcome, mut coarser) = (Outcome::default(), 10.0);
    for (pages, frame) in pools.into_iter().zip(falling).rev() {
        let (frame, again) = (frame?, draw(pages, false)?);
        outcome.compare(&format!("{pages}-pages"), Rule::IDENTICAL, &again.color, &frame.color, Some(&bare));
        let coarsening = f64::from(frame.statistics.shadow_coarsening);
        outcome.measure(
            format!("{pages} pages: those read"),
            frame.statistics.shadow_pages,
            Bound::AtMost(pages.into()),
        );
        outcome.measure(format!("{pages} pages: coarsening"), coarsening, Bound::AtMost(coarser - 1.0));
        coarser = coarsening;
    }
    outcome.measure("coarsening with the most", coarser, Bound::Exactly(0.0));
    Ok(outcome)
}

/// The lamps have no range, and are too faint to show.
fn crowd(context: &mut Context) -> Result<Outcome> {
    let mut world = court();
    world.lights = vec![world.lights[SUN].clone().with_shadows(Some(Default::default()))];
    let (sun_alone, bare) =
        (context.draw(&world.shot()?)?.color, context.draw(&world.without_shadows().shot()?)?.color);
    let place = |index: u8| Vec3::new(f32::from(index % 4) - 1.5, 1.7, f32::from(index / 4) - 1.5);
    world.lights.extend((0..16).map(|index| Light::point(place(index), 1e-5)));
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    let usual = stage.draw()?.statistics;
    let short = stage.draw_changed(|view| view.shadow_pages = Some(usual.shadow_pages * 3 / 5))?;
    let mut outcome = Outcome::of(Rule::STRICT, &short.color, &sun_alone, &bare);
    outcome.measure("coarsening by default", usual.shadow_coarsening, Bound::Exactly(0.0));
    outcome.measure("coarsening in the short pool", short.statistics.shadow_coarsening, Bound::Between(4.0, 6.0));
    Ok(outcome)
}

fn budget(context: &mut Context) -> Result<Outcome> {
    let mut shot = veiled_court()?;
    (shot.lights[SUN].angle, shot.lights[LAMP].radius) = (0.1, 0.2);
    (shot.view.width, shot.view.height) = (240, 150);
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    let (ample, pool) = (stage.draw()?, stage.bytes_of(dapple::rhi::Category::Shadows));
    let bare = stage.draw_changed(|view| view.shadows = false)?.color;
    stage.renderer.remove_view(stage.views[1])?;
    stage.renderer.lose_device();
    let mut outcome = Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &ample.color, &bare);

    stage.renderer.wait()?;
    let limit = stage.lasting_bytes() - (0.7 * pool) as u64;
    stage.renderer.set_budget(Some(limit));
    stage.renderer.lose_device();
    let short = stage.draw()?;
    outcome.compare("short", Rule::Shown, &short.color, &ample.color, Some(&bare));
    outcome.measure("bytes held", stage.lasting_bytes() as f64, Bound::AtMost(limit as f64));
    let [before, after] = [ample, short].map(|frame| f64::from(frame.statistics.shadow_coarsening));
    outcome.measure("coarsening", after, Bound::Between(before + 1.0, 9.0));
    Ok(outcome)
}
