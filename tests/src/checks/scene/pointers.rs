//! Clips of `KHR_animation_pointer`, against files that were written with the values that they reach.

use dapple::{Artifact, Camera, Pose, Renderer, Shadows, View};
use dapple_fixtures::{Camera as Lens, Geometry, Glb, Image, Interpolation, Light, Map, Material, Node};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    stage::{Shot, Stage, import},
};

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    Case("pointers", ONCE, "Clips play each instance's materials, maps, visibility, lights and lenses.", playing),
    Case("pointer-costs", ONCE, "An animated colour uploads one record, and draws no shadow again.", costs),
];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("pointers", ONCE, "What a clip has set survives a replaced model and a lost device.", recovery)];

const PAINT: usize = 0;
const SHAPE: usize = 1;
const SLIDE: usize = 2;

#[derive(Clone, Copy)]
struct Values {
    color: [f32; 3],
    glow: f32,
    candela: f32,
    offset: f32,
    cutoff: f32,
    roughness: f32,
    has_box: bool,
    box_x: f32,
    cone: f32,
    field_of_view: f32,
}

const REST: Values = Values {
    color: [1.0, 0.0, 0.0],
    glow: 0.0,
    candela: 8.0,
    offset: 0.0,
    cutoff: 0.25,
    roughness: 1.0,
    has_box: false,
    box_x: 0.0,
    cone: 0.5,
    field_of_view: 0.75,
};
/// [`PAINT`] a quarter of the way through, and [`SHAPE`] three quarters.
const PAINTED: Values = Values { color: [0.75, 0.25, 0.0], glow: 0.3125, candela: 12.0, ..REST };
const SHAPED: Values = Values {
    offset: 0.375,
    cutoff: 0.625,
    roughness: 0.625,
    has_box: true,
    box_x: 0.375,
    cone: 0.875,
    field_of_view: 0.9375,
    ..REST
};

/// A floor, a ball, a grille and a box under a spot. The box's material is the ball's at rest, and is not animated.
fn booth(it: Values) -> Glb {
    let mut glb = Glb::new();
    let paint = |it: Values| {
        Material::color(it.color)
            .metallic(0.0)
            .roughness(it.roughness)
            .emissive([0.0, 0.0, 1.0])
            .emissive_strength(it.glow)
    };
    let bars = glb.image(&Image::from_fn(4, 1, |x, _| [255, 255, 255, 85 * x as u8]));
    let bars = Map::new(bars).transform([it.offset, 0.0], 0.0, [1.5, 1.0]);
    let plain = Material::color([0.7; 3]).metallic(0.0);
    let grille = plain.clone().base_color_map(bars).mask(it.cutoff).double_sided();
    let [ball, grille, floor, still] = [paint(it), grille, plain, paint(REST)].map(|material| glb.material(&material));
    let group = glb.node(if it.has_box { Node::group() } else { Node::group().hidden() }.at([it.box_x, 0.0, 0.0]));
    let mut add = |geometry: Geometry, material, place: &dyn Fn(Node) -> Node| {
        let mesh = glb.mesh(&[(&geometry, material)]);
        glb.node(place(Node::mesh(mesh)));
    };
    add(Geometry::cuboid([0.3; 3]), still, &|node| node.at([0.0, 0.15, 0.6]).under(group));
    add(Geometry::sphere(0.3, 16, 8), ball, &|node| node.at([-0.4, 0.3, 0.2]));
    add(Geometry::quad(0.8, 0.8), grille, &|node| node.at([0.4, 0.4, 0.0]));
    add(Geometry::cuboid([2.0, 0.1, 2.0]), floor, &|node| node.at([0.0, -0.05, 0.0]));
    glb.node(Node::light(Light::spot(it.candela, 0.25, it.cone)).at([0.0, 1.6, 1.4]).looking_at(Vec3::ZERO));
    glb.node(Node::camera(Lens::perspective(it.field_of_view, 0.1)).at([1.1, 2.0, 3.2]).looking_at(Vec3::X * 1.1));
    glb
}

fn animated() -> Result<Artifact> {
    use Interpolation::{CubicSpline, Linear, Step};
    let mut glb = booth(REST);
    let times = [0.0, 1.0];
    let light = "/extensions/KHR_lights_punctual/lights/0";
    let offset = "/materials/1/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset";
    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]];
    glb.animate_pointer("paint", "/materials/0/pbrMetallicRoughness/baseColorFactor", Linear, &times, &colors);
    let glow = "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength";
    glb.animate_pointer("paint", glow, CubicSpline, &times, &[[0.0], [0.0], [0.0], [0.0], [2.0], [0.0]]);
    glb.animate_pointer("paint", &format!("{light}/intensity"), Linear, &times, &[[8.0], [24.0]]);
    for (pointer, from, to) in [
        ("/materials/0/pbrMetallicRoughness/roughnessFactor", 1.0, 0.5),
        ("/materials/1/alphaCutoff", 0.25, 0.75),
        ("/cameras/0/perspective/yfov", 0.75, 1.0),
        (&format!("{light}/spot/outerConeAngle"), 0.5, 1.0),
    ] {
        glb.animate_pointer("shape", pointer, Linear, &times, &[[from], [to]]);
    }
    glb.animate_pointer("shape", "/nodes/0/translation", Linear, &times, &[[0.0; 3], [0.5, 0.0, 0.0]]);
    glb.animate_pointer("shape", "/nodes/0/extensions/KHR_node_visibility/visible", Step, &[0.0, 0.5], &[[0.0], [1.0]]);
    for clip in ["shape", "slide"] {
        glb.animate_pointer(clip, offset, Linear, &times, &[[0.0; 2], [0.5, 0.0]]);
    }
    import(glb)
}

fn empty() -> Shot {
    let mut view = View::new(240, 150, Camera::look_at(Vec3::Z, Vec3::ZERO, 1.0));
    (view.tonemap, view.ambient) = (dapple::Tonemap::None, Vec3::splat(0.05));
    Shot::new(view)
}

/// Two booths side by side: one of each model, or two of one.
fn furnish(stage: &mut Stage, models: impl IntoIterator<Item = Artifact>) -> Result<()> {
    models.into_iter().try_for_each(|artifact| stage.add_model(artifact).map(drop))?;
    for index in 0..2 {
        let model = stage.models[index % stage.models.len()];
        let instance = stage.add_instance(model, Affine3A::from_translation(Vec3::X * 2.2 * index as f32))?;
        for light in stage.renderer.instance_lights(instance)? {
            stage.renderer.light_mut(light)?.shadows = Some(Shadows::new(128));
        }
    }
    Ok(())
}

/// Through the first booth's camera.
fn film(stage: &mut Stage) -> Result<Bitmap> {
    stage.settings()?.camera = stage.renderer.instance_cameras(stage.instances[0])?[0];
    Ok(stage.draw()?.color)
}

fn posed(stage: &mut Stage, poses: [Option<Pose>; 2]) -> Result<Bitmap> {
    (0..2).try_for_each(|index| stage.renderer.set_pose(stage.instances[index], poses[index]))?;
    film(stage)
}

fn authored(context: &mut Context, values: [Values; 2]) -> Result<Bitmap> {
    let mut stage = context.stage(Setup::Default, &empty())?;
    furnish(&mut stage, [import(booth(values[0]))?, import(booth(values[1]))?])?;
    film(&mut stage)
}

fn playing(context: &mut Context) -> Result<Outcome> {
    // Three quarters of the way from the end of `PAINT` to the end of `SHAPE`.
    let mixed = Values { color: PAINTED.color, glow: 0.5, candela: 12.0, ..SHAPED };
    let blend = Pose::new(PAINT, 1.0).blended_with(SHAPE, 1.0, 0.75);
    let [shape, paint] = [Pose::new(SHAPE, 0.75), Pose::new(PAINT, 0.25)].map(Some);
    let at_rest = authored(context, [REST; 2])?;
    let apart = authored(context, [SHAPED, PAINTED])?;
    let blended = authored(context, [mixed, SHAPED])?;
    let edited = authored(context, [Values { has_box: false, color: [1.0; 3], ..SHAPED }, PAINTED])?;

    let mut stage = context.stage(Setup::Default, &empty())?;
    furnish(&mut stage, [animated()?])?;
    posed(&mut stage, [Some(Pose::new(SHAPE, 0.25)), Some(Pose::new(PAINT, 1.0))])?;
    let mut outcome = Outcome::of(Rule::STRICT, &posed(&mut stage, [shape, paint])?, &apart, &at_rest);
    outcome.compare("blended", Rule::STRICT, &posed(&mut stage, [Some(blend), shape])?, &blended, Some(&apart));
    outcome.compare("at rest again", Rule::STRICT, &posed(&mut stage, [None; 2])?, &at_rest, None);

    // The host's word on a node wins. Its edit of a material shows wherever no clip has that property.
    posed(&mut stage, [shape, paint])?;
    stage.renderer.set_node_visible(stage.instances[0], 0, Some(false))?;
    stage.renderer.edit_material(stage.renderer.model_material(stage.models[0], 0)?, |it| it.base_color = [1.0; 4])?;
    outcome.compare("edited", Rule::STRICT, &film(&mut stage)?, &edited, Some(&apart));
    Ok(outcome)
}

fn costs(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &empty())?;
    furnish(&mut stage, [animated()?])?;
    // With larger texels, each spot's filter would reach the other booth.
    for instance in stage.instances.clone() {
        for light in stage.renderer.instance_lights(instance)? {
            stage.renderer.light_mut(light)?.shadows = Some(Shadows::default());
        }
    }
    stage.change_views(|view| (view.width, view.height) = (720, 450))?;
    let mut step = |clip: usize, from: f32, to: f32| -> Result<_> {
        // A shadow map that has been changing is drawn once more when it comes to rest.
        (0..3).try_for_each(|_| posed(&mut stage, [Some(Pose::new(clip, from)), None]).map(drop))?;
        stage.renderer.set_pose(stage.instances[0], Some(Pose::new(clip, to)))?;
        Ok(stage.draw()?.statistics)
    };
    let (painted, held, slid) = (step(PAINT, 0.25, 0.5)?, step(PAINT, 2.0, 3.0)?, step(SLIDE, 0.25, 0.5)?);
    let record = size_of::<dapple_shaders::shared::Material>() as f64;
    let mut outcome = Outcome::default();
    outcome.measure("bytes for a colour", painted.uploaded_bytes as f64, Bound::Between(record, record + 16.0));
    outcome.measure("shadows for a colour and an intensity", painted.shadow_views_drawn, Bound::Exactly(0.0));
    outcome.measure("bytes past the last key", held.uploaded_bytes as f64, Bound::Exactly(0.0));
    outcome.measure(
        "shadows for a mask that slides under one of two spots",
        slid.shadow_views_drawn,
        Bound::Exactly(1.0),
    );
    Ok(outcome)
}

fn recovery(context: &mut Context) -> Result<Outcome> {
    let mut shot = empty();
    (shot.view.raster, shot.view.cull, shot.view.shadows) = (dapple::Raster::Fixed, false, false);
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    furnish(&mut stage, [animated()?])?;
    let at_rest = film(&mut stage)?;
    let picture = posed(&mut stage, [Pose::new(SHAPE, 0.75), Pose::new(PAINT, 0.25)].map(Some))?;
    stage.renderer.replace_model(stage.models[0], animated()?)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &film(&mut stage)?, &picture, &at_rest);
    stage.renderer.lose_device();
    outcome.compare("after a loss", Rule::IDENTICAL, &film(&mut stage)?, &picture, None);
    stage.renderer.replace_model(stage.models[0], import(booth(REST))?)?;
    outcome.compare("replaced by one without clips", Rule::IDENTICAL, &film(&mut stage)?, &at_rest, None);
    Ok(outcome)
}
