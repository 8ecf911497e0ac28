//! Accessor layouts and topologies.

use bytemuck::cast_slice;
use serde_json::json;

use crate::builder::{Gltf, SQUARE, assert_close, warnings};

#[test]
fn every_component_type_is_read_plain_and_normalised_at_any_offset_and_stride() {
    let cases: [(u32, &[u8], _, _); 5] = [
        (5120, cast_slice(&[-128i8, 127, -64]), [-128.0, 127.0, -64.0], [-1.0, 1.0, -0.503937]),
        (5121, &[255, 0, 51], [255.0, 0.0, 51.0], [1.0, 0.0, 0.2]),
        (5122, cast_slice(&[-32768i16, 32767, 258]), [-32768.0, 32767.0, 258.0], [-1.0, 1.0, 0.007874]),
        (5123, cast_slice(&[65535u16, 0, 13107]), [65535.0, 0.0, 13107.0], [1.0, 0.0, 0.2]),
        (5126, cast_slice(&[1.5f32, -2.0, 3.0]), [1.5, -2.0, 3.0], [1.5, -2.0, 3.0]),
    ];
    for (component, element, plain, fractions) in cases {
        for (offset, stride) in [(0, element.len()), (4, 20), (1, 13)] {
            // The view ends with its last element, not its last stride.
            let mut bytes = vec![0xee; offset + 2 * stride + element.len()];
            for i in 0..3 {
                let slot = &mut bytes[offset + i * stride..][..element.len()];
                if i == 2 { slot.copy_from_slice(element) } else { slot.fill(0) }
            }
            for (normalized, expected) in [(false, plain), (true, fractions)] {
                let mut gltf = Gltf::mesh(&SQUARE[..3], &[0, 1, 2]);
                let view = gltf.view(&bytes);
                gltf.json["bufferViews"][view]["byteStride"] = stride.into();
                gltf.json["accessors"][0] = json!({"bufferView": view, "byteOffset": offset, "count": 3.0,
                    "componentType": component, "normalized": normalized, "type": "VEC3"});
                assert_close(gltf.geometry().positions.as_flattened(), [[0.0; 3], [0.0; 3], expected].as_flattened());
            }
        }
    }
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    let mut gltf = Gltf::square();
    let indices = gltf.view(cast_slice(&[9u16, 1, 3]));
    let values = gltf.view(cast_slice(&[9.0f32, 5.0, 5.0, 5.0, 7.0, 7.0, 7.0]));
    gltf.json["accessors"][0]["sparse"] = json!({"count": 2, "values": {"bufferView": values, "byteOffset": 4},
        "indices": {"bufferView": indices, "byteOffset": 2, "componentType": 5123}});
    assert_eq!(gltf.geometry().positions, [SQUARE[0], [5.0; 3], SQUARE[2], [7.0; 3]]);
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(gltf.geometry().positions, [[0.0; 3], [5.0; 3], [0.0; 3], [7.0; 3]]);
}

#[test]
fn indices_of_every_width_are_read() {
    let widths: [(u32, &[u8]); 3] =
        [(5121, &[2, 0, 1]), (5123, cast_slice(&[2u16, 0, 1])), (5125, cast_slice(&[2u32, 0, 1]))];
    for (component, bytes) in widths {
        let mut gltf = Gltf::square();
        gltf.primitive()["indices"] = gltf.accessor(bytes, component, "SCALAR", 3).into();
        assert_eq!(gltf.geometry().indices, [2, 0, 1]);
    }
}

#[test]
fn lists_strips_and_fans_follow_the_specification_indexed_or_not() {
    let positions = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|x| [x, x * x, 0.0]);
    let cases: [(u32, &[u32]); 3] = [
        (4, &[0, 1, 2, 3, 4, 5]),
        (5, &[0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4]),
        (6, &[1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0]),
    ];
    for (mode, expected) in cases {
        let mut plain = Gltf::mesh(&positions, &[]);
        let mut reversed = Gltf::mesh(&positions, &[5, 4, 3, 2, 1, 0]);
        plain.primitive()["mode"] = mode.into();
        reversed.primitive()["mode"] = mode.into();
        assert_eq!(plain.geometry().indices, expected);
        assert_eq!(reversed.geometry().indices, expected.iter().map(|index| 5 - index).collect::<Vec<_>>());
    }
}

#[test]
fn degenerate_and_incomplete_triangles_and_unused_vertices_are_dropped() {
    let positions = [[f32::NAN; 3], SQUARE[0], [9.0; 3], SQUARE[1], SQUARE[2]];
    for repeats in [1, 4] {
        let indices = [[4, 1, 3].repeat(repeats), vec![2, 2, 1, 0]].concat();
        let artifact = Gltf::mesh(&positions, &indices).import();
        assert_eq!(artifact.primitives[0].positions, SQUARE[..3]);
        assert_eq!(artifact.primitives[0].indices, [2, 0, 1].repeat(repeats));
        assert!(warnings(&artifact).contains("incomplete"));
    }
    assert!(Gltf::mesh(&SQUARE, &[0, 0, 1]).import().meshes[0].parts.is_empty());
}

#[test]
fn unindexed_vertices_are_welded_only_where_everything_matches() {
    let mut gltf = Gltf::mesh(&[0, 1, 2, 0, 2, 3].map(|corner| SQUARE[corner]), &[]);
    assert_eq!(gltf.geometry().indices, [0, 1, 2, 0, 2, 3]);
    gltf.attribute("TEXCOORD_1", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0].map(|u| [u, 0.0]));
    assert_eq!(gltf.geometry().indices, [0, 1, 2, 3, 2, 4]);
}

#[test]
fn colours_gain_alpha_and_gaps_between_uv_sets_read_as_zero() {
    let mut gltf = Gltf::square();
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.accessor(&[255, 51, 0].repeat(4), 5121, "VEC3", 4).into();
    gltf.attribute("TEXCOORD_1", &[[0.25, 0.5]; 4]);
    let primitive = gltf.geometry();
    assert_eq!(primitive.colors, [[1.0, 0.2, 0.0, 1.0]; 4]);
    assert_eq!(primitive.uv_sets, [[[0.0; 2]; 4], [[0.25, 0.5]; 4]]);
    gltf.attribute("COLOR_0", &[[0.5, -1.0, 0.0, 0.25]; 4]);
    assert_eq!(gltf.geometry().colors, [[0.5, 0.0, 0.0, 0.25]; 4]);
}
