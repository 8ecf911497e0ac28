//! The structs and flags that Rust writes and shaders read.

mod finishing;
mod flags;
mod frame;
mod passes;
mod posing;
mod scene;

pub use finishing::*;
pub use flags::*;
pub use frame::*;
pub use passes::*;
pub use posing::*;
pub use scene::*;

use crate::{Layout, declare::address_types, limits};

/// Every shared struct, each after the ones it holds.
pub fn all_layouts() -> Vec<Layout> {
    [scene::layouts(), frame::layouts(), passes::layouts(), posing::layouts(), finishing::layouts()].concat()
}

/// The text of `shared.glsl`.
pub(crate) fn glsl() -> String {
    let extensions = ["buffer_reference", "scalar_block_layout", "shader_explicit_arithmetic_types_int64"]
        .map(|name| format!("#extension GL_EXT_{name} : require\n"));
    let constants = limits::CONSTANTS.iter().chain(flags::CONSTANTS);
    let constants = constants.map(|(name, value)| format!("const uint {name} = {value}u;\n"));
    let plain = [("uint", 4), ("float", 4), ("uvec2", 8), ("vec2", 8), ("uint64_t", 8), ("vec3", 12)];
    let plain = plain.into_iter().chain([("uvec4", 16), ("vec4", 16)]).map(|(name, size)| address_types(name, size));
    extensions.into_iter().chain(constants).chain(plain).chain(all_layouts().iter().map(Layout::to_glsl)).collect()
}

// Array lengths in the declarations, and the outputs of forward.frag, are written out.
const _: () = assert!(MAP_COUNT == 19 && crate::limits::BLENDED_CLIPS == 4 && crate::limits::SORTED_SURFACES == 4);
