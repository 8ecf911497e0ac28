//! The unit in which a paged artifact is read.

use std::sync::Arc;

use super::{Contents, Primitive};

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

impl Primitive {
    /// In the file's order.
    pub(crate) fn pages(&self) -> impl Iterator<Item = &Page> {
        self.paged.iter().flat_map(|it| &it.pages).chain(&self.residue)
    }
}

impl Contents {
    pub(crate) fn has_paged_parts(&self) -> bool {
        self.primitives.iter().any(|it| it.paged.is_some() || !it.residue.is_empty())
            || self.images.iter().any(|it| it.paged.is_some())
    }

    /// In the file's order.
    pub(crate) fn pages(&self) -> impl Iterator<Item = &Page> {
        let images = self.images.iter().filter_map(|it| it.paged.as_deref());
        let bands =
            images.flat_map(|it| it.textures.iter().flat_map(|it| &it.levels).flatten().chain(it.source.pages()));
        bands.chain(self.primitives.iter().flat_map(Primitive::pages))
    }

    /// In the same order.
    #[cfg(feature = "import")]
    pub(crate) fn pages_mut(&mut self) -> impl Iterator<Item = &mut Page> {
        let bands = self.images.iter_mut().filter_map(|it| it.paged.as_deref_mut()).flat_map(|image| {
            let own = match &mut image.source {
                super::ImageSource::Own { levels, .. } => &mut levels[..],
                super::ImageSource::Texture { .. } => &mut [],
            };
            image.textures.iter_mut().flat_map(|it| &mut it.levels).chain(own).flatten()
        });
        bands.chain(
            self.primitives.iter_mut().flat_map(|Primitive { paged, residue, .. }| {
                paged.iter_mut().flat_map(|it| &mut it.pages).chain(residue)
            }),
        )
    }
}
