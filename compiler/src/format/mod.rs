//! The `.dapple` file. `docs/artifacts.md` describes every byte.
//!
//! Contents have exactly one encoding, so loading a file and saving it again keeps its identity.

mod container;
mod geometry;
mod material;
mod page;
mod paged_primitive;
mod pages;
mod pointers;
mod scene;
mod wire;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Artifact, Error, ErrorKind, Identity};

/// The newest version of the `.dapple` format that this release reads. Every earlier one opens too.
pub const FORMAT_VERSION: u32 = 5;

impl Artifact {
    /// The version that its file states: the earliest that can hold its contents.
    pub fn format_version(&self) -> u32 {
        container::version(self)
    }

    /// The `.dapple` file. Equal contents give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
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

    /// Reads and validates a `.dapple` file's bytes. `name` is for messages.
    ///
    /// # Errors
    /// If they are cut short, damaged or from a newer release, or if the contents break a rule, whatever the hash.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let open = || {
            let (body, stated) = container::split(bytes)?;
            let found = Identity::of(body);
            if found != stated {
                let problem = format!("the file is damaged: its bytes hash to {found}, not to {stated}");
                return Err(Error::new(ErrorKind::Malformed, "hash", problem, container::COPY_OR_COMPILE));
            }
            Self::from_intact_bytes(bytes)
        };
        open().map_err(|error| error.in_file(name))
    }

    /// Validates as ever, but takes the stated identity from a caller that has ruled out damage.
    pub(crate) fn from_intact_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (body, identity) = container::split(bytes)?;
        let artifact = Self::new(container::read(body)?)?;
        artifact.0.identity.get_or_init(|| identity);
        Ok(artifact)
    }

    /// Reads and validates a `.dapple` file.
    ///
    /// # Errors
    /// If it cannot be read, and as [`Self::from_bytes`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        Self::from_bytes(&name, &read_file(path.as_ref()).map_err(|error| error.in_file(&name))?)
    }
}

/// Judges the header first, so that no memory is taken for a file that cannot be an artifact.
fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let unreadable = |error: io::Error| {
        let problem = format!("cannot read the file: {error}");
        Error::new(ErrorKind::Unreadable, "", problem, "give the path of a .dapple file")
    };
    let mut file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    (&mut file).take(container::HEADER as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    let stated = container::stated_length(&bytes)?;
    let metadata = file.metadata().map_err(unreadable)?;
    if metadata.is_file() {
        container::check_length(metadata.len(), stated)?;
        let length = usize::try_from(stated).unwrap_or(usize::MAX);
        bytes.try_reserve_exact(length).map_err(|error| unreadable(error.into()))?;
    }
    file.take(stated).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}
