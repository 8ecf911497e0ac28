//! Diffuse transmission: light that is scattered out of a surface's far side.

use std::f32::consts::PI;

use dapple::{Environment, Light, Material, MeshData, ModelBuilder, TextureMap};
use glam::{Affine3A, Vec2, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    reference::{color, lighting::arrival},
    rule::Rule,
    scenes::{head_on, layered, on_the_plane, sheet, sized},
    stage::{HEIGHT, Shot, WIDTH},
};

pub const CASES: &[Case] = &[
    Case(
        "backlit",
        EXTREMES,
        "A backlit leaf glows by Lambert's law, but in the shadow of what is behind it.",
        backlit,
    ),
    Case("backlit-volume", ONCE, "Light crosses a translucent slab, less what the slab absorbs.", slab),
    Case("backlit-by-sky", ONCE, "A leaf takes ambient and environment light on both of its sides.", by_sky),
];

const ALBEDO: Vec3 = Vec3::new(0.2, 0.5, 0.1);
const TINT: Vec3 = Vec3::new(0.6, 0.9, 0.3);
const SHARE: f32 = 0.4;
/// Half the size of a card that lies a unit behind the leaf.
const CARD: Vec2 = Vec2::new(0.4, 0.25);

/// With no specular layer, it is Lambert's surface exactly.
fn leaf(share: f32) -> Material {
    layered(Material::matte(ALBEDO).with_double_sided(true), |it| {
        (it.specular, it.diffuse_transmission, it.diffuse_transmission_color) = (0.0, share, TINT.into());
    })
}

fn lights() -> [Light; 3] {
    let (behind, in_front) = (Vec3::new(0.5, -0.3, 1.0), Vec3::new(0.2, 0.1, -1.0));
    [Light::sun(behind, 2.0), Light::point(Vec3::new(0.4, 0.2, -2.5), 9.0), Light::sun(in_front, 0.7)]
        .map(|light| sized(light, 512))
}

/// How far outside the card the ray from a point of the leaf to a light behind it passes.
fn past_the_card(point: Vec3, to_light: Vec3) -> f32 {
    ((point - to_light / to_light.z).truncate().abs() - CARD).max_element()
}

/// `through` is the colour that the far side gives, and `back` the near side.
fn reference(back: Vec3, through: Vec3) -> Bitmap {
    Bitmap::from_fn(WIDTH, HEIGHT, |x, y| {
        let point = on_the_plane(x, y);
        let from = |light: &Light| match arrival(light, point) {
            it if it.to_light.z > 0.0 => back * it.lux * it.to_light.z,
            it if past_the_card(point, it.to_light) > 0.0 => through * it.lux * -it.to_light.z,
            _ => Vec3::ZERO,
        };
        color::pixel(lights().iter().map(from).sum::<Vec3>() / PI)
    })
}

/// The reference has no filter, and so no word on the rims of the card's shadows.
fn off_rims(margin: f32) -> Vec<bool> {
    let is_clear = |point: Vec3| {
        lights()[..2].iter().all(|light| past_the_card(point, arrival(light, point).to_light).abs() > margin)
    };
    (0..WIDTH * HEIGHT).map(|index| is_clear(on_the_plane(index % WIDTH, index / WIDTH))).collect()
}

fn before_the_card(model: ModelBuilder, mesh: MeshData, material: Material) -> Result<Shot> {
    let mut shot = Shot::new(head_on()).lit_by(lights());
    shot.models.push((model.mesh(mesh, material).build()?, Affine3A::IDENTITY));
    let card = sheet(2.0 * CARD.x, 2.0 * CARD.y).translated([0.0, 0.0, -1.0]);
    shot.with_mesh(card, Material::matte(ALBEDO).with_double_sided(true))
}

fn backlit(context: &mut Context) -> Result<Outcome> {
    const TEXEL: [u8; 4] = [230, 200, 160, 204];
    let shot = |share| before_the_card(ModelBuilder::new(), sheet(5.0, 4.0), leaf(share));
    let (whole, control) = (context.draw(&shot(SHARE)?)?.color, context.draw(&shot(0.0)?)?.color);
    let judged = off_rims(0.07);
    let mut outcome =
        Outcome::of(Rule::Where(&judged), &whole, &reference(ALBEDO * (1.0 - SHARE), TINT * SHARE), &control);

    let mut uncached = shot(SHARE)?;
    uncached.view.shadow_cache = false;
    let in_part = context.draw(&uncached)?;
    outcome.compare("drawn-in-part", Rule::IDENTICAL, &in_part.color, &whole, None);
    outcome.measure(
        "maps drawn only where they are read",
        in_part.statistics.shadow_views_in_part,
        Bound::MoreThan(2.0),
    );

    let mut model = ModelBuilder::new();
    let map = Some(TextureMap::new(model.add_image(1, 1, TEXEL)));
    let mapped =
        layered(leaf(SHARE), |it| (it.diffuse_transmission_map, it.diffuse_transmission_color_map) = (map, map));
    let picture = context.draw(&before_the_card(model, sheet(5.0, 4.0), mapped)?)?.color;
    let share = SHARE * f32::from(TEXEL[3]) / 255.0;
    let expected = reference(ALBEDO * (1.0 - share), TINT * color::linear(TEXEL) * share);
    outcome.compare("maps", Rule::Where(&judged), &picture, &expected, Some(&whole));
    Ok(outcome)
}

/// The control has the same two faces and no volume, so the far one shades the near one.
fn slab(context: &mut Context) -> Result<Outcome> {
    const THICKNESS: f32 = 0.2;
    let absorbing = Vec3::new(0.9, 0.5, 0.7);
    let mut draw = |thickness: f32| -> Result<Bitmap> {
        let wax = layered(leaf(SHARE), |it| {
            (it.thickness, it.attenuation_color, it.attenuation_distance) = (thickness, absorbing.into(), Some(0.1));
        });
        let mesh = MeshData::cuboid([5.5, 4.0, THICKNESS]).translated([0.0, 0.0, -THICKNESS / 2.0]);
        Ok(context.draw(&before_the_card(ModelBuilder::new(), mesh, wax)?)?.color)
    };
    let expected = reference(ALBEDO * (1.0 - SHARE), TINT * SHARE * absorbing.powf(THICKNESS / 0.1));
    Ok(Outcome::of(Rule::Where(&off_rims(0.07)), &draw(THICKNESS)?, &expected, &draw(0.0)?))
}

fn by_sky(context: &mut Context) -> Result<Outcome> {
    let (near, far, ambient) = (0.3, 1.0, 0.2);
    let mut draw = |share: f32| -> Result<Bitmap> {
        let sky = Environment::from_fn(128, |way| Vec3::splat(if way.z > 0.0 { near } else { far }));
        let mut shot = Shot::new(head_on().with_environment(sky));
        shot.view.ambient = Vec3::splat(ambient);
        Ok(context.draw(&shot.with_mesh(sheet(5.0, 4.0), leaf(share))?)?.color)
    };
    let shown = ALBEDO * (1.0 - SHARE) * (near + ambient) + TINT * SHARE * (far + ambient);
    let expected = Bitmap::from_fn(WIDTH, HEIGHT, |_, _| color::pixel(shown));
    Ok(Outcome::of(Rule::Within(2), &draw(SHARE)?, &expected, &draw(0.0)?))
}
