//! Morphed colours and UVs.

use dapple_compiler::Artifact;
use serde_json::json;

use crate::builder::{Gltf, SQUARE, warnings};

/// The first target changes the colours, and the second the second set of UVs.
pub fn morphed() -> Gltf {
    let mut gltf = Gltf::square();
    gltf.attribute("COLOR_0", &[[0.5; 4]; 4]);
    gltf.attribute("TEXCOORD_0", &[[1.0, 2.0]; 4]);
    gltf.attribute("TEXCOORD_1", &[[3.0, 4.0]; 4]);
    let (colors, uvs) = (gltf.floats(&[[2.0, -2.0, 0.5]; 4]), gltf.floats(&[[4.0, 8.0]; 4]));
    gltf.primitive()["targets"] = json!([{"COLOR_0": colors}, {"TEXCOORD_1": uvs}]);
    gltf.with("/meshes/0/weights", json!([0.5, 0.25]))
}

#[test]
fn they_are_kept_and_the_rest_pose_is_clamped_after_morphing() {
    let artifact = Artifact::from_bytes("", &morphed().import().to_bytes()).unwrap();
    assert_eq!((warnings(&artifact).as_str(), artifact.format_version()), ("", 3));
    let primitive = &artifact.primitives[0];
    assert_eq!(primitive.colors, [[1.0, 0.0, 0.75, 0.5]; 4]);
    assert_eq!(primitive.uv_sets, [[[1.0, 2.0]; 4], [[4.0, 6.0]; 4]]);
    let it = primitive.attribute_morphs.as_ref().unwrap();
    assert_eq!(it.colors, [[0.5; 4]; 4]);
    assert_eq!(it.target_colors, [[[2.0, -2.0, 0.5, 0.0]; 4], [[0.0; 4]; 4]].concat());
    assert_eq!(it.uvs, [[[1.0, 2.0]; 4], [[3.0, 4.0]; 4]].concat());
    assert_eq!(it.target_uvs, [[[0.0; 2]; 4], [[0.0; 2]; 4], [[0.0; 2]; 4], [[4.0, 8.0]; 4]].concat());
    let plain = morphed().with("/meshes/0/primitives/0/targets", json!([{}, {}])).import();
    assert_eq!(artifact.logical_size().bytes - plain.logical_size().bytes, 3 * (4 * 16 + 8 * 8));
}

#[test]
fn offsets_that_are_all_zero_leave_nothing_behind() {
    let mut gltf = morphed();
    gltf.primitive()["targets"][0]["COLOR_0"] = gltf.floats(&[[0.0; 4]; 4]).into();
    assert!(gltf.geometry().attribute_morphs.unwrap().colors.is_empty());
    gltf.primitive()["targets"][1] = json!({});
    assert_eq!((gltf.geometry().attribute_morphs, gltf.import().format_version()), (None, 2));
}

#[test]
fn vertices_that_differ_only_in_their_offsets_are_not_welded() {
    let mut gltf = Gltf::mesh(&[0, 1, 2, 0, 2, 3].map(|corner| SQUARE[corner]), &[]);
    gltf.attribute("COLOR_0", &[[0.5; 3]; 6]);
    let offsets = [0.1, 0.2, 0.3, 0.4, 0.3, 0.5];
    gltf.primitive()["targets"] = json!([{"COLOR_0": gltf.floats(&offsets.map(|it| [it; 3]))}]);
    let primitive = gltf.geometry();
    let kept = primitive.attribute_morphs.unwrap().target_colors;
    assert_eq!(primitive.positions.len(), 5);
    assert!(primitive.indices.iter().map(|&vertex| kept[vertex as usize][0]).eq(offsets));
}

#[test]
fn a_damaged_target_refuses_a_file_only_if_it_has_weight() {
    for name in ["POSITION", "TEXCOORD_0"] {
        let mut gltf = Gltf::textured(&crate::builder::texel([9; 4]));
        let scalars = gltf.floats(&[[1.0]; 4]);
        gltf.primitive()["targets"] = json!([{name: scalars}]);
        let said = crate::builder::warnings(&gltf.import());
        assert!(said.contains("left out") && said.contains("targets[0]"), "{said}");
        assert!(gltf.with("/meshes/0/weights", json!([0.5])).try_import().is_err());
    }
}
