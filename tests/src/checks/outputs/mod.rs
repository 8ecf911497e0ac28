//! What a view gives besides its colours: normals, object ids and picking against a ray cast, and the debug views
//! against what is known of their scene.

pub mod debug_views;
pub mod ids_and_normals;
