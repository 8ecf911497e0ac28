//! Kept shadow maps against ones that are drawn afresh, after each kind of edit.

use dapple::{LightKind, Pose, Shadows};
use dapple_fixtures::{Geometry, Glb, Interpolation, Keys, Material, Node};
use glam::{Affine3A, Vec3};

use crate::{
    Bound, Context, Outcome, RasterPath, Result,
    checks::{Case, materials::alpha_masks::letter, visibility::raster_paths::measure_mix},
    context::Setup,
    rule::Rule,
    scenes::solids::{BENCH, LAMP, SPOT, SUN, TOWER, World, coarse_court},
    stage::{Frame, Stage, import},
};

const PATHS: &[RasterPath] = &[RasterPath::Auto, RasterPath::Split];

pub const CASES: &[Case] = &[Case("cache", PATHS, "Kept shadow maps equal fresh ones after any edit.", |context| {
    cache(context, &coarse_court())
})];

/// The instance of [`sliding_ball`].
const BALL: usize = 4;

type Edit = fn(&mut Stage) -> Result<()>;

const EDITS: &[(&str, Edit)] = &[
    ("move-caster", |it| Ok(it.renderer.set_transform(it.instances[TOWER], standing_at(-1.5, 0.8))?)),
    ("hide-caster", |it| Ok(it.renderer.set_visible(it.instances[BENCH], false)?)),
    ("show-caster", |it| Ok(it.renderer.set_visible(it.instances[BENCH], true)?)),
    ("stop-casting", |it| Ok(it.renderer.set_casts_shadows(it.instances[TOWER], false)?)),
    ("start-casting", |it| Ok(it.renderer.set_casts_shadows(it.instances[TOWER], true)?)),
    ("add-instance", |it| it.add_instance(it.models[BENCH], standing_at(0.0, 0.0)).map(drop)),
    ("remove-instance", |it| Ok(it.renderer.remove_instance(it.instances[BENCH])?)),
    ("pose", |it| Ok(it.renderer.set_pose(it.instances[BALL], Some(Pose::new(0, 1.0)))?)),
    ("add-model", |it| it.add(import(letter().model())?, standing_at(1.5, 0.0)).map(drop)),
    ("override-with-mask", |it| {
        let mask = it.renderer.model_materials(it.models[BALL + 1])?[0];
        Ok(it.renderer.set_material(it.instances[TOWER], Some(mask))?)
    }),
    ("turn-sun", |it| it.light(SUN).map(|sun| sun.direction.x = -0.4)),
    ("move-lamp", |it| it.light(LAMP).map(|lamp| lamp.position.x = 0.7)),
    ("shorten-range", |it| it.light(LAMP).map(|lamp| lamp.range = Some(2.2))),
    ("lengthen-range", |it| it.light(LAMP).map(|lamp| lamp.range = Some(8.0))),
    ("turn-spot", |it| it.light(SPOT).map(|spot| spot.direction.x = -0.3)),
    ("widen-spot", |it| it.light(SPOT).map(|spot| spot.kind = LightKind::Spot { inner_angle: 0.6, outer_angle: 0.9 })),
    ("resize-maps", |it| it.light(LAMP).map(|lamp| lamp.shadows = Some(Shadows::new(64)))),
    ("replace-light", |it| {
        let mut lamp = it.renderer.remove_light(it.lights[LAMP])?;
        lamp.position.z = -1.0;
        it.add_light(lamp).map(drop)
    }),
    ("move-camera", |it| it.change_views(|view| view.camera.position += Vec3::new(0.6, -1.5, -1.0))),
    ("move-caster-while-off", |it| {
        it.change_views(|view| view.shadows = false)?;
        it.renderer.set_transform(it.instances[TOWER], standing_at(-0.8, -0.9))?;
        it.draw()?;
        it.change_views(|view| view.shadows = true)
    }),
];

fn standing_at(x: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, 0.5, z)) * Affine3A::from_scale(Vec3::new(0.5, 1.0, 0.5))
}

fn sliding_ball() -> Glb {
    let mut glb = Glb::new();
    let paint = glb.material(&Material::color([0.9, 0.8, 0.2]));
    let mesh = glb.mesh(&[(&Geometry::sphere(0.25, 12, 8), paint)]);
    let places = vec![Vec3::new(-0.3, 0.6, 1.2), Vec3::new(0.9, 0.6, 1.2)];
    let node = glb.node(Node::mesh(mesh).at(places[0]));
    glb.animate("slide", node, Interpolation::Linear, &[0.0, 1.0], Keys::Translation(places));
    glb
}

/// Two frames of the still scene, then one after each edit.
fn frames(context: &mut Context, court: &World, shadow_cache: bool) -> Result<Vec<Frame>> {
    let world = court.changed(|world| world.view.shadow_cache = shadow_cache);
    let mut stage = context.stage(Setup::Default, &world.shot()?.with(sliding_ball())?)?;
    let glimpse = stage.add_view(|view| (view.width, view.height) = (16, 10))?;
    let mut frames = vec![stage.draw()?, stage.draw()?];
    for (_, edit) in EDITS {
        edit(&mut stage)?;
        if shadow_cache {
            // Another view sees the edit first, and this one must still learn of it.
            stage.renderer.render(glimpse)?;
        }
        frames.push(stage.draw()?);
    }
    Ok(frames)
}

/// The two runs are apart, since views share pages. An edit's control is the picture before it.
pub fn cache(context: &mut Context, court: &World) -> Result<Outcome> {
    let (cached, fresh) = (frames(context, court, true)?, frames(context, court, false)?);
    let mut outcome = Outcome::default();
    let (maps, still) = (f64::from(fresh[1].statistics.shadow_views_drawn), cached[1].statistics);
    outcome.measure("maps that the reference draws", maps, Bound::MoreThan(4.0));
    outcome.measure("maps kept while all is still", still.shadow_views_kept, Bound::Exactly(maps));
    outcome.measure("maps drawn while all is still", still.shadow_views_drawn, Bound::Exactly(0.0));
    let kept_by_reference: u32 = fresh.iter().map(|frame| frame.statistics.shadow_views_kept).sum();
    outcome.measure("maps that the reference ever keeps", kept_by_reference, Bound::Exactly(0.0));
    if context.path == RasterPath::Split {
        measure_mix(&mut outcome, &[cached[0].statistics.shadow_triangles]);
    }
    outcome.compare("no-edit", Rule::IDENTICAL, &cached[1].color, &fresh[1].color, None);
    for (at, (name, _)) in (2..).zip(EDITS) {
        outcome.compare(name, Rule::IDENTICAL, &cached[at].color, &fresh[at].color, Some(&fresh[at - 1].color));
    }
    Ok(outcome)
}
