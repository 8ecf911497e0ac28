//! A tiny scene for checks that open many devices: a masked, textured card that shadows a wall.

use dapple::{Artifact, Camera, Light, Raster, View, compiler::Contents};
use dapple_fixtures::{Geometry, Glb, Interpolation, Keys, Map, Material, Node};
use glam::{Vec2, Vec3};

use super::{noise, sized};
use crate::{Bitmap, Result, stage};

/// It keeps to the fewest pipelines, since every new device compiles them again.
pub fn view() -> View {
    let mut view = stage::view(Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO, 0.7));
    (view.width, view.height, view.ambient) = (48, 32, Vec3::splat(0.1));
    (view.raster, view.cull) = (Raster::Fixed, false);
    view
}

pub fn light() -> Light {
    sized(Light::spot(Vec3::new(1.0, 1.0, 3.0), Vec3::new(-1.0, -1.0, -3.0), 25.0, 0.6, 0.8), 32)
}

/// Each seed has its own image and its own geometry. The wall shows the image's first texel, which is solid.
pub fn glb(seed: u32, image_side: u32) -> Glb {
    let image = Bitmap::from_fn(image_side, image_side, |x, y| {
        let [red, green, blue, _] = noise(seed, x * 4 / image_side, y * 4 / image_side);
        [red, green, blue, if (x * 4 / image_side + y * 4 / image_side) % 3 == 2 { 0 } else { 255 }]
    });
    let mut glb = Glb::new();
    let map = Map::new(glb.image(&image.image()));
    let material = glb.material(&Material::default().metallic(0.0).mask(0.5).base_color_map(map));
    let card = Geometry::grid(1.3, 1.1, 1 + seed, 2).translated(Vec3::new(0.2 * seed as f32 - 0.1, 0.03, 0.6));
    let wall = Geometry::quad(2.9, 1.9).map_uvs(|_| Vec2::splat(0.125));
    let mesh = glb.mesh(&[(&card, material), (&wall, material)]);
    let node = glb.node(Node::mesh(mesh));
    glb.animate("slide", node, Interpolation::Linear, &[0.0, 1.0], Keys::Translation(vec![Vec3::ZERO, Vec3::X]));
    glb
}

/// A model and its replacement.
pub fn old_and_new() -> Result<[Artifact; 2]> {
    Ok([stage::import(glb(0, 8))?, stage::import(glb(1, 16))?])
}

/// The same model with one texel changed, so that it shares no texture with the original, nor with another `number`.
pub fn retouched(artifact: &Artifact, number: u8) -> Result<Artifact> {
    let mut contents = Contents::clone(artifact);
    let texel = &mut contents.images[0].rgba[..2];
    texel[0] ^= 1;
    texel[1] = number;
    Ok(Artifact::new(contents)?)
}
