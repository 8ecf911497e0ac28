//! Compiles a custom material, so that a program without a shader compiler can load it.

use std::{
    error::Error,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use dapple_shaders::MaterialShader;

const USAGE: &str = "usage: dapple-material MATERIAL.glsl OUT.dmat";

fn compile(source: PathBuf, out: PathBuf) -> Result<(), Box<dyn Error>> {
    let shader = MaterialShader::load(source)?;
    let bytes = shader.to_bytes();
    // An untouched file does not make a build start again.
    if fs::read(&out).ok().as_ref() != Some(&bytes) {
        write_atomically(&out, &bytes).map_err(|error| format!("cannot write {}: {error}", out.display()))?;
    }
    Ok(())
}

fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // `make_in` gives the permissions of any new file.
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

fn main() -> ExitCode {
    let Ok([source, out]) =
        <[PathBuf; 2]>::try_from(std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>())
    else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    if out.extension().is_none_or(|extension| extension != "dmat") {
        eprintln!("{} must end in .dmat\n{USAGE}", out.display());
        return ExitCode::from(2);
    }
    compile(source, out).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
