//! The objects of the extensions for materials and compression, under their names there.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::schema::{Attributes, TextureInfo};
use super::values::{Number, Uint, short_list};

/// Declares objects whose every field is optional.
macro_rules! objects {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: Option<$type>),+ }
    )+};
}

objects! {
    EmissiveStrength { emissive_strength: Number }
    Ior { ior: Number }
    Dispersion { dispersion: Number }
    Transmission { transmission_factor: Number, transmission_texture: TextureInfo }
    Anisotropy { anisotropy_strength: Number, anisotropy_rotation: Number, anisotropy_texture: TextureInfo }
    DiffuseTransmission {
        diffuse_transmission_factor: Number,
        diffuse_transmission_texture: TextureInfo,
        diffuse_transmission_color_factor: [Number; 3],
        diffuse_transmission_color_texture: TextureInfo,
    }
    Specular {
        specular_factor: Number,
        specular_texture: TextureInfo,
        specular_color_factor: [Number; 3],
        specular_color_texture: TextureInfo,
    }
    Clearcoat {
        clearcoat_factor: Number,
        clearcoat_texture: TextureInfo,
        clearcoat_roughness_factor: Number,
        clearcoat_roughness_texture: TextureInfo,
        clearcoat_normal_texture: TextureInfo,
    }
    Sheen {
        sheen_color_factor: [Number; 3],
        sheen_color_texture: TextureInfo,
        sheen_roughness_factor: Number,
        sheen_roughness_texture: TextureInfo,
    }
    Volume {
        thickness_factor: Number,
        thickness_texture: TextureInfo,
        attenuation_distance: f64,
        attenuation_color: [Number; 3],
    }
    Iridescence {
        iridescence_factor: Number,
        iridescence_texture: TextureInfo,
        iridescence_ior: Number,
        iridescence_thickness_minimum: Number,
        iridescence_thickness_maximum: Number,
        iridescence_thickness_texture: TextureInfo,
    }
    SpecularGlossiness {
        diffuse_factor: [Number; 4],
        diffuse_texture: TextureInfo,
        specular_factor: [Number; 3],
        glossiness_factor: Number,
        specular_glossiness_texture: TextureInfo,
    }
    Variant { name: String }
    TextureSource { source: Uint }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MaterialExtensions {
    #[serde(rename = "KHR_materials_unlit")]
    pub unlit: Option<IgnoredAny>,
    #[serde(rename = "KHR_materials_emissive_strength")]
    pub emissive_strength: Option<EmissiveStrength>,
    #[serde(rename = "KHR_materials_ior")]
    pub ior: Option<Ior>,
    #[serde(rename = "KHR_materials_dispersion")]
    pub dispersion: Option<Dispersion>,
    #[serde(rename = "KHR_materials_transmission")]
    pub transmission: Option<Box<Transmission>>,
    #[serde(rename = "KHR_materials_diffuse_transmission")]
    pub diffuse_transmission: Option<Box<DiffuseTransmission>>,
    #[serde(rename = "KHR_materials_anisotropy")]
    pub anisotropy: Option<Box<Anisotropy>>,
    #[serde(rename = "KHR_materials_specular")]
    pub specular: Option<Box<Specular>>,
    #[serde(rename = "KHR_materials_clearcoat")]
    pub clearcoat: Option<Box<Clearcoat>>,
    #[serde(rename = "KHR_materials_sheen")]
    pub sheen: Option<Box<Sheen>>,
    #[serde(rename = "KHR_materials_volume")]
    pub volume: Option<Box<Volume>>,
    #[serde(rename = "KHR_materials_iridescence")]
    pub iridescence: Option<Box<Iridescence>>,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub specular_glossiness: Option<Box<SpecularGlossiness>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variants {
    #[serde(deserialize_with = "short_list")]
    pub variants: Vec<Variant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: Mappings,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mappings {
    pub mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
pub struct Mapping {
    pub material: Uint,
    pub variants: Vec<Uint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Uint,
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextureExtensions {
    #[serde(rename = "KHR_texture_basisu")]
    pub basis: Option<TextureSource>,
    #[serde(rename = "EXT_texture_webp")]
    pub webp: Option<TextureSource>,
}

#[cfg(feature = "meshopt")]
pub use meshopt::*;

#[cfg(feature = "meshopt")]
mod meshopt {
    use super::{Deserialize, Uint};

    #[derive(Default, Deserialize)]
    #[serde(default)]
    pub struct ViewExtensions {
        #[serde(rename = "KHR_meshopt_compression")]
        pub ratified: Option<Box<MeshoptView>>,
        #[serde(rename = "EXT_meshopt_compression")]
        pub earlier: Option<Box<MeshoptView>>,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    pub struct MeshoptView {
        pub buffer: Uint,
        #[serde(default)]
        pub byte_offset: Uint,
        pub byte_length: Uint,
        pub byte_stride: Uint,
        pub count: Uint,
        pub mode: MeshoptMode,
        #[serde(default)]
        pub filter: MeshoptFilter,
    }

    #[derive(Clone, Copy, Debug, Deserialize)]
    #[serde(rename_all = "UPPERCASE")]
    pub enum MeshoptMode {
        Attributes,
        Triangles,
        Indices,
    }

    #[derive(Clone, Copy, Debug, Default, Deserialize)]
    #[serde(rename_all = "UPPERCASE")]
    pub enum MeshoptFilter {
        #[default]
        None,
        Octahedral,
        Quaternion,
        Exponential,
        Color,
    }
}
