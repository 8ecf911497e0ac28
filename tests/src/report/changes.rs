//! What differs between two reports.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;
use serde_json::Value;

use super::{
    EarlierReport, Record, Report, Status,
    record::{Measured, number_text},
};

/// The fields that say what was run on, and how. Times are not among them, since they always differ.
const CONDITIONS: [&str; 7] = ["verdict", "dapple_version", "software", "system", "device", "bundle", "settings"];
pub(super) const CONDITIONS_TITLE: &str = "Verdict, device and settings";
/// Reading a number from JSON may move its last bit.
const RELATIVE_SLACK: f64 = 1e-12;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Changes {
    pub earlier_file: String,
    pub earlier_started: String,
    /// How many checks both runs have.
    pub compared: usize,
    pub conditions: Vec<Condition>,
    pub verdicts: Vec<Change<Status>>,
    /// `None` where a run has no such figure.
    pub figures: Vec<Change<Option<Measured>>>,
    pub pictures: Vec<Change<Option<String>>>,
    pub hashes: Vec<Change<Option<String>>>,
    pub added: Vec<String>,
    pub missing: Vec<String>,
    /// Checks of the earlier run that this one's filters or shard left out.
    pub unselected: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Condition {
    pub name: String,
    pub was: Value,
    pub now: Value,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Change<T> {
    pub check: String,
    pub name: String,
    pub was: T,
    pub now: T,
}

/// One change, for people.
pub(super) struct Line<'a> {
    /// If it is one of this run's.
    pub check: Option<&'a str>,
    pub text: String,
}

impl Changes {
    pub fn between(earlier: &EarlierReport, report: &Report) -> Self {
        let EarlierReport { file, body } = earlier;
        let mut changes = Self { earlier_file: file.clone(), earlier_started: body.started.clone(), ..Self::default() };
        let now = serde_json::to_value(report).unwrap_or_default();
        for name in CONDITIONS {
            changes.compare_values(name, body.conditions.get(name).unwrap_or(&Value::Null), &now[name]);
        }
        let mut unmatched: HashMap<_, _> = body.checks.iter().map(|record| (&record.name, record)).collect();
        for now in &report.findings.checks {
            match unmatched.remove(&now.name) {
                Some(was) => changes.compare_records(was, now),
                None => changes.added.push(now.name.clone()),
            }
        }
        changes.compared = report.findings.checks.len() - changes.added.len();
        // What was held before the release depends on which worker took which check.
        let verdict_alone = |record: &Record| Record { figures: Vec::new(), ..record.clone() };
        changes.compare_records(&verdict_alone(&body.release), &verdict_alone(&report.findings.release));
        let listed: HashSet<_> = crate::checks().into_iter().map(|check| check.name).collect();
        let absent = body.checks.iter().map(|record| record.name.clone()).filter(|name| unmatched.contains_key(name));
        (changes.unselected, changes.missing) = absent.partition(|name| listed.contains(name));
        changes
    }

    fn compare_values(&mut self, name: &str, was: &Value, now: &Value) {
        if let (Value::Object(old), Value::Object(new)) = (was, now) {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                self.compare_values(&format!("{name}.{key}"), &was[key], &now[key]);
            }
        } else if was != now {
            self.conditions.push(Condition { name: name.into(), was: was.clone(), now: now.clone() });
        }
    }

    fn compare_records(&mut self, was: &Record, now: &Record) {
        let check = &now.name;
        if was.status != now.status {
            self.verdicts.push(Change {
                check: check.clone(),
                name: "status".into(),
                was: was.status,
                now: now.status,
            });
        }
        // A check that did not finish has nothing else to compare.
        if was.reason.is_none() && now.reason.is_none() {
            self.figures.extend(differing(check, figures(was), figures(now), same_figure));
            self.pictures.extend(differing(check, pictures(was), pictures(now), PartialEq::eq));
            self.hashes.extend(differing(check, was.hashes.clone(), now.hashes.clone(), PartialEq::eq));
        }
    }

    /// Each kind of change that there is, under its title.
    pub fn sections(&self) -> Vec<(&'static str, Vec<Line<'_>>)> {
        let plain = |text| Line { check: None, text };
        let short = |hash: &String| hash.chars().take(12).collect();
        let conditions = self.conditions.iter().map(|it| plain(format!("{}: {} → {}", it.name, it.was, it.now)));
        let verdicts = self.verdicts.iter().map(|it| it.line(format!("{} → {}", it.was, it.now)));
        let figure =
            |figure: &Measured| format!("{}{}", number_text(figure.value), if figure.passed { "" } else { " (fails)" });
        let sections = [
            (CONDITIONS_TITLE, conditions.collect::<Vec<_>>()),
            ("Verdicts of checks", verdicts.collect()),
            ("Figures", self.figures.iter().map(|it| it.line_showing(figure)).collect()),
            ("Pictures", self.pictures.iter().map(|it| it.line_showing(short)).collect()),
            ("Hashes", self.hashes.iter().map(|it| it.line_showing(short)).collect()),
            ("Checks added", self.added.iter().map(|name| Line { check: Some(name), text: String::new() }).collect()),
            ("Checks missing", self.missing.iter().cloned().map(plain).collect()),
            ("Checks not selected this time", self.unselected.iter().cloned().map(plain).collect()),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }

    pub fn summary(&self) -> String {
        let counts = [self.verdicts.len(), self.figures.len(), self.pictures.len(), self.hashes.len()];
        let found = match counts {
            _ if self.compared == 0 => "nothing could be compared".into(),
            [0, 0, 0, 0] => "none has another verdict, figure or picture".into(),
            [verdicts, figures, pictures, hashes] => {
                format!("changed verdicts: {verdicts}; figures: {figures}; pictures: {pictures}; hashes: {hashes}")
            }
        };
        format!(
            "Since {} ({}). Checks in both runs: {}; {found}.",
            self.earlier_file, self.earlier_started, self.compared
        )
    }
}

impl<T> Change<T> {
    fn line(&self, text: String) -> Line<'_> {
        Line { check: Some(&self.check), text }
    }
}

impl<T> Change<Option<T>> {
    fn line_showing(&self, show: impl Fn(&T) -> String) -> Line<'_> {
        let [was, now] = [&self.was, &self.now].map(|side| side.as_ref().map_or("none".into(), &show));
        self.line(format!("{}: {was} → {now}", self.name))
    }
}

fn differing<T: Clone>(
    check: &str,
    was: BTreeMap<String, T>,
    now: BTreeMap<String, T>,
    same: fn(&T, &T) -> bool,
) -> Vec<Change<Option<T>>> {
    let names: BTreeSet<_> = was.keys().chain(now.keys()).collect();
    let changed = names.into_iter().filter(|&name| !was.get(name).zip(now.get(name)).is_some_and(|(a, b)| same(a, b)));
    let change = |name: &String| Change {
        check: check.into(),
        name: name.clone(),
        was: was.get(name).cloned(),
        now: now.get(name).cloned(),
    };
    changed.map(change).collect()
}

fn same_figure(a: &Measured, b: &Measured) -> bool {
    let near = |(a, b): (f64, f64)| (a - b).abs() <= RELATIVE_SLACK * a.abs();
    a.passed == b.passed && a.value.zip(b.value).map_or(a.value == b.value, near)
}

/// By name, without any remark on what was found. A name that is used again is numbered.
fn figures(record: &Record) -> BTreeMap<String, Measured> {
    let (mut figures, mut uses) = (BTreeMap::new(), HashMap::new());
    for (name, figure) in record.all_figures() {
        let name = name.split_once(" (found ").map_or(&*name, |(name, _)| name);
        let nth = *uses.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
        figures.insert(if nth == 1 { name.into() } else { format!("{name} ({nth})") }, figure.clone());
    }
    figures
}

/// A difference follows from its picture and its reference.
fn pictures(record: &Record) -> BTreeMap<String, String> {
    let mut hashes = BTreeMap::new();
    for comparison in &record.comparisons {
        for (role, picture) in comparison.pictures().filter(|(role, _)| *role != "difference") {
            hashes.insert(format!("{}: {role}", comparison.name), picture.sha256.clone());
        }
    }
    hashes
}
