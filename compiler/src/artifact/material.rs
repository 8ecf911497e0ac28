//! Materials, and how they read images.

use dapple_shaders::shared::{
    MAP_BASE_COLOR, MAP_DIFFUSE_TRANSMISSION_COLOR, MAP_EMISSIVE, MAP_SHEEN_COLOR, MAP_SPECULAR_COLOR,
};

use super::Layers;

/// A metallic-roughness material. Colours are linear. The default is glTF's: white, metallic and rough.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The file's name for it, or empty.
    pub name: String,
    /// Colour and alpha factors.
    pub base_color: [f32; 4],
    /// Metalness, from 0 to 1.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Emitted light, with the emissive strength multiplied in.
    pub emissive: [f32; 3],
    /// Scales the normal map's X and Y. Zero and negative values are legal.
    pub normal_scale: f32,
    /// How much of `occlusion_map` applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// For the depth test, the surface is nearer by this many times the width of a pixel where it is. So 1 wins over
    /// an unbiased surface in the same plane, at any distance or scale. From -1,024 to 1,024, and 0 by default.
    pub depth_bias: f32,
    /// Whether back faces are drawn and cast shadows.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without lighting.
    pub unlit: bool,
    /// sRGB colour and linear alpha.
    pub base_color_map: Option<TextureMap>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_map: Option<TextureMap>,
    /// Tangent-space normals.
    pub normal_map: Option<TextureMap>,
    /// Ambient occlusion in red.
    pub occlusion_map: Option<TextureMap>,
    /// sRGB emission.
    pub emissive_map: Option<TextureMap>,
    /// Clearcoat, sheen, transmission and the other material extensions.
    pub layers: Layers,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            metallic: 1.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            depth_bias: 0.0,
            double_sided: false,
            unlit: false,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
            layers: Layers::default(),
        }
    }
}

impl Material {
    /// The places in [`Self::maps`] of those that hold sRGB colour.
    #[doc(hidden)]
    pub const COLOR_MAPS: [u32; 5] =
        [MAP_BASE_COLOR, MAP_EMISSIVE, MAP_SPECULAR_COLOR, MAP_SHEEN_COLOR, MAP_DIFFUSE_TRANSMISSION_COLOR];

    /// The base colour, metallic-roughness, normal, occlusion and emissive maps, and then those of its layers.
    #[doc(hidden)]
    pub fn maps(&self) -> impl Iterator<Item = Option<&TextureMap>> {
        [&self.base_color_map, &self.metallic_roughness_map, &self.normal_map, &self.occlusion_map, &self.emissive_map]
            .into_iter()
            .chain(self.layers.maps())
            .map(Option::as_ref)
    }

    pub(crate) fn maps_mut(&mut self) -> impl Iterator<Item = &mut TextureMap> {
        let Self { base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, layers, .. } = self;
        [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map]
            .into_iter()
            .chain(layers.maps_mut())
            .flatten()
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// A sample is drawn where alpha is at least the cutoff.
    Mask {
        /// Finite and not negative.
        cutoff: f32,
    },
    /// Alpha blends. It lets by 1 − alpha of a light.
    Blend,
    /// Its colour, times its alpha, is added to what is behind it, as for sparks and flames. It casts no shadow.
    Additive,
    /// Its colour has been multiplied by its alpha already, and is added to what the alpha leaves of what is behind it.
    /// Its shadow is that of [`Blend`](Self::Blend).
    Premultiplied,
}

impl AlphaMode {
    /// Whether what is behind the surface can show through it in part.
    pub const fn blends(self) -> bool {
        matches!(self, Self::Blend | Self::Additive | Self::Premultiplied)
    }
}

/// An image, and how a material reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureMap {
    /// The image.
    pub image: u32,
    /// Its filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the primitive's UV sets is read.
    pub uv_set: u32,
    /// Two rows: the image is read at (row 0, row 1) · (u, v, 1).
    pub transform: [[f32; 3]; 2],
}

impl TextureMap {
    /// Reads `image` at the first UV set, untransformed, with the default sampler.
    pub fn new(image: u32) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] }
    }
}

/// Filtering and wrapping. The default is trilinear and repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter between texels, when magnified.
    pub magnify: Filter,
    /// The filter between texels, when minified.
    pub minify: Filter,
    /// The filter between mip levels; `None` reads level 0 alone.
    pub mip: Option<Filter>,
    /// Wrapping along U and V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mip: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// How a sample is taken between texels or levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend of the neighbours.
    Linear,
}

/// What lies outside an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image, repeated.
    Repeat,
    /// The image, mirrored every other time.
    Mirror,
    /// The nearest texel of the image's edge.
    Clamp,
}
