//! Turns glTF into the validated artifacts that Dapple draws.
//!
//! There are two halves, which share types and no logic:
//!
//! - The **importer** (feature `import`) is generous. It opens what people really export, repairs what has one
//!   sensible reading, and leaves a [`Warning`] for each kind of repair and each thing that is not drawn. What is
//!   broken is refused with an [`Error`] that names the file, the JSON path, the value and the remedy. Sizes are
//!   checked against limits before memory is taken, and the result is the same on any number of threads.
//! - The **validator**, [`Artifact::new`], is strict, and is the only way to make an [`Artifact`]. It checks every
//!   index, range and number that the renderer or a shader will trust, wherever the [`Contents`] came from.
//!
//! [`Artifact::to_bytes`] and [`Artifact::load`] save and open `.dapple` files, with or without the importer.
//! `compile` writes one in pages, which [`Artifact::open`] leaves on disk until they are needed.
//!
//! Nothing here knows of Vulkan. A mesh made in memory needs no importer; see [`MeshData`] and [`ModelBuilder`]:
//!
//! ```
//! use dapple_compiler::{Material, MeshData};
//!
//! let artifact = MeshData::sphere(0.5, 32).into_model(Material::matte([0.8, 0.2, 0.1]))?;
//! assert_eq!(artifact.primitives.len(), 1);
//! # Ok::<(), dapple_compiler::Error>(())
//! ```

mod artifact;
#[doc(hidden)]
pub mod blocks;
#[cfg(feature = "import")]
mod cache;
mod cluster;
#[cfg(feature = "meshopt")]
mod detail;
mod distinct;
mod error;
mod format;
mod geometry_pages;
#[cfg(feature = "import")]
mod import;
#[doc(hidden)]
pub mod levels;
#[doc(hidden)]
pub mod limits;
mod paging;
mod procedural;
mod renumbering;
mod sphere;
mod surface;
mod validate;

pub use artifact::*;
#[cfg(feature = "import")]
pub use cache::Cache;
pub use cluster::Clusteriser;
pub use error::{Error, ErrorKind};
pub use format::FORMAT_VERSION;
#[cfg(feature = "import")]
pub use import::{ImportOptions, Progress, compile, compile_bytes, import, import_bytes};
pub use paging::{PageSource, PagingSummary};
pub use procedural::{MeshData, ModelBuilder};

/// What Dapple's own command needs from this crate. It is no part of the API, and may change in any release.
#[cfg(feature = "import")]
#[doc(hidden)]
pub mod internal {
    pub use crate::cache::{open_verified, with_write_lock};
    pub use crate::import::{compile_bytes_into, compile_into, named_files};
    pub use crate::paging::Draft;
}

/// The crate's version, with a hash of its sources and its dependencies' versions: it changes whenever the
/// importer's output can. It is part of a cache's keys, and not of an artifact.
pub const COMPILER_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("DAPPLE_COMPILER_HASH"));
