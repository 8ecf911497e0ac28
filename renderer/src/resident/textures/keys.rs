//! The role that each of a material's maps gives its image, which decides how its levels are made.

use dapple_compiler::Role;
use dapple_shaders::shared::{MAP_COUNT, MIP_BLENDED, MIP_COLOR, MIP_DATA, MIP_NORMAL};

use crate::{
    Artifact, Material, Mips, ModelId, Texture, TextureId,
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
    pub role: Role,
}

impl TextureKey {
    /// A capture is made from no image, and is the same in every role.
    pub const CAPTURE: Self = Self { image: u32::MAX, role: Role::plain(MIP_DATA) };

    /// The role in which custom materials read an image.
    pub fn of_slots(texture: &Texture) -> Self {
        let role = match texture.channels {
            Channels::Data => Role::plain(MIP_DATA),
            Channels::Normals => Role::plain(MIP_NORMAL),
            Channels::Color => Role::plain(MIP_COLOR),
            Channels::ColorAndOpacity => Role::painted(MIP_BLENDED, &texture.sampler),
        };
        Self { image: 0, role }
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
        let came_compressed = images_of.images.get(map.image as usize)?.came_compressed();
        let role = Role::of_map(material, index as u32, map, came_compressed, only_averages);
        Some(TextureKey { image: map.image, role })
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
            Some(_) => {
                TextureKey { image: 0, role: Role::of_map(material, index as u32, map, false, mips != Mips::Coverage) }
            }
            None => TextureKey::CAPTURE,
        };
        Some(TextureUse { owner: TextureOwner::Own(id), key })
    })
}
