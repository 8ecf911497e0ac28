//! Reads the `report.json` of an earlier run.

use std::{collections::HashSet, fs::File, io::Read, path::Path};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{COMMAND, Record, VERSION};
use crate::RunError;

/// Far more than any report, so that a wrong file is refused before it is read whole.
const MOST_BYTES: u64 = 64 << 20;

/// A report to [compare with](crate::Report::compare_with). It is held in memory, so its file may then be replaced.
#[derive(Clone, Debug)]
pub struct EarlierReport {
    pub(super) file: String,
    pub(super) body: Body,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Body {
    pub started: String,
    pub checks: Vec<Record>,
    pub release: Record,
    /// Compared field by field, whatever a release has put there.
    #[serde(flatten)]
    pub conditions: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Heading {
    command: Option<String>,
    version: Option<u64>,
}

impl EarlierReport {
    /// Refuses a file that is not a whole report of a version that this release knows.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RunError> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let body = match File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(length) if length as u64 > MOST_BYTES => Err(format!("it is over {} MiB", MOST_BYTES >> 20)),
            Ok(_) => parse(&bytes),
            Err(error) => Err(error.to_string()),
        };
        let body = body.map_err(|problem| RunError::BadReport { path: path.into(), problem })?;
        Ok(Self { file: path.display().to_string(), body })
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Body, String> {
    let heading: Heading = serde_json::from_slice(bytes).map_err(|error| format!("it is not a report ({error})"))?;
    match (heading.command.as_deref(), heading.version) {
        (Some(COMMAND), Some(version)) if version == u64::from(VERSION) => {}
        (Some(COMMAND), Some(version)) => {
            return Err(format!("it is of version {version}, and this release reads version {VERSION}"));
        }
        _ => return Err(format!("it is not a report of `dapple {COMMAND}`")),
    }
    let body: Body = serde_json::from_slice(bytes).map_err(|error| format!("it is damaged ({error})"))?;
    if let Some(field) =
        ["device", "bundle", "settings"].iter().find(|&&it| !body.conditions.get(it).is_some_and(Value::is_object))
    {
        return Err(format!("it has no `{field}`"));
    }
    let mut names = HashSet::new();
    match body.checks.iter().find(|record| !names.insert(&record.name)) {
        Some(twin) => Err(format!("it has the check {:?} twice", twin.name)),
        None => Ok(body),
    }
}
