//! What a view gives besides its colours: normals, object ids and picking against a ray cast, motion against
//! reprojection, compositions against their views, and the debug views against what is known of their scene.

pub mod compositions;
pub mod debug_views;
pub mod ids_and_normals;
pub mod upscaling;
