//! The role that each of a material's maps gives its image, which decides how its levels are made.

use dapple_shaders::shared::{
    MAP_BASE_COLOR, MAP_CLEARCOAT_NORMAL, MAP_COUNT, MAP_DIFFUSE_TRANSMISSION_COLOR, MAP_EMISSIVE, MAP_NORMAL,
    MAP_SHEEN_COLOR, MAP_SPECULAR_COLOR, MIP_COLOR, MIP_COVERAGE, MIP_DATA, MIP_NORMAL, MIP_WEIGHTED,
};

use super::materials::mask_cutoff;
use crate::{AlphaMode, Artifact, Material, Mips};

/// What makes one texture differ from another of the same model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TextureKey {
    pub image: u32,
    pub role: u32,
    pub first_passing: u32,
}

impl TextureKey {
    /// For a role that has no cutoff.
    pub fn plain(image: u32, role: u32) -> Self {
        Self { image, role, first_passing: 0 }
    }
}

/// The texture of each of a material's maps, in the order of `Material::maps`.
pub(super) fn texture_keys(
    material: &Material,
    images_of: &Artifact,
    mips: Mips,
) -> [Option<TextureKey>; MAP_COUNT as usize] {
    let keeps_coverage =
        mips == Mips::Coverage && material.alpha_mode != AlphaMode::Blend && !images_of.profile.averages_mips();
    let passing = |cutoff| (0..=255u8).find(|&alpha| f32::from(alpha) / 255.0 * material.base_color[3] >= cutoff);
    let base_color = match mask_cutoff(material).map(passing) {
        None => (MIP_COLOR, 0),
        Some(Some(first @ 1..)) if keeps_coverage => (MIP_COVERAGE, first.into()),
        Some(_) => (MIP_WEIGHTED, 0),
    };
    let mut maps = material.maps();
    std::array::from_fn(|index| {
        let image = maps.next()??.image;
        let (role, first_passing) = match index as u32 {
            MAP_BASE_COLOR => base_color,
            MAP_EMISSIVE | MAP_SPECULAR_COLOR | MAP_SHEEN_COLOR | MAP_DIFFUSE_TRANSMISSION_COLOR => (MIP_COLOR, 0),
            MAP_NORMAL | MAP_CLEARCOAT_NORMAL => (MIP_NORMAL, 0),
            _ => (MIP_DATA, 0),
        };
        // Compressed levels are the file's own, whatever they are used for.
        Some(match images_of.images[image as usize].bc7_levels.is_empty() {
            true => TextureKey { image, role, first_passing },
            false => TextureKey::plain(image, if role >= MIP_COLOR { MIP_COLOR } else { MIP_DATA }),
        })
    })
}
