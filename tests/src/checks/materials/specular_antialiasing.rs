//! Normals that are finer than a pixel, against the mean of what each of them shows.

use dapple::{AlphaMode, Artifact, Environment, Light, Material, MeshData, TextureMap, View, compiler::Image};
use glam::{Affine3A, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{
        balls, head_on, layered, noise,
        textured::{backdrop, image_of, solid_bc7_block, textured},
        unshadowed,
    },
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("fine-bumps", EXTREMES, "Bumps finer than a pixel spread a highlight as they do from near by.", fine_bumps),
    Case("fine-bumps-in-layers", ONCE, "So they do in a clearcoat, a blend, and an environment's light.", in_layers),
    Case("compressed-bumps", ONCE, "So they do in a compressed map whose levels are plain means.", compressed),
    Case("distant-mirror", ONCE, "A map that is flat, but for its rounding, leaves a mirror as it is.", distant_mirror),
    Case("small-balls", ONCE, "A ball of a few pixels has its whole highlight, wherever it lies.", small_balls),
];

const SIZE: [u32; 2] = [96, 60];
const BUMPS: u32 = 16;
/// A picture's error, as a share of its reference's light. A lobe of GGX's shape cannot match every spread exactly.
const MOST_ERROR: f64 = 0.25;

/// Spread as a Gaussian is, by about six degrees each way.
fn slope(bump: u32) -> Vec2 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let radius = (-2.0 * (1.0 - (bump as f32 + 0.5) / BUMPS as f32).ln()).sqrt();
    Vec2::from_angle(bump as f32 * GOLDEN_ANGLE) * radius * 0.1
}

/// A column for each bump, for a material with this normal scale.
fn bumps(scale: f32) -> Image {
    let texel = |x, _| color::bytes((slope(x) / scale).extend(1.0).normalize() * 0.5 + 0.5, 1.0);
    image_of(&Bitmap::from_fn(BUMPS, BUMPS, texel))
}

fn small_view() -> View {
    let mut view = head_on();
    [view.width, view.height] = SIZE;
    view
}

fn under_a_sun(lux: f32) -> Shot {
    Shot::new(small_view()).lit_by([unshadowed(Light::sun(Vec3::NEG_Z, lux))])
}

/// It fills the view, with a map of [`BUMPS`] a side at this many texels to a pixel.
fn wall(texels_per_pixel: Vec2) -> MeshData {
    let repeats = Vec2::from(SIZE.map(|side| side as f32)) * texels_per_pixel / BUMPS as f32;
    backdrop(repeats)
}

fn light(context: &mut Context, setting: &Shot, model: Artifact) -> Result<Vec<Vec3>> {
    let mut shot = setting.clone();
    shot.models.push((model, Affine3A::IDENTITY));
    let stage = context.stage(Setup::Default, &shot)?;
    stage.renderer.render(stage.views[0])?;
    Ok(stage.renderer.read_linear(stage.views[0])?.pixels.into_iter().map(|it| Vec4::from(it).xyz()).collect())
}

fn shown(light: &[Vec3]) -> Bitmap {
    Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| color::pixel(light[(y * SIZE[0] + x) as usize]))
}

/// A material's bumpy wall as it should be, and as it is with no bumps.
struct Expected {
    reference: Vec<Vec3>,
    control: Vec<Vec3>,
}

impl Expected {
    /// The reference is the mean of a wall for each bump, with that bump's normal at its vertices and no map.
    fn of(context: &mut Context, setting: &Shot, material: &Material) -> Result<Self> {
        let mut leaning = |slope: Vec2| {
            let wall = wall(Vec2::ONE).with_normals([slope.extend(1.0).normalize(); 4]);
            light(context, setting, wall.into_model(material.clone())?)
        };
        let control = leaning(Vec2::ZERO)?;
        let mut reference = vec![Vec3::ZERO; control.len()];
        for bump in 0..BUMPS {
            reference.iter_mut().zip(leaning(slope(bump))?).for_each(|(sum, light)| *sum += light / BUMPS as f32);
        }
        Ok(Self { reference, control })
    }

    fn judge(&self, outcome: &mut Outcome, name: &str, picture: &[Vec3]) {
        let total: f32 = self.reference.iter().map(|light| light.y).sum();
        let error =
            |light: &[Vec3]| light.iter().zip(&self.reference).map(|(a, b)| (a.y - b.y).abs()).sum::<f32>() / total;
        outcome.measure(format!("{name}: error, as a share of the light"), error(picture), Bound::AtMost(MOST_ERROR));
        outcome.measure(format!("{name}: the control's"), error(&self.control), Bound::MoreThan(2.0 * MOST_ERROR));
        outcome.compare(name, Rule::Shown, &shown(picture), &shown(&self.reference), Some(&shown(&self.control)));
    }
}

fn steel() -> Material {
    Material::metal([1.0; 3], 0.27)
}

/// Where the device filters anisotropically, the slanted wall is read from levels that are too fine to have variance.
fn fine_bumps(context: &mut Context) -> Result<Outcome> {
    let (setting, mut outcome) = (under_a_sun(0.25), Outcome::default());
    let expected = Expected::of(context, &setting, &steel())?;
    for (name, texels_per_pixel, normal_scale) in [
        ("head-on", Vec2::splat(23.0), 1.0),
        ("slanted", Vec2::new(16.3, 1.0), 1.0),
        ("scaled-up", Vec2::splat(23.0), 4.0),
        ("scaled-down", Vec2::splat(23.0), -0.5),
    ] {
        let mut material = steel().with_normal_map(0);
        material.normal_scale = normal_scale;
        let model = textured(wall(texels_per_pixel), material, bumps(normal_scale))?;
        expected.judge(&mut outcome, name, &light(context, &setting, model)?);
    }
    Ok(outcome)
}

fn in_layers(context: &mut Context) -> Result<Outcome> {
    let varnish = layered(Material::metal([0.0; 3], 1.0), |it| (it.clearcoat, it.clearcoat_roughness) = (1.0, 0.27));
    let bumpy_varnish = layered(varnish.clone(), |it| it.clearcoat_normal_map = Some(TextureMap::new(0)));
    let blend = steel().with_alpha_mode(AlphaMode::Blend);
    let mut studio = Shot::new(small_view());
    let lamp = |direction: Vec3| Vec3::splat(if direction.z > 0.985 { 4.0 } else { 0.0 });
    studio.view.environment = Some(Environment::from_fn(128, lamp).with_occlusion(false));
    let mut outcome = Outcome::default();
    for (name, setting, plain, bumpy) in [
        ("clearcoat", under_a_sun(6.0), varnish, bumpy_varnish),
        ("blend", under_a_sun(0.25), blend.clone(), blend.with_normal_map(0)),
        ("environment", studio, steel().with_roughness(0.2), steel().with_roughness(0.2).with_normal_map(0)),
    ] {
        let picture = light(context, &setting, textured(wall(Vec2::splat(23.0)), bumpy, bumps(1.0))?)?;
        Expected::of(context, &setting, &plain)?.judge(&mut outcome, name, &picture);
    }
    Ok(outcome)
}

/// Ridges of 20° each way, a block wide, in a map with two levels. Bytes are too coarse for gentler ones.
fn compressed(context: &mut Context) -> Result<Outcome> {
    let ridged = |mean: [u8; 4]| {
        let mut image = image_of(&Bitmap::from_fn(8, 4, |_, _| [0; 4]));
        let ridges = [[85, 127, 247, 255], [171, 127, 247, 255]].map(solid_bc7_block).concat();
        (image.rgba, image.bc7_levels) = (Vec::new(), vec![ridges, solid_bc7_block(mean).to_vec()]);
        textured(wall(Vec2::splat(40.0)), steel().with_normal_map(0), image)
    };
    let setting = under_a_sun(1.0);
    let picture = light(context, &setting, ridged([127, 127, 247, 255])?)?;
    // The ridges' variance is the square of their sine, and adds to the fourth power of roughness.
    let roughness = (steel().roughness.powi(4) + 20f32.to_radians().sin().powi(2)).powf(0.25);
    let mut plain = |material| light(context, &setting, wall(Vec2::ONE).into_model(material)?);
    let expected = Expected { reference: plain(steel().with_roughness(roughness))?, control: plain(steel())? };
    let mut outcome = Outcome::default();
    expected.judge(&mut outcome, "ridges", &picture);
    Ok(outcome)
}

fn distant_mirror(context: &mut Context) -> Result<Outcome> {
    let mut draw = |texels_per_pixel: f32, texel: &dyn Fn(u32, u32) -> [u8; 4]| {
        let (mirror, image) = (steel().with_roughness(0.06), image_of(&Bitmap::from_fn(BUMPS, BUMPS, texel)));
        let model = textured(wall(Vec2::splat(texels_per_pixel)), mirror.with_normal_map(0), image)?;
        light(context, &under_a_sun(8.0), model).map(|light| shown(&light))
    };
    let flat = |_, _| [128, 128, 255, 255];
    let dithered = |x, y| [128 + u8::from(x % 4 == 0), 128 + u8::from(y % 4 == 0), 255, 255];
    let grainy = |x, y| [125 + 6 * (x % 2) as u8, 125 + 6 * (y % 2) as u8, 255, noise(1, x, y)[0]];
    let near = draw(0.1, &flat)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &draw(9.0, &flat)?, &near, &draw(9.0, &grainy)?);
    outcome.compare("dithered", Rule::IDENTICAL, &draw(9.0, &dithered)?, &near, None);
    Ok(outcome)
}

/// The reference has 64 pixels for each of the picture's. The control takes one of those.
fn small_balls(context: &mut Context) -> Result<Outcome> {
    const FINER: u32 = 8;
    const CELL: u32 = 12;
    const CELLS: [u32; 2] = [SIZE[0] / CELL, SIZE[1] / CELL];
    let cells = || (0..CELLS[0] * CELLS[1]).map(|cell| [cell % CELLS[0], cell / CELLS[0]]);
    let mut setting = Shot::new(small_view()).lit_by([unshadowed(Light::sun(-balls::TO_LIGHT, 3.0))]);
    setting.view.camera.projection = dapple::Projection::Orthographic { half_height: 1.5 };
    // A pixel is a twentieth of a unit, and each ball lies differently among the pixels.
    let ball = |[x, y]: [u32; 2]| {
        let centre =
            Vec2::new(x as f32, y as f32) * (CELL as f32 + 0.13) + 5.5 - Vec2::from(SIZE.map(|it| it as f32)) / 2.0;
        MeshData::sphere(0.25, 24).translated((centre / 20.0).extend(0.0))
    };
    let model =
        cells().map(ball).reduce(MeshData::merged).unwrap_or_default().into_model(steel().with_roughness(0.2))?;
    let picture = light(context, &setting, model.clone())?;
    [setting.view.width, setting.view.height] = SIZE.map(|side| side * FINER);
    let fine = light(context, &setting, model)?;
    let under = |pixel: u32, at: u32| {
        let [x, y] = [pixel % SIZE[0] * FINER + at % FINER, pixel / SIZE[0] * FINER + at / FINER];
        fine[(y * SIZE[0] * FINER + x) as usize]
    };
    let mean = |pixel| (0..FINER * FINER).map(|at| under(pixel, at)).sum::<Vec3>() / (FINER * FINER) as f32;
    let reference: Vec<_> = (0..SIZE[0] * SIZE[1]).map(mean).collect();
    let control: Vec<_> = (0..SIZE[0] * SIZE[1]).map(|pixel| under(pixel, FINER * (FINER + 1) / 2)).collect();

    let in_cell = |light: &[Vec3], [x, y]: [u32; 2]| -> f32 {
        (0..CELL * CELL).map(|at| light[((y * CELL + at / CELL) * SIZE[0] + x * CELL + at % CELL) as usize].y).sum()
    };
    let worst = |light: &[Vec3]| {
        cells().map(|cell| (in_cell(light, cell) / in_cell(&reference, cell) - 1.0).abs()).fold(0.0, f32::max)
    };
    let mut outcome = Outcome::of(Rule::Shown, &shown(&picture), &shown(&reference), &shown(&control));
    outcome.measure("the worst error in one ball's light", worst(&picture), Bound::AtMost(MOST_ERROR));
    outcome.measure("the control's", worst(&control), Bound::MoreThan(1.0));
    Ok(outcome)
}
