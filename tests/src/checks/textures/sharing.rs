//! Equal images are stored once across models, and nothing but the ledger shows it.

use dapple::{AlphaMode, Artifact, Map, Material, Renderer, rhi::Category};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::signs::{self, blocks, texture_of},
    stage::Stage,
};

pub const CASES: &[Case] = &[
    Case("shared", ONCE, "A second model with the same images adds no texture bytes, and outlives the first.", shared),
    Case("nearly-equal", ONCE, "Images that differ in one texel are not shared, wherever that is.", nearly_equal),
];

const SIZE: [u32; 2] = [128, 96];

/// A new artifact each time, with its images in either order.
pub fn chunk(seed: u32, is_swapped: bool) -> Result<Artifact> {
    let [first, second] = if is_swapped { [1, 0] } else { [0, 1] };
    let white = Material::matte(Vec3::ONE);
    let masked = white.clone().with_base_color_map(first).with_alpha_mode(AlphaMode::Mask { cutoff: 0.5 });
    let images = [first, second].map(|index| blocks(seed + index, SIZE));
    signs::model([masked, white.with_base_color_map(second)], &images)
}

fn bytes_of_asset(renderer: &Renderer, name: &str) -> f64 {
    renderer.ledger().by_asset.iter().filter(|asset| asset.name == name).map(|asset| asset.bytes as f64).sum()
}

fn shared(context: &mut Context) -> Result<Outcome> {
    let reference = context.draw(&signs::showing(chunk(1, false)?)?)?.color;
    let control = context.draw(&signs::showing(chunk(3, false)?)?)?.color;
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let mut outcome = Outcome::default();
    let none = stage.bytes_of(Category::Textures);
    let first = stage.renderer.add_named_model("first", chunk(1, false)?)?;
    let (one, alone) = (stage.bytes_of(Category::Textures) - none, bytes_of_asset(stage.renderer, "first"));
    outcome.measure("bytes of the first model's textures", one, Bound::MoreThan(f64::from(2 * 4 * SIZE[0] * SIZE[1])));
    let mut holds = |stage: &Stage, when: &str, copies: f64| {
        let bytes = stage.bytes_of(Category::Textures) - none;
        outcome.measure(format!("bytes of textures {when}"), bytes, Bound::Exactly(copies * one));
    };

    let second = stage.renderer.add_named_model("second", chunk(1, true)?)?;
    stage.models.extend([first, second]);
    let instance = stage.add_instance(second, Affine3A::IDENTITY)?;
    holds(&stage, "with a second", 1.0);
    stage.renderer.replace_model(second, chunk(1, false)?)?;
    holds(&stage, "once that is replaced by its like", 1.0);
    let third = stage.add_model(chunk(3, false)?)?;
    holds(&stage, "with a third of other images", 2.0);
    stage.renderer.remove_model(third)?;

    // The first model's edits are its own, even those of a texture with the very same texels.
    let [mask, opaque] = [0, 1].map(|index| stage.renderer.model_material(first, index));
    let texture = stage.add_texture(texture_of(&blocks(2, SIZE))?)?;
    stage.renderer.edit_material(mask?, |it| it.alpha_mode = AlphaMode::Mask { cutoff: 0.9 })?;
    stage.renderer.set_map(opaque?, Map::BaseColor, Some(texture))?;
    stage.renderer.update_texture(texture, [0; 2], SIZE, &blocks(9, SIZE).pixels.concat())?;
    let after_edits = stage.draw()?.color;
    stage.renderer.remove_texture(texture)?;

    stage.renderer.remove_model(first)?;
    holds(&stage, "without the first", 1.0);
    let after_removal = stage.draw()?.color;
    let charged = ["first", "second"].map(|name| bytes_of_asset(stage.renderer, name));
    stage.renderer.remove_instance(instance)?;
    stage.renderer.remove_model(second)?;
    holds(&stage, "without either", 0.0);

    outcome.require("the ledger charges them to the model that is left", charged == [0.0, alone]);
    outcome.compare("after-edits", Rule::IDENTICAL, &after_edits, &reference, Some(&control));
    outcome.compare("after-removal", Rule::IDENTICAL, &after_removal, &reference, None);
    Ok(outcome)
}

/// The image is too large for its hash to read it all.
fn nearly_equal(context: &mut Context) -> Result<Outcome> {
    let original = blocks(1, SIZE);
    let spoilt = |place: usize| {
        let mut image = original.clone();
        image.pixels[place][0] ^= 0x80;
        image
    };
    let last = original.pixels.len() - 1;
    let images: Vec<_> = [original.clone()].into_iter().chain([last, 0, 5000, 16, 32].map(spoilt)).collect();
    let mut stage = context.stage(Setup::Default, &signs::setting()?)?;
    let mut add_all = || -> Result<_> {
        let mut read = Vec::new();
        for image in &images {
            let material = Material::matte(Vec3::ONE).with_base_color_map(0);
            let model = stage.add_model(signs::model([material.clone(), material], std::slice::from_ref(image))?)?;
            let material = stage.renderer.model_material(model, 0)?;
            let levels = dapple::testing::read_levels(stage.renderer, material, Map::BaseColor)?;
            read.extend(levels.into_iter().next().map(Bitmap::from));
        }
        Ok((read, stage.bytes_of(Category::Textures)))
    };
    let ((first, bytes), (again, bytes_after)) = (add_all()?, add_all()?);
    let mut outcome = Outcome::default();
    outcome.require("each model has its own texels", first == images && again == images);
    outcome.measure("bytes of textures once each is added again", bytes_after, Bound::Exactly(bytes));
    Ok(outcome)
}

/// For a renderer whose frames upload a few KiB each. `reference` shows the first [`chunk`].
pub fn overlap_uploads(stage: &mut Stage, reference: &Bitmap, outcome: &mut Outcome) -> Result<()> {
    // The first is abandoned half way through an image, and the second must then fill it.
    let first = stage.renderer.begin_add_model("first", chunk(1, false)?)?;
    let bytes = stage.bytes_of(Category::Textures);
    let second = stage.renderer.begin_add_model("second", chunk(1, true)?)?;
    outcome.measure("bytes of textures with both admitted", stage.bytes_of(Category::Textures), Bound::Exactly(bytes));
    let instance = stage.add_instance(second, Affine3A::IDENTITY)?;
    stage.draw()?;
    stage.renderer.remove_model(first)?;
    stage.renderer.finish_uploads()?;
    outcome.compare("first-abandoned", Rule::IDENTICAL, &stage.draw()?.color, reference, None);
    outcome.measure("candidate bytes", stage.renderer.ledger().candidate as f64, Bound::Exactly(0.0));
    stage.renderer.remove_instance(instance)?;
    stage.renderer.remove_model(second)?;

    // One that is added at once overtakes one that has begun.
    stage.renderer.begin_add_model("slow", chunk(1, false)?)?;
    stage.draw()?;
    let instance = stage.add(chunk(1, true)?, Affine3A::IDENTITY)?;
    outcome.compare("overtaken", Rule::IDENTICAL, &stage.draw()?.color, reference, None);
    stage.renderer.finish_uploads()?;

    stage.renderer.wait()?;
    let ledger = stage.renderer.ledger();
    // Room for one block of staging. How many are idle now depends on the device's pace.
    stage.renderer.set_budget(Some(ledger.live + ((256 + 64) << 10)));
    let [other, same] = [chunk(3, false)?, chunk(1, false)?].map(|it| stage.renderer.add_model(it));
    stage.renderer.set_budget(None);
    outcome.require("a budget that refuses other images admits the same", other.is_err() && same.is_ok());
    Ok(stage.renderer.remove_instance(instance)?)
}
