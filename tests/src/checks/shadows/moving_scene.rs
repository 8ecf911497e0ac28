//! A scene in motion, with everything that frames keep or skip, against the same moments drawn from nothing.

use dapple::{Camera, Light, Projection, Shading, Statistics, View};
use dapple_fixtures::{Geometry, Material};
use glam::{Affine3A, Quat, Vec3};

use crate::{
    Bound, Context, Outcome, RasterPath, Result,
    checks::{Case, ONCE, materials::alpha_masks::letter, visibility::raster_paths::measure_mix},
    context::Setup,
    rule::Rule,
    scenes::{model, model_with_images, noise, panel::Texture, sized},
    stage::{self, Frame, Shot, Stage, by_both_rasterisers, import},
};

const PATHS: &[RasterPath] = &[RasterPath::Compute, RasterPath::Fixed, RasterPath::Split, RasterPath::BaselineCompute];

pub const CASES: &[Case] = &[
    Case(
        "history",
        PATHS,
        "Kept and culled frames equal fresh ones while lights, casters and the camera move.",
        history,
    ),
    Case("receivers", ONCE, "Maps drawn only where they are read equal whole ones, in every kind of view.", receivers),
    Case("crowd", ONCE, "Hundreds of scattered moves in one frame all arrive.", crowd),
];

/// The first models of a [`garden`] are the kinds of its props.
const KINDS: usize = 3;
const PROPS: u32 = 36;

/// How many steps the camera, the lights and a few of the props have taken.
#[derive(Clone, Copy)]
struct Moment {
    camera: u8,
    lights: u8,
    props: u8,
}

/// Everything moves, for long enough that maps are drawn in part; then each thing rests in turn.
const STORY: [[u8; 3]; 11] = [
    [0, 0, 0],
    [1, 1, 1],
    [2, 2, 2],
    [3, 3, 3],
    [4, 3, 3],
    [5, 3, 3],
    [5, 3, 4],
    [5, 3, 5],
    [5, 3, 6],
    [6, 3, 6],
    [6, 4, 6],
];
/// Frames of the story in which only props move.
const ONLY_PROPS: std::ops::Range<usize> = 6..9;

fn camera(step: u8) -> Camera {
    let (sine, cosine) = (0.45 * f32::from(step)).sin_cos();
    Camera::look_at(Vec3::new(6.0 * sine, 2.4, 6.0 * cosine), Vec3::new(1.5 * cosine, 0.0, 0.0), 0.7)
}

fn lights(step: u8) -> [Light; 4] {
    let (sine, cosine) = (0.6 * f32::from(step)).sin_cos();
    let lamp = |x, z| sized(Light::point(Vec3::new(x + 0.3 * cosine, 1.1, z + 0.3 * sine), 2.0).with_range(3.5), 128);
    let spot = Light::spot(Vec3::new(0.0, 3.0, 3.0), Vec3::new(0.3 * sine, -1.0, -0.8), 9.0, 0.3, 0.7);
    // Sides that are no multiple of a page's.
    [sized(Light::sun(Vec3::new(cosine, -0.7, sine), 1.2), 520), lamp(-2.0, -2.0), lamp(2.0, 1.0), sized(spot, 150)]
}

/// On a lattice, a little out of line. The three in one corner move.
fn prop_place(index: u32, step: u8) -> Affine3A {
    let [x, z, turn, height] = noise(4, index, if index < 3 { step.into() } else { 0 }).map(|it| f32::from(it) / 255.0);
    let place = Vec3::new(
        (index % 6) as f32 * 1.3 - 3.6 + 0.6 * x,
        0.3 + 0.4 * height,
        (index / 6) as f32 * 1.3 - 3.6 + 0.6 * z,
    );
    let mirror = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
    Affine3A::from_scale_rotation_translation(
        Vec3::new(mirror, 1.0, 1.0) * 0.35,
        Quat::from_rotation_y(6.0 * turn),
        place,
    )
}

/// Coarse balls, whose shadows are read well off their faces; masks; blocks with a normal map; and a floor.
fn garden(view: View) -> Result<Shot> {
    let bumps = Texture::square(2, |index| [[30, 128, 170, 255], [225, 128, 170, 255]][index % 2]);
    let block = model_with_images(&Geometry::cuboid(Vec3::splat(1.4)), |glb| {
        Material::color([0.3, 0.5, 0.9]).normal_map(bumps.map(glb), 1.0)
    });
    let floor = Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    Shot::new(view)
        .with_at(model(&Geometry::sphere(1.0, 7, 5), &Material::color([0.9, 0.4, 0.2])), prop_place(0, 0))?
        .with_at(letter().model(), prop_place(1, 0))?
        .with_at(block, prop_place(2, 0))?
        .with_at(model(&Geometry::quad(24.0, 24.0), &Material::color([0.8, 0.8, 0.8])), floor)
}

fn open<'a>(context: &'a mut Context, garden: &Shot, moment: Moment) -> Result<Stage<'a>> {
    let mut stage = context.stage(Setup::Default, &garden.clone().lit_by(lights(0)))?;
    for index in KINDS as u32..PROPS {
        stage.add_instance(stage.models[index as usize % KINDS], prop_place(index, 0))?;
    }
    go_to(&mut stage, moment)?;
    Ok(stage)
}

fn go_to(stage: &mut Stage, moment: Moment) -> Result<()> {
    let projection = stage.settings()?.camera.projection;
    stage.settings()?.camera = camera(moment.camera).with_projection(projection);
    for (index, light) in lights(moment.lights).into_iter().enumerate() {
        *stage.light(index)? = light;
    }
    for index in 0..KINDS {
        stage.renderer.set_transform(stage.instances[index], prop_place(index as u32, moment.props))?;
    }
    Ok(())
}

fn lit_view() -> View {
    let mut view = stage::view(camera(0));
    view.ambient = Vec3::splat(0.05);
    view
}

fn shadow_triangles(statistics: Statistics) -> f64 {
    by_both_rasterisers(statistics.shadow_triangles)
}

/// A frame's control is the one before it.
fn history(context: &mut Context) -> Result<Outcome> {
    let (garden, moments) =
        (garden(lit_view())?, STORY.map(|[camera, lights, props]| Moment { camera, lights, props }));
    let mut stage = open(context, &garden, moments[0])?;
    let lived = moments.iter().map(|&moment| go_to(&mut stage, moment).and_then(|()| stage.draw()));
    let lived = lived.collect::<Result<Vec<Frame>>>()?;
    drop(stage);

    let mut outcome = Outcome::default();
    let mut before = None;
    for (number, (frame, moment)) in lived.iter().zip(moments).enumerate() {
        let fresh = open(context, &garden, moment)?.draw_changed(|view| view.cull = false)?.color;
        outcome.compare(&format!("frame-{number}"), Rule::IDENTICAL, &frame.color, &fresh, before.as_ref());
        before = Some(fresh);
    }
    let [restless, lights_at_rest] = [3, 5].map(|number| lived[number].statistics);
    let maps = f64::from(restless.shadow_views_drawn);
    outcome.measure("maps drawn while all moves", maps, Bound::MoreThan(9.0));
    outcome.measure("those drawn in part", restless.shadow_views_in_part, Bound::Exactly(maps));
    outcome.measure(
        "maps drawn in part once the lights rest",
        lights_at_rest.shadow_views_in_part,
        Bound::Exactly(0.0),
    );
    let share = f64::from(lights_at_rest.shadow_pages_drawn) / f64::from(lights_at_rest.shadow_pages);
    outcome.measure("share of pages that the camera's next step then draws", share, Bound::AtMost(0.5));
    if context.path == RasterPath::Split {
        measure_mix(&mut outcome, &[restless.shadow_triangles]);
    }
    for number in ONLY_PROPS {
        let kept = lived[number].statistics.shadow_views_kept;
        outcome.measure(
            format!("frame-{number}: maps kept, with no moving prop in view"),
            kept,
            Bound::Between(4.0, 12.0),
        );
    }
    Ok(outcome)
}

/// Every map first holds another moment, so a part that is wrongly left out shows.
fn receivers(context: &mut Context) -> Result<Outcome> {
    type Change = fn(&mut View);
    let kinds: [(&str, Change); 5] = [
        ("physical", |_| ()),
        ("parallel", |view| view.camera.projection = Projection::Orthographic { half_height: 2.0 }),
        ("short-shadows", |view| view.shadow_distance = Some(6.0)),
        ("lit-from-behind", |view| view.shading = Shading::HalfLambert),
        ("wobbling", |view| view.shading = Shading::Wobble),
    ];
    let mut outcome = Outcome::default();
    for (step, (name, change)) in (1..).zip(kinds) {
        let mut view = lit_view();
        change(&mut view);
        let mut stage = open(context, &garden(view)?, Moment { camera: step, lights: 0, props: 0 })?;
        let control = stage.draw()?;
        stage.settings()?.shadow_cache = false;
        go_to(&mut stage, Moment { camera: step, lights: step, props: step })?;
        let (in_part, whole) = (stage.draw()?, stage.draw_changed(|view| view.shadow_cache = true)?);
        outcome.compare(name, Rule::IDENTICAL, &in_part.color, &whole.color, Some(&control.color));
        let share = shadow_triangles(in_part.statistics) / shadow_triangles(whole.statistics);
        outcome.measure(format!("{name}: triangles in part, over those whole"), share, Bound::Between(0.0, 0.95));
    }
    Ok(outcome)
}

/// Of a thousand cards, a third move and a third are turned over as well. Each is more than is copied range by range.
fn crowd(context: &mut Context) -> Result<Outcome> {
    const CARDS: u32 = 1000;
    let card = import(model(&Geometry::quad(0.05, 0.05), &Material::color([0.9, 0.7, 0.2]).unlit()))?;
    let place = |index: u32, has_moved: bool| {
        let (lift, mirror) =
            if has_moved { [(0.0, 1.0), (0.04, 1.0), (0.02, -1.0)][index as usize % 3] } else { (0.0, 1.0) };
        let centre = Vec3::new((index % 40) as f32 * 0.1 - 2.0, (index / 40) as f32 * 0.1 - 1.2 + lift, 0.0);
        Affine3A::from_translation(centre) * Affine3A::from_scale(Vec3::new(mirror, 1.0, 1.0))
    };
    let mut draw = |first: bool, then: bool| -> Result<Frame> {
        let mut stage = context.stage(Setup::Default, &Shot::new(crate::scenes::head_on()))?;
        stage.add(card.clone(), place(0, first))?;
        (1..CARDS).try_for_each(|index| stage.add_instance(stage.models[0], place(index, first)).map(drop))?;
        stage.draw()?;
        for index in 0..CARDS {
            stage.renderer.set_transform(stage.instances[index as usize], place(index, then))?;
        }
        stage.draw()
    };
    Ok(Outcome::of(Rule::IDENTICAL, &draw(false, true)?.color, &draw(true, true)?.color, &draw(false, false)?.color))
}
