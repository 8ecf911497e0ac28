//! Why there is no atlas.

use crate::Crop;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to make an atlas.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Drawing or reading back failed.
    #[error(transparent)]
    Renderer(#[from] dapple::Error),
    /// The picture, of this size, cannot hold the crop.
    #[error("a {}x{} picture cannot hold the crop; make it at least {}x{}", .0[0], .0[1], Crop::WIDTH, Crop::HEIGHT)]
    PictureTooSmall([u32; 2]),
    /// The crop would leave the picture.
    #[error("a crop at {},{} leaves the picture; its top left corner may be from 0,0 to {},{}",
        .corner[0], .corner[1], .last[0], .last[1])]
    #[non_exhaustive]
    CropOutside {
        /// What was asked for.
        corner: [u32; 2],
        /// The furthest that fits.
        last: [u32; 2],
    },
    /// The focus names nothing that is drawn.
    #[error("{model}: no node called {wanted:?} draws anything; {remedy}")]
    #[non_exhaustive]
    NoSuchFocus {
        /// The model's name.
        model: String,
        /// The focus.
        wanted: String,
        /// Names that would do.
        remedy: String,
    },
    /// A picture or the receipt could not be turned into bytes.
    #[error("cannot encode the atlas: {0}")]
    Encoding(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn encoding(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Encoding(Box::new(cause))
    }
}
