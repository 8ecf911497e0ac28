//! Models made in memory, with no importer.

mod builder;
mod generators;
mod materials;
mod mesh_data;

pub use builder::ModelBuilder;
pub use mesh_data::MeshData;
