//! A compressed file gives what its plain twin does.

use dapple_compiler::{ErrorKind, Primitive};
use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute};
use serde_json::json;

use crate::builder::{Gltf, ktx2, texel};

/// A bumpy sheet whose coordinates are exact in few bits.
fn sheet() -> (Vec<[f32; 3]>, Vec<u32>) {
    let positions = (0..81u8).map(|it| [it % 9, it / 9, it % 7].map(f32::from)).collect();
    let corners = (0..72).filter(|corner| corner % 9 < 8);
    (positions, corners.flat_map(|corner| [0, 1, 9, 1, 10, 9].map(|offset| corner + offset)).collect())
}

/// Codecs may reorder triangles, and turn each round.
fn triangles(primitive: &Primitive) -> Vec<[[u32; 3]; 3]> {
    let triangle = |indices: &[u32; 3]| {
        let mut corners = indices.map(|index| primitive.positions[index as usize].map(f32::to_bits));
        let least = (0..3).min_by_key(|&corner| corners[corner]).unwrap();
        corners.rotate_left(least);
        corners
    };
    let mut triangles: Vec<_> = primitive.indices.as_chunks().0.iter().map(triangle).collect();
    triangles.sort();
    triangles
}

fn plain() -> Gltf {
    let (positions, indices) = sheet();
    Gltf::mesh(&positions, &indices)
}

/// A speed of 10 is sequential, and 0 is Edgebreaker.
fn draco_stream(positions: &[[f32; 3]], speed: i32) -> Vec<u8> {
    let ((_, indices), mut mesh, mut attribute) = (sheet(), Mesh::new(), PointAttribute::new());
    attribute.init(GeometryAttributeType::Position, 3, DataType::Float32, false, positions.len());
    attribute.buffer_mut().write(0, bytemuck::cast_slice(positions));
    mesh.add_attribute(attribute);
    mesh.set_num_faces(indices.len() / 3);
    mesh.set_faces_from_flat_indices(&indices);
    let (mut encoder, mut options, mut encoded) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    ["encoding_speed", "decoding_speed"].into_iter().for_each(|option| options.set_global_int(option, speed));
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut encoded).unwrap();
    encoded.data().to_vec()
}

pub fn draco(speed: i32) -> Gltf {
    let mut gltf =
        plain().with("/extensionsRequired", json!(["KHR_draco_mesh_compression"])).with("/bufferViews", json!([]));
    gltf.binary.clear();
    (0..2).for_each(|accessor| drop(gltf.json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView")));
    let view = gltf.view(&draco_stream(&sheet().0, speed));
    gltf.primitive()["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}});
    gltf
}

#[cfg(feature = "meshopt")]
pub fn meshopt(extension: &str, mode: &str) -> Gltf {
    let ((positions, indices), mut gltf) = (sheet(), plain().with("/extensionsRequired", json!([extension])));
    let filtered = meshopt::encode_filter_exp(&positions, 12, meshopt::EncodeExpMode::Separate);
    let encode_indices = if mode == "INDICES" { meshopt::encode_index_sequence } else { meshopt::encode_index_buffer };
    let streams = [
        (
            meshopt::encode_vertex_buffer(&filtered),
            json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "byteStride": 12, "count": 81}),
        ),
        (encode_indices(&indices, 81), json!({"mode": mode, "byteStride": 4, "count": indices.len()})),
    ];
    gltf.push("buffers", json!({"byteLength": gltf.binary.len(), "extensions": {extension: {"fallback": true}}}));
    gltf.binary.clear();
    for (view, (bytes, mut fields)) in streams.into_iter().enumerate() {
        let packed = gltf.view(&bytes.unwrap());
        fields.as_object_mut().unwrap().extend(gltf.json["bufferViews"][packed].as_object().unwrap().clone());
        gltf.json["bufferViews"][view]["buffer"] = 1.into();
        gltf.json["bufferViews"][view]["extensions"] = json!({extension: fields});
    }
    gltf
}

#[test]
fn draco_gives_the_same_triangles() {
    for speed in [0, 5, 10] {
        assert_eq!(triangles(&draco(speed).geometry()), triangles(&plain().geometry()));
    }
    let error = draco(0).with("/bufferViews/0/byteLength", json!(40)).try_import().unwrap_err();
    assert!(error.kind() == ErrorKind::Malformed && error.place().ends_with("KHR_draco_mesh_compression"), "{error}");
}

#[cfg(feature = "meshopt")]
#[test]
fn meshopt_gives_the_same_triangles_under_both_names() {
    for (extension, mode) in [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")] {
        assert_eq!(triangles(&meshopt(extension, mode).geometry()), triangles(&plain().geometry()));
        for (field, value) in [("byteLength", 20), ("byteStride", 6), ("count", 4_000_000)] {
            let place = format!("/bufferViews/0/extensions/{extension}/{field}");
            let error = meshopt(extension, mode).with(&place, json!(value)).try_import().unwrap_err();
            assert!(error.kind() == ErrorKind::Malformed && error.place().starts_with("bufferViews[0]"), "{error}");
        }
    }
}

/// The texture's plain source is a black texel.
pub fn with_alternative(extension: &str, image: &[u8]) -> Gltf {
    let mut gltf = Gltf::textured(&texel([0; 4]));
    let view = gltf.view(image);
    let source = gltf.push("images", json!({"bufferView": view}));
    gltf.with("/textures/0/extensions", json!({extension: {"source": source}}))
        .with("/extensionsUsed", json!([extension]))
}

pub fn webp(rgba: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut file);
    encoder.encode(rgba, rgba.len() as u32 / 4, 1, image::ExtendedColorType::Rgba8).unwrap();
    file
}

#[test]
fn webp_is_taken_over_its_fallback() {
    let artifact = with_alternative("EXT_texture_webp", &webp(&[1, 2, 3, 4, 5, 6, 7, 8])).import();
    assert_eq!((&artifact.images[0].rgba[..], artifact.warnings.len()), (&[1, 2, 3, 4, 5, 6, 7, 8][..], 0));
}

#[test]
fn basis_stays_in_blocks_if_it_has_levels() {
    let color = [200, 100, 50, 255];
    let artifact = with_alternative("KHR_texture_basisu", &ktx2(8, &[color; 4])).import();
    let lengths: Vec<_> = artifact.images[0].bc7_levels.iter().map(Vec::len).collect();
    assert_eq!((&lengths[..], artifact.images[0].rgba.len()), (&[64, 16, 16, 16][..], 0));
    let alone = with_alternative("KHR_texture_basisu", &ktx2(8, &[color])).import();
    assert_eq!((&alone.images[0].rgba, alone.images[0].bc7_levels.len()), (&color.repeat(64), 0));
}

#[test]
fn draco_primitives_that_share_accessors_keep_their_own_data() {
    let mut gltf = draco(0);
    let lifted: Vec<_> = sheet().0.iter().map(|&[x, y, z]| [x, y, z + 100.0]).collect();
    let mut other = gltf.primitive().clone();
    other["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = gltf.view(&draco_stream(&lifted, 10)).into();
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(other);
    let expected = [plain(), Gltf::mesh(&lifted, &sheet().1)].map(|it| triangles(&it.geometry()));
    assert_eq!(gltf.import().primitives.iter().map(triangles).collect::<Vec<_>>(), expected);
}

#[test]
fn a_level_that_claims_petabytes_is_refused() {
    let mut file = ktx2(8, &[[9; 4]; 2]);
    (file[44], file[102]) = (2, 4);
    let error = Gltf::textured(&file).try_import().unwrap_err();
    assert!(error.problem().contains("level 0 claims"), "{error}");
}
