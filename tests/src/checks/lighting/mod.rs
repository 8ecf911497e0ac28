//! The light that reaches a surface and the eye: punctual lights and the BRDF against their published formulas, an
//! environment and its ambient occlusion against integrals on the CPU, and fog and the sky against a ray cast.

pub mod environment;
pub mod fog_and_sky;
pub mod punctual_lights;
