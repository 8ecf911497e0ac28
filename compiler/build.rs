//! Names this build of the importer, so that a cache never serves what another build made.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env::var_os("TARGET").hash(&mut hasher);
    // The decoders' versions and the size of a cluster shape the output too. The lock file that counts is the
    // final program's, which is usually above the build folder.
    let starts = ["OUT_DIR", "CARGO_MANIFEST_DIR"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let starts: Vec<_> = starts.collect();
    let mut locks = starts.iter().flat_map(|start| start.ancestors()).map(|folder| folder.join("Cargo.lock"));
    let lock = locks.find(|lock| lock.is_file());
    let inputs = ["src", "Cargo.toml", "../shaders/glsl/common/limits.rs", "../shaders/glsl/deform/interface.rs"]
        .map(PathBuf::from);
    for input in inputs.iter().chain(&lock).filter(|input| input.exists()) {
        println!("cargo::rerun-if-changed={}", input.display());
        hash(input, &mut hasher)?;
    }
    println!("cargo::rustc-env=DAPPLE_COMPILER_HASH={:016x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut children = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children.iter().try_for_each(|child| hash(child, hasher))
    } else {
        fs::read(path).map(|bytes| bytes.hash(hasher))
    }
}
