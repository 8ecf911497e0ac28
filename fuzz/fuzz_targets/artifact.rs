//! Any bytes are an artifact or a refusal, and an artifact saves as the bytes that it was loaded from.

#![no_main]

use dapple_compiler::{Artifact, NodeTransform};
use sha2::{Digest, Sha256};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Artifact::from_bytes("as given", bytes);
    let bytes = rehashed(bytes);
    let Ok(artifact) = Artifact::from_bytes("rehashed", &bytes) else { return };
    assert!(artifact.to_bytes() == bytes);
    for channel in artifact.animations.iter().flat_map(|clip| &clip.channels) {
        channel.apply(0.5, &mut NodeTransform::default());
    }
});

/// Corrects the length and the hash, so that an edit reaches the records and the validator.
fn rehashed(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes[..bytes.len().saturating_sub(32)].to_vec();
    if let Some(length) = file.get_mut(16..24) {
        length.copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    }
    file.extend(Sha256::digest(&file));
    file
}
