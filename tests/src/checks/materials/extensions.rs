//! The material extensions, variants and compressed images.

use dapple::{
    Artifact, Layers, Light, Material, ModelBuilder, TextureMap,
    compiler::{Contents, VariantMaterial},
    testing::Map,
};
use glam::{Affine3A, Quat, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    reference::{color, layers::brdf, lighting::arrival},
    rule::Rule,
    scenes::{CAMERA_DISTANCE, head_on, layered, on_the_plane, sheet, textured::solid_bc7_block, unshadowed},
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case("formulas", ONCE, "Each layer reflects a lamp as its specification says.", formulas),
    Case(
        "grazing-varnish",
        ONCE,
        "A clearcoat that is seen edge on reflects as its specification says.",
        grazing_varnish,
    ),
    Case("film", ONCE, "A thin film cancels the light whose quarter wave it is, and no film changes nothing.", film),
    Case("maps", EXTREMES, "Each layer's map is read from its own channel, in its own encoding.", maps),
    Case("variants", ONCE, "Each instance shows its own variant's materials.", variants),
    Case(
        "compressed",
        ONCE,
        "A compressed image keeps its own levels, and stays compressed on the device.",
        compressed,
    ),
];

fn lamp() -> Light {
    unshadowed(Light::point(Vec3::new(0.7, 0.4, 1.2), 1.5))
}

fn wall(model: ModelBuilder, material: Material) -> Result<Shot> {
    let mut shot = Shot::new(head_on()).lit_by([lamp()]);
    shot.models.push((model.mesh(sheet(5.0, 4.0), material).build()?, Affine3A::IDENTITY));
    Ok(shot)
}

fn draw(context: &mut Context, material: &Material) -> Result<Bitmap> {
    Ok(context.draw(&wall(ModelBuilder::new(), material.clone())?)?.color)
}

fn formulas(context: &mut Context) -> Result<Outcome> {
    let (paint, steel) =
        (Material::matte([0.5, 0.2, 0.1]).with_roughness(0.45), Material::metal([0.5, 0.6, 0.7], 0.35));
    let cases: [(_, _, fn(&mut Layers)); 5] = [
        ("specular", paint.clone(), |it| (it.ior, it.specular, it.specular_color) = (2.2, 0.7, [0.3, 1.0, 2.0])),
        ("glossiness", paint.clone(), |it| {
            (it.ior, it.glossiness, it.specular_color) = (0.0, Some(0.4), [0.1, 0.3, 0.4])
        }),
        ("clearcoat", paint, |it| (it.clearcoat, it.clearcoat_roughness) = (0.8, 0.25)),
        ("sheen", layered(Material::matte([0.0; 3]), |it| it.specular = 0.0), |it| {
            (it.sheen_color, it.sheen_roughness) = ([1.0, 0.4, 0.9], 0.8)
        }),
        ("anisotropy", steel, |it| (it.anisotropy, it.anisotropy_rotation) = (0.7, 0.5)),
    ];
    let mut outcome = Outcome::default();
    for (name, base, change) in cases {
        let material = layered(base.clone(), change);
        let reference = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
            let (light, to_eye) =
                (arrival(&lamp(), on_the_plane(x, y)), Vec3::Z * CAMERA_DISTANCE - on_the_plane(x, y));
            color::pixel(brdf(&material, to_eye.normalize(), light.to_light) * light.lux * light.to_light.z)
        });
        outcome.compare(name, Rule::STRICT, &draw(context, &material)?, &reference, Some(&draw(context, &base)?));
    }
    Ok(outcome)
}

/// Its Fresnel term follows the normal, and not the half vector, which here lies far from it.
fn grazing_varnish(context: &mut Context) -> Result<Outcome> {
    let paint = Material::matte([0.5, 0.2, 0.1]).with_roughness(0.6);
    let varnished = layered(paint.clone(), |it| (it.clearcoat, it.clearcoat_roughness) = (1.0, 0.7));
    let (tilt, to_sun, lux) = (Quat::from_rotation_x(-1.1), Vec3::new(0.3, 0.2, 1.0).normalize(), 3.0);
    let mut draw = |material: &Material| -> Result<Bitmap> {
        let shot = Shot::new(head_on()).lit_by([unshadowed(Light::sun(tilt * -to_sun, lux))]);
        let floor = sheet(40.0, 40.0).transformed(Affine3A::from_quat(tilt));
        Ok(context.draw(&shot.with_mesh(floor, material.clone())?)?.color)
    };
    let reference = Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        let to_eye = tilt.inverse() * (Vec3::Z * CAMERA_DISTANCE - on_the_plane(x, y)).normalize();
        color::pixel(brdf(&varnished, to_eye, to_sun) * lux * to_sun.z)
    });
    Ok(Outcome::of(Rule::STRICT, &draw(&varnished)?, &reference, &draw(&paint)?))
}

/// The coating of a lens: its index is the root of the glass's, and it is a quarter of a green wave thick.
fn film(context: &mut Context) -> Result<Outcome> {
    let glass = Material::matte([0.0; 3]).with_roughness(0.4);
    let coated = |ior: f32, nanometres: f32| {
        layered(glass.clone(), |it| {
            (it.iridescence, it.iridescence_ior, it.iridescence_thickness) = (1.0, ior, [0.0, nanometres])
        })
    };
    let (bare, index) = (draw(context, &glass)?, 1.5f32.sqrt());
    let (quarter, half) =
        (draw(context, &coated(index, 545.0 / 4.0 / index))?, draw(context, &coated(index, 545.0 / 2.0 / index))?);
    let mut outcome = Outcome::of(Rule::Within(2), &draw(context, &coated(1.5, 300.0))?, &bare, &quarter);
    let kept = |picture: &Bitmap| color::linear(picture.at(294, 119)) / color::linear(bare.at(294, 119));
    outcome.measure("the green that a quarter wave leaves", kept(&quarter).y, Bound::AtMost(0.03));
    outcome.measure("the blue that it leaves", kept(&quarter).z, Bound::Between(0.07, 0.2));
    outcome.measure("the green that a half wave leaves", kept(&half).y, Bound::Between(0.95, 1.1));
    Ok(outcome)
}

fn maps(context: &mut Context) -> Result<Outcome> {
    const TEXEL: [u8; 4] = [204, 128, 153, 102];
    let ([red, green, blue, alpha], tint) = (TEXEL.map(|it| f32::from(it) / 255.0), color::linear(TEXEL).to_array());
    let full = layered(Material::matte([0.5, 0.2, 0.1]).with_roughness(0.5), |it| {
        (it.ior, it.clearcoat, it.clearcoat_roughness, it.sheen_color, it.sheen_roughness) =
            (2.0, 1.0, 0.7, [1.0; 3], 1.0);
        (it.transmission, it.thickness, it.attenuation_color, it.attenuation_distance) =
            (0.5, 1.0, [0.2; 3], Some(1.0));
        (it.iridescence, it.iridescence_thickness, it.anisotropy) = (1.0, [100.0, 700.0], 1.0);
    });
    let by_factors = layered(full.clone(), |it| {
        (it.specular, it.specular_color, it.clearcoat, it.clearcoat_roughness) = (alpha, tint, red, 0.7 * green);
        (it.sheen_color, it.sheen_roughness, it.transmission, it.thickness) = (tint, alpha, 0.5 * red, green);
        (it.iridescence, it.iridescence_thickness) = (red, [0.0, 100.0 + 600.0 * green]);
        (it.anisotropy, it.anisotropy_rotation) = (blue, (2.0 * green - 1.0).atan2(2.0 * red - 1.0));
    });
    let mut model = ModelBuilder::new();
    let map = Some(TextureMap::new(model.add_image(1, 1, TEXEL)));
    let by_maps = layered(full.clone(), |it| {
        (it.specular_map, it.specular_color_map, it.clearcoat_map, it.clearcoat_roughness_map) = (map, map, map, map);
        (it.sheen_color_map, it.sheen_roughness_map, it.transmission_map, it.thickness_map) = (map, map, map, map);
        (it.iridescence_map, it.iridescence_thickness_map, it.anisotropy_map) = (map, map, map);
    });
    let mut draw = |material| -> Result<Bitmap> {
        let behind = sheet(9.0, 6.0).translated([0.0, 0.0, -1.0]);
        Ok(context.draw(&wall(model.clone(), material)?.with_mesh(behind, Material::unlit([0.8; 3]))?)?.color)
    };
    let (picture, reference) = (draw(by_maps)?, draw(by_factors.clone())?);
    let mut outcome = Outcome::of(Rule::STRICT, &picture, &reference, &draw(full)?);
    let varnish_at =
        |scale| layered(by_factors.clone(), |it| (it.clearcoat_normal_map, it.clearcoat_normal_scale) = (map, scale));
    outcome.compare(
        "varnish-normals",
        Rule::STRICT,
        &draw(varnish_at(0.0))?,
        &reference,
        Some(&draw(varnish_at(1.0))?),
    );
    Ok(outcome)
}

fn variants(context: &mut Context) -> Result<Outcome> {
    let colors = [[0.9, 0.1, 0.1], [0.1, 0.9, 0.1], [0.1, 0.1, 0.9]];
    let place = |index: usize| Affine3A::from_translation(Vec3::X * (index as f32 - 1.5));
    let plain = |shown: [usize; 4]| {
        let add = |shot: Shot, index| {
            shot.with_mesh(sheet(0.8, 2.0).transformed(place(index)), Material::unlit(colors[shown[index]]))
        };
        (0..4).try_fold(Shot::new(head_on()), add)
    };
    let (reference, control) = (context.draw(&plain([0, 2, 0, 1])?)?, context.draw(&plain([0; 4])?)?);

    let mut contents = Contents::clone(&*sheet(0.8, 2.0).into_model(Material::unlit(colors[0]))?);
    contents.materials.extend(colors[1..].iter().map(|&color| Material::unlit(color)));
    contents.variants = ["blue", "of another mesh", "green"].map(String::from).to_vec();
    for (variant, material) in [(0, 2), (2, 1)] {
        let mut mapping = VariantMaterial::default();
        (mapping.variant, mapping.material) = (variant, material);
        contents.meshes[0].variants.push(mapping);
    }
    let mut stage = context.stage(Setup::Default, &Shot::new(head_on()))?;
    let first = stage.add(Artifact::new(contents)?, place(0))?;
    for variant in 0..3 {
        let instance = stage.add_instance(stage.models[0], place(variant + 1))?;
        stage.renderer.set_variant(instance, Some(variant))?;
    }
    let is_refused = stage.renderer.set_variant(first, Some(3)).is_err();
    let mut outcome = Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &reference.color, &control.color);
    outcome.require("a variant that is not there is refused", is_refused);
    Ok(outcome)
}

/// Each level has a colour of its own, which no averaging would give it.
fn compressed(context: &mut Context) -> Result<Outcome> {
    const SIZE: [u32; 2] = [1022, 510];
    let color = |level: u32| [255 - 40 * level as u8, 41 + 40 * level as u8, 101, 255];
    let size = |level: u32| SIZE.map(|side| side >> level);
    let mut model = ModelBuilder::new();
    let material = Material::unlit([1.0; 3]).with_base_color_map(model.add_image(1, 1, [0; 4]));
    let strips = sheet(10.22, 1.0).with_uvs([[0.0; 2], [1.0, 0.0], [1.0, 0.1], [0.0, 0.1]]).translated([0.0, 1.0, 0.0]);
    let strips = strips
        .merged(sheet(4.8, 2.0).with_uvs([[0.0; 2], [99.0, 0.0], [99.0; 2], [0.0, 99.0]]).translated([0.0, -0.5, 0.0]));
    let mut contents = Contents::clone(&*model.mesh(strips, material).build()?);
    let image = &mut contents.images[0];
    ([image.width, image.height], image.rgba) = (SIZE, Vec::new());
    let level = |level| {
        solid_bc7_block(color(level)).repeat(size(level).map(|side| side.div_ceil(4) as usize).iter().product())
    };
    image.bc7_levels = (0..4).map(level).collect();

    let mut stage = context.stage(Setup::Default, &Shot::new(head_on()))?;
    stage.add(Artifact::new(contents)?, Affine3A::IDENTITY)?;
    if !stage.renderer.device_info().features.block_compression {
        return Ok(Outcome::not_run("the device has no BC7, so such images are decoded".into()));
    }
    let expected = |far: u32| Bitmap::from_fn(WIDTH, HEIGHT, |_, y| color(if y < 100 { 0 } else { far }));
    let mut outcome = Outcome::of(Rule::STRICT, &stage.draw()?.color, &expected(3), &expected(0));
    let bytes: u64 = stage.renderer.ledger().by_asset.iter().map(|asset| asset.bytes).sum();
    outcome.measure("bytes for each texel", bytes as f64 / f64::from(SIZE[0] * SIZE[1]), Bound::Between(1.0, 2.5));
    let material = stage.renderer.model_materials(stage.models[0])?[0];
    let levels = dapple::testing::read_levels(stage.renderer, material, Map::BaseColor)?;
    let is_right = |(level, it): (u32, &dapple::Picture)| {
        [it.width, it.height] == size(level) && it.pixels.iter().all(|&it| it == color(level))
    };
    outcome.require("its four levels are read back", levels.len() == 4 && (0..).zip(&levels).all(is_right));
    Ok(outcome)
}
