//! Reads a JSON pointer as the property of glTF's object model that it names.

use dapple_shaders::shared::{
    MAP_ANISOTROPY, MAP_BASE_COLOR, MAP_CLEARCOAT, MAP_CLEARCOAT_NORMAL, MAP_CLEARCOAT_ROUGHNESS,
    MAP_DIFFUSE_TRANSMISSION, MAP_DIFFUSE_TRANSMISSION_COLOR, MAP_EMISSIVE, MAP_IRIDESCENCE, MAP_IRIDESCENCE_THICKNESS,
    MAP_METALLIC_ROUGHNESS, MAP_NORMAL, MAP_OCCLUSION, MAP_SHEEN_COLOR, MAP_SHEEN_ROUGHNESS, MAP_SPECULAR,
    MAP_SPECULAR_COLOR, MAP_THICKNESS, MAP_TRANSMISSION,
};

use crate::import::json::{CameraType, Uint};
use crate::{LensProperty, LightProperty, MaterialProperty, Property, TransformPart};

/// A property that can be animated. Its indices are the file's, and are yet to be checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    Transform(Uint, Property),
    Weights(Uint),
    Weight(Uint, Uint),
    Visibility(Uint),
    Material(Uint, Workflow, MaterialProperty),
    Light(Uint, LightProperty),
    Lens(Uint, CameraType, LensProperty),
}

/// Which description of a material a property belongs to. Only one of them is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Workflow {
    Either,
    MetallicRoughness,
    SpecularGlossiness,
}

/// Why a text names nothing that is played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unplayed {
    /// It breaks the syntax of RFC 6901, or has something else where an index belongs.
    Malformed,
    Unsupported,
}

const TRANSFORM: &str = "/extensions/KHR_texture_transform/";

pub fn parse(text: &str) -> Result<Pointer, Unplayed> {
    // No name that is played has a `/` or a `~` in it, so escapes need only be checked.
    let escapes_are_sound = text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
    if !escapes_are_sound || !(text.is_empty() || text.starts_with('/')) {
        return Err(Unplayed::Malformed);
    }
    let item_of = |list: &str| {
        let (item, path) = text.strip_prefix(list)?.split_once('/')?;
        Some(index(item).map(|item| (item, path)))
    };
    let pointer = if let Some((item, path)) = item_of("/nodes/").transpose()? {
        match path.strip_prefix("weights/") {
            Some(target) => Some(Pointer::Weight(item, index(target)?)),
            None if path == "extensions/KHR_node_visibility/visible" => Some(Pointer::Visibility(item)),
            None => of_node(item, path),
        }
    } else if let Some((item, path)) = item_of("/materials/").transpose()? {
        of_material(item, path)
    } else if let Some((item, path)) = item_of("/cameras/").transpose()? {
        of_camera(item, path)
    } else if let Some((item, path)) = item_of("/extensions/KHR_lights_punctual/lights/").transpose()? {
        of_light(path).map(|property| Pointer::Light(item, property))
    } else {
        None
    };
    pointer.ok_or(Unplayed::Unsupported)
}

/// Digits alone, without a leading zero.
fn index(text: &str) -> Result<Uint, Unplayed> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit()) && (text == "0" || !text.starts_with('0'));
    text.parse().ok().filter(|_| is_plain).map(Uint).ok_or(Unplayed::Malformed)
}

/// The paths that a channel can have without the extension.
pub fn of_node(node: Uint, path: &str) -> Option<Pointer> {
    Some(match path {
        "translation" => Pointer::Transform(node, Property::Translation),
        "rotation" => Pointer::Transform(node, Property::Rotation),
        "scale" => Pointer::Transform(node, Property::Scale),
        "weights" => Pointer::Weights(node),
        _ => return None,
    })
}

fn of_camera(camera: Uint, path: &str) -> Option<Pointer> {
    let (kind, name) = match path.split_once('/')? {
        ("perspective", name) => (CameraType::Perspective, name),
        ("orthographic", name) => (CameraType::Orthographic, name),
        _ => return None,
    };
    let property = match (kind, name) {
        (CameraType::Perspective, "yfov") => LensProperty::VerticalFov,
        (CameraType::Perspective, "aspectRatio") => LensProperty::Aspect,
        (CameraType::Orthographic, "xmag") => LensProperty::HalfWidth,
        (CameraType::Orthographic, "ymag") => LensProperty::HalfHeight,
        (_, "znear") => LensProperty::Near,
        (_, "zfar") => LensProperty::Far,
        _ => return None,
    };
    Some(Pointer::Lens(camera, kind, property))
}

fn of_light(path: &str) -> Option<LightProperty> {
    Some(match path {
        "color" => LightProperty::Color,
        "intensity" => LightProperty::Intensity,
        "range" => LightProperty::Range,
        "spot/innerConeAngle" => LightProperty::InnerAngle,
        "spot/outerConeAngle" => LightProperty::OuterAngle,
        _ => return None,
    })
}

fn of_material(material: Uint, path: &str) -> Option<Pointer> {
    let (object, name) = match path.strip_prefix("extensions/KHR_materials_") {
        Some(within) => within.split_once('/').filter(|(object, _)| !["", "pbrMetallicRoughness"].contains(object))?,
        None => path.strip_prefix("pbrMetallicRoughness/").map_or(("", path), |name| ("pbrMetallicRoughness", name)),
    };
    let workflow = match object {
        "pbrMetallicRoughness" | "specular" | "ior" => Workflow::MetallicRoughness,
        "pbrSpecularGlossiness" => Workflow::SpecularGlossiness,
        _ => Workflow::Either,
    };
    let property = match name.split_once(TRANSFORM) {
        Some((texture, part)) => MaterialProperty::MapTransform { map: map(object, texture)?, part: part_of(part)? },
        None => factor(object, name)?,
    };
    Some(Pointer::Material(material, workflow, property))
}

fn part_of(name: &str) -> Option<TransformPart> {
    Some(match name {
        "offset" => TransformPart::Offset,
        "rotation" => TransformPart::Rotation,
        "scale" => TransformPart::Scale,
        _ => return None,
    })
}

fn factor(object: &str, name: &str) -> Option<MaterialProperty> {
    use MaterialProperty::*;
    Some(match (object, name) {
        ("", "alphaCutoff") => AlphaCutoff,
        ("", "emissiveFactor") => EmissiveFactor,
        ("", "normalTexture/scale") => NormalScale,
        ("", "occlusionTexture/strength") => OcclusionStrength,
        ("pbrMetallicRoughness", "baseColorFactor") | ("pbrSpecularGlossiness", "diffuseFactor") => BaseColor,
        ("pbrMetallicRoughness", "metallicFactor") => Metallic,
        ("pbrMetallicRoughness", "roughnessFactor") => Roughness,
        ("pbrSpecularGlossiness", "glossinessFactor") => Glossiness,
        ("anisotropy", "anisotropyStrength") => Anisotropy,
        ("anisotropy", "anisotropyRotation") => AnisotropyRotation,
        ("clearcoat", "clearcoatFactor") => Clearcoat,
        ("clearcoat", "clearcoatRoughnessFactor") => ClearcoatRoughness,
        ("clearcoat", "clearcoatNormalTexture/scale") => ClearcoatNormalScale,
        ("diffuse_transmission", "diffuseTransmissionFactor") => DiffuseTransmission,
        ("diffuse_transmission", "diffuseTransmissionColorFactor") => DiffuseTransmissionColor,
        ("dispersion", "dispersion") => Dispersion,
        ("emissive_strength", "emissiveStrength") => EmissiveStrength,
        ("ior", "ior") => Ior,
        ("iridescence", "iridescenceFactor") => Iridescence,
        ("iridescence", "iridescenceIor") => IridescenceIor,
        ("iridescence", "iridescenceThicknessMinimum") => IridescenceThicknessMinimum,
        ("iridescence", "iridescenceThicknessMaximum") => IridescenceThicknessMaximum,
        ("sheen", "sheenColorFactor") => SheenColor,
        ("sheen", "sheenRoughnessFactor") => SheenRoughness,
        ("specular", "specularFactor") => Specular,
        ("specular", "specularColorFactor") | ("pbrSpecularGlossiness", "specularFactor") => SpecularColor,
        ("transmission", "transmissionFactor") => Transmission,
        ("volume", "thicknessFactor") => Thickness,
        ("volume", "attenuationColor") => AttenuationColor,
        ("volume", "attenuationDistance") => AttenuationDistance,
        _ => return None,
    })
}

fn map(object: &str, texture: &str) -> Option<u32> {
    Some(match (object, texture) {
        ("", "emissiveTexture") => MAP_EMISSIVE,
        ("", "normalTexture") => MAP_NORMAL,
        ("", "occlusionTexture") => MAP_OCCLUSION,
        ("pbrMetallicRoughness", "baseColorTexture") | ("pbrSpecularGlossiness", "diffuseTexture") => MAP_BASE_COLOR,
        ("pbrMetallicRoughness", "metallicRoughnessTexture") => MAP_METALLIC_ROUGHNESS,
        ("anisotropy", "anisotropyTexture") => MAP_ANISOTROPY,
        ("clearcoat", "clearcoatTexture") => MAP_CLEARCOAT,
        ("clearcoat", "clearcoatRoughnessTexture") => MAP_CLEARCOAT_ROUGHNESS,
        ("clearcoat", "clearcoatNormalTexture") => MAP_CLEARCOAT_NORMAL,
        ("diffuse_transmission", "diffuseTransmissionTexture") => MAP_DIFFUSE_TRANSMISSION,
        ("diffuse_transmission", "diffuseTransmissionColorTexture") => MAP_DIFFUSE_TRANSMISSION_COLOR,
        ("iridescence", "iridescenceTexture") => MAP_IRIDESCENCE,
        ("iridescence", "iridescenceThicknessTexture") => MAP_IRIDESCENCE_THICKNESS,
        ("sheen", "sheenColorTexture") => MAP_SHEEN_COLOR,
        ("sheen", "sheenRoughnessTexture") => MAP_SHEEN_ROUGHNESS,
        ("specular", "specularTexture") => MAP_SPECULAR,
        ("specular", "specularColorTexture") | ("pbrSpecularGlossiness", "specularGlossinessTexture") => {
            MAP_SPECULAR_COLOR
        }
        ("transmission", "transmissionTexture") => MAP_TRANSMISSION,
        ("volume", "thicknessTexture") => MAP_THICKNESS,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEMPLATES: [&str; 7] = [
        "/nodes/#/rotation",
        "/nodes/#/weights/#",
        "/nodes/#/extensions/KHR_node_visibility/visible",
        "/materials/#/normalTexture/scale",
        "/materials/#/extensions/KHR_materials_sheen/sheenColorTexture/extensions/KHR_texture_transform/scale",
        "/cameras/#/orthographic/xmag",
        "/extensions/KHR_lights_punctual/lights/#/spot/outerConeAngle",
    ];

    fn item(pointer: Pointer) -> u32 {
        use Pointer::*;
        let (Transform(it, _)
        | Weights(it)
        | Weight(it, _)
        | Visibility(it)
        | Material(it, ..)
        | Light(it, _)
        | Lens(it, ..)) = pointer;
        it.0
    }

    #[test]
    fn a_property_has_one_spelling_and_no_text_panics() {
        const PIECES: [&str; 12] = ["/", "~", "~0", "~1", "0", "7", "+", "-", " ", "é", "99999999999", "/extensions"];
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..20_000 {
            let index = random.u32(..) >> random.u32(..32);
            let text = random.choice(TEMPLATES).unwrap().replace('#', &index.to_string());
            let pointer = parse(&text).unwrap();
            assert_eq!(item(pointer), index, "{text}");

            let mut edited = text.clone();
            let start = random.usize(..=text.len());
            let end = (start + random.usize(..3)).min(text.len());
            edited.replace_range(start..end, if random.bool() { random.choice(PIECES).unwrap() } else { "" });
            assert_eq!(parse(&edited) == Ok(pointer), edited == text, "{edited}");
        }
    }

    #[test]
    fn bad_syntax_is_told_from_what_is_not_supported() {
        for text in ["nodes/0/scale", "/nodes/01/scale", "/nodes/+1/scale", "/nodes/-/scale", "/a~2", "/a~"] {
            assert_eq!(parse(text).err(), Some(Unplayed::Malformed), "{text}");
        }
        for text in ["", "/", "/nodes/0", "/nodes/0/matrix", "/nodes/0/scale/1", "/materials/0/extras/a~1b"] {
            assert_eq!(parse(text).err(), Some(Unplayed::Unsupported), "{text}");
        }
    }
}
