//! Why a command failed, and the exit status that says so.

use std::{io, path::PathBuf, process::ExitCode};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The command line is wrong whatever the files hold, in a way that no one flag shows.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Renderer(#[from] dapple::Error),
    #[error("{model}: {source}")]
    Placing { model: String, source: dapple::Error },
    #[error("{models}: there is no {wanted}; {remedy}")]
    NotInModel { models: String, wanted: String, remedy: String },
    #[error("cannot write {}: {problem}", .path.display())]
    Unwritable { path: PathBuf, problem: String },
    #[error("cannot write to standard output: {0}")]
    Print(io::Error),
    #[error("{0} is a software device, whose times say nothing of any GPU; pass --allow-software to time it anyway")]
    SoftwareDevice(String),
}

impl Failure {
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Usage(_) => 2,
            Self::SoftwareDevice(_) => 3,
            Self::Renderer(dapple::Error::Device(error)) if error.is_no_device() => 3,
            _ => 1,
        })
    }
}
