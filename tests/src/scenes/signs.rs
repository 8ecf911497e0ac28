//! Two signs before a wall. Each has a spot light whose shadow map sees it alone.

use dapple::{Artifact, Camera, Light, Material, MeshData, ModelBuilder, Renderer, Texture, View, ViewId};
use glam::{Affine3A, Vec3};

use super::{noise, sheet, sized};
use crate::{Bitmap, Result, stage::Shot};

/// How far each is from the middle.
const SPACING: f32 = 1.2;

/// The wall and the lights.
pub fn setting() -> Result<Shot> {
    let mut view = View::new(176, 88, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.56));
    view.ambient = Vec3::splat(0.1);
    let spot = |x: f32| sized(Light::spot(Vec3::new(x, 0.8, 4.0), Vec3::new(0.0, -0.8, -4.0), 40.0, 0.24, 0.26), 128);
    Shot::new(view).lit_by([-SPACING, SPACING].map(spot)).with_mesh(sheet(5.0, 3.0), Material::matte([0.6; 3]))
}

/// The setting with one model more.
pub fn showing(signs: Artifact) -> Result<Shot> {
    let mut shot = setting()?;
    shot.models.push((signs, Affine3A::IDENTITY));
    Ok(shot)
}

/// A model of the left sign and the right. Under each is a strip that faces the wall.
pub fn model(materials: [Material; 2], images: &[Bitmap]) -> Result<Artifact> {
    let mut model = ModelBuilder::new();
    for image in images {
        model.add_image(image.width, image.height, image.pixels.concat());
    }
    for (x, material) in [-SPACING, SPACING].into_iter().zip(materials) {
        model = model.mesh(sign().translated([x, 0.15, 0.6]), material);
    }
    Ok(model.build()?)
}

fn sign() -> MeshData {
    let turned = Affine3A::from_translation(Vec3::NEG_Y * 0.55) * Affine3A::from_rotation_y(std::f32::consts::PI);
    sheet(1.0, 0.8).merged(sheet(1.0, 0.3).transformed(turned))
}

/// Blocks of any colour and alpha, with some noise in them. Blue stays high, so that they do as normals too.
pub fn blocks(seed: u32, [width, height]: [u32; 2]) -> Bitmap {
    Bitmap::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha] = noise(seed, x / 4, y / 4);
        let [grain, fade, ..] = noise(!seed, x, y).map(|byte| byte / 8);
        [red ^ grain, green ^ fade, 160 + blue / 3, if alpha < 48 { 0 } else { alpha ^ fade }]
    })
}

pub fn texture_of(image: &Bitmap) -> Result<Texture> {
    Ok(Texture::color(image.width, image.height, image.pixels.concat())?)
}

/// Renders until every shadow map is whole and kept, so that the next frame draws only what an edit makes stale.
pub fn settle(renderer: &mut Renderer, view: ViewId) -> Result<()> {
    (0..2).try_for_each(|_| Ok(renderer.render(view)?))
}
