//! The `.dapple` file. `docs/artifacts.md` describes every byte.
//!
//! Contents have exactly one encoding, so loading a file and saving it again keeps its identity.

pub(crate) mod container;
mod geometry;
mod material;
mod page;
pub(crate) mod paged;
mod paged_primitive;
mod pointers;
mod scene;
mod wire;

use std::io::{self, Read};
use std::path::Path;

use crate::limits::ARTIFACT_BYTES;
use crate::{Artifact, Error, ErrorKind, Identity, paging};

/// The newest version of the `.dapple` format that this release reads. Every earlier one opens too.
pub const FORMAT_VERSION: u32 = 6;

impl Artifact {
    /// The version that its file states: the earliest that can hold its contents.
    pub fn format_version(&self) -> u32 {
        container::version(self)
    }

    /// The `.dapple` file. Equal contents give equal bytes.
    ///
    /// A paged artifact's pages are read from its file, and the copy has the same ones damaged as the artifact has.
    /// [`Self::write_to`] refuses to copy those, and holds less.
    pub fn to_bytes(&self) -> Vec<u8> {
        if let Some(file) = &self.0.file {
            return file.to_bytes(self);
        }
        let mut bytes = container::write(self);
        let identity = *self.0.identity.get_or_init(|| Identity::of(&bytes));
        bytes.extend(identity.0);
        bytes
    }

    /// The hash that ends [`Self::to_bytes`]. A loaded artifact knows it; another computes it at the first call.
    pub fn identity(&self) -> Identity {
        *self.0.identity.get_or_init(|| Identity::of(&container::write(self)))
    }

    /// Whether a file that starts with these bytes claims to be an artifact. Eight are enough.
    pub fn is_artifact(first_bytes: &[u8]) -> bool {
        first_bytes.starts_with(&container::MAGIC)
    }

    /// Reads and validates a `.dapple` file's bytes. A paged one is made [whole](Self::whole). `name` is for messages.
    ///
    /// # Errors
    /// If they are cut short, damaged or from a newer release, or if the contents break a rule, whatever the hash.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let loaded =
            if paged::is_paged(bytes) { paging::load_bytes(name, bytes) } else { Self::from_whole_bytes(bytes) };
        loaded.map_err(|error| error.in_file(name))
    }

    /// Those of a file that is not paged.
    pub(crate) fn from_whole_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (body, stated) = container::split(bytes)?;
        let found = Identity::of(body);
        if found != stated {
            return Err(container::wrong_hash(found, stated));
        }
        let artifact = Self::new(container::read(body)?)?;
        artifact.0.identity.get_or_init(|| stated);
        Ok(artifact)
    }

    /// Reads and validates all of a `.dapple` file. A paged one is made [whole](Self::whole); [`Self::open`] leaves it paged.
    ///
    /// # Errors
    /// If it cannot be read, and as [`Self::from_bytes`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        paging::load_file(&Self::open(path)?)
    }
}

pub(crate) fn unreadable(error: io::Error) -> Error {
    let problem = format!("cannot read the file: {error}");
    Error::new(ErrorKind::Unreadable, "", problem, "give the path of a .dapple file")
}

/// Judges the header first, so that no memory is taken for a stream that cannot be an artifact.
pub(crate) fn read_stream(mut stream: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    (&mut stream).take(container::HEADER as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    let stated = container::stated_length(&bytes)?;
    if stated > ARTIFACT_BYTES {
        let problem = format!("{stated} bytes are past the limit of {} GiB for a pipe", ARTIFACT_BYTES >> 30);
        return Err(Error::new(ErrorKind::TooLarge, "header.length", problem, "save it as a file"));
    }
    stream.take(stated).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}
