//! Gathers a shader's text, so that compiling it and checking that the bundle is fresh see the same thing.

use std::{fs, io, path::Path};

use crate::{Program, Variant, folders::generated_glsl};

/// The whole text of one module: its variant's definitions, then its source from `folder` with each include expanded
/// once. `#line` directives keep the compiler's messages pointing at the right file.
pub fn assemble(folder: &Path, program: Program, variant: Variant) -> io::Result<String> {
    assemble_from(&|file| fs::read_to_string(folder.join(file)), program, variant, "")
}

/// The same from the sources that are embedded in this crate, with further definitions first.
#[cfg(feature = "glsl")]
pub(crate) fn assemble_built_in(program: Program, variant: Variant, defines: &str) -> io::Result<String> {
    static GLSL: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/glsl");
    let read = |file: &str| GLSL.get_file(file).and_then(|it| it.contents_utf8()).ok_or(io::ErrorKind::NotFound);
    assemble_from(&|file| Ok(read(file)?.to_owned()), program, variant, defines)
}

/// Gives the text of a file.
pub type Reader<'a> = &'a dyn Fn(&str) -> io::Result<String>;

/// The same from whatever `read` gives for each path under `glsl/`.
pub fn assemble_from(read: Reader, program: Program, variant: Variant, defines: &str) -> io::Result<String> {
    let mut text = format!(
        "#version 460\n#extension GL_GOOGLE_cpp_style_line_directive : require\n\
         #define INT64_ATOMICS {}\n#define DESCRIPTOR_INDEXING {}\n{defines}",
        u8::from(variant.int64_atomics),
        u8::from(variant.descriptor_indexing),
    );
    expand(read, program.source(), &mut Vec::new(), &mut text)?;
    Ok(text)
}

fn expand(read: Reader, file: &str, seen: &mut Vec<String>, text: &mut String) -> io::Result<()> {
    if seen.iter().any(|name| name == file) {
        return Ok(());
    }
    seen.push(file.into());
    let source = match generated_glsl(file) {
        Some(generated) => generated,
        None => read(file).map_err(|e| io::Error::new(e.kind(), format!("{file}: {e}")))?,
    };
    text.push_str(&format!("#line 1 \"{file}\"\n"));
    for (index, line) in source.lines().enumerate() {
        if let Some(name) = line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix('"')) {
            expand(read, name, seen, text)?;
            text.push_str(&format!("#line {} \"{file}\"\n", index + 2));
        } else if !line.starts_with("#version") {
            text.push_str(line);
            text.push('\n');
        } else {
            text.push('\n');
        }
    }
    Ok(())
}

/// The line of `spirv/fingerprints.txt` that ties a module to the text it was compiled from.
pub fn fingerprint(module_name: &str, text: &str, spirv: &[u8]) -> String {
    use sha2::{Digest, Sha256};
    let digest = Sha256::new().chain_update(text).chain_update(spirv).finalize();
    format!("{} {module_name}\n", digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}
