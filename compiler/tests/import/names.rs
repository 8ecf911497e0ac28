//! Finding nodes, joints, morph targets and materials by name.

use dapple_compiler::{AlphaMode, Artifact, Material, MeshData, ModelBuilder};
use serde_json::{Value, json};

use crate::builder::{Gltf, warnings};

fn saved_and_opened(artifact: &Artifact) -> Artifact {
    Artifact::from_bytes("", &artifact.to_bytes()).unwrap()
}

/// A skinned, morphed square under a group, with two joints and an empty node, and no clips.
fn character(extras: Value) -> Gltf {
    let mut gltf = Gltf::square();
    let joints = gltf.accessor(&[0, 1, 0, 0].repeat(4), 5121, "VEC4", 4);
    gltf.primitive()["attributes"]["JOINTS_0"] = joints.into();
    gltf.attribute("WEIGHTS_0", &[[0.5, 0.5, 0.0, 0.0]; 4]);
    gltf.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 3]);
    let nodes = json!([
        {"name": "body", "mesh": 0, "skin": 0},
        {"name": "hand", "children": [4]},
        {"name": "arm", "children": [1]},
        {"name": "group", "children": [2, 0]},
        {"name": "socket"},
    ]);
    gltf.with("/nodes", nodes).with("/skins", json!([{"joints": [1, 2]}])).with("/meshes/0/extras", extras)
}

#[test]
fn a_rig_without_clips_is_found_by_its_names() {
    let it = saved_and_opened(&character(json!({"targetNames": ["smile", 7, "frown", "spare"]})).import());
    let nodes = ["group", "arm", "hand", "socket", "body", "leg"].map(|name| it.node_named(name));
    assert_eq!(nodes, [Some(0), Some(1), Some(2), Some(3), Some(4), None]);
    assert_eq!([0, 4, 5, 99].map(|node| it.drawing_node(node)), [0, 5, 5, 99]);
    assert_eq!(["hand", "arm", "socket"].map(|name| it.joint_named(0, name)), [Some(0), Some(1), None]);
    for node in [4, 5] {
        let targets = ["smile", "frown", "spare"].map(|name| it.morph_target_named(node, name));
        assert_eq!(targets, [Some(0), Some(2), None]);
    }
    assert_eq!([it.joint_named(1, "hand"), it.morph_target_named(0, "smile"), it.morph_target_named(9, "")], [None; 3]);
}

#[test]
fn extras_of_any_other_shape_are_skipped() {
    let odd = [json!(null), json!(-1.5), json!("a"), json!(["a"]), json!({"targetNames": {"targetNames": ["a"]}})];
    for extras in odd.into_iter().chain([json!({"targetNames": "a"}), json!({"targetNames": [["a"]]})]) {
        let it = character(extras).import();
        assert_eq!((warnings(&it).as_str(), it.morph_target_named(4, "a")), ("", None));
    }
}

#[test]
fn equal_materials_are_merged_only_if_their_names_are_equal_too() {
    let mut gltf = Gltf::square().with("/materials", json!([{"name": "paint"}, {"name": "tyre"}, {"name": "paint"}]));
    let parts = [0, 1, 2].map(|material| {
        gltf.primitive()["material"] = material.into();
        gltf.primitive().clone()
    });
    let it = gltf.with("/meshes/0/primitives", json!(parts)).import();
    assert_eq!(["paint", "tyre", "glass"].map(|name| it.material_named(name)), [Some(0), Some(1), None]);
    assert!(it.meshes[0].parts.iter().map(|part| part.material).eq([0, 1, 0]));
}

#[test]
fn a_built_model_keeps_its_names_its_blending_and_its_depth_bias() {
    let white = || Material::matte([1.0; 3]);
    let model = |material| {
        let ball = || MeshData::sphere(1.0, 4);
        ModelBuilder::new().mesh(ball(), white()).mesh(ball(), material).named("spark").build()
    };
    assert_eq!(model(white()).unwrap().format_version(), 1);
    for material in [
        white().with_alpha_mode(AlphaMode::Additive),
        white().with_alpha_mode(AlphaMode::Premultiplied),
        white().with_depth_bias(-2.0),
    ] {
        let material = material.with_name("glow");
        let it = saved_and_opened(&model(material.clone()).unwrap());
        assert_eq!((it.node_named("spark"), it.material_named("glow")), (Some(1), Some(1)));
        assert_eq!((it.format_version(), &it.materials[1]), (4, &material));
    }
    assert_eq!(model(white().with_depth_bias(f32::NAN)).unwrap_err().place(), "meshes[1].material.depth_bias");
}
