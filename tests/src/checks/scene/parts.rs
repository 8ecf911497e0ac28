//! One instance's nodes shown and hidden, and its parts given other materials, against files that were written so.

use dapple::Pose;
use dapple_fixtures::{Geometry, Glb, Light, Material, Node};
use glam::Vec3;

use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{
        Case, ONCE,
        deform::skins::{place, setting},
    },
    context::Setup,
    rule::Rule,
    scenes::worm,
    stage::{Stage, import},
};

pub const CASES: &[Case] = &[Case("parts", ONCE, "One instance's nodes can be hidden, and its parts dressed.", parts)];

const RED: [f32; 3] = [0.8, 0.05, 0.05];

#[derive(Clone, Copy, Default)]
struct Truck {
    has_trailer: bool,
    has_driver: bool,
    is_red: bool,
}

/// The cab has paint and tyres. The trailer has a load and a lamp, and the driver is a skin.
fn truck(truck: Truck) -> Glb {
    let mut glb = Glb::new();
    let [paint, rubber] = [if truck.is_red { RED } else { [0.7; 3] }, [0.05; 3]]
        .map(|color| glb.material(&Material::color(color).metallic(0.0).roughness(1.0)));
    let (body, tyres) = (Geometry::cuboid([0.6, 0.4, 0.5]), Geometry::cuboid([0.7, 0.15, 0.6]));
    let cab = glb.mesh(&[(&tyres, rubber), (&body.translated([0.0, 0.3, 0.0]), paint)]);
    let load = glb.mesh(&[(&Geometry::cuboid([0.4; 3]), rubber)]);
    let optional =
        |name: &str, is_shown: bool| if is_shown { Node::group() } else { Node::group().hidden() }.named(name);
    glb.node(Node::mesh(cab).named("cab"));
    let trailer = glb.node(optional("trailer", truck.has_trailer).at([0.0, 0.2, 0.9]));
    glb.node(Node::mesh(load).named("load").under(trailer));
    glb.node(Node::light(Light::point(1.0)).at(Vec3::Y * 0.6).under(trailer));
    let driver = glb.node(optional("driver", truck.has_driver).at(Vec3::Y * 0.4));
    worm::add(&mut glb, Some(driver));
    glb
}

fn park(context: &mut Context, trucks: [Truck; 2]) -> Result<Stage<'_>> {
    let mut stage = context.stage(Setup::Default, &setting()?.with_at(truck(trucks[0]), place(2))?)?;
    let [first, second] = trucks.map(|it| (it.has_trailer, it.has_driver, it.is_red));
    let model = if first == second { stage.models[1] } else { stage.add_model(import(truck(trucks[1]))?)? };
    stage.add_instance(model, place(4))?;
    stage.instances[1..].iter().try_for_each(|&it| stage.renderer.set_pose(it, Some(Pose::new(worm::LINEAR, 0.3))))?;
    Ok(stage)
}

fn parts(context: &mut Context) -> Result<Outcome> {
    let plain = Truck { has_driver: true, ..Truck::default() };
    let edited = Truck { has_trailer: true, has_driver: false, is_red: true };
    let reference = park(context, [edited, plain])?.draw()?.color;
    let mut stage = park(context, [plain; 2])?;
    let before = stage.draw()?.color;
    let (instance, artifact) = (stage.instances[1], stage.renderer.model(stage.models[1])?.clone());
    let node = |name: &'static str| artifact.node_named(name).ok_or(Error::Missing(name));
    let mut paint = dapple::Material::matte(RED);
    paint.roughness = 1.0;
    let red = stage.add_material(paint)?;
    stage.renderer.set_node_visible(instance, node("trailer")?, Some(true))?;
    stage.renderer.set_node_visible(instance, node("driver")?, Some(false))?;
    stage.renderer.set_part_material(instance, node("cab")?, 1, Some(red))?;
    let mut outcome = Outcome::of(Rule::STRICT, &stage.draw()?.color, &reference, &before);

    // New contents of the same shape keep the edits.
    stage.renderer.replace_model(stage.models[1], artifact.clone())?;
    outcome.compare("replaced", Rule::STRICT, &stage.draw()?.color, &reference, None);
    let [first, second] =
        [1, 2].map(|index| stage.renderer.is_node_visible(stage.instances[index], node("load")?).map_err(Error::from));
    outcome.require("only the edited instance shows its load", first? && !second?);
    outcome.measure("its lights", stage.renderer.instance_lights(instance)?.len() as f64, Bound::Exactly(1.0));
    outcome.require("a part holds on to its material", stage.renderer.remove_material(red).is_err());
    let refusal = stage.renderer.set_part_material(instance, node("cab")?, 2, Some(red));
    outcome.require("a part that is not there is refused", refusal.is_err_and(|it| it.to_string().contains("part 2")));

    stage.renderer.set_node_visible(instance, node("trailer")?, None)?;
    stage.renderer.set_node_visible(instance, node("driver")?, None)?;
    stage.renderer.set_part_material(instance, node("cab")?, 1, None)?;
    outcome.compare("undone", Rule::IDENTICAL, &stage.draw()?.color, &before, None);
    outcome.require("the material can then go", stage.renderer.remove_material(red).is_ok());
    Ok(outcome)
}
