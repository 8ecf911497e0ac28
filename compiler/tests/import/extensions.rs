//! Material extensions, variants, lines and points.

use dapple_compiler::{Artifact, Layers, Topology};
use serde_json::json;

use crate::builder::{Gltf, SQUARE, texel, warnings};

#[test]
fn every_factor_and_map_of_every_layer_is_read() {
    let artifact = Gltf::extended().import();
    assert_eq!(warnings(&artifact), "");
    let (material, it) = (&artifact.materials[1], artifact.materials[1].layers);
    assert_eq!((it.ior, it.specular, it.specular_color, it.glossiness), (1.25, 0.5, [1.0, 2.0, 3.0], None));
    assert_eq!([it.clearcoat, it.clearcoat_roughness, it.clearcoat_normal_scale], [0.25, 0.75, -3.0]);
    assert_eq!((it.sheen_color, it.sheen_roughness), ([0.0, 0.5, 1.0], 0.125));
    assert_eq!([it.transmission, it.thickness, it.dispersion], [0.375, 4.0, 6.0]);
    assert_eq!((it.attenuation_color, it.attenuation_distance), ([1.0, 0.5, 0.25], Some(5.0)));
    assert_eq!((it.iridescence, it.iridescence_ior, it.iridescence_thickness), (0.625, 1.75, [50.0, 700.0]));
    assert_eq!([it.anisotropy, it.anisotropy_rotation], [0.875, -1.0]);
    assert!(material.maps().flatten().map(|map| map.transform[0][2] as u32).eq(1..=12));
}

#[test]
fn diffuse_transmission_is_read_with_its_volume_and_outlives_the_file_format() {
    let map = |number: u32| json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [number, 0]}}});
    let leaf = json!({"extensions": {
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25, "diffuseTransmissionTexture": map(1),
            "diffuseTransmissionColorFactor": [0.5, 1, 0], "diffuseTransmissionColorTexture": map(2)},
        "KHR_materials_volume": {"thicknessFactor": 3}}});
    let gltf = Gltf::textured(&texel([0; 4])).with("/materials/0", leaf);
    let artifact = gltf.with("/extensionsRequired", json!(["KHR_materials_diffuse_transmission"])).import();
    assert_eq!((warnings(&artifact).as_str(), artifact.format_version()), ("", 3));
    let it = Artifact::from_bytes("leaf.dapple", &artifact.to_bytes()).unwrap().materials[0].layers;
    assert_eq!((it.diffuse_transmission, it.diffuse_transmission_color, it.thickness), (0.25, [0.5, 1.0, 0.0], 3.0));
    let maps = [it.diffuse_transmission_map, it.diffuse_transmission_color_map];
    assert_eq!(maps.map(|map| map.unwrap().transform[0][2]), [1.0, 2.0]);
}

#[test]
fn a_layer_without_strength_leaves_nothing_behind() {
    let map = json!({"index": 0});
    let idle = json!({"extensions": {
        "KHR_materials_ior": {}, "KHR_materials_specular": {},
        "KHR_materials_clearcoat": {"clearcoatRoughnessFactor": 1, "clearcoatTexture": map},
        "KHR_materials_sheen": {"sheenColorTexture": map}, "KHR_materials_anisotropy": {"anisotropyTexture": map},
        "KHR_materials_iridescence": {"iridescenceFactor": 0, "iridescenceTexture": map},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionColorFactor": [0, 1, 0], "diffuseTransmissionTexture": map},
        "KHR_materials_volume": {"thicknessFactor": 1}, "KHR_materials_transmission": {"transmissionTexture": map}}});
    assert_eq!(
        Gltf::textured(&texel([0; 4])).with("/materials/0", idle).import().materials[0].layers,
        Layers::default()
    );
}

#[test]
fn a_variant_swaps_only_the_materials_that_it_names() {
    let artifact = Gltf::extended().import();
    assert_eq!(artifact.variants, ["plain", "fancy"]);
    assert_eq!([None, Some(0), Some(1)].map(|variant| artifact.meshes[0].material(0, variant)), [0, 0, 1]);
    let mapping = "/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0";
    for (field, value) in [("material", json!(9)), ("variants", json!([2]))] {
        let error = Gltf::extended().with(&format!("{mapping}/{field}"), value).try_import().unwrap_err();
        assert!(error.place().ends_with(&format!("mappings[0].{field}")), "{error}");
    }
}

#[test]
fn points_lines_loops_and_strips_join_the_right_vertices() {
    let cases: [(_, _, &[[usize; 2]]); 4] = [
        (0, Topology::Points, &[[0, 0], [1, 1], [2, 2], [3, 3]]),
        (1, Topology::Lines, &[[0, 1], [2, 3]]),
        (2, Topology::Lines, &[[0, 1], [1, 2], [2, 3], [3, 0]]),
        (3, Topology::Lines, &[[0, 1], [1, 2], [2, 3]]),
    ];
    for (mode, topology, ends) in cases {
        let it = Gltf::mesh(&SQUARE, &[]).with("/meshes/0/primitives/0/mode", json!(mode)).geometry();
        let found: Vec<_> = it.indices.iter().map(|&index| it.positions[index as usize]).collect();
        let expected: Vec<_> = ends.iter().flat_map(|&[a, b]| [SQUARE[a], SQUARE[b], SQUARE[b]]).collect();
        assert_eq!((it.topology, found), (topology, expected));
    }
}

#[test]
fn each_way_of_writing_an_endless_distance_absorbs_nothing() {
    for distance in [0.0, 1e308] {
        let place = "/materials/1/extensions/KHR_materials_volume/attenuationDistance";
        assert_eq!(
            Gltf::extended().with(place, json!(distance)).import().materials[1].layers.attenuation_distance,
            None
        );
    }
}
