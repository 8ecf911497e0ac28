//! The material extensions.

use super::json::{MaterialExtensions, Number, SpecularGlossiness, floats};
use super::materials::Reader;
use crate::{Error, Layers, Material};

impl Reader<'_> {
    /// The maps of a layer that has no strength are not read, so that it costs nothing, unless a clip may give it some.
    pub(super) fn layers(&mut self, json: &MaterialExtensions, is_animated: bool) -> Result<Layers, Error> {
        let is_set = |factor| is_animated || is_set(factor);
        let mut it = Layers::default();
        if let Some(json) = &json.ior {
            let is_legacy = json.ior.is_some_and(|ior| ior.0 == 0.0);
            it.ior = if is_legacy { 0.0 } else { self.within("ior").at_least(1.0, json.ior, it.ior, "ior") };
        }
        if let Some(json) = &json.specular {
            let mut read = self.within("specular");
            it.specular = read.fraction(json.specular_factor, "specularFactor");
            it.specular_map = read.map(&json.specular_texture, "specularTexture")?;
            it.specular_color = read.not_negative(floats(json.specular_color_factor, [1.0; 3]), "specularColorFactor");
            it.specular_color_map = read.map(&json.specular_color_texture, "specularColorTexture")?;
        }
        if let Some(json) = json.clearcoat.as_ref().filter(|json| is_set(json.clearcoat_factor)) {
            let mut read = self.within("clearcoat");
            it.clearcoat = read.strength(json.clearcoat_factor, "clearcoatFactor");
            it.clearcoat_map = read.map(&json.clearcoat_texture, "clearcoatTexture")?;
            it.clearcoat_roughness = read.strength(json.clearcoat_roughness_factor, "clearcoatRoughnessFactor");
            it.clearcoat_roughness_map = read.map(&json.clearcoat_roughness_texture, "clearcoatRoughnessTexture")?;
            it.clearcoat_normal_map = read.map(&json.clearcoat_normal_texture, "clearcoatNormalTexture")?;
            let scale = json.clearcoat_normal_texture.as_ref().and_then(|info| info.scale);
            it.clearcoat_normal_scale = scale.map_or(1.0, |scale| scale.0);
        }
        let sheen_color = floats(json.sheen.as_ref().and_then(|json| json.sheen_color_factor), [0.0; 3]);
        if let Some(json) = json.sheen.as_ref().filter(|_| is_animated || sheen_color != [0.0; 3]) {
            let mut read = self.within("sheen");
            it.sheen_color = read.fractions(sheen_color, "sheenColorFactor");
            it.sheen_color_map = read.map(&json.sheen_color_texture, "sheenColorTexture")?;
            it.sheen_roughness = read.strength(json.sheen_roughness_factor, "sheenRoughnessFactor");
            it.sheen_roughness_map = read.map(&json.sheen_roughness_texture, "sheenRoughnessTexture")?;
        }
        if let Some(film) = json.iridescence.as_ref().filter(|json| is_set(json.iridescence_factor)) {
            let mut read = self.within("iridescence");
            it.iridescence = read.strength(film.iridescence_factor, "iridescenceFactor");
            it.iridescence_map = read.map(&film.iridescence_texture, "iridescenceTexture")?;
            it.iridescence_ior = read.at_least(1.0, film.iridescence_ior, it.iridescence_ior, "iridescenceIor");
            it.iridescence_thickness = [
                read.at_least(0.0, film.iridescence_thickness_minimum, 100.0, "iridescenceThicknessMinimum"),
                read.at_least(0.0, film.iridescence_thickness_maximum, 400.0, "iridescenceThicknessMaximum"),
            ];
            it.iridescence_thickness_map =
                read.map(&film.iridescence_thickness_texture, "iridescenceThicknessTexture")?;
        }
        if let Some(json) = json.anisotropy.as_ref().filter(|json| is_set(json.anisotropy_strength)) {
            let mut read = self.within("anisotropy");
            it.anisotropy = read.strength(json.anisotropy_strength, "anisotropyStrength");
            it.anisotropy_rotation = json.anisotropy_rotation.map_or(0.0, |angle| angle.0);
            it.anisotropy_map = read.map(&json.anisotropy_texture, "anisotropyTexture")?;
        }
        self.transmission(json, is_animated, &mut it).map(|()| it)
    }

    fn transmission(&mut self, json: &MaterialExtensions, is_animated: bool, it: &mut Layers) -> Result<(), Error> {
        let is_set = |factor| is_animated || is_set(factor);
        if let Some(clear) = json.transmission.as_ref().filter(|json| is_set(json.transmission_factor)) {
            let mut read = self.within("transmission");
            it.transmission = read.strength(clear.transmission_factor, "transmissionFactor");
            it.transmission_map = read.map(&clear.transmission_texture, "transmissionTexture")?;
        }
        if let Some(json) = json.diffuse_transmission.as_ref().filter(|json| is_set(json.diffuse_transmission_factor)) {
            let mut read = self.within("diffuse_transmission");
            it.diffuse_transmission = read.strength(json.diffuse_transmission_factor, "diffuseTransmissionFactor");
            it.diffuse_transmission_map = read.map(&json.diffuse_transmission_texture, "diffuseTransmissionTexture")?;
            it.diffuse_transmission_color =
                read.color(json.diffuse_transmission_color_factor, "diffuseTransmissionColorFactor");
            it.diffuse_transmission_color_map =
                read.map(&json.diffuse_transmission_color_texture, "diffuseTransmissionColorTexture")?;
        }
        let lets_light_in = is_animated || it.transmission > 0.0 || it.diffuse_transmission > 0.0;
        if let Some(volume) = json.volume.as_ref().filter(|json| lets_light_in && is_set(json.thickness_factor)) {
            let mut read = self.within("volume");
            it.thickness = read.at_least(0.0, volume.thickness_factor, 0.0, "thicknessFactor");
            it.thickness_map = read.map(&volume.thickness_texture, "thicknessTexture")?;
            it.attenuation_color = read.color(volume.attenuation_color, "attenuationColor");
            // Some exporters write zero for infinity, and others the largest double.
            let distance = volume.attenuation_distance.map(|distance| distance as f32);
            it.attenuation_distance = distance.filter(|&distance| distance > 0.0 && distance.is_finite());
            let dispersion = json.dispersion.as_ref().and_then(|json| json.dispersion);
            it.dispersion = self.within("dispersion").at_least(0.0, dispersion, 0.0, "dispersion");
        }
        Ok(())
    }

    /// Specular-glossiness, the older model, is a non-metal whose reflection is given directly.
    pub(super) fn specular_glossiness(
        &mut self,
        json: &SpecularGlossiness,
        material: &mut Material,
    ) -> Result<(), Error> {
        let mut read = self.within("pbrSpecularGlossiness");
        read.diffuse(json, material)?;
        let it = &mut material.layers;
        it.ior = 0.0;
        it.specular = 1.0;
        it.specular_map = None;
        it.specular_color = read.color(json.specular_factor, "specularFactor");
        it.specular_color_map = read.map(&json.specular_glossiness_texture, "specularGlossinessTexture")?;
        let glossiness = read.fraction(json.glossiness_factor, "glossinessFactor");
        it.glossiness = Some(glossiness);
        material.roughness = 1.0 - glossiness;
        Ok(())
    }

    /// The metallic-roughness material nearest to a specular-glossiness one, for the profiles that have no layers.
    pub(super) fn approximate(&mut self, json: &SpecularGlossiness, material: &mut Material) -> Result<(), Error> {
        // Stands in for a glossiness texture, whose factor alone is usually 1 and would make a mirror.
        const TEXTURED_GLOSSINESS: f32 = 0.4;
        let mut read = self.within("pbrSpecularGlossiness");
        let texture = if json.specular_glossiness_texture.is_some() { TEXTURED_GLOSSINESS } else { 1.0 };
        read.diffuse(json, material)?;
        material.roughness = 1.0 - texture * read.fraction(json.glossiness_factor, "glossinessFactor");
        Ok(())
    }

    fn diffuse(&mut self, json: &SpecularGlossiness, material: &mut Material) -> Result<(), Error> {
        material.base_color = self.fractions(floats(json.diffuse_factor, [1.0; 4]), "diffuseFactor");
        material.base_color_map = self.map(&json.diffuse_texture, "diffuseTexture")?;
        material.metallic = 0.0;
        material.metallic_roughness_map = None;
        Ok(())
    }

    fn within(&mut self, extension: &str) -> Reader<'_> {
        let at = format!("{}.extensions.KHR_materials_{extension}", self.at);
        Reader { document: self.document, at, is_bounded: self.is_bounded, warnings: self.warnings }
    }

    /// A fraction that is zero unless given.
    fn strength(&mut self, value: Option<Number>, field: &str) -> f32 {
        self.fraction(value.or(Some(Number(0.0))), field)
    }

    fn color(&mut self, value: Option<[Number; 3]>, field: &str) -> [f32; 3] {
        self.fractions(floats(value, [1.0; 3]), field)
    }

    fn at_least(&mut self, least: f32, value: Option<Number>, default: f32, field: &str) -> f32 {
        self.warnings.clamp(value.map_or(default, |it| it.0), least, f32::MAX, format_args!("{}.{field}", self.at))
    }
}

fn is_set(factor: Option<Number>) -> bool {
    factor.is_some_and(|factor| factor.0 != 0.0)
}
