//! Why a check could not reach a verdict, or a run could not begin.

use std::path::PathBuf;

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A check did not run to its end. That is never a pass.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no device or layer, validation spoke, or the renderer refused something that it should draw.
    #[error(transparent)]
    Renderer(#[from] dapple::Error),
    /// A check's own scene was refused.
    #[error(transparent)]
    Import(#[from] dapple::compiler::Error),
    /// A scene lacks the named thing, which the check needs.
    #[error("the scene has no {0}")]
    Missing(&'static str),
    /// The renderer did something that leaves the check no way to go on.
    #[error("{0}")]
    Wrong(&'static str),
    /// A check's child process could not be started.
    #[error("cannot start a child process: {0}")]
    Child(std::io::Error),
    /// A picture could not be encoded.
    #[error(transparent)]
    Png(#[from] image::ImageError),
}

impl Error {
    pub(crate) fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Renderer(dapple::Error::Device(error)) if error.is_out_of_memory())
    }
}

/// A run was refused before any check was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The device cannot be opened as asked, or the shaders do not fit the renderer.
    #[error(transparent)]
    Renderer(#[from] dapple::Error),
    /// The device of this name is a software one, and those are not allowed.
    #[error("{0} is a software device, which says nothing of any GPU")]
    SoftwareDevice(String),
    /// This filter is in no check's name.
    #[error("no check has {0:?} in its name")]
    NoMatch(String),
    /// There are more shards than checks.
    #[error("shard {shard} has no checks, since there are only {checks} to share; use fewer shards")]
    #[non_exhaustive]
    EmptyShard {
        /// The shard that was asked for.
        shard: crate::Shard,
        /// How many checks the filters chose.
        checks: usize,
    },
    /// This text names no shard.
    #[error("expected I/N, with I from 1 to N, as in 2/4; found {0:?}")]
    BadShard(String),
    /// An earlier report cannot be used.
    #[error("cannot compare with {}: {problem}; give the report.json of an earlier run", .path.display())]
    #[non_exhaustive]
    BadReport {
        /// Its file.
        path: PathBuf,
        /// What is wrong, and where.
        problem: String,
    },
    /// Workers are this same program, which would not know that it is one.
    #[error("this program must call dapple_acceptance::run_if_child first in main")]
    NoWorkers,
}
