//! Decals: against a surface that is textured that way, and in their hundreds against arithmetic.

use dapple::{Camera, Decal, Light, Material, MeshData, ModelBuilder, Sprite, SpriteStyle, Texture, TextureMap};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use super::{SIZE, center_of, random, seen_at, small_view};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::color::{linear, pixel},
    rule::Rule,
    scenes::{noise, sheet, sized},
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("as-textured", ONCE, "A decal is filtered, lit and shadowed as maps are, on its layers alone.", textured),
    Case("thousand", ONCE, "A thousand decals in more textures than a table holds fade, and keep their order.", many),
    Case(
        "odd-surfaces",
        ONCE,
        "A thin decal glows on an unlit surface, however far its depth is biased.",
        odd_surfaces,
    ),
];

const GROUND: u16 = 2;
const FLOOR: f32 = 16.0;
const MAP_SIDE: u32 = 512;

/// Colour, metal and roughness, and emission. The floor's far side reads their coarser levels.
fn speckled_map(seed: u32) -> Vec<u8> {
    let texel = |x: u32, y: u32| {
        let [red, green, blue, _] = noise(seed, x / 4, y / 4);
        [red, green | 128, blue, 255]
    };
    Bitmap::from_fn(MAP_SIDE, MAP_SIDE, texel).pixels.concat()
}

fn textured(context: &mut Context) -> Result<Outcome> {
    const TILT: [u8; 4] = [170, 200, 224, 255];
    let (color, emissive) = (Vec4::new(0.75, 0.5, 1.0, 1.0), Vec3::splat(0.125));
    let mut view = small_view();
    view.camera = Camera::look_at(Vec3::new(1.0, 2.0, 3.0), Vec3::ZERO, 0.6);
    let ball = MeshData::sphere(0.4, 12).translated(Vec3::Y * 0.4);
    let sun = sized(Light::sun(Vec3::new(1.0, -1.2, 0.4), 2.5), 256);
    let shot = Shot::new(view).lit_by([sun]).with_mesh(ball, Material::matte([0.7; 3]))?;
    let mut stage = context.stage(Setup::Default, &shot)?;
    let plane = || MeshData::plane([FLOOR; 2], [1, 1]);
    let glowing = Material::matte([0.1, 0.6, 0.1]).with_emissive([0.0, 0.0, 0.5]);
    let floor = stage.add(plane().into_model(glowing)?, Affine3A::IDENTITY)?;
    stage.renderer.set_layers(floor, 1 | GROUND)?;
    (0..2).try_for_each(|_| stage.renderer.render(stage.views[0]))?;
    let bare = stage.draw()?.color;

    let decal = Decal::at(Vec3::ZERO, Vec3::Y, Vec3::new(FLOOR, FLOOR, 4.0))
        .with_color(color)
        .with_color_map(stage.add_texture(Texture::color(MAP_SIDE, MAP_SIDE, speckled_map(0))?)?)
        .with_normal_map(stage.add_texture(Texture::normals(1, 1, TILT)?)?)
        .with_metallic_roughness(0.5, 0.75)
        .with_metallic_roughness_map(stage.add_texture(Texture::data(MAP_SIDE, MAP_SIDE, speckled_map(1))?)?)
        .with_emissive(emissive)
        .with_emissive_map(stage.add_texture(Texture::color(MAP_SIDE, MAP_SIDE, speckled_map(2))?)?);
    let id = stage.add_decal(decal)?;
    let on_every_layer = stage.draw()?;
    stage.renderer.set_decal(id, decal.with_layers(GROUND))?;
    let on_the_ground = stage.draw()?;
    stage.renderer.remove_decal(id)?;
    let removed = stage.draw()?;

    let mut model = ModelBuilder::new();
    let maps = [0, 1, 2].map(|seed| Some(TextureMap::new(model.add_image(MAP_SIDE, MAP_SIDE, speckled_map(seed)))));
    let mut material = Material::metal(color.truncate(), 0.75).with_emissive(emissive);
    material.metallic = 0.5;
    [material.base_color_map, material.metallic_roughness_map, material.emissive_map] = maps;
    let material = material.with_normal_map(model.add_image(1, 1, TILT));
    stage.renderer.set_visible(floor, false)?;
    stage.add(model.mesh(plane(), material).build()?, Affine3A::IDENTITY)?;

    let mut outcome = Outcome::of(Rule::STRICT, &on_the_ground.color, &stage.draw()?.color, &on_every_layer.color);
    outcome.compare("removed", Rule::IDENTICAL, &removed.color, &bare, Some(&on_the_ground.color));
    let maps_drawn: u32 =
        [on_every_layer, on_the_ground, removed].map(|it| it.statistics.shadow_views_drawn).iter().sum();
    outcome.measure("shadow maps drawn for adding, changing and removing it", maps_drawn, Bound::Exactly(0.0));
    Ok(outcome)
}

const WALL: Vec3 = Vec3::new(0.2, 0.2, 0.2);
/// More than a table holds.
const TEXTURES: u32 = 140;

/// Two frames side by side, of which decals show the second.
fn texels(texture: u32) -> [[u8; 4]; 2] {
    [[255; 4], noise(9, texture, 0)]
}

/// Blends them onto the wall in the order given. The second value is false where a pixel's centre is on an edge.
fn blend_by_hand(decals: &[(Decal, u32)]) -> (Bitmap, Vec<bool>) {
    let inverses: Vec<_> = decals.iter().map(|(decal, _)| decal.world_from_decal.inverse()).collect();
    let mut judged = Vec::new();
    let picture = Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        let (mut color, mut is_clear) = (WALL, true);
        for ((decal, texture), inverse) in decals.iter().zip(&inverses) {
            let local = inverse.transform_point3(seen_at(center_of(x, y), 0.0)).abs();
            is_clear &= (local.max_element() - 0.5).abs() > 1e-3;
            if local.max_element() < 0.5 && decal.paints {
                let [whole, gone] = decal.fade_angles.map(f32::cos);
                let facing = decal.world_from_decal.z_axis.normalize().z;
                let fades = [(facing - gone) / (whole - gone), (1.0 - 2.0 * local.z) / decal.end_fade];
                let [_, texel] = texels(*texture);
                let alpha = decal.color.w * f32::from(texel[3]) / 255.0;
                let cover = alpha * fades.map(|fade| fade.clamp(0.0, 1.0)).iter().product::<f32>();
                color = color.lerp(linear(texel) * decal.color.truncate(), cover);
            }
        }
        judged.push(is_clear);
        pixel(color)
    });
    (picture, judged)
}

fn many(context: &mut Context) -> Result<Outcome> {
    let wall = Shot::new(small_view()).with_mesh(sheet(4.0, 3.0), Material::unlit(WALL))?;
    let mut stage = context.stage(Setup::Default, &wall)?;
    let add = |texture| stage.add_texture(Texture::color(2, 1, texels(texture).concat())?);
    let textures = (0..TEXTURES).map(add).collect::<Result<Vec<_>>>()?;
    let mut decals = Vec::new();
    for index in 0..1000 {
        let [place, shape, color] = [0, 1, 2].map(|seed| random(seed, index));
        let center = (place.truncate() - 0.5) * Vec3::new(3.6, 2.4, 0.2);
        let normal = Quat::from_rotation_z(7.0 * place.w) * Quat::from_rotation_x(1.6 * shape.z) * Vec3::Z;
        let texture = index * TEXTURES / 1000;
        let mut decal = Decal::at(center, normal, Vec3::new(0.05 + 0.3 * shape.x, 0.05 + 0.3 * shape.y, 0.3))
            .rotated(7.0 * shape.w)
            .with_color(0.5 + 0.5 * color)
            .with_color_map(textures[texture as usize])
            .with_region([0.5, 0.0], [1.0, 1.0]);
        decal.paints = index % 10 != 0;
        stage.add_decal(decal)?;
        decals.push((decal.with_order(-(index as i32 % 2)), texture));
    }
    let edits: Vec<_> = stage.decals.iter().copied().zip(decals.iter().map(|&(decal, _)| decal)).collect();
    stage.renderer.set_decals(&edits)?;
    let (as_added, _) = blend_by_hand(&decals);
    decals.sort_by_key(|(decal, _)| decal.order);
    let (in_order, judged) = blend_by_hand(&decals);
    let with_decals = stage.draw()?.color;
    let mut outcome = Outcome::of(Rule::Where(&judged), &with_decals, &in_order, &as_added);

    // Sprites take their tables in the same way. Each fills a square of ten pixels.
    stage.decals.iter().try_for_each(|&decal| stage.renderer.remove_decal(decal).map(drop))?;
    for (index, &texture) in (0..).zip(&textures) {
        let center = Vec2::new((index % 15) as f32, (index / 15) as f32) * 10.0 + 5.0;
        let sprite = Sprite::new(seen_at(center, 2.0), 0.1).with_frame(1);
        stage.add_sprites(SpriteStyle::default().with_texture(texture).with_frames(2, 1), &[sprite])?;
    }
    let squares = Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        let index = y / 10 * 15 + x / 10;
        let texel = if index < TEXTURES { texels(index)[1] } else { [0; 4] };
        pixel(WALL.lerp(linear(texel), f32::from(texel[3]) / 255.0))
    });
    outcome.compare("sprites", Rule::STRICT, &stage.draw()?.color, &squares, Some(&with_decals));
    Ok(outcome)
}

fn odd_surfaces(context: &mut Context) -> Result<Outcome> {
    let (paint, glow) = (Vec3::new(0.1, 0.2, 0.3), Vec3::new(0.6, 0.2, 0.0));
    let wall = |material| Shot::new(small_view()).with_mesh(sheet(9.0, 9.0), material);
    let reference = context.draw(&wall(Material::unlit(paint + glow))?)?.color;
    let mut stage = context.stage(Setup::Default, &wall(Material::unlit(paint).with_depth_bias(8.0))?)?;
    let bare = stage.draw()?.color;
    let decal = Decal::at(Vec3::ZERO, Vec3::Z, Vec3::new(9.0, 9.0, 0.02)).with_color(paint.extend(1.0));
    let decal = stage.renderer.add_decal(decal.with_emissive(glow))?;
    let picture = stage.draw()?.color;
    stage.renderer.remove_decal(decal)?;
    Ok(Outcome::of(Rule::STRICT, &picture, &reference, &bare))
}
