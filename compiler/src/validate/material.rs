//! The rules of materials and images.

use std::fmt::Display;

use dapple_shaders::limits::{IMAGE_SIDE, UV_SETS};

use super::{finite, finite_and_not_negative, index};
use crate::{AlphaMode, Error, Image, Layers, Material};

/// In the order of [`Material::maps`].
const MAP_NAMES: [&str; 5] =
    ["base_color_map", "metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map"];

impl Material {
    /// Checks the rules that an artifact's materials obey, for one that is used with `image_count` images.
    ///
    /// # Errors
    /// Names the first field that is out of range.
    #[doc(hidden)]
    pub fn validate(&self, image_count: usize) -> Result<(), Error> {
        material(self, image_count, &"material")
    }
}

pub(crate) fn material(material: &Material, image_count: usize, at: &dyn Display) -> Result<(), Error> {
    for (name, color) in [("base_color", &material.base_color[..]), ("emissive", &material.emissive[..])] {
        require!(finite_and_not_negative(color), ("{at}.{name}"), color, "be finite and not negative");
    }
    for (name, value) in [
        ("metallic", material.metallic),
        ("roughness", material.roughness),
        ("occlusion_strength", material.occlusion_strength),
    ] {
        require!((0.0..=1.0).contains(&value), ("{at}.{name}"), value, "be from 0 to 1");
    }
    require!(material.normal_scale.is_finite(), ("{at}.normal_scale"), material.normal_scale, "be finite");
    require!(material.depth_bias.abs() <= 1024.0, ("{at}.depth_bias"), material.depth_bias, "be from -1024 to 1024");
    if let AlphaMode::Mask { cutoff } = material.alpha_mode {
        require!(finite_and_not_negative(&[cutoff]), ("{at}.alpha_mode.cutoff"), cutoff, "be finite and not negative");
    }
    for (name, map) in MAP_NAMES.iter().chain(Layers::MAP_NAMES).zip(material.maps()) {
        let Some(map) = map else { continue };
        index(Some(map.image), image_count, format_args!("{at}.{name}.image"))?;
        require!(map.uv_set < UV_SETS, ("{at}.{name}.uv_set"), map.uv_set, "be below {UV_SETS}");
        require!(finite(map.transform.as_flattened()), ("{at}.{name}.transform"), map.transform, "be finite");
    }
    layers(&material.layers, &format_args!("{at}.layers"))
}

fn layers(it: &Layers, at: &dyn Display) -> Result<(), Error> {
    let fraction = 0.0..=1.0;
    let amount = 0.0..=f32::MAX;
    let index = 1.0..=f32::MAX;
    let any = f32::MIN..=f32::MAX;
    for (name, values, range) in [
        ("ior", &[it.ior][..], if it.ior == 0.0 { &amount } else { &index }),
        ("specular", &[it.specular], &fraction),
        ("specular_color", &it.specular_color, &amount),
        ("glossiness", it.glossiness.as_slice(), &fraction),
        ("clearcoat", &[it.clearcoat], &fraction),
        ("clearcoat_roughness", &[it.clearcoat_roughness], &fraction),
        ("clearcoat_normal_scale", &[it.clearcoat_normal_scale], &any),
        ("sheen_color", &it.sheen_color, &fraction),
        ("sheen_roughness", &[it.sheen_roughness], &fraction),
        ("transmission", &[it.transmission], &fraction),
        ("thickness", &[it.thickness], &amount),
        ("attenuation_color", &it.attenuation_color, &fraction),
        ("attenuation_distance", it.attenuation_distance.as_slice(), &(0f32.next_up()..=f32::MAX)),
        ("dispersion", &[it.dispersion], &amount),
        ("iridescence", &[it.iridescence], &fraction),
        ("iridescence_ior", &[it.iridescence_ior], &index),
        ("iridescence_thickness", &it.iridescence_thickness, &amount),
        ("anisotropy", &[it.anisotropy], &fraction),
        ("anisotropy_rotation", &[it.anisotropy_rotation], &any),
        ("diffuse_transmission", &[it.diffuse_transmission], &fraction),
        ("diffuse_transmission_color", &it.diffuse_transmission_color, &fraction),
    ] {
        require!(values.iter().all(|value| range.contains(value)), ("{at}.{name}"), values, "be within {range:?}");
    }
    Ok(())
}

pub(crate) fn image(image: &Image, at: &dyn Display) -> Result<(), Error> {
    for (name, side) in [("width", image.width), ("height", image.height)] {
        require!((1..=IMAGE_SIDE).contains(&side), ("{at}.{name}"), side, "be from 1 to {IMAGE_SIDE}");
    }
    let levels = image.bc7_levels.len();
    if image.paged.is_some() {
        let lengths = [image.rgba.len(), levels, image.low_bytes.len()];
        require!(lengths == [0; 3], ("{at}"), lengths, "have no texels of its own, since it is paged");
        return Ok(());
    }
    let most = image.width.max(image.height).ilog2() as usize + 1;
    require!(levels <= most, ("{at}.bc7_levels.len()"), levels, "be at most {most}");
    for (i, level) in image.bc7_levels.iter().enumerate() {
        let [across, down] = [image.width, image.height].map(|side| (side >> i).max(1).div_ceil(4) as usize);
        require!(
            level.len() == 16 * across * down,
            ("{at}.bc7_levels[{i}].len()"),
            level.len(),
            "be 16 for each block"
        );
    }
    let bytes = if levels > 0 { 0 } else { image.width as usize * image.height as usize * 4 };
    require!(image.rgba.len() == bytes, ("{at}.rgba.len()"), image.rgba.len(), "be {bytes}, four for each plain texel");
    let low = image.low_bytes.len();
    require!(low == 0 || low == bytes, ("{at}.low_bytes.len()"), low, "be zero, or one for each byte of rgba");
    Ok(())
}
