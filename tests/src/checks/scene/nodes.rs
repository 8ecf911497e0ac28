//! A file's nodes: far from its origin, and hidden.

use dapple::{Camera, Pose, Renderer, Shadows, View};
use dapple_fixtures::{Camera as Lens, Geometry, Glb, Interpolation, Keys, Light, Material, Node, NodeId, Rotation};
use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE, deform::morph_targets::morphing},
    context::Setup,
    rule::Rule,
    scenes::worm::{self, CUBIC, LINEAR},
    stage::{self, Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case(
        "far-parent",
        EXTREMES,
        "Parts, skins, lights and cameras on the Earth's surface keep their places.",
        far_parent,
    ),
    Case("far-and-back", ONCE, "So they do when a child undoes its parent's far translation.", far_and_back),
    Case("far-keys", ONCE, "So they do when a clip carries them far away.", far_keys),
    Case(
        "hidden",
        ONCE,
        "A hidden node's meshes, skins, lights and shadows are left out, and its camera works.",
        hidden,
    ),
];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("far-and-morphed", ONCE, "A far skin and morphed colours outlive a loss.", recovery)];

/// In Earth-centred coordinates, where one `f32` is half a metre from the next.
const SITE: DVec3 = DVec3::new(4_300_200.3, 4_500_100.6, -1_300_400.2);

/// A floor, a row of rails, a worm, a lamp and a camera, each placed by a node.
fn furnish(glb: &mut Glb, site: NodeId) {
    let grey = glb.material(&Material::color([0.7; 3]).metallic(0.0));
    let floor = glb.mesh(&[(&Geometry::cuboid([8.0, 0.1, 8.0]), grey)]);
    let rail = glb.mesh(&[(&Geometry::cuboid([0.1, 0.6, 0.1]), grey)]);
    glb.node(Node::mesh(floor).at(Vec3::Y * -0.05).under(site));
    for x in [-1.1, -0.8, -0.5, 0.7, 1.0] {
        glb.node(Node::mesh(rail).at([x, 0.3, 0.2]).under(site));
    }
    worm::add(glb, Some(site));
    glb.node(Node::light(Light::spot(60.0, 0.6, 0.7)).at([-1.3, 4.1, 2.7]).looking_at(Vec3::ZERO).under(site));
    glb.node(Node::camera(Lens::perspective(0.7, 0.1)).at([0.3, 1.7, 3.1]).looking_at(Vec3::Y * 0.4).under(site));
}

fn furnished(site: impl FnOnce(&mut Glb) -> NodeId) -> Glb {
    let mut glb = Glb::new();
    let site = site(&mut glb);
    furnish(&mut glb, site);
    glb
}

fn at_home() -> Glb {
    furnished(|glb| glb.node(Node::group()))
}

fn view() -> View {
    let mut view = stage::view(Camera::look_at(Vec3::new(0.3, 1.7, 3.1), Vec3::Y * 0.4, 0.7));
    (view.width, view.height, view.ambient) = (240, 150, Vec3::splat(0.1));
    view
}

fn all_poses() -> [Option<Pose>; 4] {
    let blend = Pose::new(LINEAR, 1.1).blended_with(CUBIC, 0.2, 0.4);
    [Some(Pose::new(LINEAR, 0.3)), Some(Pose::new(LINEAR, 0.9)), Some(blend), None]
}

/// Through the model's own camera, in each pose in turn. The instance is moved after the first is struck.
fn film(context: &mut Context, glb: Glb, world_from_model: DAffine3, poses: &[Option<Pose>]) -> Result<Bitmap> {
    let mut stage = context.stage(Setup::Default, &Shot::new(view()).with(glb)?)?;
    stage.renderer.set_pose(stage.instances[0], poses[0])?;
    stage.renderer.set_precise_transform(stage.instances[0], world_from_model)?;
    let mut pictures = Vec::new();
    for &pose in poses {
        stage.renderer.set_pose(stage.instances[0], pose)?;
        stage.use_own_camera(|_| Shadows::new(256))?;
        pictures.push(stage.draw()?.color);
    }
    Ok(Bitmap::sheet(&[pictures]))
}

/// The control is left where the world's own precision fails.
fn far_parent(context: &mut Context) -> Result<Outcome> {
    let far = furnished(|glb| {
        let globe = glb.node(Node::group().rotated(Rotation([0.6, 0.0, 0.0, 0.8])));
        glb.node(Node::group().precisely_at(SITE).under(globe))
    });
    let upright = DAffine3::from_quat(DQuat::from_xyzw(-0.6, 0.0, 0.0, 0.8));
    let picture = film(context, far.clone(), DAffine3::from_translation(-SITE) * upright, &all_poses())?;
    let control = film(context, far, upright, &all_poses())?;
    Ok(Outcome::of(Rule::Edges, &picture, &film(context, at_home(), DAffine3::IDENTITY, &all_poses())?, &control))
}

/// The camera is no node's, so it does not share their error. In the control, they come back 10 cm short.
fn far_and_back(context: &mut Context) -> Result<Outcome> {
    let there_and_back = |short: f64| {
        furnished(|glb| {
            let there = glb.node(Node::group().precisely_at(SITE));
            let aside = glb.node(Node::group().precisely_at(DVec3::splat(0.1)).under(there));
            glb.node(Node::group().precisely_at(DVec3::X * short - SITE - 0.1).under(aside))
        })
    };
    let mut draw = |glb: Glb| -> Result<Bitmap> {
        let mut stage = context.stage(Setup::Default, &Shot::new(view()).with(glb)?)?;
        stage.renderer.set_pose(stage.instances[0], all_poses()[2])?;
        Ok(stage.draw()?.color)
    };
    Ok(Outcome::of(Rule::Edges, &draw(there_and_back(0.0))?, &draw(at_home())?, &draw(there_and_back(0.1))?))
}

/// At rest, the site is at the origin.
fn far_keys(context: &mut Context) -> Result<Outcome> {
    let start = SITE.as_vec3();
    let far = furnished(|glb| {
        let site = glb.node(Node::group());
        let keys = Keys::Translation(vec![start, start + Vec3::new(3.0, 1.0, 2.0)]);
        glb.animate(&LINEAR.to_string(), site, Interpolation::Linear, &[0.0, 2.0], keys);
        site
    });
    let poses = &all_poses()[..2];
    let picture = film(context, far.clone(), DAffine3::from_translation(-start.as_dvec3()), poses)?;
    let control = film(context, far, DAffine3::IDENTITY, poses)?;
    Ok(Outcome::of(Rule::Edges, &picture, &film(context, at_home(), DAffine3::IDENTITY, poses)?, &control))
}

/// A second site stands in the first, and comes first in the file, so that its camera is the one used.
fn hidden(context: &mut Context) -> Result<Outcome> {
    let mut with_second = |second: Node, is_furnished: bool| {
        let mut glb = Glb::new();
        let second = glb.node(second.at([0.4, 0.2, 0.5]));
        glb.node(Node::camera(Lens::perspective(0.7, 0.1)).at([0.0, 1.5, 3.0]).looking_at(Vec3::ZERO).under(second));
        if is_furnished {
            furnish(&mut glb, second);
        }
        let first = glb.node(Node::group());
        furnish(&mut glb, first);
        film(context, glb, DAffine3::IDENTITY, &all_poses()[2..])
    };
    let picture = with_second(Node::group().hidden(), true)?;
    Ok(Outcome::of(Rule::STRICT, &picture, &with_second(Node::group(), false)?, &with_second(Node::group(), true)?))
}

/// The CPU uploads a part of both poses, so it must do so again for the new device.
fn recovery(context: &mut Context) -> Result<Outcome> {
    let far = furnished(|glb| glb.node(Node::group().precisely_at(SITE)));
    let mut shot = Shot::new(view())
        .with(far)?
        .with_at(morphing(), glam::Affine3A::from_translation(Vec3::new(-1.2, 0.8, -1.0)))?;
    (shot.view.raster, shot.view.cull, shot.view.shadows) = (dapple::Raster::Fixed, false, false);
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    stage.renderer.set_precise_transform(stage.instances[0], DAffine3::from_translation(-SITE))?;
    stage.renderer.set_pose(stage.instances[0], all_poses()[2])?;
    let unmorphed = stage.draw()?.color;
    stage.renderer.set_pose(stage.instances[1], Some(Pose::new(0, 1.0)))?;
    let posed = stage.draw()?.color;
    stage.renderer.lose_device();
    Ok(Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &posed, &unmorphed))
}
