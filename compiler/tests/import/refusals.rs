//! Each refusal names the file, the place, the value and a remedy.

use dapple_compiler::ErrorKind::{self, Malformed, TooLarge, Unsupported};
use dapple_compiler::{Error, limits};
use serde_json::json;

use crate::builder::{Gltf, SQUARE, load};

#[track_caller]
fn check(error: Error, kind: ErrorKind, place: &str, words: &str) {
    assert!(error.kind() == kind && error.place() == place && error.problem().contains(words), "{error:?}");
    let message = error.to_string();
    assert!(message.starts_with(&format!("model.glb: {place}")) && message.ends_with(error.remedy()), "{message}");
}

/// The JSON pointer to a place.
fn pointer(place: &str) -> String {
    format!("/{}", place.replace(['.', '['], "/").replace(']', ""))
}

#[test]
fn every_bad_index_or_code_is_refused_where_it_stands() {
    let places = "scene scenes[0].nodes[1] nodes[0].children[0] nodes[0].mesh nodes[1].camera nodes[3].skin
        nodes[2].extensions.KHR_lights_punctual.light nodes[0].extensions.EXT_mesh_gpu_instancing.attributes.TRANSLATION
        meshes[0].primitives[0].attributes.POSITION meshes[0].primitives[0].attributes.NORMAL
        meshes[0].primitives[0].indices meshes[0].primitives[0].material meshes[0].primitives[0].mode
        meshes[0].primitives[0].targets[0].POSITION accessors[0].bufferView accessors[0].componentType
        accessors[7].sparse.count accessors[7].sparse.indices.bufferView accessors[7].sparse.values.bufferView
        bufferViews[0].buffer materials[0].normalTexture.index textures[0].source textures[0].sampler
        images[0].bufferView samplers[0].minFilter samplers[0].wrapS skins[0].joints[0] skins[0].inverseBindMatrices
        animations[0].channels[0].sampler animations[0].channels[0].target.node animations[0].samplers[0].input
        animations[0].samplers[0].output";
    for place in places.split_whitespace() {
        for value in [json!(77), json!(-1), json!(0.5), json!("first")] {
            let error = Gltf::everything().with(&pointer(place), value.clone()).try_import().unwrap_err();
            check(error, Malformed, place, &value.to_string());
        }
    }
}

#[test]
fn bad_values_are_refused_where_they_stand() {
    let cases = [
        ("asset.version", json!("3.0"), Unsupported, "glTF 3.0"),
        ("asset.minVersion", json!("2.1"), Unsupported, "glTF 2.1"),
        ("nodes[0].translation[1]", json!(1e39), Malformed, "1e39 is not finite"),
        ("nodes[0].rotation", json!([0, 0, 1]), Malformed, "length 3"),
        ("materials[0].alphaMode", json!("CLIP"), Malformed, "CLIP"),
        ("materials[0].occlusionTexture.texCoord", json!(8), TooLarge, "UV set 8"),
        ("cameras[0].perspective.yfov", json!(45), Malformed, "45 is not between 0 and π"),
        ("cameras[1].orthographic.ymag", json!(0), Malformed, "no height"),
        ("cameras[1].orthographic.zfar", json!(-1), Malformed, "-1"),
        ("cameras[0]", json!({"type": "orthographic"}), Malformed, "lacks the orthographic"),
        ("extensions.KHR_lights_punctual.lights[0].spot.outerConeAngle", json!(0), Malformed, "not positive"),
        ("images[0]", json!({}), Malformed, "neither"),
        ("bufferViews[0].byteStride", json!(4), Malformed, "less than the 12 bytes"),
        ("accessors[1].componentType", json!(5126), Malformed, "unsigned"),
        ("accessors[7].count", json!(4_000_000_000u32), TooLarge, "4000000000 elements"),
        ("meshes[0].primitives[0].attributes.NORMAL", json!(2), Malformed, "VEC2, where VEC3"),
        ("meshes[0].primitives[0].attributes.NORMAL", json!(9), Malformed, "2 elements, not 4"),
        ("materials", json!(vec![json!({}); limits::SHORT_LIST + 1]), TooLarge, "262144"),
    ];
    for (place, value, kind, words) in cases {
        check(Gltf::everything().with(&pointer(place), value).try_import().unwrap_err(), kind, place, words);
    }
}

#[test]
fn values_that_contradict_others_are_refused() {
    let cases = [
        ("/extensionsRequired", json!(["EXT_texture_avif"]), Unsupported, "extensionsRequired[0]", "EXT_texture_avif"),
        ("/nodes/1/children", json!([0]), Malformed, "nodes[0].children", "cycle"),
        ("/nodes/3/children", json!([3]), Malformed, "nodes[3].children", "cycle"),
        ("/nodes/3/children", json!([2]), Malformed, "nodes[3].children[0]", "already a child of node 0"),
        ("/accessors/0/count", json!(5), Malformed, "accessors[0]", "end at byte 60"),
        ("/accessors/1/count", json!(4_000_000_000u32), TooLarge, "meshes[0].primitives[0]", "8 GiB"),
        ("/accessors/7/count", json!(2), Malformed, "accessors[7].sparse.indices", "index 2"),
        ("/accessors/9/count", json!(1), Malformed, "animations[0].samplers[0].output", "1 elements, not 2"),
        ("/bufferViews/0/byteOffset", json!(u32::MAX), Malformed, "bufferViews[0]", "4294967295"),
        ("/skins/0/joints", json!([1, 2]), Malformed, "skins[0].inverseBindMatrices", "1 matrices for 2"),
        ("/skins/0/joints", json!([]), Malformed, "skins[0].joints", "no joints"),
        ("/meshes/0/weights", json!([1e30]), TooLarge, "meshes[0].primitives[0]", "1e18"),
    ];
    for (pointer, value, kind, place, words) in cases {
        check(Gltf::everything().with(pointer, value).try_import().unwrap_err(), kind, place, words);
    }
}

#[test]
fn what_the_validator_would_refuse_is_refused_first_at_its_path() {
    let refusal = |gltf: Gltf| gltf.try_import().unwrap_err();
    for name in ["POSITION", "NORMAL", "TANGENT"] {
        let mut gltf = Gltf::everything().with("/meshes/0/weights", json!([0])).with("/nodes/3/weights", json!([0]));
        gltf.attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4]);
        gltf.primitive()["targets"][0][name] = gltf.floats(&[[0.0, -2e18, 0.0]; 4]).into();
        check(refusal(gltf), TooLarge, &format!("meshes[0].primitives[0].targets[0].{name}"), "-2e18");
    }

    let chain = |length: usize| {
        let mut gltf = Gltf::everything().with("/nodes/2/children", json!([4]));
        (5..length + 2).for_each(|child| _ = gltf.push("nodes", json!({"children": [child]})));
        let leaf = gltf.push("nodes", json!({}));
        gltf.with("/skins/0/joints", json!([leaf]))
    };
    chain(1024).import();
    check(refusal(chain(1025)), TooLarge, "skins[0].joints[0]", "1025 nodes deep");

    let undrawn = json!([{"attributes": {}, "targets": vec![json!({}); 4097]}]);
    check(refusal(Gltf::square().with("/meshes/0/primitives", undrawn)), TooLarge, "meshes[0]", "4097 morph targets");

    let huge = json!([1e30, 1e30, 1e30]);
    let nested = json!([{"mesh": 0, "scale": huge}, {"scale": huge, "children": [0]}]);
    check(refusal(Gltf::square().with("/nodes", nested)), TooLarge, "nodes[0]", "not finite");
    let mut copied = Gltf::square().with("/nodes/0/scale", huge.clone());
    let copies = json!({"attributes": {"SCALE": copied.floats(&[[1e30; 3]])}});
    let place = "nodes[0].extensions.EXT_mesh_gpu_instancing";
    check(refusal(copied.with(&pointer(place), copies)), TooLarge, place, "not finite");
    let mut outside = Gltf::everything();
    let joint = outside.push("nodes", json!({"scale": huge}));
    outside.push("nodes", json!({"scale": huge, "children": [joint]}));
    check(refusal(outside.with("/skins/0/joints", json!([joint]))), TooLarge, "skins[0].joints[0]", "not finite");
}

#[test]
fn bad_binary_data_is_refused() {
    let refusal = |gltf: Gltf| gltf.try_import().unwrap_err();
    check(refusal(Gltf::mesh(&SQUARE, &[0, 1, 4])), Malformed, "meshes[0].primitives[0].indices", "element 2 is 4");
    let positions = [SQUARE[0], [0.0, f32::NAN, 0.0], SQUARE[2]];
    check(refusal(Gltf::mesh(&positions, &[])), Malformed, "accessors[0]", "element 1 is [0.0, NaN, 0.0]");
    let mut gltf = Gltf::everything();
    gltf.json["animations"][0]["samplers"][0]["input"] = gltf.floats(&[[2.0], [1.0]]).into();
    check(refusal(gltf), Malformed, "animations[0].samplers[0].input", "from 2 to 1");
}

#[test]
fn files_that_are_not_whole_gltf_2_are_refused() {
    let glb = Gltf::square().glb();
    let cases: [(&[u8], _, _, _); 9] = [
        (b"", Malformed, "", "empty"),
        (b"<!DOCTYPE html>", Malformed, "", "<!DOCTYPE html>"),
        (b"version https://git-lfs.github.com/spec/v1\n", Malformed, "", "Git LFS"),
        (b"{}", Malformed, "", "asset"),
        (br#"{"nodes": {"root": {}}, "asset": {"version": "1.0"}}"#, Unsupported, "asset.version", "glTF 1.0"),
        (b"glTF\x01\0\0\0\x0c\0\0\0", Unsupported, "GLB header", "glTF 1.0"),
        (br#"{"nodes": [{"scale": [1, NaN, 1]}]}"#, Malformed, "nodes[0].scale[1]", "NaN"),
        (br#"{"nodes": [{"mesh""#, Malformed, "nodes[0]", "cut short"),
        (&glb[..100], Malformed, "GLB header", "100 bytes of"),
    ];
    for (bytes, kind, place, words) in cases {
        check(load(bytes).unwrap_err(), kind, place, words);
    }
    assert!((0..glb.len()).all(|length| load(&glb[..length]).is_err()));
}
