//! Opens a file by its resident part, and checks or copies all of it.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::pages::Pages;
use super::source::{self, PageSource};
use crate::format::container::{self, HASH, HEADER};
use crate::format::paged::{self, Layout};
use crate::format::{read_stream, unreadable};
use crate::{Artifact, Contents, Error, ErrorKind, Identity, Page, validate};

/// The file that a paged artifact's pages lie in.
pub(crate) struct PagedFile<S = Box<dyn PageSource>> {
    pub name: String,
    pub source: S,
    pub layout: Layout,
    pub facts: paged::Facts,
    pub identity: Identity,
}

impl fmt::Debug for PagedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PagedFile({:?})", self.name)
    }
}

impl Artifact {
    /// Opens a `.dapple` file of any version. Of a paged one it reads and validates only the resident part, and keeps the
    /// file open for the rest. Any other is read whole.
    ///
    /// # Errors
    /// As [`Self::load`], but damage to a page shows only when that is read. [`Self::verify`] reads them all.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| unreadable(error).in_file(&name))?;
        if file.metadata().is_ok_and(|found| found.is_file()) {
            return Self::open_from(&name, file);
        }
        // A pipe can be read only once, and in order.
        Self::open_from(&name, read_stream(file).map_err(|error| error.in_file(&name))?)
    }

    /// As [`Self::open`], from an archive, a network or memory. `name` is for messages.
    ///
    /// # Errors
    /// As [`Self::open`].
    pub fn open_from(name: &str, source: impl PageSource + 'static) -> Result<Self, Error> {
        let open = || {
            let (head, length) = read_head(&source)?;
            if !paged::is_paged(&head) {
                return Self::from_whole_bytes(&source::read(&source, 0, length).map_err(unreadable)?);
            }
            let source: Box<dyn PageSource> = Box::new(source);
            let (contents, file) = read_resident(name, source, &head, length)?;
            Ok(Self::of_valid(contents, Some(file)))
        };
        open().map_err(|error| error.in_file(name))
    }

    /// Reads all of a paged artifact's file, without holding it: checks its identity, and every page. Any other artifact
    /// has been checked already.
    ///
    /// # Errors
    /// Names the first page that is damaged or breaks a rule, or else the file's hash.
    pub fn verify(&self) -> Result<(), Error> {
        let Some(pages) = self.pages() else { return Ok(()) };
        let check = |job| if job == 0 { pages.check_all() } else { pages.copy(&mut io::sink()) };
        super::each(2, check).map(drop)
    }

    /// Writes the bytes of [`Self::to_bytes`]. Those of a paged artifact are copied from its file, and not held.
    ///
    /// # Errors
    /// If `out` fails, or a paged artifact's file cannot be read or has changed. What was written then lacks its end.
    pub fn write_to(&self, mut out: impl Write) -> Result<(), Error> {
        match self.pages() {
            Some(pages) => pages.copy(&mut out),
            None => out.write_all(&self.to_bytes()).map_err(cannot_write),
        }
    }
}

impl PagedFile {
    /// Only pages are read, each by itself, so that one which fails takes nothing else with it.
    pub fn to_bytes(&self, contents: &Contents) -> Vec<u8> {
        let mut bytes = self.layout.head();
        bytes.reserve_exact(self.layout.file_bytes() as usize - bytes.len());
        bytes.resize(self.layout.pages().end as usize, 0);
        for page in contents.pages() {
            if let Page::Stored { offset, length, .. } = *page {
                // What stays unread no longer has its hash, and is named by whatever reads it from the copy.
                let _ =
                    source::guarded(|| self.source.read_at(offset, &mut bytes[offset as usize..][..length as usize]));
            }
        }
        let (_, resident) = paged::write_resident(contents, &self.facts);
        bytes.extend(&resident);
        bytes.extend(self.layout.hash(&resident));
        bytes.extend(self.identity.0);
        bytes
    }
}

/// The whole contents of a paged file's bytes.
pub(crate) fn load_bytes(name: &str, bytes: &[u8]) -> Result<Artifact, Error> {
    let (head, length) = read_head(&bytes)?;
    let (mut contents, file) = read_resident(name, bytes, &head, length)?;
    contents.make_indices();
    load(Pages::new(&contents, &file))
}

/// The whole contents of an artifact that was just opened.
pub(crate) fn load_file(opened: &Artifact) -> Result<Artifact, Error> {
    opened.pages().map_or_else(|| Ok(opened.clone()), load)
}

fn load(pages: Pages<'_>) -> Result<Artifact, Error> {
    let whole = pages.whole()?;
    pages.copy(&mut io::sink()).map(|()| whole)
}

/// The first bytes of a file whose header is sound, and its length.
fn read_head(source: &dyn PageSource) -> Result<(Vec<u8>, u64), Error> {
    let length = source::guarded(|| source.length()).map_err(unreadable)?;
    let head = source::read(source, 0, length.min(paged::FIRST_PAGE)).map_err(unreadable)?;
    container::check_length(length, container::stated_length(&head[..head.len().min(HEADER)])?)?;
    Ok((head, length))
}

fn read_resident<S: PageSource>(
    name: &str,
    source: S,
    head: &[u8],
    length: u64,
) -> Result<(Contents, PagedFile<S>), Error> {
    let layout = Layout::read(head, length)?;
    let start = layout.pages().end;
    let rest = source::read(&source, start, length - start).map_err(unreadable)?;
    let (resident, identity) = rest.split_at(rest.len() - HASH);
    let identity = Identity(bytemuck::pod_read_unaligned(identity));
    let (contents, facts) = paged::read_resident(&layout, resident)?;
    drop(rest);
    validate::contents(&contents)?;
    validate::paging(&contents, &layout, &facts)?;
    Ok((contents, PagedFile { name: name.to_owned(), source, layout, facts, identity }))
}

impl Pages<'_> {
    /// The hash goes last, and only if it is right, so that a copy of a damaged file is also cut short.
    fn copy(&self, out: &mut dyn Write) -> Result<(), Error> {
        let mut hasher = Sha256::new();
        let hashed = self.layout.file_bytes() - HASH as u64;
        let failed = |error| self.damaged(super::pages::cannot_read("", &error));
        source::scan(self.source, hashed, failed, |piece| {
            hasher.update(piece);
            out.write_all(piece).map_err(cannot_write)
        })?;
        let (found, stated) = (Identity(hasher.finalize().into()), self.identity);
        if found != stated {
            return Err(self.damaged(container::wrong_hash(found, stated)));
        }
        out.write_all(&stated.0).map_err(cannot_write)
    }
}

pub(super) fn cannot_write(error: io::Error) -> Error {
    let problem = format!("cannot write the artifact: {error}");
    Error::new(ErrorKind::Unwritable, "", problem, "choose a folder that can be written, and has room")
}
