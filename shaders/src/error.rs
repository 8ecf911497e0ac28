//! Why a bundle is refused.

use std::{io, path::PathBuf, sync::Arc};

/// Why a [`Bundle`](crate::Bundle) could not be made, or cannot replace the built-in one.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BundleError {
    /// A module's file could not be read.
    #[error("cannot read the shader module {}: {reason}", .path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        reason: Arc<io::Error>,
    },
    /// The bundle lacks a module.
    #[error("the shader bundle has no {module}")]
    Missing {
        /// The module's name.
        module: String,
    },
    /// No program has a module of this name.
    #[error("{module} is not one of Dapple's shader modules")]
    Unknown {
        /// The name that was given.
        module: String,
    },
    /// A module is not SPIR-V, or is damaged.
    #[error("{module} is not usable SPIR-V: {reason}")]
    Malformed {
        /// The module's name.
        module: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A module's interface is not the one that the renderer drives.
    #[error("{module} does not fit the renderer: {difference}")]
    Mismatch {
        /// The module's name.
        module: String,
        /// The first difference from the built-in module.
        difference: String,
    },
}
