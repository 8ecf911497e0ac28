//! What `--shaders` names.

use std::{
    fs,
    path::{Path, PathBuf},
};

use dapple::Bundle;

use crate::{
    failure::{Failure, Result},
    output::has_extension,
};

const GLSL: [&str; 4] = ["comp", "vert", "frag", "glsl"];

/// Every shader in the folder and in the folders directly under it, in order. An editor's own files are not among them.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries(folder).collect();
    files.extend(entries(folder).flat_map(|inner| entries(&inner)).filter(|file| is_glsl(file)));
    files.retain(|file| is_glsl(file) || has_extension(file, "spv"));
    files.sort();
    files
}

fn is_glsl(file: &Path) -> bool {
    GLSL.iter().any(|extension| has_extension(file, extension))
}

pub fn load(folder: &Path) -> Result<Bundle> {
    let files = files(folder);
    if !files.is_empty() && files.iter().all(|file| is_glsl(file)) {
        return compile(folder).map_err(|problem| Failure::ShaderSources { folder: folder.into(), problem });
    }
    crate::commands::accept::load_bundle(folder.into())
}

#[cfg(feature = "glsl")]
fn compile(folder: &Path) -> Result<Bundle, String> {
    Bundle::compile(folder).and_then(|bundle| bundle.check().map(|()| bundle)).map_err(|error| error.to_string())
}

#[cfg(not(feature = "glsl"))]
fn compile(_: &Path) -> Result<Bundle, String> {
    Err("it holds GLSL, and this dapple has no compiler; install it with --features glsl, or give .spv files".into())
}
