//! Reading what `--json` printed.

use std::{
    fs::File,
    io::{BufReader, Read},
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use dapple_bench::Evidence;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::MOST_FRAMES;
use crate::{
    console::JSON_VERSION,
    failure::{Failure, Result},
};

/// Far more than any report, and soon read.
const MOST_BYTES: u64 = 16 << 20;

pub struct Earlier {
    pub path: PathBuf,
    pub records: Vec<Record>,
}

/// One scene's run.
#[derive(Deserialize)]
pub struct Record {
    models: Vec<String>,
    pub frames: NonZeroU32,
    #[serde(flatten)]
    pub evidence: Evidence,
    pub device: RecordedDevice,
    pub settings: Map<String, Value>,
    pub staging: Map<String, Value>,
    pub moved: u64,
    pub scale: Option<String>,
    pub animation: Option<String>,
    pub start_seconds: f64,
    pub loop_seconds: f64,
}

#[derive(Deserialize)]
pub struct RecordedDevice {
    pub name: String,
    pub driver: String,
}

impl Record {
    pub fn name(&self) -> String {
        self.models.join(", ")
    }

    fn is_plausible(&self) -> bool {
        self.evidence.is_plausible() && self.frames.get() <= MOST_FRAMES
    }
}

impl Earlier {
    /// It must have a run of at least one of `names`.
    pub fn load(path: &Path, names: &[String]) -> Result<Self> {
        let refuse = |problem| Failure::EarlierBench { path: path.into(), problem };
        let earlier = Self { path: path.into(), records: read(path).map_err(refuse)? };
        if names.iter().all(|name| earlier.find(name).is_none()) {
            let timed: Vec<_> = earlier.records.iter().map(Record::name).collect();
            return Err(refuse(format!("it timed {timed:?}, and this run would time {names:?}")));
        }
        Ok(earlier)
    }

    pub fn find(&self, name: &str) -> Option<&Record> {
        self.records.iter().find(|record| record.name() == name)
    }
}

fn read(path: &Path) -> Result<Vec<Record>, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let report: Value = serde_json::from_reader(BufReader::new(file.take(MOST_BYTES)))
        .map_err(|error| format!("it cannot be read as JSON ({error})"))?;
    if report["command"] != "bench" {
        return Err("it is not a report of bench".into());
    }
    if report["version"] != JSON_VERSION {
        return Err(format!("its version is {}, not {JSON_VERSION}", report["version"]));
    }
    let records = match report.get("scenes") {
        Some(scenes) => Vec::deserialize(scenes),
        None => Record::deserialize(&report).map(|record| vec![record]),
    };
    let records = records.map_err(|error| format!("it is damaged ({error})"))?;
    match records.iter().find(|record| !record.is_plausible()) {
        Some(record) => Err(format!("its figures for {:?} are out of range", record.name())),
        None => Ok(records),
    }
}
