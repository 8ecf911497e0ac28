//! Finds the JSON and the binary chunk in a file, telling GLB from glTF by the bytes.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};

use super::report::{COPY_AGAIN, Warnings, malformed, quoted};
use crate::limits::JSON_BYTES;
use crate::{Error, ErrorKind};

const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

pub struct Container<'a> {
    pub json: Cow<'a, str>,
    /// The length of the JSON as the file stores it.
    pub json_bytes: usize,
    pub binary: Option<&'a [u8]>,
    pub is_glb: bool,
}

pub fn open<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Result<Container<'a>, Error> {
    refuse_lfs_pointer(bytes, "")?;
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary) = if is_glb { chunks(bytes)? } else { (bytes, None) };
    if json.len() > JSON_BYTES {
        let problem = format!("its JSON has {} bytes, past the limit of {JSON_BYTES}", json.len());
        return Err(Error::new(ErrorKind::TooLarge, "", problem, "export it as GLB, or split the model"));
    }
    let json_bytes = json.len();
    let json = text(json, warnings);
    if !json.trim_start().starts_with('{') {
        let start: String = json.chars().take(20).collect();
        let problem = match start.as_str() {
            "" => "it is empty".to_owned(),
            _ => format!("it is not glTF or GLB, but starts with {}", quoted(&start)),
        };
        return Err(Error::new(ErrorKind::Malformed, "", problem, "export the model as glTF 2.0"));
    }
    Ok(Container { json, json_bytes, binary, is_glb })
}

pub fn refuse_lfs_pointer(bytes: &[u8], place: impl Display) -> Result<(), Error> {
    if bytes.starts_with(b"version https://git-lfs") {
        let problem = "the file is a Git LFS pointer, not the data";
        return Err(Error::new(ErrorKind::Malformed, place, problem, "run `git lfs pull`"));
    }
    Ok(())
}

pub fn unsupported_version(place: &str, version: impl Display) -> Error {
    let problem = format!("it is glTF {version}, and Dapple reads 2.0");
    Error::new(ErrorKind::Unsupported, place, problem, "export it as glTF 2.0, or convert it with gltf-pipeline")
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Error> {
    let cut_short = |place: &str, needed: usize| {
        let problem = format!("the file is cut short: it has {} bytes of {needed}", bytes.len());
        Error::new(ErrorKind::Malformed, place, problem, COPY_AGAIN)
    };
    let word = |at: usize| match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&word) => Ok(u32::from_le_bytes(word) as usize),
        None => Err(cut_short("GLB header", at + 4)),
    };
    let version = word(4)?;
    let length = word(8)?;
    if version != 2 {
        return Err(unsupported_version("GLB header", format_args!("{version}.0")));
    }
    if length > bytes.len() {
        return Err(cut_short("GLB header", length));
    }
    let mut json = None;
    let mut binary = None;
    let mut at = GLB_HEADER;
    while at + CHUNK_HEADER <= length {
        let start = at + CHUNK_HEADER;
        let end = start.saturating_add(word(at)?);
        let data = bytes.get(start..end).ok_or_else(|| cut_short(&format!("GLB chunk at byte {at}"), end))?;
        match &bytes[at + 4..start] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| malformed("GLB header", format_args!("its {length} bytes hold no JSON chunk")))?, binary))
}

/// glTF asks for plain UTF-8, but editors and shells on Windows save byte-order marks, UTF-16 and Latin-1.
fn text<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Cow<'a, str> {
    // A byte-order mark overrides the encoding that is named here.
    let (mut text, encoding, has_errors) = UTF_8.decode(bytes);
    if has_errors && encoding == UTF_8 {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let place = format!("byte {}", Encoding::utf8_valid_up_to(bytes));
        warnings.add(place, "the JSON is not UTF-8, and was read as Latin-1");
        text = encoding_rs::mem::decode_latin1(bytes);
    }
    // Some exporters pad the JSON chunk with zeros instead of spaces.
    let length = text.trim_end_matches('\0').len();
    match &mut text {
        Cow::Borrowed(text) => *text = &text[..length],
        Cow::Owned(text) => text.truncate(length),
    }
    text
}
