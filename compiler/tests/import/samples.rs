//! Other people's files, where a folder of them lies beside the workspace.

use std::io::Write;
use std::path::Path;

use dapple_compiler::{ImportOptions, import};

#[test]
fn every_public_sample_opens_with_nothing_left_out() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/samples");
    if !root.is_dir() {
        // Written directly, since the harness hides what a passing test prints.
        writeln!(std::io::stderr(), "skipped the public samples: there is no {}", root.display()).unwrap();
        return;
    }
    let (mut pending, mut opened) = (vec![root], 0);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb") {
            let artifact = import(&path, &ImportOptions::default()).unwrap();
            let is_whole = !artifact.warnings.iter().any(|warning| warning.message.contains("not supported"));
            assert!(is_whole && !artifact.primitives.is_empty(), "{}: {:?}", path.display(), artifact.warnings);
            opened += 1;
        }
    }
    assert!(opened > 0);
}
