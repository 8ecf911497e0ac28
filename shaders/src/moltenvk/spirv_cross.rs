//! SPIR-V to Metal, with the options that MoltenVK 1.4.1 gives SPIRV-Cross on an M1 under macOS 13.
//!
//! One is left out: MoltenVK pads argument buffers to their set layouts, which a module alone does not tell.

use super::Error;

const SUBGROUP_SIZE: u32 = 32;

#[cfg(feature = "spirv-cross")]
pub(super) fn to_metal(spirv: &[u32]) -> Result<String, Error> {
    use spirv_cross2::{
        Compiler, Module,
        compile::msl::{ArgumentBuffersTier, CompilerOptions, MslVersion},
        targets::Msl,
    };

    let mut options = CompilerOptions::default();
    options.version = MslVersion::new(3, 0, 0);
    options.argument_buffers = true;
    options.argument_buffers_tier = ArgumentBuffersTier::Tier2;
    options.texture_buffer_native = true;
    options.pad_fragment_output_components = true;
    options.check_discarded_frag_stores = true;
    options.fixed_subgroup_size = SUBGROUP_SIZE;
    options.common.flip_vertex_y = true;
    let metal = Compiler::<Msl>::new(Module::from_words(spirv)).and_then(|compiler| compiler.compile(&options));
    metal.map(|metal| metal.to_string()).map_err(|error| Error::Untranslatable(error.to_string()))
}

#[cfg(not(feature = "spirv-cross"))]
pub(super) fn to_metal(spirv: &[u32]) -> Result<String, Error> {
    use std::{
        io::Write,
        process::{Command, Stdio},
    };

    let failed = |error: std::io::Error| Error::NoTranslator(error.to_string());
    let mut command = Command::new("spirv-cross");
    command.args(["-", "--msl", "--msl-version", "30000", "--msl-argument-buffers", "--msl-argument-buffer-tier", "1"]);
    command.args(["--msl-texture-buffer-native", "--msl-pad-fragment-output", "--msl-check-discarded-frag-stores"]);
    command.args(["--msl-fixed-subgroup-size", &SUBGROUP_SIZE.to_string(), "--flip-vert-y"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    // It reads everything before it writes. If it stops early, its status says why.
    let _ = child.stdin.take().map(|mut input| input.write_all(bytemuck::cast_slice(spirv)));
    let output = child.wait_with_output().map_err(failed)?;
    if !output.status.success() || output.stdout.is_empty() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Untranslatable(format!("{} ({})", said.trim(), output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
