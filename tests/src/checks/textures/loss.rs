//! Edited materials, and textures that are shared, updated, captured or written, through one loss of the device.

use dapple::{AlphaMode, InstanceId, Material, Point, Renderer, rhi::Category};
use glam::Affine3A;

use super::{
    captured_maps::Studio,
    sharing::{chunk, overlap_uploads},
    updates::{SIZE, add_signs, built_picture, paste},
};
use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE, host::texture_writes::Painter},
    rule::Rule,
    scenes::signs::{self, blocks},
    stage::Stage,
};

pub const WITH_OWN_DEVICES: &[Case] = &[Case(
    "textures",
    ONCE,
    "Uploads that overlap share their images. Sharing, edits, updates and captured maps outlive a loss, and what a \
     pass wrote does if it writes again.",
    loss,
)];

/// A pair of signs that is hidden until the loss is over.
struct Exhibit {
    name: &'static str,
    instance: InstanceId,
    expected: Bitmap,
    control: Bitmap,
}

/// Hides the stage's latest instance.
fn put_away(stage: &mut Stage, name: &'static str, expected: Bitmap, control: &Bitmap) -> Result<Exhibit> {
    let instance = stage.instances[stage.instances.len() - 1];
    stage.renderer.set_visible(instance, false)?;
    Ok(Exhibit { name, instance, expected, control: control.clone() })
}

fn loss(context: &mut Context) -> Result<Outcome> {
    let mut options = context.own_options();
    options.capacities.upload_bytes = 16 << 10;
    let mut renderer = Renderer::new(&options)?;
    let mut stage = Stage::new(&mut renderer, &signs::setting()?)?;
    let mut outcome = Outcome::default();
    let empty = stage.draw()?.color;

    let of_chunk = context.draw(&signs::showing(chunk(1, false)?)?)?.color;
    overlap_uploads(&mut stage, &of_chunk, &mut outcome)?;
    let twin = stage.add_model(chunk(1, true)?)?;
    stage.add(chunk(1, false)?, Affine3A::IDENTITY)?;
    let mut exhibits = vec![put_away(&mut stage, "shared", of_chunk, &empty)?];

    let studio = Studio::add(&mut stage, 1)?;
    let unrendered = stage.draw()?.color;
    let captured = studio.draw(&mut stage)?.color;
    exhibits.push(put_away(&mut stage, "captured", captured, &unrendered)?);

    let [unwritten, written] = [built_picture(context, &blocks(1, SIZE))?, built_picture(context, &blocks(2, SIZE))?];
    for (name, repaints, expected, control) in
        [("written-once", false, &unwritten, &written), ("written-again", true, &written, &unwritten)]
    {
        let (texture, _) = add_signs(&mut stage, &blocks(1, SIZE))?;
        let painter = Painter::new(texture, blocks(2, SIZE)).with_repaints(repaints);
        stage.renderer.add_pass(stage.views[0], Point::BeforeFrame, painter)?;
        outcome.require(format!("{name}: it is written before the loss"), stage.draw()?.color == written);
        exhibits.push(put_away(&mut stage, name, expected.clone(), control)?);
    }

    // One update and one edit have been drawn, one of each has not, and one update comes after the loss.
    let mut image = blocks(1, SIZE);
    let (texture, [mask, _]) = add_signs(&mut stage, &image)?;
    let cutoff = |cutoff| move |it: &mut Material| it.alpha_mode = AlphaMode::Mask { cutoff };
    let mut update = |stage: &mut Stage, seed, left| {
        let bytes = paste(&mut image, &blocks(seed, SIZE), [left, 0], [7, 20]);
        stage.renderer.update_texture(texture, [left, 0], [7, 20], &bytes)
    };
    stage.renderer.edit_material(mask, cutoff(0.9))?;
    update(&mut stage, 2, 0)?;
    let early = stage.draw()?.color;
    update(&mut stage, 3, 8)?;
    stage.renderer.edit_material(mask, cutoff(0.5))?;
    stage.renderer.lose_device();
    stage.draw()?;
    update(&mut stage, 4, 16)?;
    exhibits.push(put_away(&mut stage, "updated", built_picture(context, &image)?, &early)?);

    for Exhibit { name, instance, expected, control } in exhibits {
        stage.renderer.set_visible(instance, true)?;
        outcome.compare(name, Rule::IDENTICAL, &stage.draw()?.color, &expected, Some(&control));
        stage.renderer.set_visible(instance, false)?;
    }
    let bytes = stage.bytes_of(Category::Textures);
    stage.renderer.remove_model(twin)?;
    let without = stage.bytes_of(Category::Textures);
    outcome.measure("bytes of textures without one of the models that share", without, Bound::Exactly(bytes));
    Ok(outcome)
}
