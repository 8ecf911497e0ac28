//! What MODEL names.

use std::{
    ffi::OsString,
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use dapple::{Artifact, ImportOptions, compiler::limits};
use dapple_fixtures::Fixture;

use crate::{
    failure::{Failure, Result},
    flags::ImportFlags,
};

const FIXTURE_PREFIX: &str = "fixture:";
/// More than any format needs to tell itself apart.
const FIRST_BYTES: u64 = 64;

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

    /// `options` are those of `flags`, perhaps with a listener.
    pub fn load(&self, flags: &ImportFlags, options: &ImportOptions) -> Result<Artifact> {
        let name = self.to_string();
        let unreadable = |source| Failure::Unreadable { model: name.clone(), source };
        let compiled = match self {
            Self::Fixture(fixture) => return Ok(dapple::import_bytes(&name, &fixture.glb(), options)?),
            // A pipe can be read only once, so it can be neither peeked at nor cached.
            Self::File(path) if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) => {
                let bytes = read(path, limits::FILE_BYTES + 1).map_err(unreadable)?;
                if !Artifact::is_artifact(&bytes) {
                    return Ok(dapple::import_bytes(&name, &bytes, options)?);
                }
                Artifact::from_bytes(&name, &bytes)?
            }
            Self::File(path) if Artifact::is_artifact(&read(path, FIRST_BYTES).map_err(unreadable)?) => {
                Artifact::load(path)?
            }
            Self::File(path) => {
                return Ok(match flags.cache() {
                    Some(cache) => cache.import(path, options),
                    None => dapple::import(path, options),
                }?);
            }
        };
        flags.check_compiled(self, &compiled)?;
        Ok(compiled)
    }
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
