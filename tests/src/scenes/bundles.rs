//! Shader bundles, made by patching the built-in one.

use dapple::Bundle;
use dapple_shaders::internal::BundleModules;

use crate::{Error, Result};

pub const TONEMAP: &str = "tonemap.comp.spv";
/// The first word of an `OpConstant` of 32 bits.
const CONSTANT: u32 = 4 << 16 | 43;

pub fn module(name: &str) -> Result<Vec<u32>> {
    Ok(Bundle::built_in().module(name).ok_or(Error::Missing("such shader"))?.to_vec())
}

pub fn with_module(bundle: Bundle, name: &str, spirv: Vec<u32>) -> Result<Bundle> {
    Ok(bundle.with_module(name, spirv).map_err(dapple::Error::from)?)
}

/// A valid bundle whose sRGB curve has another exponent.
pub fn darker() -> Result<Bundle> {
    let mut spirv = module(TONEMAP)?;
    let is_exponent = |words: &[u32]| words[0] == CONSTANT && (f32::from_bits(words[3]) - 1.0 / 2.4).abs() < 1e-6;
    let start = spirv.windows(4).position(is_exponent).ok_or(Error::Missing("sRGB exponent in its last shader"))?;
    spirv[start + 3] = 0.8f32.to_bits();
    with_module(Bundle::built_in(), TONEMAP, spirv)
}
