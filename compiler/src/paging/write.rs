//! Writes a paged file: images, then primitives, a batch at a time, and last the resident part.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::open::cannot_write;
use super::{Draft, images};
use crate::format::container;
use crate::format::paged::{self, FIRST_PAGE, Facts, Layout};
use crate::geometry_pages::{self, Packing, Split};
use crate::limits::{ARTIFACT_BYTES, PAGE_BYTES, PAGED_ARTIFACT_BYTES};
use crate::{Artifact, Contents, Error, ErrorKind, Image, LogicalSize, Page, Primitive, Role};

/// About how much a batch of images holds, texels and levels together, unless one alone needs more: for each thread,
/// enough for one image of 2048×2048, up to a limit.
const THREAD_BYTES: u64 = 43 << 20;
const BATCH_BYTES: u64 = 12 * THREAD_BYTES;
/// The triangles of a batch of primitives, unless one alone has more.
const BATCH_TRIANGLES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 1 << 20;

/// An empty file. It is read back, since the hash at its end covers a header that is known last.
pub(crate) trait Output: Read + Write + Seek {}

impl<T: Read + Write + Seek> Output for T {}

impl Artifact {
    /// Saves it as a paged `.dapple` file, whole or not at all, and opens that. With `is_compact`, textures are compressed
    /// and vertices quantised, as by [`ImportOptions::with_compact`](crate::ImportOptions::with_compact).
    ///
    /// # Errors
    /// If the file cannot be written, a page cannot be read, or it is to be compact and its profile is bounded.
    pub fn write_paged(&self, path: impl AsRef<Path>, is_compact: bool) -> Result<Self, Error> {
        Draft::save(path.as_ref(), |file| self.write_paged_into(file, is_compact))
    }

    /// As [`Self::write_paged`], with the file in memory.
    ///
    /// # Errors
    /// As that.
    pub fn paged(&self, is_compact: bool) -> Result<Self, Error> {
        let mut out = Cursor::new(Vec::new());
        write_whole(self, is_compact, &mut out)?;
        Self::open_from(self.file_name().unwrap_or_default(), out.into_inner())
    }

    /// As [`Self::write_paged`], into an empty file that is open for reading and writing.
    #[doc(hidden)]
    pub fn write_paged_into(&self, mut file: &File, is_compact: bool) -> Result<(), Error> {
        write_whole(self, is_compact, &mut file)
    }
}

/// Pages an artifact.
fn write_whole(artifact: &Artifact, is_compact: bool, out: &mut dyn Output) -> Result<(), Error> {
    artifact.profile.check_compact(is_compact)?;
    if artifact.profile.is_bounded() || artifact.paging().is_some_and(|it| it.is_compact || !is_compact) {
        return artifact.write_to(out);
    }
    let mut writer = PageWriter::new(out, is_compact);
    let images = writer.images(artifact, |index| artifact.whole_image(index), || ())?;
    let load = |index| artifact.whole_primitive(index);
    let packings = writer.packings(artifact, load)?;
    let primitives = artifact.primitives.iter().enumerate().map(|(index, it)| (index, it.triangle_count()));
    let primitives = writer.primitives(primitives.collect(), &packings, load, || ())?;
    writer.finish(artifact.with_bulk(primitives, images), artifact.logical_size())
}

pub(crate) struct PageWriter<'a> {
    out: BufWriter<&'a mut dyn Output>,
    is_compact: bool,
    page_bytes: u64,
}

/// What stands in for an image or a primitive, and the bytes of its stored pages.
struct Paged<T> {
    item: T,
    pieces: Vec<Vec<u8>>,
}

impl<'a> PageWriter<'a> {
    pub fn new(out: &'a mut dyn Output, is_compact: bool) -> Self {
        Self { out: BufWriter::with_capacity(BUFFER_BYTES, out), is_compact, page_bytes: 0 }
    }

    /// Pages the images of `contents`, whose texels `load` gives, and returns what stands in for them.
    pub fn images<'i>(
        &mut self,
        contents: &Contents,
        load: impl Fn(usize) -> Result<Cow<'i, Image>, Error> + Sync,
        finished: impl Fn() + Sync,
    ) -> Result<Vec<Image>, Error> {
        let roles = contents.roles();
        let is_compact = self.is_compact;
        let page = |index: usize, put: &mut dyn FnMut(Vec<u8>) -> Result<(), Error>| {
            let image = load(index)?;
            let paged = images::page(&image, &roles[index], is_compact, put)?;
            finished();
            Ok::<_, Error>(match paged {
                Some(paged) => image.without_texels(paged),
                None => image.into_owned(),
            })
        };
        let held_bytes = |(image, roles): (&Image, &Vec<Role>)| {
            crate::artifact::image_bytes(image.width, image.height) * (1 + roles.len() as u64)
        };
        let mut done = Vec::new();
        let limit = BATCH_BYTES.min(THREAD_BYTES * rayon::current_num_threads() as u64);
        for batch in batches(contents.images.iter().zip(&roles).map(held_bytes), limit) {
            if batch.len() == 1 {
                // It may have any number of roles, so each is written as it is made.
                done.push(page(batch.start, &mut |piece| self.put(&piece))?);
                continue;
            }
            let held = batch.into_par_iter().with_max_len(1).map(|index| {
                let mut pieces = Vec::new();
                let item = page(index, &mut |piece| {
                    pieces.push(piece);
                    Ok(())
                })?;
                Ok(Paged { item, pieces })
            });
            self.put_all(held.collect(), &mut done)?;
        }
        Ok(done)
    }

    /// How each of the primitives of `contents`, which `load` gives whole, is to be stored.
    pub fn packings<'p>(
        &self,
        contents: &Contents,
        load: impl Fn(usize) -> Result<Cow<'p, Primitive>, Error>,
    ) -> Result<Vec<Packing>, Error> {
        let count = contents.primitives.len();
        if self.is_compact {
            geometry_pages::packings(&contents.meshes, count, load)
        } else {
            Ok(vec![Packing::Plain; count])
        }
    }

    /// Pages primitives, after the images. Each of `wanted` is handed to `load`, and comes with its count of triangles.
    pub fn primitives<'p, T: Send>(
        &mut self,
        wanted: Vec<(T, usize)>,
        packings: &[Packing],
        load: impl Fn(T) -> Result<Cow<'p, Primitive>, Error> + Sync,
        finished: impl Fn() + Sync,
    ) -> Result<Vec<Primitive>, Error> {
        let batches = batches(wanted.iter().map(|&(_, triangles)| triangles as u64), BATCH_TRIANGLES);
        let mut wanted = wanted.into_iter().zip(packings);
        let mut done = Vec::new();
        for batch in batches {
            let batch: Vec<_> = wanted.by_ref().take(batch.len()).collect();
            let held = batch.into_par_iter().map(|((it, _), &packing)| Ok(page_primitive(load(it)?, packing)));
            self.put_all(held.inspect(|_| finished()).collect(), &mut done)?;
        }
        Ok(done)
    }

    /// `contents` has what the two calls above returned.
    pub fn finish(mut self, mut contents: Contents, logical_size: LogicalSize) -> Result<(), Error> {
        if !contents.has_paged_parts() {
            let bytes = Artifact::new(contents)?.to_bytes();
            return self.out.write_all(&bytes).and_then(|()| self.out.flush()).map_err(cannot_write);
        }
        let mut next = FIRST_PAGE;
        let mut page_count = 0;
        for page in contents.pages_mut() {
            if let Page::Stored { offset, length, .. } = page {
                *offset = next;
                next += u64::from(*length);
                page_count += 1;
            }
        }
        let facts = Facts { is_compact: self.is_compact, logical_size };
        let (sections, mut resident) = paged::write_resident(&contents, &facts);
        let resident_bytes = (resident.len() + container::HASH) as u64;
        let layout =
            Layout { profile: contents.profile, page_count, page_bytes: self.page_bytes, sections, resident_bytes };
        drop(contents);
        check_size(resident_bytes, ARTIFACT_BYTES, "its resident part")?;
        check_size(layout.file_bytes(), PAGED_ARTIFACT_BYTES, "it")?;
        resident.extend(layout.hash(&resident));
        self.close(&layout, &resident).map_err(cannot_write)
    }

    fn close(mut self, layout: &Layout, resident: &[u8]) -> io::Result<()> {
        self.out.rewind()?;
        self.out.write_all(&layout.head())?;
        self.out.seek(SeekFrom::Start(layout.pages().end))?;
        self.out.write_all(resident)?;
        let out = self.out.into_inner()?;
        out.rewind()?;
        let mut hasher = Sha256::new();
        let mut piece = vec![0; BUFFER_BYTES];
        loop {
            match out.read(&mut piece) {
                Ok(0) => break,
                Ok(length) => hasher.update(&piece[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        out.write_all(&hasher.finalize())
    }

    /// Taken in order, so that threads change neither the file nor which error is reported.
    fn put_all<T>(&mut self, batch: Vec<Result<Paged<T>, Error>>, done: &mut Vec<T>) -> Result<(), Error> {
        for paged in batch {
            let Paged { item, pieces } = paged?;
            pieces.iter().try_for_each(|piece| self.put(piece))?;
            done.push(item);
        }
        Ok(())
    }

    fn put(&mut self, piece: &[u8]) -> Result<(), Error> {
        if self.page_bytes == 0 {
            self.out.seek(SeekFrom::Start(FIRST_PAGE)).map_err(cannot_write)?;
        }
        self.page_bytes += piece.len() as u64;
        check_size(self.page_bytes, PAGED_ARTIFACT_BYTES, "it")?;
        self.out.write_all(piece).map_err(cannot_write)
    }
}

fn page_primitive(whole: Cow<'_, Primitive>, packing: Packing) -> Paged<Primitive> {
    let split = geometry_pages::split_as(&whole, packing);
    let Some(Split { mut paged, residue }) = split else {
        return Paged { item: whole.into_owned(), pieces: Vec::new() };
    };
    drop(whole);
    let stays = paged.stays_resident();
    let mut bytes = Vec::new();
    for (page, _) in paged.pages.iter_mut().zip(stays).filter(|(_, stays)| !stays) {
        if let Some(resident) = page.resident() {
            bytes.extend_from_slice(resident);
            *page = stored(resident);
        }
    }
    let residue_pages = residue.par_chunks(PAGE_BYTES as usize).map(stored).collect();
    let item = Primitive { paged: Some(Box::new(paged)), residue: residue_pages, ..Primitive::default() };
    Paged { item, pieces: vec![bytes, residue] }
}

/// Its offset is given last, by its place among the others.
pub(super) fn stored(bytes: &[u8]) -> Page {
    Page::Stored { offset: 0, length: bytes.len() as u32, hash: blake3::hash(bytes).into() }
}

/// Runs of items that cost at most `limit` together, or else of one item.
pub(crate) fn batches(costs: impl Iterator<Item = u64>, limit: u64) -> Vec<Range<usize>> {
    let mut batches: Vec<Range<usize>> = Vec::new();
    let mut total = 0;
    for (index, cost) in costs.enumerate() {
        total += cost;
        match batches.last_mut() {
            Some(last) if total <= limit => last.end += 1,
            _ => {
                batches.push(index..index + 1);
                total = cost;
            }
        }
    }
    batches
}

fn check_size(bytes: u64, limit: u64, what: &str) -> Result<(), Error> {
    if bytes > limit {
        let problem = format!("paged, {what} is past the limit of {} GiB", limit >> 30);
        return Err(Error::new(ErrorKind::TooLarge, "", problem, "split the model"));
    }
    Ok(())
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| cannot_write(error).in_file(path.display())
}
