//! The header, the section table and the hash that surround the records.

use super::paged::PAGED_VERSION;
use super::wire::{DecodeError, Reader, Wire, codes, record};
use crate::limits::{ARTIFACT_BYTES, PAGED_ARTIFACT_BYTES};
use crate::{Contents, Error, ErrorKind, FORMAT_VERSION, Identity, Profile, Warning};

/// The first byte is not text, and the last shows a transfer that changed line ends.
pub const MAGIC: [u8; 8] = *b"\x89DAPPLE\n";
pub const HEADER: usize = 32;
pub const COPY_OR_COMPILE: &str = "copy the file again, or compile the model again";
pub const ENTRY: usize = 24;
pub const HASH: usize = 32;

codes!(Profile { 0 => Profile::Gltf1, 1 => Profile::GlbSurface1, 2 => Profile::GlbMasked1 });
record!(Warning { place, message });

/// Calls `$each!(tag, field)` for every section, in the file's order.
macro_rules! sections {
    ($each:ident) => {
        $each!(*b"PRIM", primitives);
        $each!(*b"MESH", meshes);
        $each!(*b"MATL", materials);
        $each!(*b"IMAG", images);
        $each!(*b"NODE", nodes);
        $each!(*b"CAMR", cameras);
        $each!(*b"LGHT", lights);
        $each!(*b"ANIM", animations);
        $each!(*b"SKIN", skins);
        $each!(*b"VARI", variants);
        $each!(*b"WARN", warnings);
    };
}

pub struct Entry {
    pub tag: [u8; 4],
    pub records: u32,
    pub offset: u64,
    pub length: u64,
}

record!(Entry { tag, records, offset, length });

/// The earliest format version that can hold these contents. A channel of weights needs a node with weights, so it need
/// not be sought.
pub(super) fn version(contents: &Contents) -> u32 {
    let mut version = if contents.skins.is_empty() && contents.variants.is_empty() { 1 } else { 2 };
    macro_rules! raise {
        ($tag:expr, $field:ident) => {
            version = contents.$field.iter().map(Wire::version).fold(version, u32::max)
        };
    }
    sections!(raise);
    version
}

/// The whole file, but for the hash that ends it.
pub fn write(contents: &Contents) -> Vec<u8> {
    let mut out = MAGIC.to_vec();
    version(contents).write(&mut out);
    contents.profile.write(&mut out);
    let length_at = out.len();
    0u64.write(&mut out);
    write_sections(contents, &mut out);
    let length = (out.len() + HASH) as u64;
    out[length_at..][..size_of::<u64>()].copy_from_slice(&length.to_le_bytes());
    out
}

/// Appends the table and the sections, whose offsets are those in `out`, and says how many there are.
pub fn write_sections(contents: &Contents, out: &mut Vec<u8>) -> u32 {
    // Empty sections are left out, so a section that a later version adds changes no file that has no use for it.
    let mut count = 0;
    macro_rules! count {
        ($tag:expr, $field:ident) => {
            count += usize::from(!contents.$field.is_empty())
        };
    }
    sections!(count);

    (count as u64).write(out);
    let table_at = out.len();
    out.resize(table_at + count * ENTRY, 0);
    let mut table = Vec::new();
    macro_rules! write_section {
        ($tag:expr, $field:ident) => {
            if !contents.$field.is_empty() {
                let start = out.len();
                contents.$field.iter().for_each(|item| write_record(item, out));
                let offset = start as u64;
                let length = (out.len() - start) as u64;
                Entry { tag: $tag, records: contents.$field.len() as u32, offset, length }.write(&mut table);
            }
        };
    }
    sections!(write_section);

    out[table_at..][..table.len()].copy_from_slice(&table);
    count as u32
}

fn write_record(item: &impl Wire, out: &mut Vec<u8>) {
    0u64.write(out);
    let start = out.len();
    item.write(out);
    let length = (out.len() - start) as u64;
    out[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
}

/// The file's length according to its header, which is all that `bytes` need hold.
pub fn stated_length(bytes: &[u8]) -> Result<u64, Error> {
    if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(&found, wanted)| found == wanted) {
        let start = bytes[..bytes.len().min(MAGIC.len())].escape_ascii();
        let problem = format!("it is not a Dapple artifact, but starts with \"{start}\"");
        return Err(Error::new(ErrorKind::Malformed, "", problem, "make one with `dapple compile`"));
    }
    let header = bytes.get(MAGIC.len()..HEADER).ok_or_else(|| cut_short(bytes.len() as u64, HEADER as u64))?;
    let mut reader = Reader::new(header);
    let [version, _profile]: [u32; 2] = reader.field("header")?;
    if version > FORMAT_VERSION {
        let problem = format!("it is format version {version}, and this release reads up to {FORMAT_VERSION}");
        let remedy = "use a newer Dapple, or compile the model again with this one";
        return Err(Error::new(ErrorKind::Unsupported, "header.version", problem, remedy));
    }
    if version == 0 {
        return Err(DecodeError::new("there is no format version 0").within("header.version").into());
    }
    let length: u64 = reader.field("header.length")?;
    let limit = if version == PAGED_VERSION { PAGED_ARTIFACT_BYTES } else { ARTIFACT_BYTES };
    if length > limit {
        let problem = format!("{length} bytes are past the limit of {} GiB", limit >> 30);
        return Err(Error::new(ErrorKind::TooLarge, "header.length", problem, "split the model"));
    }
    Ok(length)
}

pub fn check_length(found: u64, stated: u64) -> Result<(), Error> {
    if found < stated {
        return Err(cut_short(found, stated));
    }
    if found > stated {
        let problem = format!("the file has {found} bytes, but its header says {stated}");
        return Err(Error::new(ErrorKind::Malformed, "header.length", problem, COPY_OR_COMPILE));
    }
    Ok(())
}

pub fn wrong_hash(found: Identity, stated: Identity) -> Error {
    let problem = format!("the file is damaged: its bytes hash to {found}, not to {stated}");
    Error::new(ErrorKind::Malformed, "hash", problem, COPY_OR_COMPILE)
}

fn cut_short(found: u64, needed: u64) -> Error {
    let problem = format!("the file is cut short: it has {found} bytes of {needed}");
    Error::new(ErrorKind::Malformed, "", problem, COPY_OR_COMPILE)
}

/// The hashed bytes of a whole file, and the hash that it states.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Identity), Error> {
    check_length(bytes.len() as u64, stated_length(bytes)?)?;
    match bytes.split_last_chunk() {
        Some((body, &hash)) if body.len() >= HEADER => Ok((body, Identity(hash))),
        _ => Err(cut_short(bytes.len() as u64, (HEADER + HASH) as u64)),
    }
}

/// The contents of what [`split`] returned, yet to be validated.
pub fn read(body: &[u8]) -> Result<Contents, DecodeError> {
    let mut reader = Reader::new(body);
    let [.., stated]: [u32; 3] = reader.field("header")?;
    let profile = reader.field("header.profile")?;
    let _length: u64 = reader.field("header.length")?;
    read_sections(reader, body.len(), profile, stated).map(|(contents, _)| contents)
}

/// The contents of a table and its sections, which end at offset `end` and must be of the `stated` version, and how many
/// sections there are.
pub fn read_sections(
    mut reader: Reader<'_>,
    end: usize,
    profile: Profile,
    stated: u32,
) -> Result<(Contents, usize), DecodeError> {
    let mut contents = Contents { profile, ..Contents::default() };
    let table: Vec<Entry> = reader.field("sections")?;

    let mut entries = table.iter().peekable();
    macro_rules! read_section {
        ($tag:expr, $field:ident) => {
            if let Some(entry) = entries.next_if(|entry| entry.tag == $tag) {
                let offset = end - reader.left();
                contents.$field = section(&mut reader, offset, entry)
                    .map_err(|error| error.within(concat!("contents.", stringify!($field))))?;
            }
        };
    }
    sections!(read_section);
    if let Some(entry) = entries.next() {
        let problem = format!("section \"{}\" is unknown, repeated or out of order", entry.tag.escape_ascii());
        return Err(DecodeError::new(problem).within("sections"));
    }
    reader.finish().map_err(|error| error.within("sections"))?;
    match version(&contents) {
        needed if needed == stated => Ok((contents, table.len())),
        needed => Err(DecodeError::new(format!("it is {stated}, but the contents are of version {needed}"))
            .within("header.version")),
    }
}

/// Sections cannot overlap, so the same bytes never pay for memory twice.
fn section<T: Wire>(reader: &mut Reader<'_>, offset: usize, entry: &Entry) -> Result<Vec<T>, DecodeError> {
    if entry.offset != offset as u64 {
        return Err(DecodeError::new(format!("the section starts at byte {}, not at {offset}", entry.offset)));
    }
    if entry.records == 0 {
        return Err(DecodeError::new("the section is listed, but has no records"));
    }
    let mut section = Reader::new(reader.take(entry.length)?);
    let mut record = || {
        let length = u64::read(&mut section)?;
        let mut record = Reader::new(section.take(length)?);
        let item = T::read(&mut record)?;
        record.finish().map(|()| item)
    };
    let items = (0..entry.records).map(|i| record().map_err(|error| error.at(i.into())));
    let items = items.collect::<Result<_, _>>()?;
    section.finish().map(|()| items)
}
