//! What a material asks of the pipelines that draw it, and the bins that keep like with like.

use dapple_shaders::shared::LOBE_TRANSMISSION;

use super::lobes;
use crate::{AlphaMode, Material, MaterialShader};

/// All of a material that decides which pipelines it needs. It is known before the material is on any device.
#[derive(Clone)]
pub(crate) struct MaterialKind {
    /// Whether its alpha is tested: to draw it, or for a blended one to find where it is solid.
    pub is_masked: bool,
    /// `LOBE_` flags.
    pub lobes: u32,
    /// Whether it shows what is behind it by refraction.
    pub transmits: bool,
    pub coverage: Coverage,
    pub casting: Casting,
    /// Whether it only adds light, and covers nothing.
    pub is_additive: bool,
    pub is_premultiplied: bool,
    pub shader: Option<MaterialShader>,
}

/// Where a surface's pixels go when the camera draws it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Coverage {
    /// To the visibility buffer.
    #[default]
    Opaque,
    /// Those of full alpha go there, and the others become transparent fragments.
    Blended,
    /// All become fragments.
    Transparent,
    /// So do those of lines and points, which have a rasteriser of their own.
    Lines,
}

impl Coverage {
    pub fn has_opaque_pixels(self) -> bool {
        matches!(self, Self::Opaque | Self::Blended)
    }

    pub fn has_fragments(self) -> bool {
        self != Self::Opaque
    }
}

/// What a surface does to the light that meets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Casting {
    /// It stops all of it, wherever it is not cut away.
    #[default]
    Solid,
    /// Its texels of full alpha do, and the others dim it.
    Blended,
    /// It tints it.
    Glass,
    Nothing,
}

impl Casting {
    pub fn has_depths(self) -> bool {
        matches!(self, Self::Solid | Self::Blended)
    }

    pub fn has_tints(self) -> bool {
        matches!(self, Self::Blended | Self::Glass)
    }
}

/// What must be the same for triangles to be rasterised together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RasterBin {
    pub coverage: Coverage,
    pub casting: Casting,
    pub masked: bool,
    pub double_sided: bool,
    /// Whether they refract through a thickness, which their far side is a part of.
    pub is_volume: bool,
    /// The texture table that the alpha test reads, or the shadow of glass.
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
    /// The bin of their custom material, if that changes the surface or shades it.
    pub custom: Option<u32>,
    /// `LOBE_` flags.
    pub lobes: u32,
}

impl MaterialKind {
    pub fn of(material: &Material, shader: Option<&MaterialShader>) -> Self {
        let lobes = lobes::in_use(material);
        let shades = shader.is_some_and(|shader| shader.hooks().shades);
        let transmits = lobes & LOBE_TRANSMISSION != 0 && !shades;
        let coverage = match material.alpha_mode {
            _ if transmits || shades => Coverage::Transparent,
            mode if !mode.blends() => Coverage::Opaque,
            // Only shading learns what alpha a custom surface has.
            _ if shader.is_some_and(|shader| shader.hooks().has_surface) => Coverage::Transparent,
            AlphaMode::Additive => Coverage::Transparent,
            _ => Coverage::Blended,
        };
        let casting = match material.alpha_mode {
            AlphaMode::Additive => Casting::Nothing,
            _ if lobes & LOBE_TRANSMISSION != 0 => Casting::Glass,
            mode if mode.blends() => Casting::Blended,
            _ => Casting::Solid,
        };
        Self {
            casting,
            is_masked: material.mask_cutoff().is_some(),
            lobes,
            transmits,
            coverage,
            is_additive: material.alpha_mode == AlphaMode::Additive,
            is_premultiplied: material.alpha_mode == AlphaMode::Premultiplied,
            shader: shader.cloned(),
        }
    }

    /// Equal for kinds that need the same pipelines.
    pub fn identity(&self) -> impl Eq + std::hash::Hash + use<> {
        (self.is_masked, self.lobes, self.coverage, self.casting, self.shader.as_ref().map(MaterialShader::identity))
    }

    /// Its shader, if the rasterisers must run that.
    pub fn raster_shader(&self) -> Option<&MaterialShader> {
        self.shader.as_ref().filter(|shader| shader.hooks().discards)
    }

    /// Its shader, if shading must run that.
    pub fn surface_shader(&self) -> Option<&MaterialShader> {
        self.shader.as_ref().filter(|shader| shader.hooks().has_surface || shader.hooks().shades)
    }

    pub fn displacing_shader(&self) -> Option<&MaterialShader> {
        self.shader.as_ref().filter(|shader| shader.hooks().displaces)
    }
}
