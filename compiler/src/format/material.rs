//! The records of materials and images.

use super::wire::{DecodeError, Reader, Wire, codes, record};
use crate::{AlphaMode, Filter, Image, Layers, Material, Sampler, TextureMap, Wrap};

record!(Material {
    name,
    base_color,
    metallic,
    roughness,
    emissive,
    normal_scale,
    occlusion_strength,
    alpha_mode,
    double_sided,
    unlit,
    base_color_map,
    metallic_roughness_map,
    normal_map,
    occlusion_map,
    emissive_map,
} since_2 { layers } since_3 {
    layers.diffuse_transmission,
    layers.diffuse_transmission_color,
    layers.diffuse_transmission_map,
    layers.diffuse_transmission_color_map,
} since_4 { depth_bias });
record!(Layers {
    ior,
    specular,
    specular_color,
    glossiness,
    clearcoat,
    clearcoat_roughness,
    clearcoat_normal_scale,
    sheen_color,
    sheen_roughness,
    transmission,
    thickness,
    attenuation_color,
    attenuation_distance,
    dispersion,
    iridescence,
    iridescence_ior,
    iridescence_thickness,
    anisotropy,
    anisotropy_rotation,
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
    ..
});
record!(TextureMap { image, sampler, uv_set, transform });
record!(Sampler { magnify, minify, mip, wrap });
record!(Image { name, width, height, rgba } since_2 { bc7_levels } since_3 { low_bytes } since_6 { paged });
codes!(Filter { 0 => Filter::Nearest, 1 => Filter::Linear });
codes!(Wrap { 0 => Wrap::Repeat, 1 => Wrap::Mirror, 2 => Wrap::Clamp });

impl Wire for [Wrap; 2] {
    fn write(&self, out: &mut Vec<u8>) {
        Wrap::write_all(self, out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok([Wrap::read(reader)?, Wrap::read(reader)?])
    }
}

/// The cutoff says whether it is there, so that a mask without one is refused by name.
impl Wire for AlphaMode {
    fn write(&self, out: &mut Vec<u8>) {
        let (code, cutoff) = match *self {
            Self::Opaque => (0u32, None),
            Self::Mask { cutoff } => (1, Some(cutoff)),
            Self::Blend => (2, None),
            Self::Additive => (3, None),
            Self::Premultiplied => (4, None),
        };
        code.write(out);
        cutoff.write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        match (u32::read(reader)?, reader.field("cutoff")?) {
            (0, None) => Ok(Self::Opaque),
            (1, Some(cutoff)) => Ok(Self::Mask { cutoff }),
            (2, None) => Ok(Self::Blend),
            (3, None) => Ok(Self::Additive),
            (4, None) => Ok(Self::Premultiplied),
            (1, None) => Err(DecodeError::new("a MASK lacks its cutoff")),
            (0 | 2..=4, Some(cutoff)) => {
                Err(DecodeError::new(format_args!("it has a cutoff of {cutoff}, but is not MASK")))
            }
            (code, _) => Err(DecodeError::unknown_code(code)),
        }
    }

    fn version(&self) -> u32 {
        if matches!(self, Self::Additive | Self::Premultiplied) { 4 } else { 1 }
    }
}
