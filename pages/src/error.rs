//! Why a report could not be written.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A failure to write a report. Each message names the file and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The folder, or one above it, is something else.
    #[error("cannot write into {}: it is not a folder; name a folder, or one that can be made", .0.display())]
    NotAFolder(PathBuf),
    /// A folder has the name of one of the report's files.
    #[error("cannot write {}: a folder has that name; move it, or choose another output folder", .0.display())]
    FolderInTheWay(PathBuf),
    /// A file's name is repeated, or is a path.
    #[error("cannot write {0:?}: give each file a name of its own, with no folder in it")]
    BadName(String),
    /// The system refused. Nothing has changed.
    #[error("cannot write {}: {source}; {}", .path.display(), remedy(.source))]
    #[non_exhaustive]
    Unwritable {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// Writing failed, and so did putting the earlier files back.
    #[error("{cause}. The earlier files could not all be put back; move them from {}", .kept_in.display())]
    #[non_exhaustive]
    NotRestored {
        /// The first failure.
        #[source]
        cause: Box<Error>,
        /// Where the earlier files are.
        kept_in: PathBuf,
    },
}

impl Error {
    /// The file or folder that could not be written.
    pub fn path(&self) -> &Path {
        match self {
            Self::NotAFolder(path) | Self::FolderInTheWay(path) | Self::Unwritable { path, .. } => path,
            Self::BadName(name) => name.as_ref(),
            Self::NotRestored { cause, .. } => cause.path(),
        }
    }

    pub(crate) fn unwritable(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Unwritable { path: path.into(), source }
    }
}

fn remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space, or choose another output folder",
        io::ErrorKind::PermissionDenied => "change its permissions, or choose another output folder",
        _ => "choose another output folder",
    }
}
