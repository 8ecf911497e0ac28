//! What edits of sprites, lines and decals cost, what is refused, and what survives a budget and a loss.

use dapple::{
    Decal, Error, Line, LineStyle, Material, Renderer, Sprite, SpriteBlend, SpriteStyle, Texture, TextureId,
    rhi::Category,
};
use glam::{Affine3A, Vec2, Vec3};

use super::{random, small_view};
use crate::{
    Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{sheet, textured::speckles},
    stage::{Shot, Stage},
};

pub const CASES: &[Case] = &[
    Case("cost", ONCE, "A batch uploads the pages that changed, and a removed one gives its memory back.", cost),
    Case("refusals", ONCE, "A bad sprite, line, decal or handle is refused by name, and changes nothing.", refusals),
];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("overlays", ONCE, "Sprites, lines and decals are the same after a refused frame and a loss.", lost)];

const COUNT: u32 = 1000;
const ITEM_BYTES: f64 = 32.0;

fn wall() -> Result<Shot> {
    Shot::new(small_view()).with_mesh(sheet(4.0, 3.0), Material::unlit([0.2; 3]))
}

fn sprites(seed: u32, count: u32) -> Vec<Sprite> {
    let sprite = |index| {
        let place = (random(seed, index).truncate() - 0.5) * Vec3::new(2.0, 1.5, 0.5) + Vec3::Z;
        Sprite::new(place, 0.05).with_color(random(seed + 1, index))
    };
    (0..count).map(sprite).collect()
}

/// Adds one batch of each kind and a decal, and gives the texture that they show.
fn furnish(stage: &mut Stage) -> Result<TextureId> {
    let texture = stage.add_texture(Texture::color(4, 4, speckles(0))?)?;
    stage.add_sprites(SpriteStyle::default().with_texture(texture), &sprites(0, COUNT))?;
    let lines: Vec<_> = Line::sphere(Vec3::ZERO, 0.8, [255, 0, 0, 255], 2.0).collect();
    stage.add_lines(LineStyle::DEPTH_TESTED, &lines)?;
    stage.add_decal(Decal::at(Vec3::X, Vec3::Z, Vec3::ONE).with_color_map(texture))?;
    Ok(texture)
}

fn cost(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &wall()?)?;
    let bare = stage.draw()?.color;
    let held = |stage: &mut Stage| -> Result<_> {
        stage.renderer.wait()?;
        Ok(stage.bytes_of(Category::Scene) + stage.bytes_of(Category::Textures))
    };
    let bytes_before = held(&mut stage)?;
    let texture = furnish(&mut stage)?;
    let (batch, lines, decal) = (stage.sprites[0], stage.lines[0], stage.decals[0]);
    let other_view = stage.add_view(|view| view.layers = 2)?;
    let mut outcome = Outcome::default();
    let mut uploads = |stage: &mut Stage, what: &str, items: u32| -> Result<_> {
        let frame = stage.draw()?;
        let bound = Bound::Exactly(f64::from(items) * ITEM_BYTES);
        outcome.measure(format!("bytes uploaded {what}"), frame.statistics.uploaded_bytes as f64, bound);
        Ok(frame.color)
    };
    uploads(&mut stage, "at first", COUNT + 192)?;
    let first = uploads(&mut stage, "with no edit", 0)?;

    let large = |sprite: &Sprite| sprite.with_size(Vec2::splat(0.4));
    let edits: Vec<_> = sprites(2, 3).iter().map(large).collect();
    stage.renderer.update_sprites(batch, 63, &edits[..2])?;
    stage.renderer.update_sprites(batch, COUNT as usize - 1, &edits[2..])?;
    stage.renderer.update_lines(lines, 70, &[Line::new(Vec3::Z, Vec3::ONE, [0, 255, 0, 255], 5.0)])?;
    // A view that does not show them must not take their changes.
    stage.renderer.render(other_view)?;
    let edited = uploads(&mut stage, "for three pages and the last one", 3 * 64 + COUNT % 64)?;
    let (all_sprites, all_lines) = (stage.renderer.sprites(batch)?.to_vec(), stage.renderer.lines(lines)?.to_vec());
    stage.renderer.replace_sprites(batch, &sprites(4, 3 * COUNT))?;
    uploads(&mut stage, "for a batch that has grown", 3 * COUNT)?;
    stage.renderer.replace_sprites(batch, &all_sprites)?;
    stage.renderer.replace_lines(lines, &all_lines)?;
    let replaced = uploads(&mut stage, "for both, whole", COUNT + 192)?;
    outcome.compare("updated", Rule::IDENTICAL, &edited, &replaced, Some(&first));

    outcome.measure("bytes held for them", held(&mut stage)? - bytes_before, Bound::MoreThan(3000.0 * ITEM_BYTES));
    stage.renderer.remove_texture(texture)?;
    let names_it = stage.renderer.sprite_style(batch)?.texture.or(stage.renderer.decal(decal)?.color_map).is_some();
    outcome.require("nothing names a texture that was removed", !names_it);
    stage.renderer.remove_sprites(batch)?;
    stage.renderer.remove_lines(lines)?;
    stage.renderer.remove_decal(decal)?;
    outcome.measure("bytes held once they are removed", held(&mut stage)? - bytes_before, Bound::Exactly(0.0));
    outcome.compare("removed", Rule::IDENTICAL, &stage.draw()?.color, &bare, Some(&first));
    Ok(outcome)
}

fn refusals(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &wall()?)?;
    let bare = stage.draw()?.color;
    furnish(&mut stage)?;
    let before = stage.draw()?.color;
    let (batch, lines, id) = (stage.sprites[0], stage.lines[0], stage.decals[0]);
    let renderer = &mut *stage.renderer;

    let good = Sprite::new(Vec3::Z, 1.0);
    let ending_in = |bad: Sprite| [&[good; 700][..], &[bad]].concat();
    let line = |to, width| [Line::new(Vec3::ZERO, to, [255; 4], width)];
    let (style, gone) = (SpriteStyle::new(SpriteBlend::Additive), TextureId::default());
    let decal = Decal::new(Affine3A::IDENTITY);
    let results = [
        ("sprites[700].position", renderer.replace_sprites(batch, &ending_in(Sprite::new(Vec3::NAN, 1.0)))),
        ("sprites[700].size", renderer.update_sprites(batch, 5, &ending_in(good.with_size([1.0, f32::INFINITY])))),
        ("sprites[700].color", renderer.replace_sprites(batch, &ending_in(good.with_color([1e6, 0.0, 0.0, 1.0])))),
        ("sprites[0].size", renderer.swap_sprites(batch, &mut vec![Sprite::new(Vec3::ZERO, f32::NAN)])),
        ("sprites[0].color", renderer.replace_sprites(batch, &[good.with_color([0.0, 0.0, 0.0, 1.5])])),
        ("sprites[0].rotation", renderer.add_sprites(style, &[good.with_rotation(f32::NAN)]).map(drop)),
        ("do not fit", renderer.update_sprites(batch, COUNT as usize, &[good])),
        ("do not fit", renderer.update_lines(lines, usize::MAX, &line(Vec3::X, 1.0))),
        ("frames", renderer.set_sprite_style(batch, style.with_frames(0, 1))),
        ("softness", renderer.set_sprite_style(batch, style.with_softness(-1.0))),
        ("texture has been removed", renderer.set_sprite_style(batch, style.with_texture(gone))),
        ("batch has been removed", renderer.replace_sprites(Default::default(), &[])),
        ("batch has been removed", renderer.remove_lines(Default::default())),
        ("lines[0].to", renderer.replace_lines(lines, &line(Vec3::INFINITY, 1.0))),
        ("lines[0].width", renderer.update_lines(lines, 0, &line(Vec3::X, -1.0))),
        ("world_from_decal", renderer.add_decal(Decal::at(Vec3::ZERO, Vec3::ZERO, Vec3::ONE)).map(drop)),
        ("color", renderer.set_decals(&[(id, decal), (id, decal.with_color([f32::NAN; 4]))])),
        ("fade_angles", renderer.set_decal(id, decal.with_fade_angles(1.0, 0.5))),
        ("texture has been removed", renderer.set_decal(id, decal.with_normal_map(gone))),
        ("decal has been removed", renderer.set_decals(&[(id, decal), (Default::default(), decal)])),
    ];
    let mut outcome = Outcome::of(Rule::IDENTICAL, &stage.draw()?.color, &before, &bare);
    for (index, (words, result)) in results.into_iter().enumerate() {
        let is_named = result.is_err_and(|error| error.to_string().contains(words));
        outcome.require(format!("refusal {index} says \"{words}\""), is_named);
    }
    let past_the_limit = (0..100_000).find_map(|_| stage.add_decal(decal).err());
    let is_limited = matches!(past_the_limit, Some(crate::Error::Renderer(Error::Limit { .. })));
    outcome.require("decals have a limit", is_limited);
    Ok(outcome)
}

fn lost(context: &mut Context) -> Result<Outcome> {
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &wall()?)?;
    let bare = stage.draw()?.color;
    furnish(&mut stage)?;
    stage.draw()?;

    stage.renderer.update_sprites(stage.sprites[0], 0, &[Sprite::new(Vec3::Z * 2.0, 0.4)])?;
    let crowd = stage.add_sprites(SpriteStyle::default(), &vec![Sprite::new(Vec3::ZERO, 0.0); 500_000])?;
    stage.renderer.set_budget(Some(stage.renderer.ledger().live + (8 << 20)));
    let is_refused = stage.renderer.render(stage.views[0]).is_err_and(|error| error.is_out_of_memory());
    stage.renderer.remove_sprites(crowd)?;
    let after_the_refusal = stage.draw()?.color;
    stage.renderer.lose_device();
    let after_the_loss = stage.draw()?.color;

    let mut outcome = Outcome::of(Rule::IDENTICAL, &after_the_loss, &after_the_refusal, &bare);
    outcome.require("a frame with more sprites than the budget holds is refused", is_refused);
    Ok(outcome)
}
