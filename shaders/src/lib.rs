//! Dapple's GLSL, its compiled bundle and the structs it shares with Rust.

pub mod limits;
pub mod shared;
