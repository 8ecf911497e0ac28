//! Models that are far from their origin.

use dapple_compiler::{Artifact, PreciseTransform};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use crate::builder::{Gltf, SQUARE};

const SITE: [f64; 3] = [4_300_200.3, 4_500_100.6, -1_300_400.2];

fn with_nodes(nodes: Value) -> Artifact {
    Gltf::square().with("/nodes", nodes).import()
}

#[test]
fn a_far_models_nodes_keep_every_digit_in_its_file() {
    let turn = DQuat::from_rotation_x(0.7);
    let matrix = DAffine3::from_rotation_translation(turn, -DVec3::from(SITE));
    let nodes = json!([{"translation": SITE, "rotation": turn.to_array(), "scale": [0.1, 1, 1], "children": [1, 2]},
        {"matrix": glam::DMat4::from(matrix).to_cols_array()}, {"mesh": 0, "translation": [0.5, 0, 0]}]);
    let artifact = Artifact::from_bytes("", &with_nodes(nodes).to_bytes()).unwrap();
    let parts = DAffine3::from_scale_rotation_translation(DVec3::new(0.1, 1.0, 1.0), turn, SITE.into());
    for (node, wanted) in artifact.nodes.iter().zip([parts, matrix]) {
        let found = node.precise_transform().parent_from_node();
        assert!(found.matrix3.abs_diff_eq(wanted.matrix3, 1e-14) && found.abs_diff_eq(wanted, 1e-8), "{found}");
    }
    assert_eq!((artifact.is_far(), artifact.format_version(), &artifact.nodes[2].precise), (true, 3, &None));
}

#[test]
fn a_model_is_far_by_what_is_reached_on_the_way_and_by_its_size() {
    let under = |parent: Value, child: [f64; 3]| {
        let mut nodes = json!([parent, {"mesh": 0, "translation": child}]);
        nodes[0]["children"] = json!([1]);
        with_nodes(nodes)
    };
    assert!(under(json!({"translation": SITE}), SITE.map(|it| -it)).is_far());
    assert!(under(json!({"scale": [1e-6, 1e-6, 1e-6]}), SITE).is_far());
    for near in
        [under(json!({"translation": [1000.1, 0, 0]}), [0.3; 3]), under(json!({"scale": [1e-4, 1e-4, 1e-4]}), [9.1; 3])]
    {
        assert_eq!((near.is_far(), near.format_version()), (false, 1));
    }

    let mut gltf = Gltf::square();
    let (times, places) = (gltf.floats(&[[0.0]]), gltf.floats(&[[4e6, 0.0, 0.0]]));
    let clip = json!([{"samplers": [{"input": times, "output": places}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]);
    assert!(gltf.clone().with("/animations", clip).import().is_far());
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    assert!(gltf.with("/nodes/0/extensions", copies).import().is_far());
}

#[test]
fn an_animated_matrix_keeps_its_digits_when_it_is_split() {
    let mut gltf = Gltf::square();
    let (times, scales) = (gltf.floats(&[[0.0]]), gltf.floats(&[[2.0; 3]]));
    gltf.json["animations"] = json!([{"samplers": [{"input": times, "output": scales}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}]);
    let matrix = glam::DMat4::from_translation(SITE.into()).to_cols_array();
    let artifact = gltf.with("/nodes/0/matrix", json!(matrix)).import();
    let mut posed = artifact.nodes[0].precise_transform();
    artifact.animations[0].channels[0].apply_precisely(0.0, &mut posed);
    let PreciseTransform::Parts { translation, scale, .. } = posed else { panic!("it is still a matrix") };
    assert!(translation.abs_diff_eq(SITE.into(), 1e-8) && scale == DVec3::splat(2.0), "{posed:?}");
}

#[test]
fn a_far_skin_keeps_its_shape_at_rest() {
    let mut gltf = Gltf::square();
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor(&[1, 2, 0, 0].repeat(4), 5121, "VEC4", 4).into();
    gltf.attribute("WEIGHTS_0", &[1.0, 1.0, 0.0, 0.0].map(|first| [first, 1.0 - first, 0.0, 0.0]));
    // The root joint stays at the centre of the Earth.
    let nodes = json!([{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": SITE, "children": [3]},
        {"translation": [0, 0, 0.01]}]);
    let artifact = gltf.with("/nodes", nodes).with("/skins", json!([{"joints": [1, 2, 3]}])).import();
    let model_from_node = artifact.nodes.last().unwrap().precise_transform().parent_from_node();
    for ((&position, corner), lift) in artifact.primitives[0].positions.iter().zip(SQUARE).zip([0.0, 0.0, 0.01, 0.01]) {
        let found = model_from_node.transform_point3(Vec3::from(position).as_dvec3()) - DVec3::from(SITE);
        assert!(found.abs_diff_eq(Vec3::from(corner).as_dvec3() + DVec3::Z * lift, 1e-6), "{found}");
    }
}
