//! What a run found, and the forms that it is given in.

mod changes;
mod conditions;
mod earlier;
mod junit;
mod page;
mod record;
#[cfg(test)]
mod tests;
mod text;

use std::{
    collections::BTreeMap,
    env,
    time::{Duration, SystemTime},
};

use dapple::{DeviceInfo, DeviceKind};
use serde::Serialize;

use changes::Changes;
use conditions::Device;
pub(crate) use conditions::{Settings, Shaders};
pub use earlier::EarlierReport;
pub use record::Status;
pub(crate) use record::{Record, group_of};

const COMMAND: &str = "accept";
/// Rises when a field is removed or changes its meaning.
const VERSION: u32 = 1;

/// PNG data URIs, by the hash of their pixels.
pub(crate) type Gallery = BTreeMap<String, String>;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Findings {
    pub checks: Vec<Record>,
    pub release: Record,
    #[serde(skip)]
    pub pictures: Gallery,
}

/// What a run as a whole shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every check that the device can make was made, and passed.
    Accepted,
    /// Nothing failed, but only some of the checks were chosen.
    Partial,
    /// Something failed, crashed, hung or could not run.
    Rejected,
}

/// The result of a [`Run`](crate::Run). It displays as a summary for a terminal.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    command: &'static str,
    version: u32,
    dapple_version: &'static str,
    verdict: Verdict,
    counts: Counts,
    software: bool,
    started: String,
    duration_ms: u64,
    system: String,
    device: Device,
    bundle: Shaders,
    settings: Settings,
    changes: Option<Changes>,
    #[serde(flatten)]
    findings: Findings,
}

/// Of the checks, which the release is not one of.
#[derive(Clone, Debug, Serialize)]
struct Counts {
    listed: usize,
    selected: usize,
    passed: usize,
    failed: usize,
    not_run: usize,
    error: usize,
    crashed: usize,
    timed_out: usize,
}

impl Report {
    /// The files that [`files`](Self::files) gives.
    pub const FILE_NAMES: [&str; 3] = ["index.html", "report.json", "junit.xml"];

    pub(crate) fn new(
        device: &DeviceInfo,
        bundle: Shaders,
        settings: Settings,
        (started, duration): (SystemTime, Duration),
        findings: Findings,
    ) -> Self {
        let count = |status| findings.checks.iter().filter(|record| record.status == status).count();
        let counts = Counts {
            listed: crate::checks().len(),
            selected: findings.checks.len(),
            passed: count(Status::Passed),
            failed: count(Status::Failed),
            not_run: count(Status::NotRun),
            error: count(Status::Error),
            crashed: count(Status::Crashed),
            timed_out: count(Status::TimedOut),
        };
        let verdict = if findings.records().any(|record| record.status.is_failure()) {
            Verdict::Rejected
        } else if counts.selected < counts.listed {
            Verdict::Partial
        } else {
            Verdict::Accepted
        };
        Self {
            command: COMMAND,
            version: VERSION,
            dapple_version: env!("CARGO_PKG_VERSION"),
            verdict,
            counts,
            software: device.kind == DeviceKind::Software,
            started: humantime::format_rfc3339_seconds(started.max(SystemTime::UNIX_EPOCH)).to_string(),
            duration_ms: duration.as_millis() as u64,
            system: format!("{} {}", env::consts::OS, env::consts::ARCH),
            device: device.into(),
            bundle,
            settings,
            changes: None,
            findings,
        }
    }

    /// What the run shows.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Has every form of the report say what has changed since `earlier`. The verdict stays as it is.
    pub fn compare_with(&mut self, earlier: &EarlierReport) {
        self.changes = Some(Changes::between(earlier, self));
    }

    /// One versioned object, with every figure and the hash of every picture.
    pub fn to_json(&self) -> String {
        format!("{}\n", serde_json::to_string_pretty(self).expect("a report's maps have text for keys"))
    }

    /// A page that needs no other file and no network.
    pub fn to_html(&self) -> String {
        page::render(self)
    }

    /// JUnit XML.
    pub fn to_junit(&self) -> String {
        junit::render(self)
    }

    /// Each file's name and text.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        Self::FILE_NAMES.into_iter().zip([self.to_html(), self.to_json(), self.to_junit()])
    }
}

impl Findings {
    fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.checks.iter().chain([&self.release])
    }

    /// In the order of their first checks.
    fn groups(&self) -> Vec<(&str, Vec<&Record>)> {
        let mut groups: Vec<(&str, Vec<_>)> = Vec::new();
        for record in self.records() {
            let name = group_of(&record.name);
            match groups.iter_mut().find(|(group, _)| *group == name) {
                Some((_, records)) => records.push(record),
                None => groups.push((name, vec![record])),
            }
        }
        groups
    }
}
