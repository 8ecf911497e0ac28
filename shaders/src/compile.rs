//! GLSL to SPIR-V, with shaderc.

use rspirv::{
    binary::Assemble,
    dr::{Instruction, Operand},
    spirv::{Decoration, GlslStd450Op, Op},
};
use shaderc::{CompileOptions, Compiler, EnvVersion, ShaderKind, SpirvVersion, TargetEnv};

use crate::{Program, parse::parse};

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
    let spirv = module.map_err(CompileError)?.as_binary().to_vec();
    if text.contains("precise") { with_precise_fma(&spirv) } else { Ok(spirv) }
}

/// glslang leaves `NoContraction` off a `precise` `fma`, so Mesa may split it in one shader and fuse it in another.
/// The module does not say which ones were `precise`, so all get it.
fn with_precise_fma(spirv: &[u32]) -> Result<Vec<u32>, CompileError> {
    let mut module = parse(spirv).map_err(|reason| CompileError(shaderc::Error::InternalError(reason)))?;
    let is_glsl = |import: &&Instruction| import.operands == [Operand::from("GLSL.std.450")];
    let glsl = module.ext_inst_imports.iter().find(is_glsl).and_then(|import| import.result_id);
    let fma = [Operand::IdRef(glsl.unwrap_or(0)), Operand::LiteralExtInstInteger(GlslStd450Op::Fma as u32)];
    for instruction in module.functions.iter().flat_map(|function| function.all_inst_iter()) {
        if let Some(id) = instruction.result_id.filter(|_| instruction.operands.starts_with(&fma)) {
            let operands = vec![Operand::IdRef(id), Operand::Decoration(Decoration::NoContraction)];
            let decoration = Instruction::new(Op::Decorate, None, None, operands);
            if !module.annotations.contains(&decoration) {
                module.annotations.push(decoration);
            }
        }
    }
    Ok(module.assemble())
}
