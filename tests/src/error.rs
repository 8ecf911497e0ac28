//! Why a check could not reach a verdict.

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
