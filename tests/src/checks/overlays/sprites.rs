//! Sprites: their blending and order, their textures, and how they meet glass and anti-aliasing.

use std::f32::consts::TAU;

use dapple::{
    AlphaMode, Fog, Material, ModelBuilder, Projection, Sampler, Sprite, SpriteBlend, SpriteStyle, Texture, View,
    compiler::Wrap,
};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use super::{EYE, SCALE, SIZE, center_of, random, seen_at, small_view};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    reference::color::pixel,
    rule::Rule,
    scenes::{layered, noise, sheet},
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("cloud", ONCE, "Thousands of sprites in three blend modes are sorted, faded, fogged and exposed.", cloud),
    Case("as-quads", ONCE, "Frames of an atlas among glass and blended panes look as unlit quads do.", as_quads),
    Case("background", ONCE, "Added light shows over the bare background, however far away or bright.", background),
    Case("taa", ONCE, "Under TAA a fast spark keeps its light and leaves no trail, and a still one settles.", taa),
];

const BLENDS: [SpriteBlend; 3] = [SpriteBlend::Alpha, SpriteBlend::Additive, SpriteBlend::Premultiplied];
const WALL: Vec3 = Vec3::new(0.1, 0.2, 0.1);
const FOG: Vec3 = Vec3::new(0.3, 0.25, 0.4);
const FOG_DENSITY: f32 = 0.1;
const EXPOSURE: f32 = 0.8;
const SOFTNESS: f32 = 0.4;

/// Some are behind the wall at z = 0, and a few behind the eye. Many have the same depth.
fn cloud_batch(seed: u32, count: u32) -> Vec<Sprite> {
    let sprite = |index| {
        let [place, shape, color] = [0, 1, 2].map(|part| random(3 * seed + part, index));
        let z = if index % 100 == 0 { 5.0 } else { 2.0 * place.z - 0.3 };
        Sprite::new(Vec3::new(3.0 * place.x - 1.5, 2.0 * place.y - 1.0, z), 0.0)
            .with_size([0.02 + 0.12 * shape.x, 0.02 + 0.06 * shape.y])
            .with_rotation(2.0 * TAU * shape.z - TAU)
            .with_color(color * Vec4::new(1.5, 0.8, 0.8, 1.0))
    };
    (0..count).map(sprite).collect()
}

/// Blends the sprites in the order given. The second value is false where a pixel's centre is on an edge.
fn blend_by_hand(sprites: &[(SpriteBlend, Sprite)]) -> (Bitmap, Vec<bool>) {
    let turns: Vec<_> = sprites.iter().map(|(_, sprite)| Vec2::from_angle(-sprite.rotation())).collect();
    let mut judged = Vec::new();
    let picture = Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| {
        let clarity = |point: Vec3| (-FOG_DENSITY * point.distance(EYE)).exp();
        let mut color = FOG.lerp(WALL, clarity(seen_at(center_of(x, y), 0.0)));
        let mut is_clear = true;
        for ((blend, sprite), turn) in sprites.iter().zip(&turns) {
            let point = seen_at(center_of(x, y), sprite.position.z);
            let outside = (turn.rotate((point - sprite.position).truncate()).abs() - sprite.size / 2.0).max_element();
            is_clear &= outside.abs() * SCALE > 0.01;
            if outside < 0.0 && (0.0..EYE.z).contains(&point.z) {
                let (own, alpha) = (sprite.color().truncate(), sprite.color().w);
                let (light, cover) = match blend {
                    SpriteBlend::Alpha => (own * alpha, alpha),
                    SpriteBlend::Additive => (own * alpha, 0.0),
                    _ => (own, alpha),
                };
                let faded = (point.z / SOFTNESS).min(1.0);
                color = color * (1.0 - cover * faded) + (FOG * cover).lerp(light, clarity(point)) * faded;
            }
        }
        judged.push(is_clear);
        pixel(color * EXPOSURE)
    });
    (picture, judged)
}

fn cloud(context: &mut Context) -> Result<Outcome> {
    let mut view = small_view();
    view.fog = Some(Fog::new(FOG_DENSITY).with_color(FOG));
    view.exposure = EXPOSURE;
    let mut stage =
        context.stage(Setup::Default, &Shot::new(view).with_mesh(sheet(4.0, 3.0), Material::unlit(WALL))?)?;
    let mut all = Vec::new();
    // Three blocks of the sort, so that one run has no other to merge with.
    for ((seed, blend), count) in (0..).zip(BLENDS).zip([1300, 500, 700]) {
        let sprites = cloud_batch(seed, count);
        stage.add_sprites(SpriteStyle::new(blend).with_softness(SOFTNESS), &sprites)?;
        all.extend(sprites.into_iter().map(|sprite| (blend, sprite)));
    }
    stage.add_sprites(SpriteStyle::default().with_layers(2), &[Sprite::new(Vec3::Z, 1.0)])?;
    let (unsorted, _) = blend_by_hand(&all);
    all.sort_by(|a, b| a.1.position.z.total_cmp(&b.1.position.z));
    let (sorted, judged) = blend_by_hand(&all);

    let picture = stage.draw()?.color;
    let mut outcome = Outcome::of(Rule::Where(&judged), &picture, &sorted, &unsorted);
    outcome.require("a second frame has the same bytes", stage.draw()?.color == picture);
    Ok(outcome)
}

const FRAME_SIDE: u32 = 16;

fn frame_texel(frame: u32, x: u32, y: u32) -> [u8; 4] {
    let [red, green, blue, _] = noise(frame, x / 4, y / 4);
    [red, green, blue, 255]
}

fn as_quads(context: &mut Context) -> Result<Outcome> {
    let pane = |color: Vec3| {
        let mut pane = Material::unlit(color).with_alpha_mode(AlphaMode::Blend);
        pane.base_color[3] = 0.4;
        pane
    };
    let glass = layered(Material::matte([1.0, 0.6, 0.3]).with_roughness(0.0), |it| it.transmission = 1.0);
    let mut shot = Shot::new(small_view()).with_mesh(sheet(5.0, 4.0).translated(-Vec3::Z), Material::unlit(WALL))?;
    for (z, width, material) in [(-0.5, 1.6, pane(Vec3::Z)), (0.25, 1.1, glass), (0.75, 0.7, pane(Vec3::Y))] {
        shot = shot.with_mesh(sheet(width, 1.5).translated(Vec3::Z * z), material)?;
    }
    // Behind, between and in front of the panes; and last, one whose texels are a quarter of a pixel.
    let places = [[-0.6, 0.5, -0.75], [0.5, 0.4, 0.0], [-0.3, -0.3, 0.5], [0.35, -0.35, 1.0]].map(Vec3::from);
    let sprite = |(frame, place)| Sprite::new(place, 0.0).with_size([0.9, 0.6]).with_frame(frame);
    let mut sprites: Vec<_> = [0, 4, 5, 8].into_iter().zip(places).map(sprite).collect();
    sprites[1] = sprites[1].with_rotation(0.5).with_color([0.5, 1.0, 1.0, 0.75]);
    sprites[2] = sprites[2].with_color([1.0, 1.0, 0.5, 0.5]);
    sprites.push(Sprite::new(seen_at(Vec2::splat(10.0), 0.0), 4.0 / SCALE).with_frame(1));

    let mut stage = context.stage(Setup::Default, &shot)?;
    stage.settings()?.samples = 4;
    let atlas = Bitmap::from_fn(3 * FRAME_SIDE, 2 * FRAME_SIDE, |x, y| {
        frame_texel(y / FRAME_SIDE * 3 + x / FRAME_SIDE, x % FRAME_SIDE, y % FRAME_SIDE)
    });
    let atlas = stage.add_texture(Texture::color(atlas.width, atlas.height, atlas.pixels.concat())?)?;
    let style = SpriteStyle::default().with_texture(atlas);
    let batch = stage.add_sprites(style, &sprites)?;
    let uncut = stage.draw()?.color;
    stage.renderer.set_sprite_style(batch, style.with_frames(3, 2))?;
    let picture = stage.draw()?.color;

    stage.renderer.remove_sprites(batch)?;
    for sprite in sprites {
        let mut model = ModelBuilder::new();
        let frame = Bitmap::from_fn(FRAME_SIDE, FRAME_SIDE, |x, y| frame_texel(u32::from(sprite.frame) % 6, x, y));
        let image = model.add_image(FRAME_SIDE, FRAME_SIDE, frame.pixels.concat());
        let mut material = pane(Vec3::ONE).with_base_color_map(image);
        material.base_color = sprite.color().into();
        let mut clamped = Sampler::default();
        clamped.wrap = [Wrap::Clamp; 2];
        material.base_color_map.iter_mut().for_each(|map| map.sampler = clamped);
        let place = Affine3A::from_rotation_translation(Quat::from_rotation_z(sprite.rotation()), sprite.position);
        stage.add(model.mesh(sheet(sprite.size.x, sprite.size.y), material).build()?, place)?;
    }
    Ok(Outcome::of(Rule::Edges, &picture, &stage.draw()?.color, &uncut))
}

fn background(context: &mut Context) -> Result<Outcome> {
    let (behind, light) = (Vec3::new(0.1, 0.2, 0.3), Vec3::new(0.5, 0.25, 0.0));
    let mut view = small_view();
    view.background = behind.extend(1.0);
    // Its far plane is fitted to the scene's models, and there are none.
    view.camera.projection = Projection::Orthographic { half_height: 1.0 };
    let mut stage = context.stage(Setup::Default, &Shot::new(view))?;
    let glare = Sprite::new(Vec3::X, 0.4).with_color([60_000.0, 60_000.0, 60_000.0, 1.0]);
    let sprites = [Sprite::new(Vec3::new(-1.0, 0.0, -500.0), 0.4).with_color(light.extend(1.0)), glare, glare];
    stage.add_sprites(SpriteStyle::new(SpriteBlend::Additive), &sprites)?;
    let picture = stage.draw()?.color;
    let is_finite = stage.renderer.read_linear(stage.views[0])?.pixels.iter().flatten().all(|it| it.is_finite());
    stage.settings()?.camera.far = Some(100.0);

    let reference = Bitmap::from_fn(SIZE[0], SIZE[1], |x, y| match (x, y) {
        (15..35, 40..60) => pixel(behind + light),
        (115..135, 40..60) => [255; 4],
        _ => pixel(behind),
    });
    let mut outcome = Outcome::of(Rule::STRICT, &picture, &reference, &stage.draw()?.color);
    outcome.require("light that adds up past a half float stays finite", is_finite);
    Ok(outcome)
}

fn taa(context: &mut Context) -> Result<Outcome> {
    let wall = Shot::new(small_view()).with_mesh(sheet(5.0, 4.0).translated(-Vec3::Z), Material::unlit(Vec3::ZERO))?;
    let mut stage = context.stage(Setup::Default, &wall)?;
    stage.settings()?.taa = true;
    let sparks = stage.add_sprites(SpriteStyle::new(SpriteBlend::Additive), &[])?;
    // Wherever the jitter puts it, it covers four pixels.
    let spark = |frame: u8| Sprite::new(seen_at(Vec2::new(10.0 + 7.0 * f32::from(frame), 50.0), 0.0), 2.0 / SCALE);
    for frame in 0..12 {
        stage.renderer.replace_sprites(sparks, &[spark(frame)])?;
        stage.renderer.render(stage.views[0])?;
    }
    let linear = stage.renderer.read_linear(stage.views[0])?.pixels;
    let light_in = |columns: std::ops::Range<usize>| -> f32 {
        linear.chunks(SIZE[0] as usize).flat_map(|row| &row[columns.clone()]).map(|pixel| pixel[0]).sum()
    };
    let mut outcome = Outcome::default();
    outcome.measure("share of its light that a fast spark keeps", light_in(84..90) / 4.0, Bound::Between(0.85, 1.0));
    outcome.measure("light in its trail", light_in(0..84), Bound::AtMost(0.01));

    let still = Sprite::new(Vec3::ZERO, 1.0).with_rotation(0.3).with_color([0.8, 0.4, 0.2, 1.0]);
    stage.renderer.replace_sprites(sparks, &[still])?;
    (0..2 * View::TAA_SAMPLES).try_for_each(|_| stage.renderer.render(stage.views[0]))?;
    let settled = stage.draw()?.color;
    stage.settings()?.taa = false;
    let one_sample = stage.draw()?.color;
    stage.settings()?.samples = View::TAA_SAMPLES;
    outcome.compare("settled", Rule::STRICT, &settled, &stage.draw()?.color, Some(&one_sample));
    Ok(outcome)
}
