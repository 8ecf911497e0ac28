//! What the materials use an image for, which decides how it is stored.

use dapple_shaders::shared::{MAP_BASE_COLOR, MAP_CLEARCOAT_NORMAL, MAP_NORMAL};

use crate::{AlphaMode, Image, Material, Profile, blocks};

/// Block codecs leave an alpha of zero up to this far off.
const ALPHA_NOISE: u8 = 4;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub as_color: bool,
    /// Normals are data too.
    pub as_data: bool,
    pub as_normals: bool,
    /// Whether its alpha hides some of its colour.
    as_cutout: bool,
    /// The bounded profiles define a texel as four bytes.
    is_bounded: bool,
}

impl Usage {
    pub fn new(profile: Profile) -> Self {
        Self { is_bounded: profile.is_bounded(), ..Self::default() }
    }

    /// `role` is a map's place in [`Material::maps`].
    pub fn add(&mut self, material: &Material, role: u32) {
        let is_color = Material::COLOR_MAPS.contains(&role);
        self.as_color |= is_color;
        self.as_data |= !is_color;
        self.as_normals |= matches!(role, MAP_NORMAL | MAP_CLEARCOAT_NORMAL);
        self.as_cutout |= role == MAP_BASE_COLOR && material.alpha_mode != AlphaMode::Opaque;
    }

    pub fn is_only_color(self) -> bool {
        self.as_color && !self.as_data
    }

    /// An image from 16-bit channels. They keep all their bits unless nothing would read the difference.
    pub fn image_from_u16(self, size: [u32; 2], channels: &[u16]) -> Image {
        match self.is_only_color() || self.is_bounded {
            true => rounded_image(size, channels),
            false => Image::from_rgba16(size[0], size[1], channels),
        }
    }

    /// An image from several BC7 levels. Hidden texels cannot be painted over within blocks, so a cutout that needs
    /// that is decoded.
    pub fn block_image(self, size: [u32; 2], bc7_levels: Vec<Vec<u8>>) -> Image {
        if self.as_cutout {
            let mut rgba = blocks::decode_bc7(&bc7_levels[0], size);
            let texels = rgba.as_chunks_mut::<4>().0;
            texels.iter_mut().filter(|texel| texel[3] <= ALPHA_NOISE).for_each(|texel| texel[3] = 0);
            if shows_a_fringe(texels, size[0] as usize) {
                return plain_image(size, rgba);
            }
        }
        Image { bc7_levels, ..plain_image(size, Vec::new()) }
    }
}

pub fn plain_image([width, height]: [u32; 2], rgba: Vec<u8>) -> Image {
    Image { width, height, rgba, ..Image::default() }
}

pub fn rounded_image(size: [u32; 2], channels: &[u16]) -> Image {
    plain_image(size, channels.iter().map(|&channel| ((u32::from(channel) + 128) / 257) as u8).collect())
}

/// Whether hidden texels are often unlike the visible ones near them, so that filtering would bleed them in. That is
/// not so where an author has dilated the visible colour outwards.
fn shows_a_fringe(texels: &[[u8; 4]], width: usize) -> bool {
    // A prime, so that the edges of a regular pattern do not all fall between tiles.
    const TILE: usize = 13;
    const VISIBLE_DIFFERENCE: u32 = 32;
    const TILES_FOR_EACH_FRINGE: usize = 8;
    let mut edges = 0;
    let mut fringes = 0;
    for rows in texels.chunks(TILE * width) {
        let mut tiles = vec![[MeanColor::default(); 2]; width.div_ceil(TILE)];
        for (x, &texel) in (0..width).cycle().zip(rows) {
            let [hidden, visible] = &mut tiles[x / TILE];
            if texel[3] == 0 { hidden.add(texel, 1) } else { visible.add(texel, texel[3].into()) }
        }
        for (hidden, visible) in tiles.into_iter().filter_map(|[hidden, visible]| hidden.get().zip(visible.get())) {
            edges += 1;
            fringes += usize::from(hidden.iter().zip(visible).any(|(a, b)| a.abs_diff(b) > VISIBLE_DIFFERENCE));
        }
    }
    fringes * TILES_FOR_EACH_FRINGE > edges
}

#[derive(Clone, Copy, Default)]
struct MeanColor {
    sum: [u32; 3],
    weight: u32,
}

impl MeanColor {
    fn add(&mut self, texel: [u8; 4], weight: u32) {
        self.sum.iter_mut().zip(texel).for_each(|(sum, channel)| *sum += u32::from(channel) * weight);
        self.weight += weight;
    }

    fn get(self) -> Option<[u32; 3]> {
        (self.weight > 0).then(|| self.sum.map(|sum| sum / self.weight))
    }
}
