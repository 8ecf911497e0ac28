//! Textures from memory, and the maps of a material that they can fill.

use std::sync::Arc;

use dapple_compiler::{Image, Sampler};
use dapple_shaders::{limits::IMAGE_SIDE, shared};

use crate::{Material, Result, TextureMap, error::ensure, types::Region};

/// An image for the maps of standard materials and the slots of custom ones. It gets mips. Clones share its texels.
///
/// Its constructor says how a slot reads it. A map reads it as that map would read a model's image, and shares the
/// slot's copy on the device if the two agree.
#[derive(Clone, Debug)]
pub struct Texture {
    pub(crate) image: Arc<Image>,
    pub(crate) channels: Channels,
    pub(crate) sampler: Sampler,
}

/// What a texture's bytes mean.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Channels {
    Data,
    Normals,
    Color,
    ColorAndOpacity,
}

impl Texture {
    /// From four bytes a texel, from the top row, with colour in sRGB. Shaders read linear light.
    pub fn color(width: u32, height: u32, rgba: impl Into<Vec<u8>>) -> Result<Self> {
        Ok(Self { channels: Channels::Color, ..Self::data(width, height, rgba)? })
    }

    /// The same, where alpha is opacity. Colour counts by its alpha in the mips, and where that is zero it is replaced
    /// by the nearest visible colour, so filtering shows no rim.
    pub fn color_with_opacity(width: u32, height: u32, rgba: impl Into<Vec<u8>>) -> Result<Self> {
        Ok(Self { channels: Channels::ColorAndOpacity, ..Self::data(width, height, rgba)? })
    }

    /// The same, for tangent-space normals, green up. Their mips are renormalised, and alpha is the renderer's.
    pub fn normals(width: u32, height: u32, rgba: impl Into<Vec<u8>>) -> Result<Self> {
        Ok(Self { channels: Channels::Normals, ..Self::data(width, height, rgba)? })
    }

    /// The same, for bytes that shaders read as they are, from 0 to 1.
    pub fn data(width: u32, height: u32, rgba: impl Into<Vec<u8>>) -> Result<Self> {
        Self::of_planes([width, height], rgba.into(), Vec::new())
    }

    /// The same, with 16 bits a channel.
    pub fn data16(width: u32, height: u32, rgba: &[u16]) -> Result<Self> {
        let [high, low] = byte_planes(rgba);
        Self::of_planes([width, height], high, low)
    }

    fn of_planes([width, height]: [u32; 2], rgba: Vec<u8>, low_bytes: Vec<u8>) -> Result<Self> {
        for (name, side) in [("width", width), ("height", height)] {
            ensure!(
                (1..=IMAGE_SIDE).contains(&side),
                "the texture's {name} is {side}; it must be from 1 to {IMAGE_SIDE}"
            );
        }
        check_length([width, height], rgba.len())?;
        let mut image = Image::default();
        (image.width, image.height, image.rgba, image.low_bytes) = (width, height, rgba, low_bytes);
        Ok(Self { image: Arc::new(image), channels: Channels::Data, sampler: Sampler::default() })
    }

    /// In place of smooth and repeating.
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.image.width, self.image.height]
    }

    /// Its texels, from the top row. Of 16-bit channels, these are the high bytes.
    pub fn rgba(&self) -> &[u8] {
        &self.image.rgba
    }

    /// The region that an update of `length` channels of this many bits would write.
    pub(crate) fn check_update(&self, origin: [u32; 2], size: [u32; 2], length: usize, bits: u32) -> Result<Region> {
        let region = self.check_region(origin, size, bits)?;
        check_length(size, length)?;
        Ok(region)
    }

    pub(crate) fn check_region(&self, origin: [u32; 2], size: [u32; 2], bits: u32) -> Result<Region> {
        let own_bits = if self.image.low_bytes.is_empty() { 8 } else { 16 };
        ensure!(bits == own_bits, "this writes {bits} bits a channel, and the texture has {own_bits}");
        let end = [0, 1].map(|axis| origin[axis].saturating_add(size[axis]));
        let whole = self.size();
        ensure!(
            end[0] <= whole[0] && end[1] <= whole[1],
            "a region of size {size:?} at origin {origin:?} does not fit the texture, whose size is {whole:?}"
        );
        Ok(Region { start: origin, end })
    }

    /// `planes` are a checked region's high bytes, and its low ones if it has them.
    pub(crate) fn write(&mut self, region: Region, planes: &[&[u8]]) {
        let Image { width, rgba, low_bytes, .. } = Arc::make_mut(&mut self.image);
        for (to, mut from) in [rgba, low_bytes].into_iter().zip(planes.iter().copied()) {
            for run in region.runs(*width) {
                let (row, rest) = from.split_at(4 * run.len());
                to[4 * run.start..4 * run.end].copy_from_slice(row);
                from = rest;
            }
        }
    }

    /// `rgba` must have been checked as an update of the whole.
    pub(crate) fn swap(&mut self, rgba: &mut Vec<u8>) {
        std::mem::swap(&mut Arc::make_mut(&mut self.image).rgba, rgba);
    }
}

/// The high bytes, and then the low ones.
pub(crate) fn byte_planes(channels: &[u16]) -> [Vec<u8>; 2] {
    [8, 0].map(|shift| channels.iter().map(|channel| (channel >> shift) as u8).collect())
}

fn check_length([width, height]: [u32; 2], length: usize) -> Result<()> {
    let wanted = 4 * u64::from(width) * u64::from(height);
    ensure!(
        length as u64 == wanted,
        "rgba.len() is {length}; it must be {wanted}, four for each of {width}x{height} texels"
    );
    Ok(())
}

macro_rules! maps {
    ($($name:ident = $index:ident: $($field:ident).+),* $(,)?) => {
        /// One of a [`Material`]'s maps.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[repr(u32)]
        pub enum Map {
            $(#[doc = concat!("`", stringify!($($field).+), "`.")] $name = shared::$index,)*
        }

        impl Map {
            /// In the order of `Material::maps`.
            pub(crate) const ALL: [Self; shared::MAP_COUNT as usize] = [$(Self::$name),*];

            /// This map of a material, with its sampler, its UV set and its transform.
            pub fn of(self, material: &mut Material) -> &mut Option<TextureMap> {
                match self {
                    $(Self::$name => &mut material.$($field).+,)*
                }
            }
        }
    };
}

maps! {
    BaseColor = MAP_BASE_COLOR: base_color_map,
    MetallicRoughness = MAP_METALLIC_ROUGHNESS: metallic_roughness_map,
    Normal = MAP_NORMAL: normal_map,
    Occlusion = MAP_OCCLUSION: occlusion_map,
    Emissive = MAP_EMISSIVE: emissive_map,
    Specular = MAP_SPECULAR: layers.specular_map,
    SpecularColor = MAP_SPECULAR_COLOR: layers.specular_color_map,
    Clearcoat = MAP_CLEARCOAT: layers.clearcoat_map,
    ClearcoatRoughness = MAP_CLEARCOAT_ROUGHNESS: layers.clearcoat_roughness_map,
    ClearcoatNormal = MAP_CLEARCOAT_NORMAL: layers.clearcoat_normal_map,
    SheenColor = MAP_SHEEN_COLOR: layers.sheen_color_map,
    SheenRoughness = MAP_SHEEN_ROUGHNESS: layers.sheen_roughness_map,
    Transmission = MAP_TRANSMISSION: layers.transmission_map,
    Thickness = MAP_THICKNESS: layers.thickness_map,
    Iridescence = MAP_IRIDESCENCE: layers.iridescence_map,
    IridescenceThickness = MAP_IRIDESCENCE_THICKNESS: layers.iridescence_thickness_map,
    Anisotropy = MAP_ANISOTROPY: layers.anisotropy_map,
    DiffuseTransmission = MAP_DIFFUSE_TRANSMISSION: layers.diffuse_transmission_map,
    DiffuseTransmissionColor = MAP_DIFFUSE_TRANSMISSION_COLOR: layers.diffuse_transmission_color_map,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_map_is_at_its_place_among_a_materials() {
        for (index, map) in Map::ALL.into_iter().enumerate() {
            let mut material = Material::default();
            *map.of(&mut material) = Some(TextureMap::new(0));
            assert_eq!((map as usize, material.maps().position(|it| it.is_some())), (index, Some(index)));
        }
    }
}
