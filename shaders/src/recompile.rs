//! A bundle from edited GLSL.

use std::path::Path;

use crate::{Bundle, BundleError, bundle::BundleModules, compile::compile_program, program::every_module, sources};

const FINGERPRINTS: &str = include_str!("../spirv/fingerprints.txt");

impl Bundle {
    /// Compiles a copy of this crate's `glsl` folder. A module whose text is unchanged is the built-in one, so an edit
    /// costs only the modules that it reaches. It does not [check](Self::check) them.
    pub fn compile(folder: impl AsRef<Path>) -> Result<Bundle, BundleError> {
        every_module().try_fold(Self::built_in(), |bundle, (program, variant)| {
            let name = program.module_name(variant);
            let failed = |messages: String| BundleError::Compile { module: name.clone(), messages };
            let text = sources::assemble(folder.as_ref(), program, variant).map_err(|it| failed(it.to_string()))?;
            let built_in = bytemuck::cast_slice(bundle.spirv(program, variant));
            if FINGERPRINTS.contains(sources::fingerprint(&name, &text, built_in).trim_end()) {
                return Ok(bundle);
            }
            let spirv = compile_program(program, &text).map_err(|it| failed(it.to_string().trim_end().into()))?;
            bundle.with_module(&name, spirv)
        })
    }
}
