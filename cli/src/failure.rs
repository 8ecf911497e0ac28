//! Why a command failed, and the exit status that says so.

use std::{io, path::PathBuf, process::ExitCode};

use dapple::rhi;

use crate::child::Ending;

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
    #[error("{model}: cannot read the file: {source}; give the path of a .gltf, .glb or .dapple file")]
    Unreadable { model: String, source: io::Error },
    #[error("{model}: it was compiled {how}, which {flag} cannot change; compile its source with that flag")]
    AlreadyCompiled { model: String, how: String, flag: String },
    #[error("{model}: cannot run the compiler's process: {source}")]
    Child { model: String, source: io::Error },
    #[error("{model}: {ending}")]
    Unfinished { model: String, ending: Ending },
    /// The message of a failure in the compiler's process.
    #[error("{0}")]
    Relayed(String),
    #[error("cannot write {}: {problem}", .path.display())]
    Unwritable { path: PathBuf, problem: String },
    #[error("cannot write to standard output: {0}")]
    Print(io::Error),
    #[error("{0} is a software device, whose times say nothing of any GPU; pass --allow-software to time it anyway")]
    SoftwareDevice(String),
}

impl From<dapple::compiler::Error> for Failure {
    fn from(error: dapple::compiler::Error) -> Self {
        Self::Renderer(error.into())
    }
}

impl Failure {
    /// The flag that bears on a message from the library, which knows of none.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Renderer(error) | Self::Placing { source: error, .. } => match error {
                dapple::Error::Device(rhi::Error::OverBudget { by_driver: false, .. }) => " (see --budget)",
                dapple::Error::ShadowMemory { .. } => ", or raise any --budget",
                _ => "",
            },
            _ => "",
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Usage(_) => 2,
            Self::SoftwareDevice(_) => 3,
            Self::Renderer(dapple::Error::Device(error)) if error.is_no_device() => 3,
            _ => 1,
        })
    }
}
