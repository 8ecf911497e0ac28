//! The unit in which a paged artifact is read.

use std::sync::Arc;

/// Bytes that are checked and used as one.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Page {
    /// It is in the resident part, and was validated with that.
    Resident(Arc<[u8]>),
    /// It is read when it is needed.
    Stored { offset: u64, length: u32, hash: [u8; 32] },
}

impl Page {
    pub fn length(&self) -> u64 {
        match self {
            Self::Resident(bytes) => bytes.len() as u64,
            Self::Stored { length, .. } => (*length).into(),
        }
    }

    pub fn resident(&self) -> Option<&[u8]> {
        match self {
            Self::Resident(bytes) => Some(bytes),
            Self::Stored { .. } => None,
        }
    }
}

/// Names a page that the renderer draws from.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PageId {
    Geometry { primitive: u32, page: u32 },
    Band { image: u32, texture: u32, level: u32, band: u32 },
}
