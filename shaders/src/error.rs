//! Why a bundle is refused.

use std::{io, path::PathBuf, sync::Arc};

/// Why a [`Bundle`](crate::Bundle) could not be made, or cannot replace the built-in one.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BundleError {
    /// A module's file could not be read.
    #[error("cannot read the shader module {}: {reason}", .path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        reason: Arc<io::Error>,
    },
    /// A module's GLSL could not be read or compiled.
    #[error("cannot compile {module}: {messages}")]
    #[non_exhaustive]
    Compile {
        /// The module's name.
        module: String,
        /// Each with its file and line.
        messages: String,
    },
    /// The bundle lacks a module.
    #[error("the shader bundle has no {module}")]
    #[non_exhaustive]
    Missing {
        /// The module's name.
        module: String,
    },
    /// A module is not SPIR-V, or is damaged.
    #[error("{module} is not usable SPIR-V: {reason}")]
    #[non_exhaustive]
    Malformed {
        /// The module's name.
        module: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A module's interface is not the one that the renderer drives.
    #[error("{module} does not fit the renderer: {difference}")]
    #[non_exhaustive]
    Mismatch {
        /// The module's name.
        module: String,
        /// The first difference from the built-in module.
        difference: String,
    },
}
