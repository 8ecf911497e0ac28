//! Models in memory with one image, of any kind that an artifact can hold.

use dapple::{
    Artifact, Material, MeshData, ModelBuilder,
    compiler::{Contents, Image},
};
use glam::Vec2;

use super::{PIXELS_PER_UNIT, noise, sheet};
use crate::{
    Bitmap, Result,
    stage::{HEIGHT, WIDTH},
};

/// A sheet that just fills the [`head_on`](super::head_on) view, with its image this many times across and down.
pub fn backdrop(repeats: Vec2) -> MeshData {
    let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|uv| Vec2::from(uv) * repeats);
    sheet(WIDTH as f32 / PIXELS_PER_UNIT, HEIGHT as f32 / PIXELS_PER_UNIT).with_uvs(uvs)
}

/// The material's maps name the image as 0.
pub fn textured(mesh: MeshData, material: Material, image: Image) -> Result<Artifact> {
    let mut model = ModelBuilder::new();
    model.add_image(1, 1, [0; 4]);
    let mut contents = Contents::clone(&*model.mesh(mesh, material).build()?);
    contents.images[0] = image;
    Ok(Artifact::new(contents)?)
}

/// Four by four texels of any colour and alpha, which differ for each seed.
pub fn speckles(seed: u32) -> Vec<u8> {
    (0..16).flat_map(|texel| noise(seed, texel, 0)).collect()
}

/// A model whose base colour map is [`speckles`].
pub fn speckled(mesh: MeshData, material: Material, seed: u32) -> Result<Artifact> {
    let mut model = ModelBuilder::new();
    let image = model.add_image(4, 4, speckles(seed));
    Ok(model.mesh(mesh, material.with_base_color_map(image)).build()?)
}

pub fn image_of(bitmap: &Bitmap) -> Image {
    let mut image = Image::default();
    (image.width, image.height, image.rgba) = (bitmap.width, bitmap.height, bitmap.pixels.concat());
    image
}

/// A block in mode 6, all of one colour. Its channels must be odd.
pub fn solid_bc7_block(color: [u8; 4]) -> [u8; 16] {
    let ends = (0..8).map(|index| u128::from(color[index / 2] >> 1) << (7 + 7 * index));
    (ends.sum::<u128>() | 1 << 6 | 0b11 << 63).to_le_bytes()
}
