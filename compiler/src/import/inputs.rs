//! Records which files an import read, and looks for them again on behalf of a cache.

use std::fs::File;
use std::path::Path;

use rayon::prelude::*;

use super::ImportOptions;
use super::budget::Budget;
use super::report::Warnings;
use super::uri::{self, Resolver};
use crate::limits::{FILE_BYTES, PAGED_IMAGE_BYTES, PAGED_IMPORT_BYTES};
use crate::{Identity, PageSource};

const PART_BYTES: usize = 1 << 20;

/// All that the file system contributed to an import. No path is part of it, so a copied folder has the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Inputs {
    pub model: Identity,
    pub lookups: Vec<Lookup>,
}

/// What a URI led to. One that led nowhere counts too: the import may have done without a file that now exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lookup {
    pub uri: String,
    /// The file's digest, and whether its letter case earned a warning.
    pub found: Option<(Identity, bool)>,
}

impl Lookup {
    pub(super) fn new(uri: &str, found: Option<&uri::Found>) -> Self {
        Self { uri: uri.to_owned(), found: found.map(|file| (digest(&file.bytes), file.case_differs)) }
    }
}

/// A hash of hashes, so that it uses every core, as the import that a cache hit competes with does.
pub(crate) fn digest(bytes: &[u8]) -> Identity {
    let parts: Vec<[u8; 32]> = bytes.par_chunks(PART_BYTES).map(|part| blake3::hash(part).into()).collect();
    Identity::of(parts.as_flattened())
}

/// `None` for anything but a regular file: reading a pipe would leave nothing to import.
pub(crate) fn model_digest(path: &Path) -> Option<Identity> {
    let length = path.metadata().ok().filter(|found| found.is_file() && found.len() <= FILE_BYTES)?.len();
    let file = File::open(path).ok()?;
    // A part at a time, since a hit should hold little of a large model.
    let parts = (0..length.div_ceil(PART_BYTES as u64) as usize).into_par_iter().map(|part| {
        let offset = (part * PART_BYTES) as u64;
        let mut bytes = vec![0; (length - offset).min(PART_BYTES as u64) as usize];
        file.read_at(offset, &mut bytes).ok().map(|()| blake3::hash(&bytes).into())
    });
    parts.collect::<Option<Vec<[u8; 32]>>>().map(|parts| Identity::of(parts.as_flattened()))
}

/// Follows `uris` exactly as an import would now, under the same policy.
pub(crate) fn look_up(model: &Path, options: &ImportOptions, uris: &[String]) -> Vec<Lookup> {
    let resolver = Resolver::beside(model, options.allow_outside_folder).logging();
    let budget = &mut Budget::new(PAGED_IMPORT_BYTES + PAGED_IMAGE_BYTES);
    let warnings = &mut Warnings::default();
    for uri in uris {
        // The log has the outcome.
        let _ = resolver.read(uri, "", budget, warnings);
    }
    resolver.into_log()
}
