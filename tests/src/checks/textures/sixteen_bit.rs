//! Maps of 16 bits a channel, whose values here all lie within one step of a byte.

use dapple::{Artifact, Light, Material, TextureMap, compiler::Image, rhi::Category};
use glam::{Affine3A, Vec2, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::color,
    rule::Rule,
    scenes::{
        head_on,
        textured::{backdrop, textured},
        unshadowed,
    },
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("16-bit-normals", EXTREMES, "A normal map keeps 16 bits, near and far.", normals),
    Case("16-bit-data", ONCE, "A map of data keeps 16 bits through its levels, and a map of colour takes 8.", data),
];

const SIDE: u32 = 256;
const NEAR_AND_FAR: [(&str, f32); 2] = [("near", 0.5), ("far", 21.0)];

fn image(texel: impl Fn(u32, u32) -> [u16; 4]) -> Image {
    Image::from_rgba16(SIDE, SIDE, &(0..SIDE * SIDE).flat_map(|at| texel(at % SIDE, at / SIDE)).collect::<Vec<_>>())
}

fn high_bytes(image: &Image) -> Image {
    let mut image = image.clone();
    image.low_bytes.clear();
    image
}

fn draw(context: &mut Context, setting: &Shot, model: Artifact) -> Result<Bitmap> {
    let mut shot = setting.clone();
    shot.models.push((model, Affine3A::IDENTITY));
    Ok(context.draw(&shot)?.color)
}

/// A large scale makes the slight lean a plain one.
fn normals(context: &mut Context) -> Result<Outcome> {
    const TEXEL: [u16; 4] = [32_790, 32_990, 65_535, 65_535];
    const SCALE: f32 = 100.0;
    let setting = Shot::new(head_on()).lit_by([unshadowed(Light::sun(Vec3::new(-0.6, -0.6, -0.5), 2.5))]);
    let (plain, map) = (Material::matte([0.9, 0.7, 0.5]), image(|_, _| TEXEL));
    let slope = (Vec2::new(TEXEL[0].into(), TEXEL[1].into()) / 32_767.5 - 1.0) * SCALE;
    let leaning = backdrop(Vec2::ONE).with_normals([slope.extend(1.0).normalize(); 4]);
    let reference = draw(context, &setting, leaning.into_model(plain.clone())?)?;
    let (mut material, mut outcome) = (plain.with_normal_map(0), Outcome::default());
    material.normal_scale = SCALE;
    for (name, repeats) in NEAR_AND_FAR {
        let mut mapped =
            |map| draw(context, &setting, textured(backdrop(Vec2::splat(repeats)), material.clone(), map)?);
        outcome.compare(name, Rule::STRICT, &mapped(map.clone())?, &reference, Some(&mapped(high_bytes(&map))?));
    }
    Ok(outcome)
}

/// Ambient light is so strong that an occlusion of 1/256 lets white through.
fn data(context: &mut Context) -> Result<Outcome> {
    let mut setting = Shot::new(head_on());
    setting.view.ambient = Vec3::splat(65_535.0 / 256.0);
    let mut material = Material::matte([1.0; 3]);
    material.occlusion_map = Some(TextureMap::new(0));
    let maps = [image(|_, _| [120; 4]), image(|x, y| [[30, 210][((x + y) % 2) as usize]; 4])];
    let reference = Bitmap::from_fn(WIDTH, HEIGHT, |_, _| color::pixel(Vec3::splat(120.0 / 256.0)));
    let mut outcome = Outcome::default();
    for ((name, repeats), map) in NEAR_AND_FAR.into_iter().zip(&maps) {
        let mut mapped =
            |map| draw(context, &setting, textured(backdrop(Vec2::splat(repeats)), material.clone(), map)?);
        outcome.compare(name, Rule::STRICT, &mapped(map.clone())?, &reference, Some(&mapped(high_bytes(map))?));
    }

    let mut bytes = |material: &Material, map: Image| -> Result<f64> {
        let mut stage = context.stage(Setup::Default, &setting)?;
        stage.renderer.wait()?;
        let before = stage.bytes_of(Category::Textures);
        stage.add(textured(backdrop(Vec2::ONE), material.clone(), map)?, Affine3A::IDENTITY)?;
        Ok(stage.bytes_of(Category::Textures) - before)
    };
    let (shallow, painted) = (bytes(&material, high_bytes(&maps[0]))?, Material::default().with_base_color_map(0));
    outcome.measure(
        "its memory, over an 8-bit map's",
        bytes(&material, maps[0].clone())? / shallow,
        Bound::Between(1.7, 2.3),
    );
    outcome.measure("the same, as colour", bytes(&painted, maps[0].clone())? / shallow, Bound::Between(0.9, 1.1));
    Ok(outcome)
}
