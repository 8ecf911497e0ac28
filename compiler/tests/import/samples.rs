//! Other people's files, where a folder of them lies beside the workspace.

use std::io::Write;
use std::path::Path;

use dapple_compiler::{ErrorKind, ImportOptions, import};

#[test]
fn every_public_sample_opens_or_is_refused_for_a_required_extension() {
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
            match import(&path, &ImportOptions::default()) {
                Ok(artifact) => {
                    assert!(!artifact.primitives.is_empty() && artifact.warnings.len() < 10, "{}", path.display());
                    opened += 1;
                }
                Err(error) => assert!(
                    error.kind() == ErrorKind::Unsupported && error.place().starts_with("extensionsRequired"),
                    "{error}"
                ),
            }
        }
    }
    assert!(opened > 0);
}
