//! Reads a paged artifact's pages.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io;

use super::PagedFile;
use super::source::{self, PageSource};
use crate::format::container::COPY_OR_COMPILE;
use crate::format::paged::Layout;
use crate::{Artifact, Contents, Error, ErrorKind, Identity, Page, PageId, validate};

/// Where a paged artifact's bytes are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PagingSummary {
    /// Whether its textures are compressed and its vertices quantised.
    pub is_compact: bool,
    /// The length of its file.
    pub file_bytes: u64,
    /// What opening it reads.
    pub resident_bytes: u64,
    /// How many pages are read only when they are needed.
    pub pages: u64,
    /// What its paged primitives are drawn from: every level, resident or not.
    pub geometry_bytes: u64,
    /// The triangles of those primitives, at their finest.
    pub triangles: u64,
    /// What its paged images are drawn from: every level in every role, resident or not.
    pub texture_bytes: u64,
    /// What is never drawn from, and only makes images and primitives whole again.
    pub source_bytes: u64,
}

impl Artifact {
    /// Whether some of its geometry or texels stay in its file until they are needed.
    pub fn is_paged(&self) -> bool {
        self.0.file.is_some()
    }

    /// Where its bytes are, if it is paged.
    pub fn paging(&self) -> Option<PagingSummary> {
        let PagedFile { layout, facts, .. } = self.0.file.as_ref()?;
        let mut summary = PagingSummary {
            is_compact: facts.is_compact,
            file_bytes: layout.file_bytes(),
            resident_bytes: layout.resident_bytes,
            pages: layout.page_count.into(),
            ..PagingSummary::default()
        };
        for primitive in &self.primitives {
            let Some(paged) = &primitive.paged else { continue };
            summary.geometry_bytes += paged.pages.iter().map(Page::length).sum::<u64>();
            summary.source_bytes += primitive.residue.iter().map(Page::length).sum::<u64>();
            summary.triangles += u64::from(paged.triangle_count);
        }
        for image in self.images.iter().filter_map(|it| it.paged.as_ref()) {
            let bands = image.textures.iter().flat_map(|it| &it.levels).flatten();
            summary.texture_bytes += bands.map(Page::length).sum::<u64>();
            summary.source_bytes += image.source.pages().map(Page::length).sum::<u64>();
        }
        Some(summary)
    }

    /// Reads one page, and checks its hash and its contents.
    #[doc(hidden)]
    pub fn read_page(&self, id: PageId) -> Result<Vec<u8>, Error> {
        self.pages().ok_or_else(|| no_such_page(id))?.read_page(id).map(Cow::into_owned)
    }

    /// Every page that can be drawn from, resident or not.
    #[doc(hidden)]
    pub fn page_ids(&self) -> Vec<PageId> {
        page_ids(self)
    }

    /// A page in words, such as `images[3] "bark" level 1 band 2`.
    #[doc(hidden)]
    pub fn describe_page(&self, id: PageId) -> String {
        PageName { contents: self, id }.to_string()
    }

    /// The name of the file that a paged artifact's pages are read from.
    #[doc(hidden)]
    pub fn file_name(&self) -> Option<&str> {
        self.0.file.as_ref().map(|file| file.name.as_str())
    }

    pub(super) fn pages(&self) -> Option<Pages<'_>> {
        self.0.file.as_ref().map(|file| Pages::new(self, file))
    }
}

/// Valid contents, with the file that their pages are in.
#[derive(Clone, Copy)]
pub(super) struct Pages<'a> {
    pub contents: &'a Contents,
    pub name: &'a str,
    pub source: &'a dyn PageSource,
    pub layout: &'a Layout,
    pub identity: Identity,
}

impl<'a> Pages<'a> {
    pub fn new(contents: &'a Contents, file: &'a PagedFile<impl PageSource>) -> Self {
        Self { contents, name: &file.name, source: &file.source, layout: &file.layout, identity: file.identity }
    }

    /// A band needs no more than its hash: any bytes are texels, and its length was validated on opening.
    pub fn read_page(&self, id: PageId) -> Result<Cow<'a, [u8]>, Error> {
        let at = PageName { contents: self.contents, id };
        let missing = || no_such_page(id).in_file(self.name);
        match id {
            PageId::Geometry { primitive, page } => {
                let primitive = self.contents.primitives.get(primitive as usize);
                let paged = primitive.and_then(|it| it.paged.as_deref()).ok_or_else(missing)?;
                let bytes = self.read(paged.pages.get(page as usize).ok_or_else(missing)?, &at)?;
                if let Cow::Owned(bytes) = &bytes {
                    validate::geometry_page(paged, page, bytes, &at).map_err(|error| self.damaged(error))?;
                }
                Ok(bytes)
            }
            PageId::Band { image, texture, level, band } => {
                let find = || {
                    let paged = self.contents.images.get(image as usize)?.paged.as_ref()?;
                    paged.textures.get(texture as usize)?.levels.get(level as usize)?.get(band as usize)
                };
                self.read(find().ok_or_else(missing)?, &at)
            }
        }
    }

    /// Checks the hash alone.
    pub fn read(&self, page: &'a Page, at: &dyn Display) -> Result<Cow<'a, [u8]>, Error> {
        let (offset, length, hash) = match page {
            Page::Resident(bytes) => return Ok(Cow::Borrowed(bytes)),
            Page::Stored { offset, length, hash } => (*offset, *length, hash),
        };
        let bytes =
            source::read(self.source, offset, length.into()).map_err(|error| self.damaged(cannot_read(at, &error)))?;
        if blake3::hash(&bytes) != *hash {
            let problem = format!("the page at byte {offset} is damaged, or the file has changed since it was opened");
            return Err(self.damaged(Error::new(ErrorKind::Malformed, at, problem, COPY_OR_COMPILE)));
        }
        Ok(Cow::Owned(bytes))
    }

    /// Reads every page, and keeps none.
    pub fn check_all(&self) -> Result<(), Error> {
        let Contents { images, primitives, .. } = self.contents;
        let ids = page_ids(self.contents);
        super::each(ids.len(), |index| self.read_page(ids[index]).map(drop))?;
        super::each(images.len(), |index| {
            let mut sources = images[index].paged.iter().flat_map(|paged| paged.source.pages());
            sources.try_for_each(|page| self.read(page, &self.source_name(index)).map(drop))
        })?;
        super::each(primitives.len(), |index| {
            primitives[index].residue.iter().try_for_each(|page| self.read(page, &residue_name(index)).map(drop))
        })
        .map(drop)
    }

    pub fn source_name(&self, image: usize) -> String {
        format!("images[{image}] {:?} source", self.contents.images[image].name)
    }

    /// Tells the source, and names the file.
    #[cold]
    pub fn damaged(&self, error: Error) -> Error {
        let _ = source::guarded(|| {
            self.source.note_damage();
            Ok(())
        });
        error.in_file(self.name)
    }
}

fn page_ids(contents: &Contents) -> Vec<PageId> {
    let mut ids = Vec::new();
    for (image, it) in (0..).zip(&contents.images) {
        for (texture, it) in (0..).zip(it.paged.iter().flat_map(|it| &it.textures)) {
            for (level, bands) in (0..).zip(&it.levels) {
                ids.extend((0..bands.len() as u32).map(|band| PageId::Band { image, texture, level, band }));
            }
        }
    }
    for (primitive, it) in (0..).zip(&contents.primitives) {
        let count = it.paged.as_ref().map_or(0, |it| it.pages.len() as u32);
        ids.extend((0..count).map(|page| PageId::Geometry { primitive, page }));
    }
    ids
}

pub(super) fn residue_name(primitive: usize) -> String {
    format!("primitives[{primitive}] residue")
}

/// It is put in words only if something is wrong.
struct PageName<'a> {
    contents: &'a Contents,
    id: PageId,
}

impl Display for PageName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            PageId::Geometry { primitive, page } => write!(f, "primitives[{primitive}] page {page}"),
            PageId::Band { image, texture, level, band } => {
                let found = self.contents.images.get(image as usize);
                write!(f, "images[{image}] {:?}", found.map_or("", |it| &it.name))?;
                if found.and_then(|it| it.paged.as_ref()).is_some_and(|it| it.textures.len() > 1) {
                    write!(f, " texture {texture}")?;
                }
                write!(f, " level {level} band {band}")
            }
        }
    }
}

fn no_such_page(id: PageId) -> Error {
    Error::new(ErrorKind::Invalid, "", format_args!("there is no page {id:?}"), "name one of the artifact's own")
}

pub(super) fn cannot_read(at: impl Display, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Error::new(ErrorKind::Malformed, at, "the file has been cut short since it was opened", COPY_OR_COMPILE)
        }
        _ => Error::new(ErrorKind::Unreadable, at, format_args!("cannot read it: {error}"), "open the file again"),
    }
}
