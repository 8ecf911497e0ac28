//! Keeps imported models on disk, under keys made of everything that could change them.
//!
//! An entry is two files. The model's bytes, the options and the compiler name a list of URIs; what those URIs
//! lead to now names the artifact. So nothing is ever invalidated: a changed input is another name.

mod store;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use self::store::Store;
use crate::import::{Inputs, Lookup, import_with_inputs, look_up, model_digest};
use crate::limits::CACHE_BYTES;
use crate::{Artifact, COMPILER_VERSION, Error, Identity, ImportOptions};

/// A folder of compiled models, which any number of threads and processes may share.
#[derive(Clone, Debug)]
pub struct Cache(Store);

impl Cache {
    /// Uses `folder`, which is made when something is first stored, for up to [`CACHE_BYTES`].
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(Store { folder: folder.into(), cap: CACHE_BYTES, writing: None })
    }

    /// Sets the size past which the entries that were used longest ago are removed.
    #[must_use]
    pub fn with_size_cap(mut self, bytes: u64) -> Self {
        self.0.cap = bytes;
        self
    }

    /// What importing `path` would give now, if that is stored. An old or damaged entry is a miss.
    pub fn get(&self, path: impl AsRef<Path>, options: &ImportOptions) -> Option<Artifact> {
        let path = path.as_ref();
        let key = model_key(model_digest(path)?, options);
        let uris: Vec<String> = serde_json::from_slice(&self.0.read(key)?).ok()?;
        let bytes = self.0.read(artifact_key(key, &look_up(path, options, &uris)))?;
        Artifact::from_intact_bytes(&bytes).ok()
    }

    /// [`Self::get`], or else an import whose result is stored if it can be. An artifact that is larger than the whole
    /// cache is left out.
    ///
    /// # Errors
    /// As [`import`](crate::import()). Trouble with the cache's folder is not an error.
    pub fn import(&self, path: impl AsRef<Path>, options: &ImportOptions) -> Result<Artifact, Error> {
        if let Some(artifact) = self.get(&path, options) {
            return Ok(artifact);
        }
        let (artifact, inputs) = import_with_inputs(path.as_ref(), options)?;
        let _ = self.store(&inputs, options, &artifact);
        Ok(artifact)
    }

    fn store(&self, inputs: &Inputs, options: &ImportOptions, artifact: &Artifact) -> io::Result<()> {
        let key = model_key(inputs.model, options);
        let uris: Vec<&str> = inputs.lookups.iter().map(|lookup| lookup.uri.as_str()).collect();
        self.0.write(&[(artifact_key(key, &inputs.lookups), &artifact.to_bytes()), (key, &serde_json::to_vec(&uris)?)])
    }
}

/// Has `cache` hold `lock` for reading while it writes, so that a program can wait for that before it ends.
#[must_use]
pub fn with_write_lock(mut cache: Cache, lock: &'static RwLock<()>) -> Cache {
    cache.0.writing = Some(lock);
    cache
}

fn model_key(model: Identity, options: &ImportOptions) -> Identity {
    Identity::of(format!("model {COMPILER_VERSION} {} {model}", options.fingerprint()).as_bytes())
}

fn artifact_key(model_key: Identity, lookups: &[Lookup]) -> Identity {
    Identity::of(format!("artifact {model_key} {lookups:?}").as_bytes())
}
