//! What a material does to a surface. Each mask, map, extension and custom shader is compared with the same look made
//! another way: a shape cut from geometry, tilted normals, plain factors, or the specification's formula.

pub mod alpha_masks;
pub mod custom_shaders;
pub mod diffuse_transmission;
pub mod edits;
pub mod extensions;
pub mod specular_antialiasing;
pub mod surface_maps;
