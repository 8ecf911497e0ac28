//! The first-person layer, against two plain views laid over each other: one of the world, and one of the layer alone
//! whose camera has the layer's lens. Layers hide nothing from lights, so the world shadows that second view too.

use dapple::{
    AlphaMode, Camera, Environment, FirstPerson, Fog, Light, Material, MeshData, Plane, Projection, View, ViewId,
};
use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{sheet, sized, unshadowed},
    stage::{self, Shot, Stage, depth_picture},
};

pub const CASES: &[Case] = &[
    Case("lens", EXTREMES, "What is held is seen through its own lens, uncut by a wall, and lit where it is.", lens),
    Case(
        "sun",
        ONCE,
        "Held things have the sun's shadows and their own occlusion, outside the camera's view too.",
        sun,
    ),
];

const SIZE: [u32; 2] = [160, 100];
const HELD: u16 = 2;
const LENS_FOV: f32 = 1.2;

/// The camera is zoomed in, so most of what the lens shows is outside its own view.
fn setting() -> Shot {
    let mut camera = Camera::look_at(Vec3::ZERO, Vec3::NEG_Z, 0.2);
    camera.near = Some(0.3);
    let mut view = stage::view(camera).with_first_person(FirstPerson::new(HELD, LENS_FOV).with_planes(0.05, 2.0));
    [view.width, view.height] = SIZE;
    (view.background, view.ambient, view.outputs) = (Vec4::ZERO, Vec3::splat(0.05), true);
    Shot::new(view)
}

fn add(stage: &mut Stage, mesh: MeshData, material: Material, at: Vec3, layers: u16) -> Result<()> {
    let instance = stage.add(mesh.into_model(material)?, Affine3A::from_translation(at))?;
    Ok(stage.renderer.set_layers(instance, layers)?)
}

fn tinted(color: [f32; 3]) -> Material {
    let mut material = Material::matte(color).with_alpha_mode(AlphaMode::Blend);
    material.base_color[3] = 0.5;
    material
}

/// A plain camera with the layer's lens.
fn through_the_lens(view: &mut View, layers: u16) {
    if let Some(lens) = view.first_person.take() {
        view.camera.projection = Projection::Perspective { vertical_fov: lens.vertical_fov };
        (view.camera.near, view.camera.far, view.layers) = (Some(lens.near), Some(lens.far), layers);
    }
}

/// The second view's light over the first's.
fn laid_over(stage: &mut Stage, [world, held]: [ViewId; 2]) -> Result<Bitmap> {
    let [below, top] = [stage.renderer.read_linear(world)?, stage.renderer.read_linear(held)?];
    Ok(Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        let [below, top] = [&below, &top].map(|it| Vec4::from(it.pixels[(y * SIZE[0] + x) as usize]));
        color::pixel((top + below * (1.0 - top.w)).truncate())
    }))
}

fn lens(context: &mut Context) -> Result<Outcome> {
    const WORLD: u16 = 4;
    // Each lamp reaches only things that are held, and only the second is behind the wall.
    let lamps =
        [Vec3::new(0.12, -0.02, -0.15), Vec3::new(-0.5, 0.3, -0.75)].map(|at| Light::point(at, 0.05).with_range(0.3));
    let spot = Light::spot(Vec3::new(0.3, 0.5, 0.2), Vec3::new(-0.3, -0.6, -0.6), 1.5, 0.8, 0.9);
    let mut shot = setting().lit_by(lamps.map(unshadowed)).lit_by([sized(spot, 128)]);
    shot.view.fog = Some(Fog::new(0.4).with_color(Vec3::new(0.1, 0.2, 0.4)));
    shot.view.layers = 1 | WORLD;
    let mut stage = context.stage(Setup::Default, &shot)?;
    let turn = Affine3A::from_quat(Quat::from_scaled_axis(Vec3::new(0.1, 0.2, 0.3)));
    // The barrel goes from behind the camera through the wall. It is on one of the view's own layers too.
    let barrel = MeshData::cuboid([0.07, 0.07, 1.2]).transformed(turn);
    add(&mut stage, barrel, Material::matte([0.9, 0.5, 0.2]), Vec3::new(0.0, -0.09, -0.5), HELD | 1)?;
    add(&mut stage, MeshData::sphere(0.2, 16), Material::matte([0.3, 0.9, 0.4]), Vec3::new(-0.6, 0.2, -1.0), HELD)?;
    add(&mut stage, sheet(0.6, 0.5), tinted([0.9, 0.1, 0.1]), Vec3::new(-0.25, 0.0, -0.7), HELD)?;
    add(&mut stage, sheet(1.5, 1.5), Material::matte([0.6; 3]), Vec3::new(0.0, 0.0, -0.5), WORLD)?;
    add(&mut stage, sheet(0.1, 0.05), tinted([0.1, 0.1, 0.9]), Vec3::new(0.0, -0.02, -0.4), WORLD)?;

    let main = stage.views[0];
    let world = stage.add_view(|view| (view.first_person, view.layers) = (None, WORLD))?;
    let held = stage.add_view(|view| through_the_lens(view, HELD))?;
    let cut = stage.draw_changed(|view| through_the_lens(view, HELD | WORLD))?;
    let mut outcome = Outcome::default();
    let plane = Plane::new(Vec3::new(0.0, 0.0, -0.9), Vec3::new(0.3, 0.0, 1.0));
    // Later frames are culled by the depths of those before.
    for (name, clip_plane) in [("color", None), ("clipped", Some(plane)), ("later", None)] {
        stage.change_views(|view| view.clip_plane = clip_plane)?;
        stage.renderer.render_frame(&[main, world, held], &[])?;
        let expected = laid_over(&mut stage, [world, held])?;
        outcome.compare(name, Rule::Edges, &stage.read(main)?.color, &expected, Some(&cut.color));
    }

    let [drawn, below, top] = [stage.read(main)?, stage.read(world)?, stage.read(held)?];
    let is_held = |index: usize| top.distances()[index].is_finite();
    let distances: Vec<_> =
        (0..top.distances().len()).map(|i| if is_held(i) { &top } else { &below }.distances()[i]).collect();
    let expected = depth_picture(SIZE[0], &distances, 0.0..1.2);
    outcome.compare("depth", Rule::STRICT, &drawn.depth(0.0..1.2), &expected, Some(&cut.depth(0.0..1.2)));

    let renderer = &mut *stage.renderer;
    let ids = [renderer.read_objects(main)?, renderer.read_objects(world)?, renderer.read_objects(held)?];
    let normals = [renderer.read_normals(main)?, renderer.read_normals(world)?, renderer.read_normals(held)?];
    let is_wrong = |&index: &usize| {
        // The held pane has an id, though it has no depth.
        let from = 1 + usize::from(ids[2].pixels[index] != 0);
        ids[0].pixels[index] != ids[from].pixels[index]
            || normals[0].pixels[index].distance(normals[from].pixels[index]) > 0.01
    };
    let wrong = (0..distances.len()).filter(is_wrong).count();
    outcome.measure("pixels with another object or normal", wrong as f64, Bound::Exactly(0.0));
    let on_the_ball = [36, 22];
    let [hit, expected] = [renderer.pick(main, on_the_ball)?, renderer.pick(held, on_the_ball)?];
    let (hit, expected) = hit.zip(expected).ok_or(crate::Error::Missing("hit"))?;
    outcome
        .require("the ball behind the wall is picked", hit.object.is_some_and(|it| it.instance == stage.instances[1]));
    let error = hit.position.distance(expected.position) + (hit.distance - expected.distance).abs();
    outcome.measure("the error of its place", error, Bound::AtMost(1e-5));

    let bad = [
        (
            "parallel rays",
            (|view| view.camera.projection = Projection::Orthographic { half_height: 1.0 }) as fn(&mut View),
        ),
        ("a field of view that is no number", |view| view.first_person = Some(FirstPerson::new(HELD, f32::NAN))),
        ("a near plane at 0", |view| view.first_person = view.first_person.map(|it| it.with_planes(0.0, 1.0))),
        ("no far plane", |view| view.first_person = view.first_person.map(|it| it.with_planes(0.1, f32::INFINITY))),
    ];
    for (what, change) in bad {
        let view = stage.add_view(change)?;
        outcome
            .require(format!("refused: {what}"), matches!(stage.renderer.render(view), Err(dapple::Error::Invalid(_))));
    }
    Ok(outcome)
}

/// The two views read other levels, so the rims of shadows are not judged.
fn sun(context: &mut Context) -> Result<Outcome> {
    let mut shot = setting().lit_by([sized(Light::sun(Vec3::new(0.0, -1.0, -1.0), 2.0), 512)]);
    shot.view.environment = Some(Environment::from_fn(16, |_| Vec3::splat(0.4)));
    let mut stage = context.stage(Setup::Default, &shot)?;
    let white = Material::matte([0.8; 3]);
    let tray = sheet(2.4, 1.5).merged(MeshData::cuboid([0.3, 0.3, 0.3]).translated([0.0, -0.3, 0.0]));
    add(&mut stage, tray, white.clone(), Vec3::NEG_Z, HELD)?;
    // Beams overhead, whose shadows fall at the tray's sides; and ground, so that there are several levels.
    for x in [-0.85, 0.85] {
        add(&mut stage, MeshData::cuboid([0.25, 0.5, 0.05]), white.clone(), Vec3::new(x, 2.0, 1.0), 1)?;
    }
    add(&mut stage, MeshData::plane([20.0; 2], [1, 1]), white, Vec3::NEG_Y * 3.0, 1)?;

    stage.draw()?;
    let drawn = stage.draw()?.color;
    let expected = stage.draw_changed(|view| through_the_lens(view, HELD))?.color;
    let unshadowed = stage.draw_changed(|view| view.shadows = false)?.color;
    let open = stage.draw_changed(|view| view.environment.iter_mut().for_each(|it| it.occlusion = false))?.color;
    let in_full_sun = stage.draw_changed(|view| {
        through_the_lens(view, HELD);
        view.shadows = false;
    })?;
    // How much the shadows take is even, but for at their rims.
    let taken = |x, y| color::linear(in_full_sun.color.at(x, y)).y - color::linear(expected.at(x, y)).y;
    let is_off_rims = |index: u32| {
        let around = |at: u32, side: u32| at.saturating_sub(2)..side.min(at + 3);
        let (x, y) = (index % SIZE[0], index / SIZE[0]);
        around(y, SIZE[1]).all(|v| around(x, SIZE[0]).all(|u| (taken(u, v) - taken(x, y)).abs() < 0.02))
    };
    let judged: Vec<_> = (0..SIZE[0] * SIZE[1]).map(is_off_rims).collect();
    let mut outcome = Outcome::of(Rule::Where(&judged), &drawn, &expected, &unshadowed);
    outcome.compare("occlusion", Rule::Where(&judged), &drawn, &expected, Some(&open));
    Ok(outcome)
}
