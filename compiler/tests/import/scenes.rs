//! Scenes, node trees, cameras, lights, instancing and the rest pose.

use dapple_compiler::{Artifact, ImportOptions, Lens, LightKind, import_bytes};
use glam::{Mat4, Vec3};
use serde_json::json;

use crate::builder::{Gltf, SQUARE, assert_close, load, warnings};

fn names(artifact: &Artifact) -> String {
    artifact.nodes.iter().map(|node| node.name.as_str()).collect()
}

#[test]
fn the_scene_is_the_chosen_one_else_the_default_else_the_first_else_all_roots() {
    let nodes = json!([{"name": "a"}, {"name": "b", "children": [3, 0]}, {"name": "c"}, {"name": "d", "children": [2]},
        {"name": "e"}]);
    let gltf = Gltf::square().with("/nodes", nodes);
    assert_eq!(names(&gltf.import()), "bdcae");
    let parents: Vec<_> = gltf.import().nodes.iter().map(|node| node.parent).collect();
    assert_eq!(parents, [None, Some(0), Some(1), Some(0), None]);

    let gltf = gltf.with("/scenes", json!([{"nodes": [4]}, {"nodes": [2, 1, 0, 1]}, {}]));
    assert_eq!(names(&gltf.import()), "e");
    let gltf = gltf.with("/scene", json!(1));
    assert_eq!(names(&gltf.import()), "bdca");
    let chosen = |scene| import_bytes("", &gltf.glb(), &ImportOptions::default().with_scene(scene));
    assert_eq!(names(&chosen(0).unwrap()), "e");
    assert!(warnings(&chosen(2).unwrap()).contains("no meshes"));
    assert!(chosen(3).unwrap_err().problem().contains("the file has 3"));
}

#[test]
fn a_file_with_nothing_to_draw_opens_with_a_warning() {
    for rest in ["", r#","scenes":[]"#, r#","scene":0"#, r#","scene":0,"scenes":[{"nodes":[]}]"#] {
        let artifact = load(format!(r#"{{"asset":{{"version":"2.0"}}{rest}}}"#).as_bytes()).unwrap();
        assert_eq!((artifact.nodes.len(), &*warnings(&artifact)), (0, "scenes: the scene has no meshes\n"));
    }
}

#[test]
fn a_million_nodes_and_deeply_nested_extras_need_no_stack() {
    let chain: String = (1..1_000_000).map(|child| format!(r#"{{"children":[{child}]}},"#)).collect();
    let extras = "[".repeat(100_000) + &"]".repeat(100_000);
    let file = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{chain}{{}}],"extras":{extras}}}"#);
    assert_eq!(load(file.as_bytes()).unwrap().nodes[999_999].parent, Some(999_998));
}

#[test]
fn cameras_and_lights_are_read_and_repaired() {
    let artifact = Gltf::everything().import();
    let perspective = Lens::perspective(1.0, 0.5, Some(9.0));
    assert_eq!(artifact.cameras, [perspective, Lens::orthographic(2.0, 0.0, 8.0).with_aspect(Some(1.5))]);
    for (ratio, aspect) in [(2.0, Some(2.0)), (0.0, None), (-1.0, None)] {
        let artifact = Gltf::everything().with("/cameras/0/perspective/aspectRatio", json!(ratio)).import();
        assert_eq!(artifact.cameras[0], perspective.with_aspect(aspect));
    }
    assert_eq!((artifact.nodes[1].camera, artifact.nodes[2].light), (Some(0), Some(0)));
    let light = &artifact.lights[0];
    assert_eq!((light.color, light.intensity, light.range), ([1.0, 0.5, 0.0], 7.0, Some(4.0)));
    assert_eq!(light.kind, LightKind::Spot { inner_angle: 0.25, outer_angle: 0.5 });

    let artifact = Gltf::everything()
        .with("/cameras/0/perspective", json!({"yfov": 1, "znear": 0, "zfar": 0}))
        .with("/extensions/KHR_lights_punctual/lights", json!([{"type": "point", "range": 0}, {"type": "directional"}]))
        .import();
    assert_eq!(artifact.cameras[0], Lens::perspective(1.0, 0.01, None));
    let lights: Vec<_> = artifact.lights.iter().map(|light| (light.kind, light.intensity, light.range)).collect();
    assert_eq!(lights, [(LightKind::Point, 1.0, None), (LightKind::Sun, 1.0, None)]);
}

#[test]
fn instances_scale_then_turn_then_move() {
    let mut gltf = Gltf::square();
    let quarter_turn = gltf.accessor(bytemuck::cast_slice(&[0i16, 0, 23170, 23170, 0, 0, 0, 32767]), 5122, "VEC4", 2);
    let attributes = json!({"ROTATION": quarter_turn, "SCALE": gltf.floats(&[[2.0, 1.0, 1.0]; 2]),
        "TRANSLATION": gltf.floats(&[[0.0, 0.0, 5.0], [1.0, 0.0, 0.0]])});
    let artifact = gltf.with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes).import();
    let moved: Vec<f32> =
        artifact.nodes[0].copies.iter().flat_map(|copy| copy.transform_point3(Vec3::X).to_array()).collect();
    assert_close(&moved, &[0.0, 2.0, 5.0, 3.0, 0.0, 0.0]);
}

#[test]
fn morph_weights_are_the_nodes_else_the_meshs() {
    let mut gltf = Gltf::square();
    let targets = [[0.0, 0.0, 4.0], [0.0, 0.0, 100.0]].map(|offset| json!({"POSITION": gltf.floats(&[offset; 4])}));
    gltf.primitive()["targets"] = json!(targets);
    let nodes = json!([{"mesh": 0}, {"mesh": 0, "weights": [-1, 0]}, {"mesh": 0, "weights": [0, 0]}, {"mesh": 0}]);
    let artifact = gltf.with("/meshes/0/weights", json!([0.5, 0.25])).with("/nodes", nodes).import();
    let heights = artifact.nodes.iter().map(|node| {
        let part = artifact.meshes[node.mesh.unwrap() as usize].parts[0];
        artifact.primitives[part.primitive as usize].positions[0][2]
    });
    assert_eq!(heights.collect::<Vec<_>>(), [27.0, -4.0, 0.0, 27.0]);
}

fn skinned(joint_scale: [f32; 3]) -> Gltf {
    let mut gltf = Gltf::square();
    gltf.attribute("NORMAL", &[[0.6, 0.0, 0.8]; 4]);
    gltf.attribute("TANGENT", &[[0.0, 1.0, 0.0, 1.0]; 4]);
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor(&[0, 1, 77, 0].repeat(4), 5121, "VEC4", 4).into();
    gltf.attribute("WEIGHTS_0", &[1.0, 0.0, 0.5, 0.25].map(|first| [first, 1.0 - first, 0.0, 0.0]));
    let inverse_binds =
        gltf.floats(&[Mat4::IDENTITY, Mat4::from_translation(-Vec3::Z)].map(|each| each.to_cols_array()));
    let nodes = json!([{"mesh": 0, "skin": 0, "translation": [100, 0, 0]}, {"scale": joint_scale, "children": [2]},
        {"translation": [0, 0, 5]}]);
    gltf.with("/skins", json!([{"joints": [1, 2], "inverseBindMatrices": inverse_binds}])).with("/nodes", nodes)
}

#[test]
fn a_skin_is_baked_in_world_space_and_ignores_its_nodes_transform() {
    let artifact = skinned([0.75, 1.0, 1.0]).import();
    let drawn: Vec<_> = artifact.nodes.iter().filter(|node| node.mesh.is_some()).collect();
    assert_eq!((drawn.len(), drawn[0].parent, drawn[0].transform), (1, None, Default::default()));
    let primitive = &artifact.primitives[0];
    let expected: Vec<_> = SQUARE.iter().zip([0.0, 4.0, 2.0, 3.0]).map(|(&[x, y, _], z)| [0.75 * x, y, z]).collect();
    assert_eq!(primitive.positions, expected);
    assert_close(&primitive.normals[0], &[0.5f32.sqrt(), 0.0, 0.5f32.sqrt()]);
    assert_eq!((&primitive.indices[..3], primitive.tangents[0][3]), (&[0, 1, 2][..], 1.0));
}

#[test]
fn a_hidden_node_is_kept_and_hides_its_descendants_and_their_skins() {
    let showing = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let mut gltf = skinned([1.0; 3]).with("/nodes/0/extensions", showing(true));
    gltf.push("nodes", json!({"children": [0], "extensions": showing(false)}));
    for list in ["/extensionsUsed", "/extensionsRequired"] {
        let file = gltf.clone().with(list, json!(["KHR_node_visibility"])).import().to_bytes();
        let artifact = Artifact::from_bytes("", &file).unwrap();
        // The two joints, the hidden node, its skinned child, and the root that draws that.
        assert!(artifact.nodes.iter().map(|node| node.hidden).eq([false, false, true, false, false]));
        assert_eq!(artifact.hidden_nodes(), [false, false, true, true, true]);
        assert_eq!((artifact.nodes[4].mesh, warnings(&artifact).as_str()), (Some(0), ""));
    }
}

#[test]
fn a_mirrored_skin_keeps_its_front_faces() {
    let primitive = skinned([-1.0, 1.0, 1.0]).geometry();
    assert_close(&primitive.normals[0], &[-0.6, 0.0, 0.8]);
    assert_eq!((&primitive.indices[..3], primitive.tangents[0][3]), (&[0, 2, 1][..], -1.0));
}

#[test]
fn an_aspect_that_is_no_number_is_no_aspect() {
    let with = |aspect| {
        let lens = json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "aspectRatio": aspect}});
        Gltf::square().with("/cameras", json!([lens])).with("/nodes/0/camera", json!(0)).import().cameras.clone()
    };
    assert_eq!(with(json!("16:9")), with(json!(null)));
    assert_ne!(with(json!("16:9")), with(json!(1.5)));
}
