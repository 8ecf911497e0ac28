//! What a material asks of the pipelines that draw it, and the bins that keep like with like.

use dapple_shaders::shared::LOBE_TRANSMISSION;

use super::lobes;
use crate::{AlphaMode, Material, MaterialShader, resident::textures::mask_cutoff};

/// All of a material that decides which pipelines it needs. It is known before the material is on any device.
#[derive(Clone)]
pub(crate) struct MaterialKind {
    /// Whether its alpha is tested: to draw it, or for a blended one to cast its shadow.
    pub is_masked: bool,
    /// `LOBE_` flags.
    pub lobes: u32,
    /// Whether it shows what is behind it by refraction.
    pub transmits: bool,
    /// Whether it is drawn in the transparent phase.
    pub is_transparent: bool,
    /// Whether it only adds light there, and so needs no place in a pixel's order.
    pub is_additive: bool,
    pub is_premultiplied: bool,
    pub shader: Option<MaterialShader>,
}

/// What must be the same for triangles to be rasterised together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RasterBin {
    pub masked: bool,
    pub double_sided: bool,
    /// The texture table that the alpha test reads.
    pub table: u32,
    /// The bin of its custom material, if that discards.
    pub custom: Option<u32>,
    /// The bits of their material's depth bias.
    pub depth_bias_bits: u32,
    /// Whether their instances are fading, and so cast a part of a shadow.
    pub fades: bool,
}

impl RasterBin {
    pub fn depth_bias(&self) -> f32 {
        f32::from_bits(self.depth_bias_bits)
    }
}

/// What must be the same for pixels to be shaded together.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ShadeBin {
    pub table: u32,
    /// The bin of their custom material, if that changes the surface.
    pub custom: Option<u32>,
    /// `LOBE_` flags.
    pub lobes: u32,
}

impl MaterialKind {
    pub fn of(material: &Material, shader: Option<&MaterialShader>) -> Self {
        let lobes = lobes::in_use(material);
        let shades = shader.is_some_and(|shader| shader.hooks().shades);
        let transmits = lobes & LOBE_TRANSMISSION != 0 && !shades;
        Self {
            is_masked: mask_cutoff(material).is_some(),
            lobes,
            transmits,
            is_transparent: material.alpha_mode.blends() || transmits || shades,
            is_additive: material.alpha_mode == AlphaMode::Additive,
            is_premultiplied: material.alpha_mode == AlphaMode::Premultiplied,
            shader: shader.cloned(),
        }
    }

    /// Equal for kinds that need the same pipelines.
    pub fn identity(&self) -> impl Eq + std::hash::Hash + use<> {
        (self.is_masked, self.lobes, self.is_transparent, self.shader.as_ref().map(MaterialShader::identity))
    }

    /// Its shader, if the rasterisers must run that.
    pub fn raster_shader(&self) -> Option<&MaterialShader> {
        self.shader.as_ref().filter(|shader| shader.hooks().discards)
    }

    /// Its shader, if that changes the surface and leaves the lighting to the renderer.
    pub fn surface_shader(&self) -> Option<&MaterialShader> {
        self.shader.as_ref().filter(|shader| shader.hooks().has_surface && !shader.hooks().shades)
    }

    pub fn displacing_shader(&self) -> Option<&MaterialShader> {
        self.shader.as_ref().filter(|shader| shader.hooks().displaces)
    }
}
