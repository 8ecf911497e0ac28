//! What MODEL names.

use std::{ffi::OsString, fmt, path::PathBuf};

use dapple::{Artifact, ImportOptions};
use dapple_fixtures::Fixture;

const FIXTURE_PREFIX: &str = "fixture:";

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

    pub fn import(&self, options: &ImportOptions) -> dapple::Result<Artifact> {
        Ok(match self {
            Self::File(path) => dapple::import(path, options)?,
            Self::Fixture(fixture) => dapple::import_bytes(&self.to_string(), &fixture.glb(), options)?,
        })
    }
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
