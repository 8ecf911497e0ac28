//! Logical bytes, counted by hand.

use dapple_compiler::{Artifact, Contents, ImportOptions, Profile, import_bytes};
use serde_json::json;

use crate::builder::{Gltf, png, texel};

fn size(artifact: &Artifact) -> (u64, u32, u32) {
    let size = artifact.logical_size();
    (size.bytes, size.buffers, size.textures)
}

#[test]
fn the_panels_have_their_pinned_sizes_under_any_profile_and_after_saving() {
    for (name, bounded, expected) in
        [("surface-panel", Profile::GlbSurface1, (276, 4, 3)), ("masked-panel", Profile::GlbMasked1, (424, 7, 2))]
    {
        for profile in [Profile::Gltf1, bounded] {
            let glb = dapple_fixtures::find(name).unwrap().glb();
            let artifact = import_bytes(name, &glb, &ImportOptions::default().with_profile(profile)).unwrap();
            let loaded = Artifact::from_bytes(name, &artifact.to_bytes()).unwrap();
            assert_eq!((size(&artifact), size(&loaded), loaded.profile), (expected, expected, profile));
        }
    }
}

/// Four vertices, six indices and the white fallback.
const SQUARE_BYTES: u64 = 128 + 24 + 4;

#[test]
fn each_distinct_image_counts_with_its_mips_used_or_not() {
    let mut gltf = Gltf::textured(&texel([1; 4]));
    gltf.texture(&texel([1; 4]));
    gltf.texture(b"not an image");
    gltf.texture(&png(5, png::ColorType::Grayscale, png::BitDepth::Eight, &[0; 5], |_| {}));
    assert_eq!(size(&gltf.import()), (SQUARE_BYTES + 4 + 4 * (5 + 2 + 1), 2, 3));
}

#[test]
fn further_attributes_count_at_their_stored_size() {
    let mut gltf = Gltf::square();
    gltf.attribute("TEXCOORD_1", &[[0.0; 2]; 4]);
    gltf.attribute("COLOR_0", &[[1.0; 3]; 4]);
    assert_eq!(size(&gltf.import()), (SQUARE_BYTES + 4 * 8 + 4 * 16, 2, 1));
}

#[test]
fn equal_images_and_materials_count_once_even_if_stored_twice() {
    let mut gltf = Gltf::textured(&texel([1; 4]));
    gltf.material(json!({"alphaMode": "MASK", "occlusionTexture": {"index": 0}}));
    let mut contents = Contents::clone(&gltf.import());
    contents.images.push(contents.images[0].clone());
    contents.materials.push(contents.materials[0].clone());
    contents.materials[1].name = "twin".to_owned();
    contents.materials[1].occlusion_map.as_mut().unwrap().image = 1;
    assert_eq!(size(&Artifact::new(contents.clone()).unwrap()), (SQUARE_BYTES + 4 + 32, 4, 2));
    contents.materials[1].metallic = 0.0;
    assert_eq!(size(&Artifact::new(contents).unwrap()), (SQUARE_BYTES + 4 + 64, 6, 2));
}
