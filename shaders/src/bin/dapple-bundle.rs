//! Rebuilds `spirv/` from `glsl/`. Run it through `ci/shaders`.

use std::{error::Error, fs, path::Path, process::ExitCode};

use dapple_shaders::{Program, compile::compile, sources};

fn rebuild(root: &Path) -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    let mut fingerprints = String::new();
    let mut table = String::from("// Written by dapple-bundle.\n&[\n");
    for program in Program::all() {
        for variant in program.variants() {
            let name = program.module_name(variant);
            let text = sources::assemble(&root.join("glsl"), program, variant)?;
            let spirv = compile(program, &text)?;
            fingerprints += &sources::fingerprint(&name, &text, &spirv);
            table += &format!("    (\"{name}\", include_bytes!(\"{name}\")),\n");
            files.push((name, spirv));
        }
    }
    files.push(("fingerprints.txt".into(), fingerprints.into()));
    files.push(("modules.rs".into(), (table + "]\n").into()));

    let folder = root.join("spirv");
    for (name, bytes) in &files {
        // An untouched file does not make cargo rebuild everything.
        if fs::read(folder.join(name)).ok().as_ref() != Some(bytes) {
            fs::write(folder.join(name), bytes)?;
        }
    }
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        if !files.iter().any(|(name, _)| entry.file_name() == name.as_str()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    match rebuild(Path::new(env!("CARGO_MANIFEST_DIR"))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
