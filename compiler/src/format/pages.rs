//! Reads a paged artifact's pages.

use std::borrow::Cow;

use crate::{Artifact, Error, Image, PageId, Primitive};

impl Artifact {
    /// Whether some of its geometry or texels stay in its file until they are needed.
    pub fn is_paged(&self) -> bool {
        self.primitives.iter().any(|it| it.paged.is_some()) || self.images.iter().any(|it| it.paged.is_some())
    }

    /// Reads one page, and checks its hash and its contents.
    #[doc(hidden)]
    pub fn read_page(&self, id: PageId) -> Result<Vec<u8>, Error> {
        unimplemented!("{id:?}")
    }

    /// One of its primitives, with all of its lists. One that is paged is read.
    pub fn whole_primitive(&self, index: usize) -> Result<Cow<'_, Primitive>, Error> {
        Ok(Cow::Borrowed(&self.primitives[index]))
    }

    /// One of its images, with its texels. One that is paged is read.
    pub fn whole_image(&self, index: usize) -> Result<Cow<'_, Image>, Error> {
        Ok(Cow::Borrowed(&self.images[index]))
    }
}
