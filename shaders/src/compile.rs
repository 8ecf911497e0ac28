//! GLSL to SPIR-V, with shaderc.

use shaderc::{CompileOptions, Compiler, EnvVersion, ShaderKind, SpirvVersion, TargetEnv};

use crate::Program;

/// The compiler's messages, each with its file and line.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct CompileError(shaderc::Error);

/// Compiles the text from [`crate::sources::assemble`].
///
/// The module is not optimised: drivers do that, and names stay in it for debuggers and the layout test.
#[doc(hidden)]
pub fn compile(program: Program, text: &str) -> Result<Vec<u8>, CompileError> {
    let words = compile_program(program, text)?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub(crate) fn compile_program(program: Program, text: &str) -> Result<Vec<u32>, CompileError> {
    compile_glsl(program.source(), text)
}

/// Compiles a shader for Vulkan. Its stage is that of the file's extension: `.vert`, `.frag`, or otherwise compute.
pub fn compile_glsl(file_name: &str, text: &str) -> Result<Vec<u32>, CompileError> {
    let kind = match file_name.rsplit('.').next() {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        _ => ShaderKind::Compute,
    };
    // shaderc panics on these.
    let (file_name, text) = (file_name.replace('\0', "?"), text.replace('\0', "?"));
    let mut options = CompileOptions::new().map_err(CompileError)?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_target_spirv(SpirvVersion::V1_5);
    options.set_warnings_as_errors();
    let module = Compiler::new().and_then(|it| it.compile_into_spirv(&text, kind, &file_name, "main", Some(&options)));
    Ok(module.map_err(CompileError)?.as_binary().to_vec())
}
