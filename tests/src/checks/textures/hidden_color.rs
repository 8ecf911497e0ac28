//! The colour of texels that have no alpha must not show, whatever blends them with their neighbours.

use dapple::{AlphaMode, Artifact, Material, MeshData, Texture, compiler::Wrap};
use glam::{Affine3A, Vec2, Vec4};

use super::alpha_coverage::{GREEN, MAGENTA, foliage};
use crate::{
    Bitmap, Context, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        custom::probe,
        head_on,
        textured::{backdrop, image_of, textured},
    },
    stage::Shot,
};

pub const CASES: &[Case] = &[
    Case("hidden-color-blended", EXTREMES, "No level of a blended image shows hidden colour.", blended),
    Case("hidden-color-wrapped", ONCE, "Nor does a blend or a mask where its image repeats or ends.", wrapped),
    Case("hidden-color-in-slots", ONCE, "Nor does a custom material's texture with opacity.", in_slots),
];

const RED: [u8; 4] = [200, 30, 30, 255];

fn on_black(model: Artifact) -> Shot {
    let mut shot = Shot::new(head_on());
    shot.view.background = Vec4::W;
    shot.models.push((model, Affine3A::IDENTITY));
    shot
}

fn cutout(mesh: &MeshData, alpha_mode: AlphaMode, wrap: Wrap, image: &Bitmap) -> Result<Shot> {
    let mut material = Material::unlit([1.0; 3]).with_alpha_mode(alpha_mode).with_base_color_map(0);
    material.base_color_map.iter_mut().for_each(|map| map.sampler.wrap = [wrap; 2]);
    Ok(on_black(textured(mesh.clone(), material, image_of(image))?))
}

/// The same alpha, with the visible colour everywhere.
fn all_green(image: &Bitmap) -> Bitmap {
    image.map(|[.., alpha]| [GREEN[0], GREEN[1], GREEN[2], alpha])
}

/// Strips from ten pixels a texel to ten texels a pixel.
fn near_and_far() -> MeshData {
    let strip = |(index, repeats): (usize, f32)| {
        let place = Affine3A::from_scale([0.2, 1.0, 1.0].into())
            * Affine3A::from_translation([4.8 * (index as f32 - 2.0), 0.0, 0.0].into());
        backdrop(Vec2::new(1.0, 3.0) * repeats).transformed(place)
    };
    [0.15, 1.1, 2.3, 5.0, 15.0].into_iter().enumerate().map(strip).reduce(MeshData::merged).unwrap_or_default()
}

fn blended(context: &mut Context) -> Result<Outcome> {
    let (mesh, leaves) = (near_and_far(), foliage(64, 64));
    let shot = cutout(&mesh, AlphaMode::Blend, Wrap::Repeat, &leaves)?;
    let reference = context.draw(&cutout(&mesh, AlphaMode::Blend, Wrap::Repeat, &all_green(&leaves))?)?;
    let control = context.stage(Setup::AverageMips, &shot)?.draw()?;
    Ok(Outcome::of(Rule::STRICT, &context.draw(&shot)?.color, &reference.color, &control.color))
}

/// Green is at one edge of an image, and red near the other. The hidden texels between them must be painted by hand
/// as the sampler meets them; the control has them painted for the other sampler.
fn wrapped(context: &mut Context) -> Result<Outcome> {
    let stripes = |texels: &[u8; 8]| {
        Bitmap::from_fn(8, 2, |x, _| match texels[x as usize] {
            b'G' => GREEN,
            b'R' => RED,
            b'g' => [GREEN[0], GREEN[1], GREEN[2], 0],
            b'r' => [RED[0], RED[1], RED[2], 0],
            _ => MAGENTA,
        })
    };
    let (mesh, mut outcome) = (backdrop(Vec2::new(3.0, 1.0)), Outcome::default());
    for (name, alpha_mode, wrap, [image, right, wrong]) in [
        ("blend", AlphaMode::Blend, Wrap::Repeat, [b"G...RR..", b"GgrrRRrg", b"GgrrRRrr"]),
        ("mask", AlphaMode::Mask { cutoff: 0.5 }, Wrap::Repeat, [b"G...RR..", b"GgrrRRrg", b"GgrrRRrr"]),
        ("mirrored", AlphaMode::Blend, Wrap::Mirror, [b"G....RR.", b"GgrrrRRr", b"GgrrrRRg"]),
    ] {
        let mut draw = |setup, texels| -> Result<Bitmap> {
            Ok(context.stage(setup, &cutout(&mesh, alpha_mode, wrap, &stripes(texels))?)?.draw()?.color)
        };
        let (reference, control) = (draw(Setup::AverageMips, right)?, draw(Setup::AverageMips, wrong)?);
        outcome.compare(name, Rule::STRICT, &draw(Setup::Default, image)?, &reference, Some(&control));
    }
    Ok(outcome)
}

/// The material shows the colour alone, so hidden texels show too.
fn in_slots(context: &mut Context) -> Result<Outcome> {
    let plain = Material::unlit([1.0; 3]);
    let (shot, leaves) = (on_black(near_and_far().into_model(plain.clone())?), foliage(64, 64));
    let mut stage = context.stage(Setup::Default, &shot)?;
    let material = stage.dress(0, probe(plain)?, &[("screen", 1.into())])?;
    let mut draw = |texture: Texture| -> Result<Bitmap> {
        let texture = stage.renderer.add_texture(texture)?;
        stage.renderer.set_texture(material, 0, Some(texture))?;
        let picture = stage.draw()?.color;
        stage.renderer.set_texture(material, 0, None)?;
        stage.renderer.remove_texture(texture)?;
        Ok(picture)
    };
    let picture = draw(Texture::color_with_opacity(64, 64, leaves.pixels.concat())?)?;
    let control = draw(Texture::color(64, 64, leaves.pixels.concat())?)?;
    Ok(Outcome::of(Rule::STRICT, &picture, &picture.map(|_| GREEN), &control))
}
