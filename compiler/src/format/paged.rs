//! The frame of a paged file: a header, a table of two sections, the pages, the resident part and the identity.

use std::ops::Range;

use super::container::{self, COPY_OR_COMPILE, ENTRY, Entry, HASH, HEADER, MAGIC};
use super::wire::{DecodeError, Reader, Wire, record};
use crate::limits::ARTIFACT_BYTES;
use crate::{Contents, Error, ErrorKind, LogicalSize, Profile};

pub const PAGED_VERSION: u32 = 6;
/// The offset of the first page.
pub const FIRST_PAGE: u64 = (HEADER + 2 * ENTRY) as u64;

/// All that the bytes before the first page say.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub profile: Profile,
    pub page_count: u32,
    pub page_bytes: u64,
    /// Those within the resident part.
    pub sections: u32,
    /// With its hash.
    pub resident_bytes: u64,
}

/// What the resident part says of the model as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub is_compact: bool,
    pub logical_size: LogicalSize,
}

record!(Facts { is_compact, logical_size });
record!(LogicalSize { bytes, buffers, textures });

/// Whether a file that starts so says that it is paged.
pub fn is_paged(head: &[u8]) -> bool {
    head.get(MAGIC.len()..).is_some_and(|rest| rest.starts_with(&PAGED_VERSION.to_le_bytes()))
}

impl Layout {
    /// From the first bytes of a file of `length` bytes, which is within the limit.
    pub fn read(head: &[u8], length: u64) -> Result<Self, Error> {
        let mut reader = Reader::new(head);
        let _magic_and_version: [u32; 3] = reader.field("header")?;
        let profile = reader.field("header.profile")?;
        let _length_and_count: [u64; 2] = reader.field("header")?;
        let (pages, resident): (Entry, Entry) = (reader.field("sections[0]")?, reader.field("sections[1]")?);
        let layout = Self {
            profile,
            page_count: pages.records,
            page_bytes: pages.length,
            sections: resident.records,
            resident_bytes: resident.length,
        };
        // Once the two lengths are known to be small, their sum cannot overflow.
        let fits = pages.length <= length && (HASH as u64..=length).contains(&resident.length);
        if !fits || layout.head() != head {
            let problem = "they are not the pages and then the resident part, filling the file";
            return Err(Error::new(ErrorKind::Malformed, "sections", problem, COPY_OR_COMPILE));
        }
        if resident.length > ARTIFACT_BYTES {
            let limit = ARTIFACT_BYTES >> 30;
            let problem = format!("the resident part has {} bytes, past the limit of {limit} GiB", resident.length);
            return Err(Error::new(ErrorKind::TooLarge, "sections[1].length", problem, "split the model"));
        }
        Ok(layout)
    }

    pub fn head(&self) -> Vec<u8> {
        let mut head = MAGIC.to_vec();
        PAGED_VERSION.write(&mut head);
        self.profile.write(&mut head);
        self.file_bytes().write(&mut head);
        vec![
            Entry { tag: *b"PAGE", records: self.page_count, offset: FIRST_PAGE, length: self.page_bytes },
            Entry { tag: *b"RESI", records: self.sections, offset: self.pages().end, length: self.resident_bytes },
        ]
        .write(&mut head);
        head
    }

    pub fn pages(&self) -> Range<u64> {
        FIRST_PAGE..FIRST_PAGE + self.page_bytes
    }

    pub fn file_bytes(&self) -> u64 {
        self.pages().end + self.resident_bytes + HASH as u64
    }

    /// The hash that ends the resident part. It covers the header too.
    pub fn hash(&self, resident: &[u8]) -> [u8; HASH] {
        blake3::Hasher::new().update(&self.head()).update(resident).finalize().into()
    }
}

/// How many sections the resident part has, and its bytes but for the hash.
pub fn write_resident(contents: &Contents, facts: &Facts) -> (u32, Vec<u8>) {
    let mut out = Vec::new();
    facts.write(&mut out);
    (container::write_sections(contents, &mut out), out)
}

/// The contents are yet to be validated.
pub fn read_resident(layout: &Layout, bytes: &[u8]) -> Result<(Contents, Facts), Error> {
    let (body, stated) = bytes.split_at(bytes.len() - HASH);
    if layout.hash(body) != stated {
        let problem = "the file is damaged: its resident part does not have the hash that it states";
        return Err(Error::new(ErrorKind::Malformed, "hash", problem, COPY_OR_COMPILE));
    }
    let mut reader = Reader::new(body);
    let facts = reader.field("resident")?;
    let (contents, sections) = container::read_sections(reader, body.len(), layout.profile, PAGED_VERSION)?;
    if sections != layout.sections as usize {
        let problem = format!("it is {}, but the resident part has {sections} sections", layout.sections);
        return Err(DecodeError::new(problem).within("sections[1].records").into());
    }
    Ok((contents, facts))
}
