//! GLSL to SPIR-V, with shaderc.

use shaderc::{CompileOptions, Compiler, EnvVersion, ShaderKind, SpirvVersion, TargetEnv};

use crate::Program;

/// The compiler's messages, each with its file and line.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct CompileError(#[from] shaderc::Error);

/// Compiles the text from [`crate::sources::assemble`].
///
/// The module is not optimised: drivers do that, and names stay in it for debuggers and the layout test.
pub fn compile(program: Program, text: &str) -> Result<Vec<u8>, CompileError> {
    let kind = match program {
        Program::RasterVertex => ShaderKind::Vertex,
        Program::RasterFragment => ShaderKind::Fragment,
        _ => ShaderKind::Compute,
    };
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_target_spirv(SpirvVersion::V1_5);
    options.set_warnings_as_errors();
    let module = Compiler::new()?.compile_into_spirv(text, kind, program.source(), "main", Some(&options))?;
    Ok(module.as_binary_u8().to_vec())
}
