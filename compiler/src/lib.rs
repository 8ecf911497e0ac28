//! Turns glTF into the validated artifacts that Dapple draws.
//!
//! There are two halves, which share types and no logic:
//!
//! - The **importer** (feature `import`) is generous. It opens what people really export, repairs what has one
//!   sensible reading, and leaves a [`Warning`] for each kind of repair and each thing that is not drawn. What is
//!   broken is refused with an [`Error`] that names the file, the JSON path, the value and the remedy. Sizes are
//!   checked against [`limits`] before memory is taken, and the result is the same on any number of threads.
//! - The **validator**, [`Artifact::new`], is strict, and is the only way to make an [`Artifact`]. It checks every
//!   index, range and number that the renderer or a shader will trust, wherever the [`Contents`] came from.
//!
//! [`Artifact::to_bytes`] and [`Artifact::load`] save and open `.dapple` files, with or without the importer.
//!
//! Nothing here knows of Vulkan. A mesh made in memory needs no importer:
//!
//! ```
//! use dapple_compiler::{Artifact, Clusteriser, Contents, Material, Mesh, MeshPart, Node, Primitive};
//!
//! let mut triangle = Primitive::default();
//! triangle.positions = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! triangle.indices = vec![0, 1, 2];
//! triangle.build_clusters(Clusteriser::default())?;
//!
//! let (mut contents, mut mesh, mut node) = (Contents::default(), Mesh::default(), Node::default());
//! mesh.parts.push(MeshPart::default());
//! node.mesh = Some(0);
//! contents.primitives.push(triangle);
//! contents.materials.push(Material::default());
//! contents.meshes.push(mesh);
//! contents.nodes.push(node);
//! let artifact = Artifact::new(contents)?;
//! assert_eq!(artifact.primitives[0].clusters.len(), 1);
//! # Ok::<(), dapple_compiler::Error>(())
//! ```

mod artifact;
#[cfg(feature = "import")]
mod cache;
mod cluster;
mod error;
mod format;
#[cfg(feature = "import")]
mod import;
pub mod limits;
mod validate;

pub use artifact::*;
#[cfg(feature = "import")]
pub use cache::Cache;
pub use cluster::Clusteriser;
pub use error::{Error, ErrorKind};
pub use format::FORMAT_VERSION;
#[cfg(feature = "import")]
pub use import::{ImportOptions, Progress, Source, import, import_bytes, import_with_sources};

/// The crate's version, with a hash of its sources and its dependencies' versions: it changes whenever the
/// importer's output can. It is part of a cache's keys, and not of an artifact.
pub const COMPILER_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("DAPPLE_COMPILER_HASH"));
