//! Which extensions are drawn, which are warned about, and which are refused.

use super::json::Document;
use super::report::Warnings;
use crate::{Error, ErrorKind};

const DRAWN: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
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

const COMPRESSION: &[&str] = &[
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
];

/// Approximated even where it is required, as it nearly always is: its diffuse colour makes a usable picture.
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

pub fn check(document: &Document, warnings: &mut Warnings) -> Result<(), Error> {
    let mut seen = foldhash::HashSet::default();
    for (list, names, required) in [
        ("extensionsRequired", &document.extensions_required, true),
        ("extensionsUsed", &document.extensions_used, false),
    ] {
        for (i, name) in names.iter().map(String::as_str).enumerate() {
            if DRAWN.contains(&name) || INVISIBLE.contains(&name) || !seen.insert(name) {
                continue;
            }
            let (place, compression, shown) =
                (format!("{list}[{i}]"), COMPRESSION.contains(&name), name.escape_debug());
            let outcome = if name == SPECULAR_GLOSSINESS {
                "its materials are approximated from their diffuse colour and texture"
            } else if required {
                let remedy = match compression {
                    true => "export the model with uncompressed geometry and PNG or JPEG images",
                    false => "export the model without it",
                };
                let problem = format!("the file requires {shown}, which Dapple does not support");
                return Err(Error::new(ErrorKind::Unsupported, place, problem, remedy));
            } else if compression {
                "the file's fallback data is used"
            } else {
                "the model is drawn without it"
            };
            warnings.add(place, &format!("{shown} is not supported; {outcome}"));
        }
    }
    Ok(())
}
