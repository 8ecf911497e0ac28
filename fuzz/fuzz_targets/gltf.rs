//! Any bytes are a model or a refusal under every profile, and a model survives being saved.

#![no_main]

use dapple_compiler::{Artifact, ErrorKind, ImportOptions, Profile, import_bytes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = with_glb_length(bytes);
    for &profile in Profile::ALL {
        match import_bytes("fuzz", &bytes, &ImportOptions::default().with_profile(profile)) {
            Ok(artifact) => {
                let loaded = Artifact::from_bytes("saved", &artifact.to_bytes()).unwrap();
                assert_eq!(loaded.logical_size(), artifact.logical_size());
            }
            // What is broken under the default profile is broken under all.
            Err(error) if profile == Profile::Gltf1 && error.kind() != ErrorKind::Invalid => return,
            // The importer leaves nothing for the validator to find.
            Err(error) => assert!(error.kind() != ErrorKind::Invalid, "{error}"),
        }
    }
});

/// Corrects the lengths of a two-chunk GLB, so that an edit that changes the JSON's length reaches the parser.
fn with_glb_length(bytes: &[u8]) -> Vec<u8> {
    let mut glb = bytes.to_vec();
    let binary_tag = bytes.windows(4).position(|tag| tag == b"BIN\0").filter(|&at| at >= 24);
    if let Some(at) = binary_tag.filter(|_| bytes.starts_with(b"glTF")) {
        glb[8..12].copy_from_slice(&(bytes.len() as u32).to_le_bytes());
        glb[12..16].copy_from_slice(&(at as u32 - 24).to_le_bytes());
    }
    glb
}
