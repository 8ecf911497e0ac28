//! Short ways to write a material.

use glam::Vec3;

use crate::{AlphaMode, Material, TextureMap};

/// Colours are linear, and an image is a number from [`ModelBuilder::add_image`](crate::ModelBuilder::add_image). The
/// fields are public too.
impl Material {
    /// A rough surface that is no metal.
    pub fn matte(color: impl Into<Vec3>) -> Self {
        Self { base_color: color.into().extend(1.0).into(), metallic: 0.0, ..Self::default() }
    }

    /// A metal.
    pub fn metal(color: impl Into<Vec3>, roughness: f32) -> Self {
        Self { metallic: 1.0, roughness, ..Self::matte(color) }
    }

    /// A colour that is shown as it is, whatever the light.
    pub fn unlit(color: impl Into<Vec3>) -> Self {
        Self { unlit: true, ..Self::matte(color) }
    }

    /// Sets the name that [`Contents::material_named`](crate::Contents::material_named) finds it by.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets the roughness, from 0 to 1.
    pub fn with_roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Sets the light that it gives off.
    pub fn with_emissive(self, emissive: impl Into<Vec3>) -> Self {
        Self { emissive: emissive.into().into(), ..self }
    }

    /// Sets what alpha means.
    pub fn with_alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { alpha_mode, ..self }
    }

    /// Sets the [depth bias](Self::depth_bias).
    pub fn with_depth_bias(self, depth_bias: f32) -> Self {
        Self { depth_bias, ..self }
    }

    /// Sets whether back faces are drawn.
    pub fn with_double_sided(self, double_sided: bool) -> Self {
        Self { double_sided, ..self }
    }

    /// Multiplies its colour and alpha by an sRGB image.
    pub fn with_base_color_map(self, image: u32) -> Self {
        Self { base_color_map: Some(TextureMap::new(image)), ..self }
    }

    /// Sets an image of tangent-space normals, green up.
    pub fn with_normal_map(self, image: u32) -> Self {
        Self { normal_map: Some(TextureMap::new(image)), ..self }
    }
}
