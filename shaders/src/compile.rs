//! GLSL to SPIR-V, with shaderc.

use rspirv::binary::Assemble;
use shaderc::{CompileOptions, Compiler, EnvVersion, ShaderKind, SpirvVersion, TargetEnv};

use crate::{Program, mend, parse::parse};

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
    // From 1.4, glslang loads a struct with `OpCopyLogical`, which SPIRV-Cross translates without its pointers.
    options.set_target_spirv(SpirvVersion::V1_3);
    options.set_warnings_as_errors();
    let module = Compiler::new().and_then(|it| it.compile_into_spirv(&text, kind, &file_name, "main", Some(&options)));
    let mut module = parse(module.map_err(CompileError)?.as_binary())
        .map_err(|reason| CompileError(shaderc::Error::InternalError(reason)))?;
    mend::align_member_stores(&mut module);
    if text.contains("precise") {
        mend::decorate_fma(&mut module);
    }
    Ok(module.assemble())
}
