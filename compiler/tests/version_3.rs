//! A file that format version 3 wrote, with all that it added. Every later release must open it: never write it again.

use dapple_compiler::{Artifact, Lens, PreciseTransform};
use glam::{DAffine3, DQuat, DVec3};
use sha2::{Digest, Sha256};

const FILE: &[u8] = include_bytes!("data/version-3.dapple");

fn open() -> Artifact {
    Artifact::from_bytes("version-3.dapple", FILE).unwrap()
}

#[test]
fn it_keeps_its_identity_and_its_bytes() {
    assert_eq!(
        (FILE[8], &*open().identity().to_string()),
        (3, "4fe15c9b9ecb040f66a8288a5128390ff8e0c1a63088f7ac249eedbbff853b33")
    );
    assert!(Artifact::new((*open()).clone()).unwrap().to_bytes() == FILE);
}

#[test]
fn its_far_and_hidden_nodes_and_its_lenses_are_read() {
    let artifact = open();
    let (translation, scale) = (DVec3::new(4_300_200.3, 0.1, 0.0), DVec3::new(1.0, 1.0, 0.3));
    let parts = PreciseTransform::Parts { translation, rotation: DQuat::from_xyzw(0.6, 0.0, 0.0, 0.8), scale };
    let matrix = DAffine3::from_cols(DVec3::X * 0.1, DVec3::Y, DVec3::Z, DVec3::Y * 4_500_100.6);
    let nodes: Vec<_> = artifact.nodes.iter().map(|node| (node.precise_transform(), node.hidden)).collect();
    assert_eq!(nodes, [(parts, false), (PreciseTransform::Matrix(matrix), true)]);
    let lenses = [Lens::perspective(1.0, 0.5, None), Lens::orthographic(2.0, 0.0, 8.0)];
    assert_eq!(artifact.cameras, [lenses[0].with_aspect(Some(2.0)), lenses[1].with_aspect(Some(1.5))]);
}

#[test]
fn its_morphed_attributes_diffuse_transmission_and_deep_image_are_read() {
    let artifact = open();
    let it = artifact.primitives[0].attribute_morphs.as_ref().unwrap();
    assert_eq!([&it.colors, &it.target_colors], [&[[0.5, 0.25, 0.75, 1.0]; 3], &[[0.25, -0.25, 2.0, 0.0]; 3]]);
    assert_eq!([&it.uvs, &it.target_uvs], [&[[1.0, 2.0]; 3], &[[3.0, 4.0]; 3]]);
    let it = artifact.materials[0].layers;
    assert_eq!((it.diffuse_transmission, it.diffuse_transmission_color), (0.25, [1.0, 0.5, 0.125]));
    let maps = [it.diffuse_transmission_map, it.diffuse_transmission_color_map];
    assert_eq!(maps.map(|map| map.unwrap().transform[0][2]), [1.0, 2.0]);
    assert_eq!([&artifact.images[0].rgba, &artifact.images[0].low_bytes], [&[1, 3, 5, 7], &[2, 4, 6, 8]]);
}

#[test]
fn a_record_that_ends_with_defaults_is_no_encoding() {
    // The one image's record ends with its low bytes: a count, and four of them.
    let entry = (32..).step_by(24).find(|&at| FILE[at..].starts_with(b"IMAG")).unwrap();
    let long = |at: usize| u64::from_le_bytes(FILE[at..at + 8].try_into().unwrap()) as usize;
    let low_bytes = long(entry + 8) + long(entry + 16) - 12;
    // An empty list of them, in a record and a section that are four bytes shorter.
    let mut file = [&FILE[..low_bytes], &[0; 8], &FILE[low_bytes + 12..FILE.len() - 32]].concat();
    let later_offsets = (entry + 24..32 + 24 * long(24)).step_by(24).map(|entry| entry + 8);
    for at in later_offsets.chain([16, entry + 16, long(entry + 8)]) {
        file[at..at + 8].copy_from_slice(&(long(at) as u64 - 4).to_le_bytes());
    }
    file.extend(Sha256::digest(&file));
    let error = Artifact::from_bytes("", &file).unwrap_err();
    assert_eq!((error.place(), error.problem()), ("contents.images[0]", "it ends with fields that are all defaults"));
}
