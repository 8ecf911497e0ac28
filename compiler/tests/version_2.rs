//! A file that format version 2 wrote, with all that it added. Every later release must open it: never write it again.

use dapple_compiler::{Artifact, Property, Topology};
use glam::Affine3A;

const FILE: &[u8] = include_bytes!("data/version-2.dapple");

fn open() -> Artifact {
    Artifact::from_bytes("version-2.dapple", FILE).unwrap()
}

#[test]
fn it_keeps_its_identity_and_its_bytes() {
    assert_eq!(
        (FILE[8], &*open().identity().to_string()),
        (2, "853e407f2a18ab858f89f5b0b264276d15314c45834e935e8dbed389b35fde73")
    );
    assert!(Artifact::new((*open()).clone()).unwrap().to_bytes() == FILE);
}

#[test]
fn its_skin_and_morph_target_are_read() {
    let artifact = open();
    let (holder, joint) = (artifact.nodes.last().unwrap(), artifact.skins[0].joints[0]);
    assert_eq!((holder.skin, &holder.weights[..]), (Some(0), &[1.0][..]));
    assert_eq!((joint.node, joint.node_from_mesh), (Some(2), Affine3A::IDENTITY));
    let primitive = artifact.meshes[holder.mesh.unwrap() as usize].parts[0].primitive;
    let it = artifact.primitives[primitive as usize].deformation.as_ref().unwrap();
    assert_eq!(
        (it.positions[2], it.normals[2], it.tangents[2]),
        ([1.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0])
    );
    assert_eq!((&it.joints[..], &it.weights[..]), (&[0; 4][..], &[1.0; 4][..]));
    assert_eq!(it.target_positions, [[0.0; 3], [0.0; 3], [0.5; 3], [0.0; 3]]);
    let channel = &artifact.animations[1].channels[0];
    assert_eq!((channel.property, channel.values[1]), (Property::Weights { first: 0 }, [0.75, 0.0, 0.0, 0.0]));
}

#[test]
fn its_layers_variants_lines_and_blocks_are_read() {
    let artifact = open();
    assert_eq!(artifact.variants, ["plain", "fancy"]);
    let material = &artifact.materials[artifact.meshes[0].material(0, Some(1)) as usize];
    let it = material.layers;
    let numbers =
        [it.ior, it.specular, it.clearcoat, it.clearcoat_roughness, it.clearcoat_normal_scale, it.sheen_roughness];
    assert_eq!(numbers, [1.25, 0.5, 0.25, 0.75, -3.0, 0.125]);
    let numbers = [it.transmission, it.thickness, it.dispersion, it.iridescence, it.iridescence_ior, it.anisotropy];
    assert_eq!(numbers, [0.375, 4.0, 6.0, 0.625, 1.75, 0.875]);
    assert_eq!(
        [it.specular_color, it.sheen_color, it.attenuation_color],
        [[1.0, 2.0, 3.0], [0.0, 0.5, 1.0], [1.0, 0.5, 0.25]]
    );
    assert_eq!(
        (it.attenuation_distance, it.iridescence_thickness, it.anisotropy_rotation),
        (Some(5.0), [50.0, 700.0], -1.0)
    );
    assert!(material.maps().flatten().map(|map| map.transform[0][2] as u32).eq(1..=12));
    assert_eq!(artifact.images[1].bc7_levels.iter().map(Vec::len).collect::<Vec<_>>(), [64, 16]);
    assert_eq!(artifact.primitives.iter().filter(|it| it.topology == Topology::Lines).count(), 1);
}
