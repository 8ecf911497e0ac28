//! The rules that the container and the JSON decide, before any other byte is read.

use std::borrow::Cow;

use glam::{DVec4, Vec4};

use super::{ALPHA_MODES, CUTOFF, EXTENSIONS, NO_REPAIRS, NORMAL_SCALE, OCCLUSION, SELF_CONTAINED, STATIC};
use crate::import::container::Container;
use crate::import::json::{self, AlphaMode, Document, doubles};
use crate::import::primitive::topology;
use crate::import::report::quoted;
use crate::import::uri::data_of;
use crate::limits::{BOUNDED_CUTOFF, BOUNDED_NORMAL_SCALE, BOUNDED_TOLERANCE};
use crate::{Error, Profile, Topology};

pub fn container(container: &Container<'_>, profile: Profile) -> Result<(), Error> {
    if !container.is_glb {
        return Err(SELF_CONTAINED.broken(profile, "", "the file is JSON, not GLB"));
    }
    if matches!(container.json, Cow::Owned(_)) || container.json.len() != container.json_bytes {
        return Err(NO_REPAIRS.broken(profile, "GLB JSON chunk", "it is not plain UTF-8 padded with spaces"));
    }
    Ok(())
}

/// The whole file is judged, and not only the chosen scene.
pub fn document(document: &Document, profile: Profile) -> Result<(), Error> {
    if let Some(name) = document.extensions_required.first() {
        return Err(EXTENSIONS.broken(profile, "extensionsRequired[0]", format_args!("{} is required", quoted(name))));
    }
    let buffers = document.buffers.iter().enumerate().map(|(i, buffer)| ("buffers", i, &buffer.uri));
    let images = document.images.iter().enumerate().map(|(i, image)| ("images", i, &image.uri));
    for (list, i, uri) in buffers.chain(images) {
        if let Some(uri) = uri.as_ref().filter(|uri| data_of(uri).is_none()) {
            let problem = format!("{} is another file", quoted(uri));
            return Err(SELF_CONTAINED.broken(profile, format_args!("{list}[{i}].uri"), problem));
        }
    }
    static_triangles(document, profile)?;
    for (i, item) in document.materials.iter().enumerate() {
        material(item, i, profile)?;
    }
    for (i, node) in document.nodes.iter().enumerate() {
        let rotation = doubles(node.rotation, DVec4::W.to_array()).map(|it| it as f32);
        if (Vec4::from(rotation).length() - 1.0).abs() > BOUNDED_TOLERANCE {
            let problem = format!("{rotation:?} is not a unit quaternion");
            return Err(NO_REPAIRS.broken(profile, format_args!("nodes[{i}].rotation"), problem));
        }
    }
    Ok(())
}

fn static_triangles(document: &Document, profile: Profile) -> Result<(), Error> {
    if !document.animations.is_empty() {
        return Err(STATIC.broken(profile, "animations[0]", "the file has a clip"));
    }
    if !document.skins.is_empty() {
        return Err(STATIC.broken(profile, "skins[0]", "the file has a skin"));
    }
    for (i, mesh) in document.meshes.iter().enumerate() {
        for (j, primitive) in mesh.primitives.iter().enumerate() {
            let (field, problem) = match primitive.mode {
                _ if !primitive.targets.is_empty() => ("targets", "it has morph targets".to_owned()),
                _ if topology(primitive) == Some(Topology::Triangles) => continue,
                Some(mode) if primitive.attributes.contains_key("POSITION") => {
                    ("mode", format!("mode {mode} is not triangles"))
                }
                _ => ("attributes", "it has no POSITION".to_owned()),
            };
            return Err(STATIC.broken(profile, format_args!("meshes[{i}].primitives[{j}].{field}"), problem));
        }
    }
    Ok(())
}

fn material(material: &json::Material, i: usize, profile: Profile) -> Result<(), Error> {
    let at = |field: &str| format!("materials[{i}].{field}");
    match material.alpha_mode {
        Some(AlphaMode::Blend) => return Err(ALPHA_MODES.broken(profile, at("alphaMode"), "it is BLEND")),
        Some(AlphaMode::Mask) if profile != Profile::GlbMasked1 => {
            return Err(ALPHA_MODES.broken(profile, at("alphaMode"), "it is MASK"));
        }
        None if material.alpha_cutoff.is_some() => {
            return Err(CUTOFF.broken(profile, at("alphaCutoff"), "there is no alphaMode beside it"));
        }
        _ => {}
    }
    let scale = material.normal_texture.as_ref().and_then(|info| info.scale);
    let strength = material.occlusion_texture.as_ref().and_then(|info| info.strength);
    for (rule, field, value, range) in [
        (CUTOFF, "alphaCutoff", material.alpha_cutoff, 0.0..=BOUNDED_CUTOFF),
        (NORMAL_SCALE, "normalTexture.scale", scale, -BOUNDED_NORMAL_SCALE..=BOUNDED_NORMAL_SCALE),
        (OCCLUSION, "occlusionTexture.strength", strength, 0.0..=1.0),
    ] {
        if let Some(value) = value.filter(|value| !range.contains(&value.0)) {
            return Err(rule.broken(profile, at(field), format_args!("it is {}", value.0)));
        }
    }
    Ok(())
}
