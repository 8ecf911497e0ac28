//! What can go wrong.

use std::path::PathBuf;

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A call failed. The scene is as it was before the call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model or a material was refused.
    #[error(transparent)]
    Model(#[from] dapple_compiler::Error),
    /// There is no usable device, or it failed.
    #[error(transparent)]
    Device(#[from] dapple_rhi::Error),
    /// The device is lost, and the policy has not replaced it. See [`Renderer::recover`](crate::Renderer::recover).
    #[error("{loss}; {}", describe_attempts(*.attempts, .last_failure.as_deref()))]
    #[non_exhaustive]
    Lost {
        /// What is known of the loss.
        loss: Box<dapple_rhi::Loss>,
        /// How many new devices were tried.
        attempts: u32,
        /// Why the last could not be set up, if this call tried it.
        last_failure: Option<Box<Error>>,
    },
    /// A shader bundle was refused.
    #[error(transparent)]
    Shaders(#[from] dapple_shaders::BundleError),
    /// A custom material could not be compiled or read.
    #[error(transparent)]
    Material(#[from] dapple_shaders::MaterialError),
    /// A value is out of range, and the text says which and why.
    #[error("{0}")]
    Invalid(String),
    /// A handle of the named kind was removed.
    #[error("this {0} has been removed")]
    Removed(&'static str),
    /// Something of the named kind cannot go while an instance uses it.
    #[error("this {0} is still in use; remove or change the instances that use it first")]
    InUse(&'static str),
    /// The scene would pass one of its limits.
    #[error("the scene would hold {wanted} {what}, and the limit is {limit}")]
    #[non_exhaustive]
    Limit {
        /// What is counted.
        what: &'static str,
        /// How many there would be.
        wanted: u64,
        /// How many there may be.
        limit: u64,
    },
    /// A view was read before it was rendered.
    #[error("this view has not been rendered yet")]
    NotRendered,
    /// One of the host's passes failed, and its frame was not submitted.
    #[error("the pass {name:?} failed: {reason}")]
    #[non_exhaustive]
    Pass {
        /// Its [name](crate::Pass::name).
        name: String,
        /// What it returned.
        reason: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The device was lost before a [`Request`](crate::Request) was answered.
    #[error("the device was lost before this was read back; ask for it again")]
    RequestLost,
    /// An environment's file could not be read.
    #[error("cannot read the environment {}: {reason}", .path.display())]
    #[non_exhaustive]
    Environment {
        /// The file.
        path: PathBuf,
        /// Why not, and the remedy.
        reason: String,
    },
    /// An environment's header shows that it cannot fit in the device memory that it was to be loaded within.
    #[error(
        "the environment {} needs {:.1} MiB of device memory, and the budget is {:.1} MiB; scale it down, or raise the budget",
        .path.display(),
        *.needed as f64 / f64::from(1 << 20),
        *.budget as f64 / f64::from(1 << 20)
    )]
    #[non_exhaustive]
    EnvironmentOverBudget {
        /// The file.
        path: PathBuf,
        /// In bytes.
        needed: u64,
        /// In bytes.
        budget: u64,
    },
    /// A file could not be written. Any earlier file of that name is whole.
    #[error("cannot write {}: {source}", .path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: std::io::Error,
    },
}

fn describe_attempts(attempts: u32, last_failure: Option<&Error>) -> String {
    match (attempts, last_failure) {
        (0, _) => "it must be recovered before it is used".into(),
        (_, Some(error)) => format!("{attempts} attempts to recover failed, the last because {error}"),
        (_, None) => format!("{attempts} attempts to recover gave no device that could finish a frame"),
    }
}

impl Error {
    /// Whether memory ran out, or a budget refused it. Nothing has changed, and the call may succeed once there is
    /// room.
    pub fn is_out_of_memory(&self) -> bool {
        match self {
            Self::Device(error) => error.is_out_of_memory(),
            Self::Model(error) => error.kind() == dapple_compiler::ErrorKind::OverBudget,
            other => matches!(other, Self::EnvironmentOverBudget { .. }),
        }
    }

    pub(crate) fn check_limit(what: &'static str, wanted: u64, limit: u32) -> Result<()> {
        if wanted > u64::from(limit) { Err(Self::Limit { what, wanted, limit: limit.into() }) } else { Ok(()) }
    }
}

/// Returns [`Error::Invalid`] unless a condition holds. A comparison with NaN does not.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
