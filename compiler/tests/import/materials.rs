//! Materials, samplers, deduplication, and warnings of what is not drawn.

use dapple_compiler::{AlphaMode, Filter, Material, Wrap};
use serde_json::json;

use crate::builder::{Gltf, assert_close, png, texel, warnings};

#[test]
fn factors_maps_and_samplers_are_read() {
    assert_eq!(Gltf::square().import().materials, [Material::default()]);
    let material = &Gltf::everything().import().materials[0];
    assert_eq!(material.alpha_mode, AlphaMode::Mask { cutoff: 0.3 });
    assert_eq!((material.emissive, material.normal_scale, material.occlusion_strength), ([2.0, 2.0, 0.0], 2.0, 0.5));
    assert_eq!((material.metallic, material.roughness, material.unlit), (0.0, 1.0, false));
    let sampler = material.normal_map.unwrap().sampler;
    assert_eq!((sampler.magnify, sampler.minify, sampler.mip), (Filter::Linear, Filter::Nearest, Some(Filter::Linear)));
    assert_eq!(sampler.wrap, [Wrap::Clamp, Wrap::Repeat]);

    let mut gltf = Gltf::square();
    gltf.material(json!({"alphaMode": "MASK", "doubleSided": true, "extensions": {"KHR_materials_unlit": {}},
        "pbrMetallicRoughness": {"roughnessFactor": 7}}));
    let artifact = gltf.import();
    let Material { alpha_mode, double_sided, unlit, roughness, .. } = artifact.materials[0];
    assert_eq!((alpha_mode, double_sided, unlit, roughness), (AlphaMode::Mask { cutoff: 0.5 }, true, true, 1.0));
    assert_eq!(artifact.warnings[0].place, "materials[0].pbrMetallicRoughness.roughnessFactor");
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves_and_may_change_the_uv_set() {
    let transform = json!({"offset": [5, 7], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let pointer = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
    let artifact = Gltf::textured(&texel([0; 4])).with(pointer, transform).import();
    let map = artifact.materials[0].base_color_map.unwrap();
    // A quarter turn anticlockwise takes U, which points right, to -V, which points up.
    assert_close(map.transform.as_flattened(), &[0.0, 3.0, 5.0, -2.0, 0.0, 7.0]);
    assert_eq!(map.uv_set, 1);
    assert!(warnings(&artifact).contains("reads TEXCOORD_1, which it lacks"));
}

#[test]
fn equal_images_materials_and_primitives_are_stored_once() {
    let mut gltf = Gltf::square();
    let same_texel = png(1, png::ColorType::Grayscale, png::BitDepth::Eight, &[9], |_| {});
    let mut parts = Vec::new();
    for (name, image, height) in [("a", texel([9, 9, 9, 255]), 0.0), ("a", same_texel, 0.0), ("c", texel([8; 4]), 1.0)]
    {
        let (texture, positions) = (gltf.texture(&image), gltf.floats(&[[0.0; 3], [1.0; 3], [2.0, height, 0.0]]));
        let material = gltf.push("materials", json!({"name": name, "emissiveTexture": {"index": texture}}));
        parts.push(json!({"attributes": {"POSITION": positions}, "material": material}));
    }
    let artifact = gltf.with("/meshes/0/primitives", parts.into()).import();
    let parts: Vec<_> = artifact.meshes[0].parts.iter().map(|part| (part.primitive, part.material)).collect();
    assert_eq!(parts, [(0, 0), (0, 0), (1, 1)]);
    let materials: Vec<_> =
        artifact.materials.iter().map(|each| (&*each.name, each.emissive_map.unwrap().image)).collect();
    assert_eq!(materials, [("a", 0), ("c", 1)]);
    assert_eq!((artifact.images.len(), artifact.primitives.len()), (2, 2));
}

#[test]
fn specular_glossiness_is_a_non_metal_whose_reflection_is_given() {
    let name = "KHR_materials_pbrSpecularGlossiness";
    let legacy = json!({"diffuseFactor": [0.5, 0.25, 0, 1], "diffuseTexture": {"index": 0}, "glossinessFactor": 0.25});
    let gltf = Gltf::textured(&texel([0; 4])).with("/materials/0", json!({"extensions": {name: legacy}}));
    let artifact = gltf.with("/extensionsRequired", json!([name])).with("/extensionsUsed", json!([name])).import();
    let Material { base_color, base_color_map, metallic, roughness, .. } = artifact.materials[0];
    assert_eq!((base_color, base_color_map.is_some(), metallic, roughness), ([0.5, 0.25, 0.0, 1.0], true, 0.0, 0.75));
    let layers = artifact.materials[0].layers;
    assert_eq!((layers.ior, layers.specular_color, layers.glossiness), (0.0, [1.0; 3], Some(0.25)));
    assert!(artifact.warnings.is_empty());
}

#[test]
fn each_thing_that_is_not_drawn_gets_one_warning_by_name() {
    let mut gltf = Gltf::square();
    let mut parts = Vec::new();
    for _ in 0..60 {
        let material = gltf.push("materials", json!({"pbrMetallicRoughness": {"metallicFactor": 2}}));
        parts.push(json!({"attributes": {"POSITION": 0}, "indices": 1, "material": material}));
    }
    let used = json!(["KHR_materials_sheen", "KHR_xmp_json_ld", "EXT_lights_ies", "ACME_sparkle", "ACME_sparkle"]);
    let artifact = gltf.with("/meshes/0/primitives", parts.into()).with("/extensionsUsed", used).import();
    let names: Vec<_> = artifact.warnings.iter().map(|each| each.message.split(' ').next().unwrap()).collect();
    assert_eq!((&names[..2], names.len()), (&["EXT_lights_ies", "ACME_sparkle"][..], 3));
    assert!(artifact.warnings[2].message.contains("59 more"));
}

#[test]
fn every_bounded_colour_is_clamped_with_a_warning() {
    let (wild, tame) = ([255.0, 0.5, -1.0, 2.0], [1.0, 0.5, 0.0, 1.0]);
    let import = |gltf: Gltf, place: &str| {
        let artifact = gltf.import();
        assert!(artifact.warnings[0].place.ends_with(place), "{}", warnings(&artifact));
        artifact
    };
    let with =
        |pointer: &str, value| import(Gltf::everything().with(pointer, value), pointer.rsplit('/').next().unwrap());
    assert_eq!(with("/materials/0/pbrMetallicRoughness/baseColorFactor", json!(wild)).materials[0].base_color, tame);
    let legacy = Gltf::everything()
        .with("/materials/0/extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor", json!(wild));
    assert_eq!(import(legacy, "diffuseFactor").materials[0].base_color, tame);
    // Its strength is 2, and has no bound.
    assert_eq!(with("/materials/0/emissiveFactor", json!(wild[..3])).materials[0].emissive, [2.0, 1.0, 0.0]);
    assert_eq!(with("/extensions/KHR_lights_punctual/lights/0/color", json!(wild[..3])).lights[0].color, tame[..3]);

    let painted = |color: [f32; 4]| {
        let mut gltf = Gltf::square();
        gltf.attribute("COLOR_0", &[color; 4]);
        gltf
    };
    assert_eq!(import(painted(wild), "COLOR_0").primitives[0].colors, [tame; 4]);
    assert_eq!(import(painted([255.0; 4]), "COLOR_0").primitives[0].colors, [[1.0; 4]; 4]);
    let rounded = painted([1f32.next_up(); 4]).import();
    assert_eq!((rounded.primitives[0].colors[0], rounded.warnings.len()), ([1.0; 4], 0));
}

#[test]
fn colours_above_one_from_memory_or_an_earlier_file_are_kept() {
    let bright = dapple_compiler::MeshData::cuboid([1.0; 3]).painted([3.0; 3]).into_model(Material::matte([2.0; 3]));
    let loaded = dapple_compiler::Artifact::from_bytes("", &bright.unwrap().to_bytes()).unwrap();
    assert_eq!(
        (loaded.format_version(), loaded.primitives[0].colors[0][0], loaded.materials[0].base_color[0]),
        (1, 3.0, 2.0)
    );
}
