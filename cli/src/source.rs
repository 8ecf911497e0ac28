//! What MODEL names.

use std::{
    env,
    ffi::OsString,
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use dapple::{
    Artifact, ImportOptions,
    compiler::{
        internal::{Draft, compile_bytes_into, compile_into, open_verified},
        limits,
    },
};
use dapple_fixtures::Fixture;

use crate::{
    failure::{Failure, Result},
    flags::ImportFlags,
    interrupt::uninterrupted,
};

const FIXTURE_PREFIX: &str = "fixture:";
/// More than any format needs to tell itself apart.
const FIRST_BYTES: u64 = 64;
/// Geometry in pages is a little slower to draw, and a model of up to this size would be loaded at once anyway.
const WHOLE_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub enum Source {
    File(PathBuf),
    Fixture(&'static Fixture),
}

impl Source {
    pub fn parse(word: OsString) -> Result<Self, String> {
        match word.to_str().filter(|word| word.starts_with(FIXTURE_PREFIX)) {
            Some(name) => find_fixture(name).map(Self::Fixture),
            None => Ok(Self::File(word.into())),
        }
    }

    /// For drawing. It is paged, unless that would gain nothing.
    pub fn load(&self, flags: &ImportFlags) -> Result<Artifact> {
        let artifact = self.open(flags)?;
        let is_quicker_whole = artifact.paging().is_some_and(|it| {
            it.geometry_bytes > 0 && it.geometry_bytes + it.texture_bytes <= WHOLE_BYTES && !it.is_compact
        });
        // One that is damaged stays paged, and shows what it can.
        let whole = (is_quicker_whole && !flags.needs_pages()).then(|| artifact.whole().ok());
        Ok(whole.flatten().unwrap_or(artifact))
    }

    fn open(&self, flags: &ImportFlags) -> Result<Artifact> {
        let options = &flags.options();
        let found = self.find()?;
        Ok(match (&found, flags.cache()) {
            (Found::Compiled(artifact), _) => flags.check_loaded(self, artifact).map(|()| artifact.clone())?,
            (Found::File(path), Some(cache)) => cache.open(path, options)?,
            (Found::File(path), None) if !flags.needs_pages() => dapple::import(path, options)?,
            (Found::Bytes(bytes), _) if !flags.needs_pages() => {
                dapple::import_bytes(&self.to_string(), bytes, options)?
            }
            _ => self.compile_temporary(&found, options)?,
        })
    }

    /// A .dapple file as it is, or else what compiling would write. Every byte that was not just written is checked.
    pub fn load_verified(&self, flags: &ImportFlags) -> Result<Artifact> {
        let options = &flags.options();
        let found = self.find()?;
        Ok(match (&found, flags.cache()) {
            (Found::Compiled(artifact), _) => {
                flags.check_loaded(self, artifact)?;
                artifact.verify().map(|()| artifact.clone())?
            }
            (Found::File(path), Some(cache)) => open_verified(&cache, path, options)?,
            _ => self.compile_temporary(&found, options)?,
        })
    }

    /// Writes its paged file into `out`, which is empty. `options` are those of `flags`, perhaps with a listener.
    pub fn compile(&self, flags: &ImportFlags, options: &ImportOptions, out: &File) -> Result<()> {
        let found = self.find()?;
        if let Found::Compiled(artifact) = &found {
            flags.check_compiled(self, artifact)?;
        }
        match (&found, flags.cache()) {
            (Found::File(path), Some(cache)) => Ok(open_verified(&cache, path, options)?.write_to(out)?),
            _ => self.write(&found, options, flags.compact, out),
        }
    }

    fn compile_temporary(&self, found: &Found<'_>, options: &ImportOptions) -> Result<Artifact> {
        let unwritable = |error: io::Error| Failure::Unwritable { path: env::temp_dir(), problem: error.to_string() };
        let draft = uninterrupted(Draft::anywhere).map_err(unwritable)?;
        self.write(found, options, false, draft.file())?;
        Ok(draft.open(&self.to_string())?)
    }

    /// `compacts_again` is for a model that is compiled already.
    fn write(&self, found: &Found<'_>, options: &ImportOptions, compacts_again: bool, out: &File) -> Result<()> {
        Ok(match found {
            Found::Compiled(artifact) => artifact.write_paged_into(out, compacts_again),
            Found::File(path) => compile_into(path, options, out),
            Found::Bytes(bytes) => compile_bytes_into(&self.to_string(), bytes, options, out),
        }?)
    }

    fn find(&self) -> Result<Found<'_>> {
        let name = self.to_string();
        let unreadable = |source| Failure::Unreadable { model: name.clone(), source };
        Ok(match self {
            Self::Fixture(fixture) => Found::Bytes(fixture.glb()),
            // A pipe can be read only once, so it can be neither peeked at nor cached.
            Self::File(path) if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) => {
                let bytes = read(path, limits::FILE_BYTES + 1).map_err(unreadable)?;
                match Artifact::is_artifact(&bytes) {
                    true => Found::Compiled(Artifact::open_from(&name, bytes)?),
                    false => Found::Bytes(bytes),
                }
            }
            Self::File(path) if Artifact::is_artifact(&read(path, FIRST_BYTES).map_err(unreadable)?) => {
                Found::Compiled(Artifact::open(path)?)
            }
            Self::File(path) => Found::File(path),
        })
    }
}

/// What a model turns out to be.
enum Found<'a> {
    Compiled(Artifact),
    /// glTF that can be read again, and may name other files.
    File(&'a Path),
    Bytes(Vec<u8>),
}

fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Fixture(fixture) => write!(f, "{FIXTURE_PREFIX}{}", fixture.name),
        }
    }
}

/// The prefix is optional.
pub fn find_fixture(name: &str) -> Result<&'static Fixture, String> {
    dapple_fixtures::find(name.strip_prefix(FIXTURE_PREFIX).unwrap_or(name)).ok_or_else(|| {
        let names: Vec<_> = dapple_fixtures::all().iter().map(|fixture| fixture.name).collect();
        format!("there is no such fixture; there are {}", names.join(", "))
    })
}
