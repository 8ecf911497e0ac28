//! Light from an environment, against integrals over it.

use std::f32::consts::{FRAC_PI_2, PI};

use dapple::{Camera, Environment, Layers, Material, MeshData, ModelBuilder, Projection, View};
use glam::{Affine3A, Quat, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::{color, lighting::brdf},
    rule::Rule,
    scenes::{CAMERA_DISTANCE, head_on, layered, on_the_plane, sheet, solids::Paint},
    stage::{self, HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("furnace", EXTREMES, "White surfaces of every roughness vanish in an even light, to within 2%.", furnace),
    Case(
        "integrals",
        ONCE,
        "Matte, mirrored and rough surfaces show what integrating the environment gives.",
        integrals,
    ),
    Case("sky", ONCE, "The environment is seen where it lights from, and views share its memory.", sky),
    Case("occlusion", ONCE, "A wall keeps from the floor the share of the light that it covers.", occlusion),
];

fn parallel_view(half_height: f32) -> View {
    let mut view = head_on();
    view.camera.projection = Projection::Orthographic { half_height };
    view
}

/// Roughness grows along each row. The balls overlap, so that they occlude each other.
fn balls(albedo: f32) -> Result<Shot> {
    let (matte, metal) = (Material::matte([albedo; 3]), Material::metal([albedo; 3], 0.0));
    let mut mixed = metal.clone();
    mixed.metallic = 0.5;
    let every_layer = |it: &mut Layers| {
        (it.ior, it.clearcoat, it.clearcoat_roughness) = (2.0, 1.0, 0.4);
        (it.sheen_color, it.sheen_roughness, it.anisotropy) = ([1.0; 3], 0.5, 0.7);
    };
    let rows = [metal.clone(), matte.clone(), mixed, layered(metal, every_layer), layered(matte, every_layer)];
    let mut model = ModelBuilder::new();
    for (row, column) in (0..rows.len()).flat_map(|row| (0..=10u8).map(move |column| (row, column))) {
        let place = Affine3A::from_translation(Vec3::new(f32::from(column) - 5.0, 2.0 - row as f32, 0.0) * 0.4);
        model = model.mesh_at(
            MeshData::sphere(0.23, 16),
            rows[row].clone().with_roughness(f32::from(column) / 10.0),
            [place],
        );
    }
    let mut shot = Shot::new(parallel_view(1.5));
    shot.models.push((model.build()?, Affine3A::IDENTITY));
    shot.view.environment =
        Some(Environment::from_fn(64, |_| Vec3::splat(0.25)).with_intensity(2.0).with_visible(true));
    Ok(shot)
}

fn furnace(context: &mut Context) -> Result<Outcome> {
    let mut draw = |albedo| -> Result<(Bitmap, f32, usize)> {
        let mut stage = context.stage(Setup::Default, &balls(albedo)?)?;
        let frame = stage.draw()?;
        let errors = stage.renderer.read_linear(stage.views[0])?.pixels.into_iter().flat_map(|[r, g, b, _]| [r, g, b]);
        let worst = errors.map(|it| (it / 0.5 - 1.0).abs()).max_by(f32::total_cmp).unwrap_or(f32::NAN);
        let covered = frame.distances().iter().filter(|it| it.is_finite()).count();
        Ok((frame.color, worst, covered))
    };
    let ((picture, worst, covered), (control, of_grey, _)) = (draw(1.0)?, draw(0.9)?);
    let mut outcome =
        Outcome::of(Rule::Within(2), &picture, &picture.map(|_| color::pixel(Vec3::splat(0.5))), &control);
    outcome.measure("the largest error, as a share of the light", worst, Bound::AtMost(0.02));
    outcome.measure("the same for an albedo of 0.9", of_grey, Bound::MoreThan(0.05));
    outcome.measure("pixels of the balls", covered as f64, Bound::MoreThan(80_000.0));
    Ok(outcome)
}

/// Another colour along each axis, and a soft lamp.
fn radiance(direction: Vec3) -> Vec3 {
    let lamp = direction.dot(Vec3::new(0.6, 0.64, 0.48)).max(0.0).powi(12);
    0.25 + 0.2 * direction + Vec3::new(0.5, 0.4, 0.2) * lamp
}

const TURN: f32 = -0.7;

fn turned_radiance(direction: Vec3) -> Vec3 {
    radiance(Quat::from_rotation_y(-TURN) * direction)
}

/// The mean of the light from every direction, by a weight.
fn weighted_light(weight: impl Fn(Vec3) -> f32) -> Vec3 {
    const COUNT: u32 = 1_000;
    let direction = |index: u32| {
        let height = 1.0 - (2 * index + 1) as f32 / COUNT as f32;
        (glam::Vec2::from_angle(index as f32 * 2.399_963) * (1.0 - height * height).sqrt()).extend(height)
    };
    let sum: glam::Vec4 = (0..COUNT).map(direction).map(|it| turned_radiance(it).extend(1.0) * weight(it)).sum();
    sum.truncate() / sum.w
}

fn integrals(context: &mut Context) -> Result<Outcome> {
    const SIDE: u32 = 48;
    let rough = Paint { metallic: 1.0, roughness: 0.5, ..Paint::matte([1.0; 3]) };
    let matte = layered(Material::matte([1.0; 3]), |it| it.specular = 0.0);
    let mirrored = |normal: Vec3| turned_radiance(Vec3::NEG_Z.reflect(normal));
    let diffused = |normal: Vec3| weighted_light(|light| light.dot(normal).max(0.0));
    let blurred =
        |normal: Vec3| weighted_light(|light| brdf(&rough, normal, Vec3::Z, light).x * light.dot(normal).max(0.0));
    // A split sum takes a lobe to be round, which a rough one is only when seen head on.
    let cases: [(_, _, &dyn Fn(Vec3) -> Vec3, _); 3] = [
        ("matte", matte, &diffused, 2),
        ("mirror", Material::metal([1.0; 3], 0.0), &mirrored, 3),
        ("rough", Material::metal([1.0; 3], 0.5), &blurred, 10),
    ];
    let (mut outcome, environment) = (Outcome::default(), Environment::from_fn(128, radiance).with_occlusion(false));
    for (name, material, expected, tolerance) in cases {
        let mut view = parallel_view(0.62);
        (view.width, view.height, view.environment) = (SIDE, SIDE, Some(environment.clone().with_rotation(TURN)));
        view.lod = 0.0;
        let mut stage =
            context.stage(Setup::Default, &Shot::new(view).with_mesh(MeshData::sphere(1.0, 96), material)?)?;
        let reference = Bitmap::from_fn(SIDE, SIDE, |x, y| {
            let [x, y] = [x, y].map(|it| ((it as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0) * 0.62);
            color::pixel(expected(Vec3::new(x, -y, (1.0 - x * x - y * y).sqrt())))
        });
        let control = stage.draw_changed(|view| view.environment = Some(environment.clone().with_rotation(-TURN)))?;
        outcome.compare(name, Rule::Within(tolerance), &stage.draw()?.color, &reference, Some(&control.color));
    }
    Ok(outcome)
}

fn sky(context: &mut Context) -> Result<Outcome> {
    let tilt = Quat::from_rotation_x(1.3) * Quat::from_rotation_z(0.4);
    let environment = Environment::from_fn(256, radiance).with_rotation(TURN).with_visible(true);
    let mut stage = context.stage(Setup::Default, &Shot::new(head_on()))?;
    stage.settings()?.camera.rotation = tilt;
    let textures = |stage: &stage::Stage| stage.bytes_of(dapple::rhi::Category::Textures);
    let (background, before) = (stage.draw()?.color, textures(&stage));
    stage.settings()?.environment = Some(environment.clone());
    let reference = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        color::pixel(turned_radiance(tilt * (on_the_plane(x, y) - Vec3::Z * CAMERA_DISTANCE).normalize()))
    });
    let mut outcome = Outcome::of(Rule::STRICT, &stage.draw()?.color, &reference, &background);
    let of_one_view = textures(&stage) - before;
    let unseen = stage.draw_changed(|view| view.environment = Some(environment.with_visible(false)))?.color;
    outcome.compare("unseen", Rule::IDENTICAL, &unseen, &background, None);
    outcome.measure("bytes for one view", of_one_view, Bound::MoreThan(256.0 * 128.0 * 8.0));
    outcome.measure("more for a second", textures(&stage) - before - of_one_view, Bound::Exactly(0.0));
    stage.change_views(|view| view.environment = None)?;
    stage.views.clone().into_iter().try_for_each(|view| stage.draw_view(view).map(drop))?;
    outcome.measure("bytes left without it", textures(&stage) - before, Bound::Exactly(0.0));
    Ok(outcome)
}

/// A long, low, black kerb stands on a dark floor, so that next to nothing bounces.
fn occlusion(context: &mut Context) -> Result<Outcome> {
    const ALBEDO: f32 = 0.05;
    const KERB: f32 = 0.25;
    let matte = |albedo| layered(Material::matte([albedo; 3]), |it| it.specular = 0.0);
    let mut view = stage::view(Camera::look_at(Vec3::new(0.0, 3.0, 3.0), Vec3::ZERO, 0.7));
    view.environment = Some(Environment::from_fn(32, |_| Vec3::splat(0.5 / ALBEDO)));
    let floor = sheet(40.0, 40.0).transformed(Affine3A::from_rotation_x(-FRAC_PI_2));
    let kerb = MeshData::cuboid([40.0, KERB, 1.0]).translated([0.0, KERB / 2.0, -0.5]);
    let mut stage = context
        .stage(Setup::Default, &Shot::new(view).with_mesh(floor, matte(ALBEDO))?.with_mesh(kerb, matte(0.0))?)?;
    let picture = stage.draw()?.color;
    let open = stage.draw_changed(|view| view.environment.iter_mut().for_each(|it| it.occlusion = false))?.color;

    let expected = |y: u32| {
        let down = PI / 4.0 + ((y as f32 + 0.5 - HEIGHT as f32 / 2.0) / (HEIGHT as f32 / 2.0) * 0.35f32.tan()).atan();
        let distance = 3.0 - 3.0 / down.tan();
        0.5 + 0.5 * distance / distance.hypot(KERB)
    };
    let reference = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        if y < HEIGHT / 2 { open.at(x, y) } else { color::pixel(Vec3::splat(0.5 * expected(y))) }
    });
    let error = |picture: &Bitmap| {
        let found = |y| {
            (WIDTH / 4..3 * WIDTH / 4).map(|x| color::linear(picture.at(x, y)).y / 0.5).sum::<f32>()
                / (WIDTH / 2) as f32
        };
        (HEIGHT / 2 + 3..HEIGHT).map(|y| (found(y) - expected(y)).abs()).fold(0.0, f32::max)
    };
    let mut outcome = Outcome::of(Rule::Shown, &picture, &reference, &open);
    outcome.measure("the largest error of a row, as a share of the light", error(&picture), Bound::AtMost(0.1));
    outcome.measure("the same without occlusion", error(&open), Bound::MoreThan(0.35));
    Ok(outcome)
}
