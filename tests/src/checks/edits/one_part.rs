//! An edit of one part of a model leaves its other parts, and what hangs on them, as they were.

use dapple::{Attachment, Camera, Draw, Light, Material, MeshData, ModelBuilder, Transform};
use glam::{Affine3A, Vec3};

use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{custom::probe, sized},
    stage::{Shot, Stage, view},
};

pub const CASES: &[Case] = &[
    Case("one-part", ONCE, "Editing one part of a level redraws the shadows of that part alone.", shadows),
    Case("new-contents", ONCE, "Attachments and tints find their nodes and materials after a replacement.", contents),
];

const SIZE: (u32, u32) = (600, 270);
/// Further apart than the custom material can move a vertex.
const SPOTS: [Vec3; 2] = [Vec3::new(-12.0, 1.0, 0.0), Vec3::new(12.0, 1.0, 0.0)];

/// A ball for each name, at the spots in turn.
fn level(names: &[&str]) -> Result<dapple::Artifact> {
    let ball = |builder: ModelBuilder, (name, &spot): (&&str, &Vec3)| {
        let paint = Material::matte([0.8; 3]).with_name(*name);
        builder.mesh_at(MeshData::sphere(1.5, 8), paint, [Affine3A::from_translation(spot)]).named(*name)
    };
    Ok(names.iter().zip(SPOTS.iter().cycle()).fold(ModelBuilder::new(), ball).build().map_err(dapple::Error::from)?)
}

fn stage(context: &mut Context) -> Result<Stage<'_>> {
    let mut view = view(Camera::look_at(Vec3::new(0.0, 16.0, 20.0), Vec3::ZERO, 0.6));
    (view.width, view.height) = SIZE;
    let lamps = SPOTS.map(|spot| sized(Light::spot(spot + Vec3::new(1.0, 6.0, 0.0), Vec3::NEG_Y, 90.0, 0.5, 0.6), 256));
    let floor = MeshData::plane([40.0; 2], [1; 2]).translated([0.0, -1.0, 0.0]);
    let mut shot = Shot::new(view).lit_by(lamps).with_mesh(floor, Material::matte([0.7; 3]))?;
    shot.models.push((level(&["flag", "rock"])?, Affine3A::IDENTITY));
    context.stage(Setup::Default, &shot)
}

fn shadows(context: &mut Context) -> Result<Outcome> {
    let mut stage = stage(context)?;
    let (model, level, mut outcome) = (stage.models[1], stage.instances[1], Outcome::default());
    let before = stage.draw()?.color;
    let mut count = |stage: &mut Stage, edit: &str| -> Result<()> {
        outcome.measure(
            format!("maps drawn for {edit}"),
            stage.draw()?.statistics.shadow_views_drawn,
            Bound::Exactly(1.0),
        );
        stage.draw().map(drop)
    };
    // It has more clusters, so the rock's are numbered again.
    stage.renderer.replace_geometry(model, 0, MeshData::sphere(2.0, 24))?;
    count(&mut stage, "other geometry")?;
    let waving = stage.renderer.add_custom_material(probe(Material::matte([0.8; 3]))?)?;
    stage.materials.push(waving);
    stage.renderer.set_part_material(level, 0, 0, Some(waving))?;
    count(&mut stage, "another material")?;
    stage.renderer.set_parameter(waving, "shift", Vec3::X)?;
    count(&mut stage, "that material's parameter")?;
    stage.renderer.set_node_transform(level, 0, Some(Transform::new(Vec3::Z, Default::default())))?;
    count(&mut stage, "a node's transform")?;
    let (kept, fresh) = (stage.draw()?.color, stage.draw_changed(|view| view.shadow_cache = false)?.color);
    outcome.compare("color", Rule::IDENTICAL, &kept, &fresh, Some(&before));
    Ok(outcome)
}

fn contents(context: &mut Context) -> Result<Outcome> {
    let stage = stage(context)?;
    let (model, instance, lamps) = (stage.models[1], stage.instances[1], stage.lights.clone());
    let renderer = &mut *stage.renderer;
    renderer.set_tinted_materials(model, Some(&[0]))?;
    (0..2).try_for_each(|node| renderer.set_light_attachment(lamps[node], Some(Attachment::new(instance, node))))?;
    renderer.replace_model(model, level(&["tree", "bush", "flag"])?)?;

    let mut outcome = Outcome::default();
    let nodes =
        [renderer.light_attachment(lamps[0])?, renderer.light_attachment(lamps[1])?].map(|it| it.map(|it| it.node));
    outcome.require("a light follows its node's name, and is let go if that has gone", nodes == [Some(2), None]);
    outcome.require("a new material is outside the limit on tints", renderer.tinted_materials(model)? == [0]);

    renderer.view_mut(stage.views[0])?.outputs = true;
    let in_the_middle = Affine3A::from_translation(-SPOTS[0]);
    renderer.render_frame(&stage.views, &[Draw::new(model, in_the_middle)])?;
    let hit = renderer
        .pick(stage.views[0], [SIZE.0 / 2, SIZE.1 / 2])?
        .and_then(|hit| hit.object)
        .ok_or(Error::Missing("draw"))?;
    let refusal = renderer.set_node_visible(hit.instance, 0, Some(false));
    outcome.require("a draw has no settings of its nodes", refusal.is_err_and(|it| it.to_string().contains("draw")));
    Ok(outcome)
}
