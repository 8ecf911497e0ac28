//! Records which files an import read, and looks for them again on behalf of a cache.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::ImportOptions;
use super::budget::Budget;
use super::report::Warnings;
use super::uri::{self, Resolver};
use crate::Identity;

/// A file that an import read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Source {
    /// The model's path as it was given, or the canonical path of a file that it names.
    pub path: PathBuf,
    /// The hash of the very bytes that were used.
    pub sha256: [u8; 32],
    /// Only the model has it.
    pub(crate) inputs: Option<Inputs>,
}

impl Source {
    pub(super) fn new(path: &Path, bytes: &[u8]) -> Self {
        Self { path: path.to_owned(), sha256: Identity::of(bytes).0, inputs: None }
    }
}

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

/// What a resolver has been asked for so far.
#[derive(Default)]
pub struct Log {
    pub lookups: Vec<Lookup>,
    /// `None` where nobody wants them.
    pub sources: Option<Vec<Source>>,
}

impl Log {
    pub fn add(&mut self, uri: &str, found: Option<&uri::Found>) {
        self.lookups
            .push(Lookup { uri: uri.to_owned(), found: found.map(|file| (digest(&file.bytes), file.case_differs)) });
        if let (Some(sources), Some(file)) = (&mut self.sources, found) {
            sources.push(Source::new(&file.path, &file.bytes));
        }
    }
}

/// A hash of hashes, so that it uses every core, as the import that a cache hit competes with does.
pub(crate) fn digest(bytes: &[u8]) -> Identity {
    let parts: Vec<[u8; 32]> = bytes.par_chunks(1 << 20).map(|chunk| Sha256::digest(chunk).into()).collect();
    Identity::of(parts.as_flattened())
}

/// `None` for anything but a regular file: reading a pipe would leave nothing to import.
pub(crate) fn model_digest(path: &Path) -> Option<Identity> {
    path.is_file().then(|| uri::read_model(path).ok()).flatten().map(|bytes| digest(&bytes))
}

/// Follows `uris` exactly as an import would now, under the same policy.
pub(crate) fn look_up(model: &Path, options: &ImportOptions, uris: &[String]) -> Vec<Lookup> {
    let resolver = Resolver::beside(model, options.allow_outside_folder).logging(Log::default());
    let (budget, warnings) = (&mut Budget::default(), &mut Warnings::default());
    for uri in uris {
        // The log has the outcome.
        let _ = resolver.read(uri, "", budget, warnings);
    }
    resolver.into_log().lookups
}
