//! What the pictures should be, computed on the CPU from the specifications. None of it uses the renderer's code.

pub mod color;
pub mod effects;
pub mod layers;
pub mod lighting;
pub mod mips;
pub mod ray_cast;
pub mod reprojection;
