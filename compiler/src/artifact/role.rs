//! What a map uses an image for, which decides how its levels are made.

use dapple_shaders::shared::{
    MAP_BASE_COLOR, MAP_CLEARCOAT_NORMAL, MAP_NORMAL, MIP_BLENDED, MIP_COLOR, MIP_COVERAGE, MIP_DATA, MIP_NORMAL,
    MIP_WEIGHTED,
};

use super::{AlphaMode, Contents, Material, Sampler, TextureMap, Wrap};

/// One image in two roles is two textures.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    /// A `MIP_` constant.
    pub kind: u32,
    /// For a mask that keeps its coverage, the least alpha that passes.
    pub first_passing: u32,
    /// Along U and V, if hidden texels are painted: whether those at an edge meet those at the opposite one.
    pub repeats: [bool; 2],
}

impl Role {
    /// One that has no cutoff.
    pub const fn plain(kind: u32) -> Self {
        Self { kind, first_passing: 0, repeats: [false; 2] }
    }

    /// One in which hidden texels take their neighbours' colour.
    pub fn painted(kind: u32, sampler: &Sampler) -> Self {
        Self { repeats: sampler.wrap.map(|wrap| wrap == Wrap::Repeat), ..Self::plain(kind) }
    }

    /// That of the map at `index` in [`Material::maps`]. Levels that came compressed are the file's own, whatever they are
    /// used for.
    pub fn of_map(
        material: &Material,
        index: u32,
        map: &TextureMap,
        came_compressed: bool,
        only_averages: bool,
    ) -> Self {
        match index {
            MAP_BASE_COLOR if !came_compressed => Self::of_base_color(material, map, only_averages),
            MAP_NORMAL | MAP_CLEARCOAT_NORMAL if !came_compressed => Self::plain(MIP_NORMAL),
            _ => Self::plain(if Material::COLOR_MAPS.contains(&index) { MIP_COLOR } else { MIP_DATA }),
        }
    }

    /// Whether its texels are colours, which are stored as sRGB.
    pub fn is_srgb(self) -> bool {
        !matches!(self.kind, MIP_DATA | MIP_NORMAL)
    }

    fn of_base_color(material: &Material, map: &TextureMap, only_averages: bool) -> Self {
        let Some(cutoff) = material.mask_cutoff() else { return Self::plain(MIP_COLOR) };
        match (0..=255u8).find(|&alpha| f32::from(alpha) / 255.0 * material.base_color[3] >= cutoff) {
            // Its colour counts by its alpha already, and where that is zero it may still give light.
            _ if material.alpha_mode == AlphaMode::Premultiplied => Self::plain(MIP_COLOR),
            _ if only_averages => Self::plain(MIP_WEIGHTED),
            _ if material.alpha_mode.blends() => Self::painted(MIP_BLENDED, &map.sampler),
            Some(first @ 1..) => Self { first_passing: first.into(), ..Self::painted(MIP_COVERAGE, &map.sampler) },
            _ => Self::plain(MIP_WEIGHTED),
        }
    }
}

impl Contents {
    /// For each image, the roles that the materials give it, in order. Their image indices must be valid.
    pub(crate) fn roles(&self) -> Vec<Vec<Role>> {
        let mut roles = vec![Vec::new(); self.images.len()];
        for material in &self.materials {
            for (index, map) in (0..).zip(material.maps()).filter_map(|(index, map)| Some((index, map?))) {
                let came_compressed = self.images[map.image as usize].came_compressed();
                let role = Role::of_map(material, index, map, came_compressed, self.profile.averages_mips());
                roles[map.image as usize].push(role);
            }
        }
        for roles in &mut roles {
            roles.sort_unstable();
            roles.dedup();
        }
        roles
    }
}

impl Material {
    /// The cutoff of a material that is drawn, or casts its shadows, as a mask.
    #[doc(hidden)]
    pub fn mask_cutoff(&self) -> Option<f32> {
        match self.alpha_mode {
            AlphaMode::Opaque => None,
            AlphaMode::Mask { cutoff } => Some(cutoff),
            _ => Some(0.5),
        }
    }
}
