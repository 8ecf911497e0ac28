//! The values that targets have at rest, as the file gives them: some are stored only in combination.

use dapple_shaders::shared::MAP_COUNT;

use crate::import::json::{self, TextureInfo};
use crate::import::materials;
use crate::{Lens, LensProperty, LightKind, LightProperty, Material, MaterialProperty, PunctualLight, TransformPart};

/// A value, and how many of its numbers are used. `None` if the item has no such property.
pub type Rest = Option<([f32; 4], usize)>;

fn numbers(numbers: &[f32]) -> Rest {
    let padded = std::array::from_fn(|i| numbers.get(i).copied().unwrap_or(0.0));
    (!numbers.is_empty()).then_some((padded, numbers.len()))
}

fn distance(distance: Option<f32>) -> Rest {
    numbers(&[distance.unwrap_or(f32::MAX)])
}

pub fn of_material(json: &json::Material, material: &Material, property: MaterialProperty) -> Rest {
    match property {
        MaterialProperty::EmissiveFactor => numbers(&json::floats(json.emissive_factor, [0.0; 3])),
        MaterialProperty::EmissiveStrength => numbers(&[materials::emissive_strength(json)]),
        MaterialProperty::AttenuationDistance => distance(material.layers.attenuation_distance),
        MaterialProperty::MapTransform { map, part } => {
            let transform = materials::uv_transform(textures(json)[map as usize]?);
            match part {
                TransformPart::Offset => numbers(&transform.offset.to_array()),
                TransformPart::Rotation => numbers(&[transform.rotation]),
                TransformPart::Scale => numbers(&transform.scale.to_array()),
            }
        }
        _ => numbers(Material { name: String::new(), ..*material }.numbers_mut(property).0),
    }
}

/// What each of [`Material::maps`] was read from.
fn textures(json: &json::Material) -> [Option<&TextureInfo>; MAP_COUNT as usize] {
    macro_rules! of {
        ($extension:ident.$texture:ident) => {
            json.extensions.$extension.as_ref().and_then(|it| it.$texture.as_ref())
        };
    }
    let pbr = &json.pbr_metallic_roughness;
    let is_glossy = json.extensions.specular_glossiness.is_some();
    [
        if is_glossy { of!(specular_glossiness.diffuse_texture) } else { pbr.base_color_texture.as_ref() },
        pbr.metallic_roughness_texture.as_ref(),
        json.normal_texture.as_ref(),
        json.occlusion_texture.as_ref(),
        json.emissive_texture.as_ref(),
        of!(specular.specular_texture),
        if is_glossy {
            of!(specular_glossiness.specular_glossiness_texture)
        } else {
            of!(specular.specular_color_texture)
        },
        of!(clearcoat.clearcoat_texture),
        of!(clearcoat.clearcoat_roughness_texture),
        of!(clearcoat.clearcoat_normal_texture),
        of!(sheen.sheen_color_texture),
        of!(sheen.sheen_roughness_texture),
        of!(transmission.transmission_texture),
        of!(volume.thickness_texture),
        of!(iridescence.iridescence_texture),
        of!(iridescence.iridescence_thickness_texture),
        of!(anisotropy.anisotropy_texture),
        of!(diffuse_transmission.diffuse_transmission_texture),
        of!(diffuse_transmission.diffuse_transmission_color_texture),
    ]
}

pub fn of_light(light: &PunctualLight, property: LightProperty) -> Rest {
    match (property, light.kind) {
        (LightProperty::Color, _) => numbers(&light.color),
        (LightProperty::Intensity, _) => numbers(&[light.intensity]),
        (LightProperty::Range, _) => distance(light.range),
        (LightProperty::InnerAngle, LightKind::Spot { inner_angle, .. }) => numbers(&[inner_angle]),
        (LightProperty::OuterAngle, LightKind::Spot { outer_angle, .. }) => numbers(&[outer_angle]),
        _ => None,
    }
}

pub fn of_lens(lens: &Lens, property: LensProperty) -> Rest {
    let aspect = lens.aspect().unwrap_or(0.0);
    match (property, *lens) {
        (LensProperty::VerticalFov, Lens::Perspective { vertical_fov, .. }) => numbers(&[vertical_fov]),
        (LensProperty::Aspect, Lens::Perspective { .. }) => numbers(&[aspect]),
        (LensProperty::Far, Lens::Perspective { far, .. }) => distance(far),
        (LensProperty::HalfWidth, Lens::Orthographic { half_height, .. }) => {
            numbers(&[(aspect * half_height).min(f32::MAX)])
        }
        (LensProperty::HalfHeight, Lens::Orthographic { half_height, .. }) => numbers(&[half_height]),
        (LensProperty::Far, Lens::Orthographic { far, .. }) => numbers(&[far]),
        (LensProperty::Near, Lens::Perspective { near, .. } | Lens::Orthographic { near, .. }) => numbers(&[near]),
        _ => None,
    }
}
