//! Textures as maps, and their updates, against models that were built with the same texels.

use dapple::{
    AlphaMode, Error as Refusal, Map, Material, MaterialId, Renderer, Texture, TextureId, TextureMap, compiler::Image,
    rhi::Category,
};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        noise, sheet,
        signs::{self, blocks, settle, texture_of},
        textured::{image_of, textured},
    },
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case("updated-levels", ONCE, "After updates, every level in every role is that of an image built so.", levels),
    Case("updated-16-bit", ONCE, "So it is with 16 bits a channel.", sixteen_bit),
    Case("updated-mask", ONCE, "An update uploads its region, and redraws only the shadows that it cuts.", drawn),
    Case("updated-in-steps", ONCE, "An update that is larger than the budget's room goes up in steps.", in_steps),
    Case("refused-updates", ONCE, "An update that is refused changes nothing.", refused),
];

/// Each gives an image another role.
const USES: [(Map, AlphaMode); 5] = [
    (Map::BaseColor, AlphaMode::Opaque),
    (Map::BaseColor, AlphaMode::Mask { cutoff: 0.5 }),
    (Map::BaseColor, AlphaMode::Blend),
    (Map::Normal, AlphaMode::Opaque),
    (Map::Occlusion, AlphaMode::Opaque),
];

pub const SIZE: [u32; 2] = [24, 20];

/// Copies a region of `from` into `to`, and returns its bytes.
pub fn paste(to: &mut Bitmap, from: &Bitmap, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> Vec<u8> {
    let places = (top..top + height).flat_map(|y| (left..left + width).map(move |x| (y * from.width + x) as usize));
    let copy = |place: usize| {
        to.pixels[place] = from.pixels[place];
        from.pixels[place]
    };
    places.flat_map(copy).collect()
}

fn read_levels(renderer: &mut Renderer, material: MaterialId, map: Map) -> Result<Vec<Bitmap>> {
    Ok(dapple::testing::read_levels(renderer, material, map)?.into_iter().map(Bitmap::from).collect())
}

/// A material that reads a texture in one of the [`USES`].
fn add_reader(stage: &mut Stage, texture: TextureId, (map, alpha_mode): (Map, AlphaMode)) -> Result<MaterialId> {
    let material = stage.add_material(Material::default().with_alpha_mode(alpha_mode))?;
    stage.renderer.set_map(material, map, Some(texture))?;
    Ok(material)
}

/// The levels of a model's image in one of the [`USES`].
fn built_levels(stage: &mut Stage, image: Image, (map, alpha_mode): (Map, AlphaMode)) -> Result<Vec<Bitmap>> {
    let mut material = Material::default().with_alpha_mode(alpha_mode);
    *map.of(&mut material) = Some(TextureMap::new(0));
    let model = stage.add_model(textured(sheet(1.0, 1.0), material, image)?)?;
    let material = stage.renderer.model_material(model, 0)?;
    read_levels(stage.renderer, material, map)
}

fn random_region(seed: u32, size: [u32; 2], most: u32) -> [[u32; 2]; 2] {
    let [x, y, width, height] = noise(seed, size[0], size[1]).map(u32::from);
    let origin = [x % size[0], y % size[1]];
    [origin, [0, 1].map(|axis| 1 + [width, height][axis] % most.min(size[axis] - origin[axis]))]
}

/// The first round makes every level. Later ones make only what is above their regions: one, a few that may overlap,
/// and more than are kept apart. One reader comes between them.
fn levels(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let [mut updated, mut built, mut original] = [(); 3].map(|()| Vec::new());
    let mut reads_back = true;
    for size in [[64, 32], [75, 43], [1, 19], [22, 1]] {
        let mut image = blocks(0, size);
        let texture = stage.add_texture(texture_of(&image)?)?;
        let mut readers =
            USES[..4].iter().map(|&how| add_reader(&mut stage, texture, how)).collect::<Result<Vec<_>>>()?;
        for (round, (count, most)) in (0..).zip([(1, 8), (1, 1), (4, 20), (1, 5), (24, 2), (2, 3)]) {
            if round == 3 {
                readers.push(add_reader(&mut stage, texture, USES[4])?);
            }
            for seed in (1..=count).map(|update| 100 * round + update) {
                let [origin, region] = random_region(seed, size, most);
                let bytes = paste(&mut image, &blocks(seed, size), origin, region);
                stage.renderer.update_texture(texture, origin, region, &bytes)?;
            }
            read_levels(stage.renderer, readers[0], USES[0].0)?;
        }
        reads_back &= stage.renderer.texture(texture)?.rgba() == image.pixels.concat();
        for (reader, how) in readers.into_iter().zip(USES) {
            updated.push(read_levels(stage.renderer, reader, how.0)?);
            built.push(built_levels(&mut stage, image_of(&image), how)?);
            original.push(built_levels(&mut stage, image_of(&blocks(0, size)), how)?);
        }
    }
    let [updated, built, original] = [updated, built, original].map(|rows| Bitmap::sheet(&rows));
    let mut outcome = Outcome::of(Rule::IDENTICAL, &updated, &built, &original);
    outcome.require("the CPU's copies read back", reads_back);
    Ok(outcome)
}

/// Levels read back as their high bytes, which the low ones carry into as they are averaged.
fn sixteen_bit(context: &mut Context) -> Result<Outcome> {
    let [width, height] = [45, 40];
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let mut channels = vec![0; (4 * width * height) as usize];
    let texture = stage.add_texture(Texture::data16(width, height, &channels)?)?;
    let reader = add_reader(&mut stage, texture, USES[4])?;
    let mut updated = Vec::new();
    for (seed, [left, top], [across, down]) in [(1, [0, 0], [3, 3]), (2, [5, 2], [37, 35])] {
        let texels = (top..top + down).flat_map(|y| (left..left + across).map(move |x| (x, y)));
        let mut region = Vec::new();
        for (x, y) in texels {
            let texel = noise(seed, x, y).map(|byte| u16::from(byte) * 251);
            channels[(4 * (y * width + x)) as usize..][..4].copy_from_slice(&texel);
            region.extend(texel);
        }
        stage.renderer.update_texture16(texture, [left, top], [across, down], &region)?;
        updated = read_levels(stage.renderer, reader, USES[4].0)?;
    }
    let high_bytes: Vec<_> = channels.iter().map(|channel| channel & 0xff00).collect();
    let mut sheet_of = |channels: &[u16]| {
        built_levels(&mut stage, Image::from_rgba16(width, height, channels), USES[4]).map(|it| Bitmap::sheet(&[it]))
    };
    let (built, without_low_bytes) = (sheet_of(&channels)?, sheet_of(&high_bytes)?);
    let updated = Bitmap::sheet(&[updated]);
    let mut outcome = Outcome::of(Rule::IDENTICAL, &updated, &built, &sheet_of(&vec![0; channels.len()])?);
    outcome.require("the low bytes show in the levels", built != without_low_bytes);
    Ok(outcome)
}

/// The left sign is a mask, and the right one is opaque.
fn materials() -> [Material; 2] {
    let white = Material::matte(Vec3::ONE);
    [white.clone().with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 }), white]
}

/// A model whose signs both show an image.
pub fn built_picture(context: &mut Context, image: &Bitmap) -> Result<Bitmap> {
    let model = signs::model(materials().map(|it| it.with_base_color_map(0)), std::slice::from_ref(image))?;
    Ok(context.draw(&signs::showing(model)?)?.color)
}

/// Adds signs with no images, which both read a new texture.
pub fn add_signs(stage: &mut Stage, image: &Bitmap) -> Result<(TextureId, [MaterialId; 2])> {
    let model = stage.add_model(signs::model(materials(), &[])?)?;
    stage.add_instance(model, Affine3A::IDENTITY)?;
    let texture = stage.add_texture(texture_of(image)?)?;
    let readers = [stage.renderer.model_material(model, 0)?, stage.renderer.model_material(model, 1)?];
    readers.into_iter().try_for_each(|reader| stage.renderer.set_map(reader, Map::BaseColor, Some(texture)))?;
    Ok((texture, readers))
}

fn drawn(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let mut image = blocks(1, SIZE);
    let (texture, [mask, _]) = add_signs(&mut stage, &image)?;
    let mut steps = vec![("as-a-map", image.clone(), stage.draw()?.color)];

    image = blocks(2, SIZE);
    let mut bytes = image.pixels.concat();
    stage.renderer.swap_texels(texture, &mut bytes)?;
    outcome.require("a swap gives the old texels back", bytes == steps[0].1.pixels.concat());
    steps.push(("swapped", image.clone(), stage.draw()?.color));

    settle(stage.renderer, stage.views[0])?;
    let held = stage.lasting_bytes();
    let bytes = paste(&mut image, &blocks(3, SIZE), [3, 5], [15, 11]);
    stage.renderer.update_texture(texture, [3, 5], [15, 11], &bytes)?;
    let frame = stage.draw()?;
    outcome.measure("bytes uploaded", frame.statistics.uploaded_bytes as f64, Bound::Exactly(bytes.len() as f64));
    outcome.measure("shadow maps drawn", frame.statistics.shadow_views_drawn, Bound::Exactly(1.0));
    outcome.measure("bytes held after a later update", stage.lasting_bytes() as f64, Bound::Exactly(held as f64));
    steps.push(("region", image, frame.color));

    let image = blocks(4, [13, 31]);
    stage.renderer.replace_texture(texture, texture_of(&image)?)?;
    steps.push(("replaced", image, stage.draw()?.color));
    outcome.require("the map reads back", stage.renderer.map(mask, Map::BaseColor)? == Some(texture));

    stage.renderer.remove_texture(texture)?;
    outcome.require("removing it takes the map away", *stage.renderer.material(mask)? == materials()[0]);
    steps.push(("removed", Bitmap::from_fn(1, 1, |_, _| [255; 4]), stage.draw()?.color));
    drop(stage);

    let mut before = None;
    for (name, image, picture) in steps {
        let reference = built_picture(context, &image)?;
        outcome.compare(name, Rule::IDENTICAL, &picture, &reference, before.as_ref());
        before = Some(reference);
    }
    Ok(outcome)
}

fn in_steps(context: &mut Context) -> Result<Outcome> {
    const LARGE: [u32; 2] = [768, 512];
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let mut image = Bitmap::from_fn(LARGE[0], LARGE[1], |_, _| [255; 4]);
    let (texture, _) = add_signs(&mut stage, &image)?;
    stage.renderer.update_texture(texture, [0; 2], [1, 1], &[255; 4])?;
    let before = stage.draw()?.color;
    stage.renderer.wait()?;

    let ledger = stage.renderer.ledger();
    let (origin, size) = ([5, 3], [760, 500]);
    let bytes = paste(&mut image, &blocks(1, LARGE), origin, size);
    stage.renderer.set_budget(Some(ledger.live + (1 << 20)));
    let rendered =
        stage.renderer.update_texture(texture, origin, size, &bytes).and(stage.renderer.render(stage.views[0]));
    stage.renderer.set_budget(ledger.budget);
    rendered?;
    let picture = stage.read(stage.views[0])?.color;
    drop(stage);
    Ok(Outcome::of(Rule::IDENTICAL, &picture, &built_picture(context, &image)?, &before))
}

fn refused(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let image = blocks(1, SIZE);
    let (texture, [mask, _]) = add_signs(&mut stage, &image)?;
    let other_view = stage.add_view(|_| ())?;
    let capture = stage.renderer.capture(other_view)?;
    let gone = stage.add_texture(texture_of(&image)?)?;
    stage.renderer.remove_texture(gone)?;
    let (before, bytes) = (stage.draw()?.color, stage.bytes_of(Category::Textures));

    let mut outcome = Outcome::default();
    let renderer = &mut *stage.renderer;
    let black = vec![0; image.pixels.len() * 4];
    let refusals = [
        ("past the edge", renderer.update_texture(texture, [1, 0], SIZE, &black), "origin [1, 0]"),
        ("past any edge", renderer.update_texture(texture, [u32::MAX; 2], [2, 2], &black[..16]), "does not fit"),
        ("too few bytes", renderer.update_texture(texture, [0; 2], SIZE, &black[1..]), "rgba.len() is 1919"),
        ("a short swap", renderer.swap_texels(texture, &mut vec![0; 4]), "rgba.len() is 4"),
        ("other bits", renderer.update_texture16(texture, [0; 2], [1, 1], &[0; 4]), "16 bits"),
        ("a capture", renderer.update_texture(capture, [0; 2], [1, 1], &[0; 4]), "capture"),
        ("a stale update", renderer.update_texture(gone, [0; 2], [1, 1], &[0; 4]), "removed"),
        ("a stale map", renderer.set_map(mask, Map::BaseColor, Some(gone)), "removed"),
        ("a map's NaN", renderer.edit_material(mask, spoil_transform), "base_color_map.transform"),
        (
            "a map with no image",
            renderer.edit_material(mask, |it| it.normal_map = it.base_color_map),
            "normal_map.image",
        ),
    ];
    for (what, result, words) in refusals {
        outcome.require(format!("{what}: refused"), result.is_err_and(|error| error.to_string().contains(words)));
    }
    let budget = renderer.ledger().budget;
    renderer.set_budget(Some(1));
    let over = [
        renderer.update_texture(texture, [0; 2], SIZE, &black),
        renderer.set_map(mask, Map::Normal, Some(texture)),
        renderer.replace_texture(texture, Texture::color(1, 1, [0; 4])?),
    ];
    renderer.set_budget(budget);
    outcome
        .require("over the budget: refused", over.iter().all(|it| it.as_ref().is_err_and(Refusal::is_out_of_memory)));
    outcome.require("the texels are as they were", renderer.texture(texture)?.rgba() == image.pixels.concat());
    outcome.measure("bytes of textures", stage.bytes_of(Category::Textures), Bound::Exactly(bytes));

    let after = stage.draw()?.color;
    stage.renderer.update_texture(texture, [0; 2], SIZE, &black)?;
    outcome.compare("afterwards", Rule::IDENTICAL, &after, &before, Some(&stage.draw()?.color));
    Ok(outcome)
}

fn spoil_transform(material: &mut Material) {
    material.base_color_map.iter_mut().for_each(|map| map.transform[0][0] = f32::NAN);
}
