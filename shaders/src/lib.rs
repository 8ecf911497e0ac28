//! Dapple's GLSL, its compiled bundle and the structs it shares with Rust.
//!
//! Each struct and constant is declared once, in `shared` or `limits`; the GLSL that shaders include as
//! `shared.glsl` is generated from those declarations. The SPIR-V is committed and embedded, so building Dapple needs
//! no shader compiler. The `glsl` feature brings shaderc, and the `dapple-bundle` program that rebuilds the bundle.
//!
//! Apart from what `dapple` re-exports, this crate is private: its layouts change with the shaders, in any release.

mod bundle;
mod check;
#[cfg(feature = "glsl")]
pub mod compile;
mod declare;
mod error;
mod interface;
#[doc(hidden)]
pub mod limits;
mod material;
#[cfg(feature = "glsl")]
mod mend;
pub mod moltenvk;
mod parse;
#[cfg(feature = "glsl")]
mod recompile;
#[doc(hidden)]
pub mod shared;
#[doc(hidden)]
pub mod sources;

pub use bundle::{Bundle, Program, Variant};
#[doc(hidden)]
pub use declare::{Field, Layout, Mut, Ref};
pub use error::BundleError;
pub use material::{Hooks, MaterialError, MaterialShader, Parameter, ParameterKind};
