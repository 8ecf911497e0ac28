//! Dapple's GLSL, its compiled bundle and the structs it shares with Rust.
//!
//! Each folder under `glsl/` holds one feature's shaders, and an `interface.rs` that declares their programs, push
//! constants and constants, once for both languages. Rust finds them in `Program`, `shared` and `limits`, and shaders
//! in `FOLDER/interface.glsl`, which is generated.
//!
//! The SPIR-V is committed and embedded, so building Dapple needs no shader compiler. The `glsl` feature brings
//! shaderc, and the `dapple-bundle` program that rebuilds the bundle.
//!
//! Apart from what `dapple` re-exports, this crate is private: its layouts change with the shaders, in any release.

mod bundle;
mod check;
#[cfg(feature = "glsl")]
pub mod compile;
mod declare;
mod error;
mod folders;
mod interface;
mod material;
#[cfg(feature = "glsl")]
mod mend;
pub mod moltenvk;
mod parse;
mod program;
#[cfg(feature = "glsl")]
mod recompile;
#[doc(hidden)]
pub mod sources;
mod specialise;

pub use bundle::Bundle;
#[doc(hidden)]
pub use declare::{Field, Layout, Mut, Ref};
pub use error::BundleError;
#[doc(hidden)]
pub use folders::{limits, shared};
pub use material::{Hooks, MaterialError, MaterialShader, Parameter, ParameterKind};
#[doc(hidden)]
pub use program::{Attachments, Program, SetKind, Stage, Variant};
#[doc(hidden)]
pub use specialise::{has_constant, specialised};

/// What only Dapple's own checks use. `dapple` does not re-export it.
#[doc(hidden)]
pub mod internal {
    pub use crate::bundle::BundleModules;
    #[cfg(feature = "glsl")]
    pub use crate::material::is_compiled_from;
}
