//! A material's lobes as shaders read them, and which of them need code.

use dapple_shaders::shared::{
    LOBE_ANISOTROPY, LOBE_CLEARCOAT, LOBE_DIFFUSE_TRANSMISSION, LOBE_IRIDESCENCE, LOBE_SHEEN, LOBE_SPECULAR,
    LOBE_TRANSMISSION, LobeFactors,
};

use crate::{AlphaMode, Layers, Material};

/// What an index of refraction of 0 stands for. Floats cannot tell its Fresnel term or its bending from infinity's.
const INFINITE_IOR: f32 = 1e9;

/// `LOBE_` flags. A lobe that a file names and leaves at no strength has none.
pub(super) fn in_use(material: &Material) -> u32 {
    let it = &material.layers;
    let plain = Layers::default();
    let specular =
        |it: &Layers| (it.ior, it.specular, it.specular_color, it.glossiness, it.specular_map, it.specular_color_map);
    let lobes = [
        (LOBE_SPECULAR, specular(it) != specular(&plain)),
        (LOBE_CLEARCOAT, it.clearcoat > 0.0),
        (LOBE_SHEEN, it.sheen_color != plain.sheen_color),
        // What lies behind an additive surface shows whole already.
        (LOBE_TRANSMISSION, it.transmission > 0.0 && material.alpha_mode != AlphaMode::Additive),
        (LOBE_IRIDESCENCE, it.iridescence > 0.0),
        (LOBE_ANISOTROPY, it.anisotropy > 0.0),
        (LOBE_DIFFUSE_TRANSMISSION, it.diffuse_transmission > 0.0),
    ];
    lobes.into_iter().filter(|&(_, is_used)| is_used && !material.unlit).map(|(lobe, _)| lobe).sum()
}

pub(super) fn factors(it: &Layers) -> LobeFactors {
    let absorption =
        |color: f32| it.attenuation_distance.map_or(0.0, |distance| (-color.max(1e-6).ln() / distance).min(1e30));
    LobeFactors {
        ior: if it.ior == 0.0 { INFINITE_IOR } else { it.ior },
        specular: it.specular,
        specular_color: it.specular_color,
        glossiness: it.glossiness.unwrap_or(-1.0),
        clearcoat: it.clearcoat,
        clearcoat_roughness: it.clearcoat_roughness,
        clearcoat_normal_scale: it.clearcoat_normal_scale,
        sheen_color: it.sheen_color,
        sheen_roughness: it.sheen_roughness,
        transmission: it.transmission,
        thickness: it.thickness,
        absorption: it.attenuation_color.map(absorption),
        dispersion: it.dispersion,
        iridescence: it.iridescence,
        iridescence_ior: it.iridescence_ior,
        iridescence_thickness: it.iridescence_thickness,
        anisotropy: it.anisotropy,
        anisotropy_turn: [it.anisotropy_rotation.cos(), it.anisotropy_rotation.sin()],
        diffuse_transmission: it.diffuse_transmission,
        diffuse_transmission_color: it.diffuse_transmission_color,
        padding: [0; 2],
    }
}
