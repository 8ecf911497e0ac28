//! The levels that the compiler makes of an image, and their compression.

#[cfg(feature = "import")]
mod compression;
mod mips;
mod reference;

use dapple_compiler::{Image, Role};
use dapple_shaders::shared::MIP_COVERAGE;

fn image([width, height]: [u32; 2], mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Image {
    let mut image = Image::default();
    (image.width, image.height) = (width, height);
    image.rgba = (0..width * height).flat_map(|index| texel(index % width, index / width)).collect();
    image
}

/// Noise, with small and large patches of zero alpha, and opaque ones.
fn speckled(size: [u32; 2]) -> Image {
    let mut random = fastrand::Rng::with_seed(size[0].into());
    image(size, |x, y| {
        let [red, green, blue, alpha] = random.u32(..).to_le_bytes();
        [red, green, blue, if x / 20 % 3 == 1 { 0 } else { [alpha, 0, 255][(x / 5 + y / 5) as usize % 3] }]
    })
}

fn mask(first_passing: u32) -> Role {
    Role { first_passing, ..Role::plain(MIP_COVERAGE) }
}

fn alphas(texels: &[u8]) -> impl Iterator<Item = u32> {
    texels.chunks(4).map(|texel| texel[3].into())
}
