//! The transparent phase, what it captures, capture targets and mirrors.

use dapple::{Camera, Fog, Light, Material, Plane, Renderer, Value};
use glam::{Vec2, Vec3, Vec4};

use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        CAMERA_DISTANCE, PIXELS_PER_UNIT,
        custom::{pane, probe},
        head_on,
        solids::{FLOOR, Paint, Solid, World, coarse_court},
        unshadowed,
    },
    stage::{self, HEIGHT, Stage, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("blending", ONCE, "Transparent surfaces blend from the back, and opaque ones hide them.", blending),
    Case("lit", ONCE, "A transparent surface is lit and shadowed as an opaque one, over any background.", lit),
    Case("opaque", ONCE, "A transparent surface reads the colour, depth and place of what is behind it.", opaque),
    Case("target", ONCE, "A material shows another view's picture, of other layers, and again after a loss.", target),
    Case("mirror", BOTH, "A reflected camera with a clip plane shows what a mirrored scene would.", mirror),
];

const BACKDROP: Vec3 = Vec3::new(0.1, 0.5, 0.2);

/// Facing the head-on view, and covering these hundreds of pixels whatever its depth.
fn card(centre: [f32; 2], size: [f32; 2], z: f32, color: impl Into<Vec3>) -> Solid {
    let scale = 1.0 - z / CAMERA_DISTANCE;
    Solid::card((Vec2::from(centre) * scale).extend(z), Vec3::Z, size.map(|side| side * scale), Paint::unlit(color))
}

fn cards(solids: Vec<Solid>) -> World {
    World { solids, lights: Vec::new(), view: head_on() }
}

fn colored(color: Vec4) -> [(&'static str, Value); 1] {
    [("color", color.into())]
}

/// The nearer pane is added first, and a post stands between the two.
fn blending(context: &mut Context) -> Result<Outcome> {
    let (near, far) = (Vec4::new(1.0, 0.0, 0.0, 0.5), Vec4::new(0.0, 0.0, 1.0, 0.75));
    let over = |top: Vec4, below: Vec3| below.lerp(top.truncate(), top.w);
    let (backdrop, post) = (card([0.0; 2], [4.0, 2.0], -1.0, BACKDROP), card([0.0, 0.75], [4.0, 0.5], 0.5, Vec3::ONE));
    let flat = |order: [Vec4; 2]| {
        let both = over(order[0], over(order[1], BACKDROP));
        let strips = [(-1.0, over(near, BACKDROP)), (0.0, both), (1.0, over(far, BACKDROP))];
        let mut solids = strips.map(|(x, color)| card([x, 0.0], [1.0, 2.0], 0.0, color)).to_vec();
        solids.extend([backdrop, post, card([-0.5, 0.75], [2.0, 0.5], 1.0, over(near, Vec3::ONE))]);
        cards(solids).shot()
    };
    let (reference, control) = (context.draw(&flat([near, far])?)?, context.draw(&flat([far, near])?)?);
    let panes = [(-0.5, 1.0), (0.5, 0.0)].map(|(x, z)| card([x, 0.0], [2.0, 2.0], z, Vec3::ZERO));
    let mut stage = context.stage(Setup::Default, &cards([panes, [backdrop, post]].concat()).shot()?)?;
    stage.dress(0, pane(Material::default())?, &colored(near))?;
    stage.dress(1, pane(Material::default())?, &colored(far))?;
    Ok(Outcome::of(Rule::STRICT, &stage.draw()?.color, &reference.color, &control.color))
}

/// Nothing is behind the floor, and maps are not kept: two things that lighting the opaque phase alone would skip.
fn lit(context: &mut Context) -> Result<Outcome> {
    let world = coarse_court().changed(|world| {
        world.lights.push(unshadowed(Light::point(Vec3::new(2.0, 0.3, -1.0), 0.5).with_range(1.0)));
        world.view.shadow_cache = false;
    });
    let control = context.draw(&world.without_shadows().shot()?)?;
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    stage.dress(FLOOR, pane(Material::matte(world.solids[FLOOR].paint.color))?, &[("shows", 1.into())])?;
    let frame = stage.draw()?;
    stage.renderer.set_material(stage.instances[FLOOR], None)?;
    Ok(Outcome::of(Rule::Edges, &frame.color, &stage.draw()?.color, &control.color))
}

fn opaque(context: &mut Context) -> Result<Outcome> {
    const SHIFT: u32 = 30;
    let (whole, step) = ([6.0, 4.0], card([0.5, 0.3], [1.0, 1.2], -0.25, [0.9, 0.6, 0.1]));
    let mut world = cards(vec![card([0.0; 2], whole, 0.0, Vec3::ZERO), card([0.0; 2], whole, -0.75, BACKDROP), step]);
    let greys = cards(vec![
        card([0.0; 2], whole, -0.75, Vec3::splat(0.75)),
        Solid { paint: Paint::unlit(Vec3::splat(0.25)), ..step },
    ]);
    let depths = context.draw(&greys.shot()?)?.color;
    world.view.exposure = 1.5;
    let mut stage = context.stage(Setup::Default, &world.shot()?)?;
    stage.renderer.set_visible(stage.instances[0], false)?;
    let behind = stage.draw()?;
    stage.renderer.set_visible(stage.instances[0], true)?;

    let offset = Vec2::X * SHIFT as f32 / WIDTH as f32;
    let material = stage.dress(0, pane(Material::default())?, &[("shows", 2.into()), ("offset", offset.into())])?;
    let shifted = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| behind.color.at((x + SHIFT).min(WIDTH - 1), y));
    let mut outcome = Outcome::of(Rule::STRICT, &stage.draw()?.color, &shifted, &behind.color);

    stage.renderer.set_parameter(material, "offset", Vec2::ZERO)?;
    stage.settings()?.fog = Some(Fog::new(0.1));
    let through = stage.draw()?.color;
    stage.renderer.set_visible(stage.instances[0], false)?;
    outcome.compare("in-fog", Rule::STRICT, &through, &stage.draw()?.color, Some(&behind.color));
    stage.renderer.set_visible(stage.instances[0], true)?;

    (stage.settings()?.exposure, stage.settings()?.fog) = (1.0, None);
    stage.renderer.set_parameter(material, "shows", 3)?;
    outcome.compare("depth", Rule::STRICT, &stage.draw()?.color, &depths, Some(&shifted));

    stage.renderer.set_parameter(material, "shows", 4)?;
    let places = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        let distance = behind.distances()[(y * WIDTH + x) as usize];
        let across =
            (Vec2::new(x as f32, y as f32) + 0.5 - Vec2::new(WIDTH as f32, HEIGHT as f32) / 2.0) / PIXELS_PER_UNIT;
        crate::reference::color::pixel((across * distance / CAMERA_DISTANCE).extend(CAMERA_DISTANCE - distance).abs())
    });
    outcome.compare("position", Rule::STRICT, &stage.draw()?.color, &places, Some(&depths));
    Ok(outcome)
}

/// A screen fills the first view, on a layer of its own, and shows the second.
fn target(context: &mut Context) -> Result<Outcome> {
    let mut world = coarse_court().without_shadows();
    let (camera, screen) = (std::mem::replace(&mut world.view.camera, head_on().camera), world.solids.len());
    let size = [WIDTH, HEIGHT].map(|side| side as f32 / PIXELS_PER_UNIT);
    world.solids.push(card([0.0; 2], size, 0.0, Vec3::ZERO));
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &world.shot()?)?;
    let watched = stage.add_view(|view| view.camera = camera)?;
    stage.settings()?.layers = 2;
    stage.renderer.set_layers(stage.instances[screen], 2)?;
    let material = stage.dress(screen, probe(Material::unlit(Vec3::ONE))?, &[("screen", 1.into())])?;
    let texture = stage.renderer.capture(watched)?;
    stage.renderer.set_texture(material, 0, Some(texture))?;

    let (blank, reference) = (stage.draw()?.color, stage.draw_view(watched)?.color);
    let shown = stage.draw()?.color;
    let mut outcome = Outcome::of(Rule::STRICT, &shown, &reference, &blank);
    stage.renderer.lose_device();
    outcome.compare("after-a-loss", Rule::IDENTICAL, &stage.draw()?.color, &shown, None);
    stage.renderer.remove_view(watched)?;
    outcome.compare("view-removed", Rule::IDENTICAL, &stage.draw()?.color, &blank, None);
    Ok(outcome)
}

/// The mirror fills the view from behind two blocks, one of which stands half in it, with a third below.
fn mirror(context: &mut Context) -> Result<Outcome> {
    let block = |x: f32, [low, high]: [f32; 2], color: [f32; 3]| {
        Solid::block([x, low.midpoint(high), 0.0], [0.7, high - low, 0.7], 0.4, Paint::unlit(color))
    };
    let (red, blue, white) = ([0.9, 0.2, 0.1], [0.1, 0.3, 0.9], [1.0; 3]);
    let view = stage::view(Camera::look_at(Vec3::new(0.6, 3.0, 4.0), Vec3::ZERO, 0.7));
    let twins = vec![block(-1.0, [0.3, 1.0], red), block(-1.0, [-1.0, -0.3], red), block(0.6, [-0.5, 0.5], blue)];
    let reference = context.draw(&World { solids: twins, lights: Vec::new(), view: view.clone() }.shot()?)?;

    let glass = Solid::card(Vec3::ZERO, Vec3::Y, [40.0; 2], Paint::unlit(white));
    let solids =
        vec![glass, block(-1.0, [0.3, 1.0], red), block(0.6, [-0.9, 0.5], blue), block(1.8, [-1.0, -0.2], white)];
    let mut stage = context.stage(Setup::Default, &World { solids, lights: Vec::new(), view }.shot()?)?;
    // A block that is cut open shows its inside, as the mirror does.
    let open = stage.renderer.add_material(Material::unlit(blue).with_double_sided(true), None)?;
    stage.materials.push(open);
    stage.renderer.set_material(stage.instances[2], Some(open))?;
    let plane = Plane::new(Vec3::ZERO, Vec3::Y * 3.0);
    let reflection =
        stage.add_view(|view| (view.camera, view.clip_plane) = (view.camera.reflected(plane), Some(plane)))?;
    stage.settings()?.layers = 3;
    stage.renderer.set_layers(stage.instances[0], 2)?;
    let material = stage.dress(0, probe(Material::unlit(white))?, &[("screen", 2.into())])?;
    let texture = stage.renderer.capture(reflection)?;
    stage.renderer.set_texture(material, 0, Some(texture))?;
    let mut draw = |clip_plane| {
        stage.renderer.view_mut(reflection)?.clip_plane = clip_plane;
        stage.renderer.render(reflection)?;
        stage.draw()
    };
    Ok(Outcome::of(Rule::Edges, &draw(Some(plane))?.color, &reference.color, &draw(None)?.color))
}
