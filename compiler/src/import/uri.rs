//! Turns URIs into bytes. This is the only place where the importer touches the file system.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::budget::Budget;
use super::container::refuse_lfs_pointer;
use super::inputs::Lookup;
use super::report::{Warnings, malformed, quoted};
use crate::limits::FILE_BYTES;
use crate::{Error, ErrorKind};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct Resolver {
    folder: Option<PathBuf>,
    allow_outside_folder: bool,
    log: Option<RefCell<Vec<Lookup>>>,
}

/// The file that a URI led to.
pub struct Found {
    pub bytes: Vec<u8>,
    pub case_differs: bool,
}

impl Resolver {
    pub fn data_only() -> Self {
        Self { folder: None, allow_outside_folder: false, log: None }
    }

    pub fn beside(model: &Path, allow_outside_folder: bool) -> Self {
        let folder = model.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self {
            folder: Some(folder.canonicalize().unwrap_or_else(|_| folder.to_owned())),
            allow_outside_folder,
            log: None,
        }
    }

    /// Records what every URI but a data URI leads to.
    pub fn logging(self) -> Self {
        Self { log: Some(RefCell::default()), ..self }
    }

    pub fn into_log(self) -> Vec<Lookup> {
        self.log.unwrap_or_default().into_inner()
    }

    pub fn read(&self, uri: &str, place: &str, budget: &mut Budget, warnings: &mut Warnings) -> Result<Vec<u8>, Error> {
        if let Some(data) = data_of(uri) {
            return decode_data(data, place);
        }
        let found = self.read_file(uri, place, budget);
        if let Some(log) = &self.log {
            log.borrow_mut().push(Lookup::new(uri, found.as_ref().ok()));
        }
        let found = found?;
        if found.case_differs {
            warnings.add(place, "the file's name differs in letter case from its URI");
        }
        Ok(found.bytes)
    }

    fn read_file(&self, uri: &str, place: &str, budget: &mut Budget) -> Result<Found, Error> {
        let (path, case_differs) = self.locate(uri, place)?;
        let unreadable = |error: io::Error| {
            let problem = format!("cannot read {}: {error}", quoted(uri));
            Error::new(ErrorKind::Unreadable, place, problem, "check the file and its permissions")
        };
        let metadata = fs::metadata(&path).map_err(unreadable)?;
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a regular file")));
        }
        check_size(metadata.len(), place)?;
        budget.charge(metadata.len(), place)?;
        let bytes = File::open(&path).and_then(|file| read_at_most(file, metadata.len())).map_err(unreadable)?;
        refuse_lfs_pointer(&bytes, format_args!("{place} ({})", quoted(uri)))?;
        Ok(Found { bytes, case_differs })
    }

    /// The file, and whether its name differs in letter case.
    pub fn locate(&self, uri: &str, place: &str) -> Result<(PathBuf, bool), Error> {
        let forbidden = |problem: &str, remedy: &str| {
            Error::new(ErrorKind::ForbiddenUri, place, format_args!("{} {problem}", quoted(uri)), remedy)
        };
        let outside = || {
            let remedy = "move the file beside the model, or pass --allow-outside-folder if you trust the model";
            forbidden("is outside the model's folder", remedy)
        };
        // A bare `%` survives decoding, but a name like `100%25.png` may also be meant as it is written.
        let spellings = [&percent_decode_str(uri).decode_utf8_lossy(), uri].map(|name| name.replace('\\', "/"));
        if has_scheme(uri) || spellings[0].starts_with("//") {
            let remedy = "put the file beside the model and name it by a relative path";
            return Err(forbidden("is a URL, and Dapple reads only paths and data URIs", remedy));
        }
        let Some(folder) = &self.folder else {
            let remedy = "import the model by its path, or export it as a self-contained GLB";
            return Err(forbidden("is another file, but the model was given as bytes", remedy));
        };
        // Judged before any look-up, so that a refusal tells nothing of what exists outside.
        if !self.allow_outside_folder && spellings.iter().any(|name| climbs_out(name)) {
            return Err(outside());
        }
        let exact = spellings.iter().find_map(|name| folder.join(name).canonicalize().ok());
        let case_differs = exact.is_none();
        let found = exact.or_else(|| spellings.iter().find_map(|name| find_ignoring_case(folder, name)));
        match found {
            Some(path) if self.allow_outside_folder || path.starts_with(folder) => Ok((path, case_differs)),
            Some(_) => Err(outside()),
            None => {
                let problem = format!("there is no file {} in {}", quoted(&spellings[0]), folder.display());
                Err(Error::new(ErrorKind::Unreadable, place, problem, "copy it there, or correct the URI"))
            }
        }
    }
}

/// The caller named this file, so it may be a pipe.
pub fn read_model(path: &Path) -> Result<Vec<u8>, Error> {
    let unreadable = |error: io::Error| {
        let problem = format!("cannot read the file: {error}");
        Error::new(ErrorKind::Unreadable, "", problem, "give the path of a .gltf or .glb file")
    };
    let file = File::open(path).map_err(unreadable)?;
    check_size(file.metadata().map_err(unreadable)?.len(), "")?;
    read_at_most(file, FILE_BYTES).map_err(unreadable)
}

/// What follows `data:`, in a data URI.
pub fn data_of(uri: &str) -> Option<&str> {
    uri.split_at_checked(5).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("data:")).map(|(_, data)| data)
}

fn check_size(bytes: u64, place: &str) -> Result<(), Error> {
    if bytes > FILE_BYTES {
        let problem = format!("the file has {bytes} bytes, past the limit of {FILE_BYTES}");
        return Err(Error::new(ErrorKind::TooLarge, place, problem, "split the model"));
    }
    Ok(())
}

pub fn read_at_most(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(file.metadata()?.len().min(limit) as usize)?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode_data(data: &str, place: &str) -> Result<Vec<u8>, Error> {
    let (media_type, payload) =
        data.split_once(',').ok_or_else(|| malformed(place, format_args!("data URI {} has no comma", quoted(data))))?;
    let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
    if !media_type.to_ascii_lowercase().ends_with("base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(bytes).map_err(|error| malformed(place, format_args!("the data URI is not base64 ({error})")))
}

/// One letter before the colon is a Windows drive, not a scheme.
fn has_scheme(uri: &str) -> bool {
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    })
}

fn climbs_out(name: &str) -> bool {
    let depth = Path::new(name).components().try_fold(0usize, |depth, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_none() || matches!(name.as_bytes(), [_, b':', b'/', ..])
}

/// Models made on Windows or macOS often get the case wrong. Two matches are no match: that would be a guess.
fn find_ignoring_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for component in Path::new(name).components() {
        if path.join(component).exists() {
            path.push(component);
            continue;
        }
        let wanted = component.as_os_str().to_string_lossy().to_lowercase();
        let entries = fs::read_dir(&path).ok()?.flatten();
        let mut matches = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted);
        path = matches.next().filter(|_| matches.next().is_none())?.path();
    }
    path.canonicalize().ok()
}
