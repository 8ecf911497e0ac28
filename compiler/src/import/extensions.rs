//! Which extensions are drawn, which are warned about, and which are refused.

use super::json::Document;
use super::report::Warnings;
use crate::{Error, ErrorKind, Profile};

const IN_EVERY_PROFILE: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// The bounded profiles draw a file's fallback instead.
const IN_THE_DEFAULT_PROFILE: &[&str] = &[
    #[cfg(feature = "meshopt")]
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
    #[cfg(feature = "meshopt")]
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
];

/// Metadata, physics, and alternatives to what is drawn by default: the picture is right without them.
const INVISIBLE: &[&str] = &[
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_implicit_shapes",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_rigid_bodies",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "OMI_physics_body",
    "OMI_physics_shape",
];

pub fn check(document: &Document, profile: Profile, warnings: &mut Warnings) -> Result<(), Error> {
    let mut seen = foldhash::HashSet::default();
    for (list, names, required) in [
        ("extensionsRequired", &document.extensions_required, true),
        ("extensionsUsed", &document.extensions_used, false),
    ] {
        for (i, name) in names.iter().map(String::as_str).enumerate() {
            let is_known = IN_THE_DEFAULT_PROFILE.contains(&name);
            let is_drawn = IN_EVERY_PROFILE.contains(&name) || is_known && !profile.is_bounded();
            if is_drawn || INVISIBLE.contains(&name) || !seen.insert(name) {
                continue;
            }
            let place = format!("{list}[{i}]");
            let shown = name.escape_debug();
            if required {
                let problem = format!("the file requires {shown}, which Dapple does not support");
                return Err(Error::new(ErrorKind::Unsupported, place, problem, "export the model without it"));
            }
            let reason = if is_known { format!("is not part of {profile}") } else { "is not supported".to_owned() };
            warnings.add(place, &format!("{shown} {reason}; the model is drawn without it"));
        }
    }
    Ok(())
}
