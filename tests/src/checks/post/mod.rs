//! From shaded samples to the finished picture. Supersampling is compared with exact areas, TAA with many samples of
//! one moment, and auto exposure and the effects with the same sums on the CPU.

pub mod auto_exposure;
pub mod effects;
pub mod motion_vectors;
pub mod supersampling;
pub mod taa;
