//! The role that each of a material's maps gives its image, which decides how its levels are made.

use dapple_compiler::{Sampler, Wrap};
use dapple_shaders::shared::{
    MAP_BASE_COLOR, MAP_CLEARCOAT_NORMAL, MAP_COUNT, MAP_NORMAL, MIP_BLENDED, MIP_COLOR, MIP_COVERAGE, MIP_DATA,
    MIP_NORMAL, MIP_WEIGHTED,
};

use crate::{
    AlphaMode, Artifact, Material, Mips, ModelId, Texture, TextureId, TextureMap,
    scene::{MapTextures, Scene},
    types::Channels,
};

/// Whose image a texture is made from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TextureOwner {
    Model(ModelId),
    Own(TextureId),
}

/// A texture, as a material asks for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TextureUse {
    pub owner: TextureOwner,
    pub key: TextureKey,
}

/// In the order of `Material::maps`.
pub(crate) type MapUses = [Option<TextureUse>; MAP_COUNT as usize];

/// What makes one texture differ from another of the same owner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TextureKey {
    pub image: u32,
    pub role: u32,
    pub first_passing: u32,
    /// Along U and V, if hidden texels are painted: whether those at an edge meet those at the opposite one.
    pub repeats: [bool; 2],
}

impl TextureKey {
    /// A capture is made from no image, and is the same in every role.
    pub const CAPTURE: Self = Self::plain(u32::MAX, MIP_DATA);

    /// The role in which custom materials read an image.
    pub fn of_slots(texture: &Texture) -> Self {
        match texture.channels {
            Channels::Data => Self::plain(0, MIP_DATA),
            Channels::Normals => Self::plain(0, MIP_NORMAL),
            Channels::Color => Self::plain(0, MIP_COLOR),
            Channels::ColorAndOpacity => Self::painted(0, MIP_BLENDED, &texture.sampler),
        }
    }

    /// For a role that has no cutoff.
    const fn plain(image: u32, role: u32) -> Self {
        Self { image, role, first_passing: 0, repeats: [false; 2] }
    }

    /// Whether its texels are colours, which are stored as sRGB.
    pub fn is_srgb(self) -> bool {
        !matches!(self.role, MIP_DATA | MIP_NORMAL)
    }

    /// For a role in which hidden texels take their neighbours' colour.
    fn painted(image: u32, role: u32, sampler: &Sampler) -> Self {
        Self { repeats: sampler.wrap.map(|wrap| wrap == Wrap::Repeat), ..Self::plain(image, role) }
    }
}

/// The texture of each of a material's maps that names one of these images, in the order of `Material::maps`.
pub(crate) fn texture_keys(
    material: &Material,
    images_of: &Artifact,
    mips: Mips,
) -> [Option<TextureKey>; MAP_COUNT as usize] {
    let only_averages = mips != Mips::Coverage || images_of.profile.averages_mips();
    let mut maps = material.maps();
    std::array::from_fn(|index| {
        let map = maps.next()??;
        let is_compressed = !images_of.images.get(map.image as usize)?.bc7_levels.is_empty();
        Some(map_key(material, index as u32, map, is_compressed, only_averages))
    })
}

/// What each of a material's maps reads: one of `textures`, or else an image of `images_of`.
pub(crate) fn texture_uses(
    scene: &Scene,
    material: &Material,
    textures: &MapTextures,
    images_of: Option<ModelId>,
    mips: Mips,
) -> MapUses {
    let of_model = images_of.map(|model| (model, texture_keys(material, &scene.models[model].artifact, mips)));
    let mut maps = material.maps();
    std::array::from_fn(|index| {
        let map = maps.next()??;
        let Some(id) = textures[index] else {
            let (model, keys) = of_model.as_ref()?;
            return Some(TextureUse { owner: TextureOwner::Model(*model), key: keys[index]? });
        };
        let key = match scene.textures[id].image {
            Some(_) => TextureKey { image: 0, ..map_key(material, index as u32, map, false, mips != Mips::Coverage) },
            None => TextureKey::CAPTURE,
        };
        Some(TextureUse { owner: TextureOwner::Own(id), key })
    })
}

/// Compressed levels are the file's own, whatever they are used for.
fn map_key(material: &Material, index: u32, map: &TextureMap, is_compressed: bool, only_averages: bool) -> TextureKey {
    let plain = |role| TextureKey::plain(map.image, role);
    match index {
        MAP_BASE_COLOR if !is_compressed => base_color_key(material, map, only_averages),
        MAP_NORMAL | MAP_CLEARCOAT_NORMAL if !is_compressed => plain(MIP_NORMAL),
        _ => plain(if Material::COLOR_MAPS.contains(&index) { MIP_COLOR } else { MIP_DATA }),
    }
}

fn base_color_key(material: &Material, map: &TextureMap, only_averages: bool) -> TextureKey {
    let Some(cutoff) = mask_cutoff(material) else { return TextureKey::plain(map.image, MIP_COLOR) };
    let painted = |role| TextureKey::painted(map.image, role, &map.sampler);
    match (0..=255u8).find(|&alpha| f32::from(alpha) / 255.0 * material.base_color[3] >= cutoff) {
        // Its colour counts by its alpha already, and where that is zero it may still give light.
        _ if material.alpha_mode == AlphaMode::Premultiplied => TextureKey::plain(map.image, MIP_COLOR),
        _ if only_averages => TextureKey::plain(map.image, MIP_WEIGHTED),
        _ if material.alpha_mode.blends() => painted(MIP_BLENDED),
        Some(first @ 1..) => TextureKey { first_passing: first.into(), ..painted(MIP_COVERAGE) },
        _ => TextureKey::plain(map.image, MIP_WEIGHTED),
    }
}

/// The cutoff of a material that is drawn, or casts its shadows, as a mask.
pub(crate) fn mask_cutoff(material: &Material) -> Option<f32> {
    match material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Mask { cutoff } => Some(cutoff),
        _ => Some(0.5),
    }
}
