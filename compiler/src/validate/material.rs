//! The rules of materials and images.

use std::fmt::Display;

use dapple_shaders::limits::{IMAGE_SIDE, UV_SETS};

use super::{finite, finite_and_not_negative, index};
use crate::{AlphaMode, Error, Image, Material};

/// In the order of [`Material::maps`].
const MAP_NAMES: [&str; 5] =
    ["base_color_map", "metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map"];

impl Material {
    /// Checks the rules that an artifact's materials obey, for one that is used with `image_count` images.
    ///
    /// # Errors
    /// Names the first field that is out of range.
    pub fn validate(&self, image_count: usize) -> Result<(), Error> {
        material(self, image_count, &"material")
    }
}

pub(super) fn material(material: &Material, image_count: usize, at: &dyn Display) -> Result<(), Error> {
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
    if let AlphaMode::Mask { cutoff } = material.alpha_mode {
        require!(finite_and_not_negative(&[cutoff]), ("{at}.alpha_mode.cutoff"), cutoff, "be finite and not negative");
    }
    for (name, map) in MAP_NAMES.into_iter().zip(material.maps()) {
        let Some(map) = map else { continue };
        index(Some(map.image), image_count, format_args!("{at}.{name}.image"))?;
        require!(map.uv_set < UV_SETS, ("{at}.{name}.uv_set"), map.uv_set, "be below {UV_SETS}");
        require!(finite(map.transform.as_flattened()), ("{at}.{name}.transform"), map.transform, "be finite");
    }
    Ok(())
}

pub(super) fn image(image: &Image, at: &dyn Display) -> Result<(), Error> {
    for (name, side) in [("width", image.width), ("height", image.height)] {
        require!((1..=IMAGE_SIDE).contains(&side), ("{at}.{name}"), side, "be from 1 to {IMAGE_SIDE}");
    }
    let bytes = image.width as usize * image.height as usize * 4;
    require!(image.rgba.len() == bytes, ("{at}.rgba.len()"), image.rgba.len(), "be {bytes}, four for each texel");
    Ok(())
}
