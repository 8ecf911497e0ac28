//! Work on a primitive's vertices that is the same whether it came from a file or from memory.

pub mod frames;
pub mod splits;
mod tangents;
mod unwelding;
#[cfg(feature = "import")]
pub mod welding;
