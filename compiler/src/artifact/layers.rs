//! What the `KHR_materials_` extensions add to a material.

use super::TextureMap;

/// The layers over and under a metallic-roughness surface. The default has none. Each map multiplies its factor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layers {
    /// The index of refraction: 1 or more; or 0 for an infinite one, which reflects `specular_color` as it is.
    pub ior: f32,
    /// Scales a non-metal's reflection, from 0 to 1.
    pub specular: f32,
    /// Tints that reflection where it is seen head on.
    pub specular_color: [f32; 3],
    /// If given, roughness is 1 less this times the alpha of `specular_color_map`. From 0 to 1.
    pub glossiness: Option<f32>,
    /// The strength of the clearcoat, a layer of varnish, from 0 to 1.
    pub clearcoat: f32,
    /// The clearcoat's roughness, from 0 to 1.
    pub clearcoat_roughness: f32,
    /// Scales the X and Y of `clearcoat_normal_map`.
    pub clearcoat_normal_scale: f32,
    /// The colour of cloth's fibres. Black has none.
    pub sheen_color: [f32; 3],
    /// The sheen's roughness, from 0 to 1.
    pub sheen_roughness: f32,
    /// The share of a non-metal's diffuse light that passes through instead, from 0 to 1.
    pub transmission: f32,
    /// The thickness of the volume under the surface, in the mesh's space. Zero is a thin wall.
    pub thickness: f32,
    /// What white light becomes over `attenuation_distance`, from 0 to 1.
    pub attenuation_color: [f32; 3],
    /// The distance over which light takes on `attenuation_color`: positive, and in the world's units. `None` absorbs
    /// nothing.
    pub attenuation_distance: Option<f32>,
    /// 20 over the volume's Abbe number.
    pub dispersion: f32,
    /// The strength of a thin film, from 0 to 1.
    pub iridescence: f32,
    /// The film's index of refraction: 1 or more.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres, where its map is 0 and where it is 1 or absent.
    pub iridescence_thickness: [f32; 2],
    /// How far highlights are stretched, from 0 to 1.
    pub anisotropy: f32,
    /// The way that they are stretched, in radians anticlockwise from the tangent.
    pub anisotropy_rotation: f32,
    /// The share of a non-metal's diffuse light that is scattered out of its other side, as by a leaf. From 0 to 1.
    pub diffuse_transmission: f32,
    /// The colour of that light, from 0 to 1.
    pub diffuse_transmission_color: [f32; 3],
    /// Its alpha channel multiplies `specular`.
    pub specular_map: Option<TextureMap>,
    /// Its sRGB colour multiplies `specular_color`.
    pub specular_color_map: Option<TextureMap>,
    /// Its red channel multiplies `clearcoat`.
    pub clearcoat_map: Option<TextureMap>,
    /// Its green channel multiplies `clearcoat_roughness`.
    pub clearcoat_roughness_map: Option<TextureMap>,
    /// The clearcoat's tangent-space normals.
    pub clearcoat_normal_map: Option<TextureMap>,
    /// Its sRGB colour multiplies `sheen_color`.
    pub sheen_color_map: Option<TextureMap>,
    /// Its alpha channel multiplies `sheen_roughness`.
    pub sheen_roughness_map: Option<TextureMap>,
    /// Its red channel multiplies `transmission`.
    pub transmission_map: Option<TextureMap>,
    /// Its green channel multiplies `thickness`.
    pub thickness_map: Option<TextureMap>,
    /// Its red channel multiplies `iridescence`.
    pub iridescence_map: Option<TextureMap>,
    /// Its green channel chooses within `iridescence_thickness`.
    pub iridescence_thickness_map: Option<TextureMap>,
    /// A tangent-space direction in red and green, and strength in blue.
    pub anisotropy_map: Option<TextureMap>,
    /// Its alpha channel multiplies `diffuse_transmission`.
    pub diffuse_transmission_map: Option<TextureMap>,
    /// Its sRGB colour multiplies `diffuse_transmission_color`.
    pub diffuse_transmission_color_map: Option<TextureMap>,
}

macro_rules! with_maps {
    ($($map:ident),+) => {
        impl Default for Layers {
            fn default() -> Self {
                Self {
                    ior: 1.5,
                    specular: 1.0,
                    specular_color: [1.0; 3],
                    glossiness: None,
                    clearcoat: 0.0,
                    clearcoat_roughness: 0.0,
                    clearcoat_normal_scale: 1.0,
                    sheen_color: [0.0; 3],
                    sheen_roughness: 0.0,
                    transmission: 0.0,
                    thickness: 0.0,
                    attenuation_color: [1.0; 3],
                    attenuation_distance: None,
                    dispersion: 0.0,
                    iridescence: 0.0,
                    iridescence_ior: 1.3,
                    iridescence_thickness: [100.0, 400.0],
                    anisotropy: 0.0,
                    anisotropy_rotation: 0.0,
                    diffuse_transmission: 0.0,
                    diffuse_transmission_color: [1.0; 3],
                    $($map: None,)+
                }
            }
        }

        impl Layers {
            pub(crate) const MAP_NAMES: &[&str] = &[$(concat!("layers.", stringify!($map))),+];

            pub(crate) fn maps(&self) -> impl Iterator<Item = &Option<TextureMap>> {
                [$(&self.$map),+].into_iter()
            }

            pub(crate) fn maps_mut(&mut self) -> impl Iterator<Item = &mut Option<TextureMap>> {
                [$(&mut self.$map),+].into_iter()
            }
        }
    };
}

with_maps!(
    specular_map,
    specular_color_map,
    clearcoat_map,
    clearcoat_roughness_map,
    clearcoat_normal_map,
    sheen_color_map,
    sheen_roughness_map,
    transmission_map,
    thickness_map,
    iridescence_map,
    iridescence_thickness_map,
    anisotropy_map,
    diffuse_transmission_map,
    diffuse_transmission_color_map
);
