//! What is drawn over the opaque picture. Blended surfaces are compared with each pixel sorted on the CPU, glass with
//! the laws of refraction and absorption, and a material that samples a capture with the picture that was captured.

pub mod capture;
pub mod oit_and_glass;
