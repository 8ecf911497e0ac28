//! Models made in code, with no importer: `mesh_data` holds and edits triangles, `generators` makes the usual shapes,
//! and `builder` turns them, with materials and images, into an artifact.

mod builder;
mod generators;
mod materials;
mod mesh_data;

pub use builder::ModelBuilder;
pub use mesh_data::MeshData;
