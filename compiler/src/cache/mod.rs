//! Keeps imported models on disk, under keys made of everything that could change them.
//!
//! An entry is two files. The model's bytes, the options and the compiler name a list of URIs; what those URIs
//! lead to now names the artifact, which is paged. So nothing is ever invalidated: a changed input is another name.

mod store;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use self::store::Store;
use crate::import::{Inputs, Lookup, compile_into, compile_with_inputs, import_with_inputs, look_up, model_digest};
use crate::limits::CACHE_BYTES;
use crate::paging::{Draft, unwritable};
use crate::{Artifact, COMPILER_VERSION, Error, ErrorKind, Identity, ImportOptions};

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
        match options.is_compact {
            true => self.find(path.as_ref(), &options.for_paging()).filter(|found| found.verify().is_ok()),
            false => self.find(path.as_ref(), options)?.whole().ok(),
        }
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
        let options = &if options.is_compact { options.for_paging() } else { options.clone() };
        let (artifact, inputs) = import_with_inputs(path.as_ref(), options)?;
        if let Ok(draft) = self.0.draft()
            && artifact.write_paged_into(draft.file(), options.is_compact).is_ok()
        {
            let _ = self.store(&inputs, options, &draft);
        }
        Ok(artifact)
    }

    /// What [`compile`](crate::compile()) would give, from its entry, of which only the resident part is read. If there
    /// is none it is made; and one that cannot be stored lies in a temporary file for as long as the artifact lives.
    ///
    /// An entry in which a damaged page is found later is removed, so that the next call makes it again.
    ///
    /// # Errors
    /// As [`compile`](crate::compile()). Trouble with the cache's folder is not an error.
    pub fn open(&self, path: impl AsRef<Path>, options: &ImportOptions) -> Result<Artifact, Error> {
        let (path, options) = (path.as_ref(), &options.for_paging());
        self.find(path, options).map_or_else(|| self.compile(path, options), Ok)
    }

    fn find(&self, path: &Path, options: &ImportOptions) -> Option<Artifact> {
        let key = model_key(model_digest(path)?, options);
        let uris: Vec<String> = serde_json::from_slice(&self.0.read(key)?).ok()?;
        let entry = self.0.open(artifact_key(key, &look_up(path, options, &uris)))?;
        Artifact::open_from(&path.display().to_string(), entry).ok()
    }

    fn compile(&self, path: &Path, options: &ImportOptions) -> Result<Artifact, Error> {
        let name = path.display().to_string();
        if let Ok(draft) = self.0.draft() {
            match compile_with_inputs(path, options, draft.file()) {
                // A pipe has nothing left for a second try.
                Err(error) if error.kind() == ErrorKind::Unwritable && path.is_file() => {}
                inputs => {
                    let inputs = inputs?;
                    let key = artifact_key(model_key(inputs.model, options), &inputs.lookups);
                    let entry = self.0.entry(key, draft.file()).map_err(unwritable(path))?;
                    let artifact = Artifact::open_from(&name, entry)?;
                    let _ = self.store(&inputs, options, &draft);
                    return Ok(artifact);
                }
            }
        }
        let Ok(draft) = Draft::anywhere() else { return crate::import(path, options)?.paged(options.is_compact) };
        compile_into(path, options, draft.file())?;
        draft.open(&name)
    }

    fn store(&self, inputs: &Inputs, options: &ImportOptions, artifact: &Draft) -> io::Result<()> {
        let key = model_key(inputs.model, options);
        let uris: Vec<&str> = inputs.lookups.iter().map(|lookup| lookup.uri.as_str()).collect();
        self.0.write((artifact_key(key, &inputs.lookups), artifact), (key, &serde_json::to_vec(&uris)?))
    }
}

/// As [`Cache::open`], but an entry is used only if all of it is sound.
pub fn open_verified(cache: &Cache, path: &Path, options: &ImportOptions) -> Result<Artifact, Error> {
    let options = &options.for_paging();
    cache.find(path, options).filter(|found| found.verify().is_ok()).map_or_else(|| cache.compile(path, options), Ok)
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
