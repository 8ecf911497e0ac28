//! Why a command failed, and the exit status that says so.

use std::{io, path::PathBuf, process::ExitCode};

use dapple::rhi;
use dapple_acceptance::RunError;

use crate::{child::Ending, failure_report::FailureReport};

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
    #[error("--background env has no environment to show; add --env FILE or --env studio")]
    NoEnvironment,
    #[error("{model}: cannot read the file: {source}; give the path of a .gltf, .glb or .dapple file")]
    Unreadable { model: String, source: io::Error },
    #[error("{model}: it was compiled {how}, which {flag} cannot change; compile its source with that flag")]
    AlreadyCompiled { model: String, how: String, flag: String },
    #[error("{model}: cannot run the compiler's process: {source}")]
    Child { model: String, source: io::Error },
    #[error("{model}: {ending}")]
    Unfinished { model: String, ending: Ending },
    /// A failure in the compiler's process.
    #[error("{}", .0.message)]
    Relayed(Box<FailureReport>),
    #[error("cannot write {}: {problem}", .path.display())]
    Unwritable { path: PathBuf, problem: String },
    #[error("cannot write to standard output: {0}")]
    Print(io::Error),
    #[error("{0} is a software device, whose times say nothing of any GPU; pass --allow-software to time it anyway")]
    SoftwareDevice(String),
    #[error("cannot compare with {}: {problem}; give a file that `dapple bench --json` wrote for the same scenes", .path.display())]
    EarlierBench { path: PathBuf, problem: String },
    #[error("slower than {} beyond noise: {scenes}", .earlier.display())]
    Regression { earlier: PathBuf, scenes: String },
    #[error("this run is not comparable with {}: {differences}; repeat that run's flags on its device", .earlier.display())]
    NotComparable { earlier: PathBuf, differences: String },
    #[error("the soak failed: {0}")]
    Soak(String),
    #[error(transparent)]
    Acceptance(#[from] RunError),
    #[error("{}: {source}; give a folder of every .spv module of this release of Dapple", .folder.display())]
    Bundle { folder: PathBuf, source: dapple::BundleError },
    #[error("the acceptance run failed; the evidence is in {}", .0.display())]
    Rejected(PathBuf),
    #[error("{0} is a software device, whose pictures say nothing of any GPU; pass --allow-software to draw on it")]
    SoftwareAtlas(String),
    #[error(transparent)]
    Atlas(dapple_atlas::Error),
    #[error("{failures}. See {}, and run dapple accept to check this device", .page.display())]
    AtlasChecks { failures: String, page: PathBuf },
    #[error("cannot open a window: {0}. Run it in a desktop session, or draw into a file with dapple render")]
    NoDisplay(String),
    #[error("{}: {problem}", .folder.display())]
    ShaderSources { folder: PathBuf, problem: String },
    #[error(transparent)]
    Folder(#[from] dapple_pages::Error),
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
                dapple::Error::Model(_) | dapple::Error::EnvironmentOverBudget { .. } if error.is_out_of_memory() => {
                    " (see --budget)"
                }
                _ => "",
            },
            Self::Acceptance(RunError::SoftwareDevice(_)) => "; pass --allow-software to check it anyway",
            Self::Acceptance(RunError::NoMatch(_)) => "; `dapple accept --list` names them",
            _ => "",
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Usage(_) => 2,
            Self::SoftwareDevice(_) | Self::SoftwareAtlas(_) | Self::NoDisplay(_) => 3,
            Self::Renderer(dapple::Error::Device(error)) if error.is_no_device() => 3,
            Self::Acceptance(RunError::NoMatch(_) | RunError::EmptyShard { .. }) => 2,
            Self::Acceptance(RunError::SoftwareDevice(_)) => 3,
            Self::Acceptance(RunError::Renderer(dapple::Error::Device(error))) if error.is_no_device() => 3,
            _ => 1,
        })
    }
}
