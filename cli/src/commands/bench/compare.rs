//! Judging a run against an earlier one.

use std::path::PathBuf;

use dapple_bench::tolerance;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    earlier::{Earlier, Record},
    timing::Run,
};
use crate::failure::{Failure, Result};

#[derive(Serialize)]
pub struct Comparison {
    pub earlier: String,
    pub scenes: Vec<Change>,
    /// Scenes that only one of the two runs timed.
    pub unmatched: Vec<String>,
    /// Another driver is something to judge, so it leaves runs comparable.
    pub earlier_driver: Option<String>,
}

#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub earlier_ms: f64,
    pub frame_ms: f64,
    /// As a share of the earlier time, like `tolerance`.
    pub change: f64,
    pub tolerance: f64,
    pub verdict: Verdict,
    pub differences: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    WithinNoise,
    Slower,
    NotComparable,
}

impl Comparison {
    /// The runs go through text as the earlier ones did, so that equal numbers are rounded alike.
    pub fn of(earlier: &Earlier, runs: &[Run]) -> Result<Self> {
        let records = serde_json::to_string(runs).and_then(|text| serde_json::from_str::<Vec<Record>>(&text));
        Ok(Self::of_records(earlier, &records.map_err(|error| Failure::Print(error.into()))?))
    }

    fn of_records(earlier: &Earlier, records: &[Record]) -> Self {
        let pairs = || records.iter().filter_map(|new| Some((earlier.find(&new.name())?, new)));
        let scenes: Vec<_> = pairs().map(|(old, new)| Change::between(old, new)).collect();
        let names = records.iter().chain(&earlier.records).map(Record::name);
        let other_driver = pairs().find(|(old, new)| old.device.driver != new.device.driver);
        Self {
            earlier: earlier.path.display().to_string(),
            unmatched: names.filter(|name| scenes.iter().all(|scene| scene.name != *name)).collect(),
            earlier_driver: other_driver.map(|(old, _)| old.device.driver.clone()),
            scenes,
        }
    }

    /// Each once, though most hold for every scene.
    pub fn differences(&self) -> Vec<&str> {
        let mut all: Vec<_> = self.scenes.iter().flat_map(|scene| &scene.differences).map(String::as_str).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// A comparison that could not be made fails too, or a gate would pass without having judged anything.
    pub fn into_outcome(self) -> Result<()> {
        let (earlier, differences) = (PathBuf::from(&self.earlier), self.differences());
        let slower = self.scenes.iter().filter(|scene| scene.verdict == Verdict::Slower);
        let slower: Vec<_> = slower.map(|scene| format!("{} by {:.1}%", scene.name, 100.0 * scene.change)).collect();
        if !slower.is_empty() {
            Err(Failure::Regression { earlier, scenes: slower.join(", ") })
        } else if !differences.is_empty() {
            Err(Failure::NotComparable { earlier, differences: differences.join(", ") })
        } else {
            Ok(())
        }
    }
}

impl Change {
    fn between(old: &Record, new: &Record) -> Self {
        let (change, tolerance) = (new.frame_ms / old.frame_ms - 1.0, tolerance([old.noise, new.noise]));
        let differences = differences(old, new);
        let verdict = match change {
            _ if !differences.is_empty() => Verdict::NotComparable,
            change if change > tolerance => Verdict::Slower,
            change if change < -tolerance => Verdict::Faster,
            _ => Verdict::WithinNoise,
        };
        let (name, earlier_ms, frame_ms) = (new.name(), old.frame_ms, new.frame_ms);
        Self { name, earlier_ms, frame_ms, change, tolerance, verdict, differences }
    }
}

/// A setting that one of the two releases does not record is passed over.
fn differences(old: &Record, new: &Record) -> Vec<String> {
    let (old, new) = (conditions(old), conditions(new));
    let differing = old.iter().filter_map(|(name, was)| {
        let (_, is) = new.iter().find(|(other, _)| other == name)?;
        (was != is).then(|| format!("{name} was {was} and is {is}"))
    });
    differing.collect()
}

fn conditions(record: &Record) -> Vec<(&str, Value)> {
    let general = [
        ("device", json!(record.device.name)),
        ("scale", json!(record.scale)),
        ("frames", json!(record.frames)),
        ("moved", json!(record.moved)),
        ("animation", json!(record.animation.as_deref().unwrap_or("0"))),
        ("start_seconds", json!(record.start_seconds)),
        ("loop_seconds", json!(record.loop_seconds)),
    ];
    let settings = record.settings.iter().chain(&record.staging).map(|(name, value)| (name.as_str(), value.clone()));
    general.into_iter().chain(settings).collect()
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    /// The least that a released report holds, with `fields` over it.
    fn record(fields: Value) -> Record {
        let mut report = json!({
            "models": ["yard"], "frames": 120, "frame_ms": 10.0, "start_seconds": 0.0, "loop_seconds": 2.0,
            "device": {"name": "A", "driver": "1"}, "settings": {"width": 1920}, "staging": {}, "moved": 0,
        });
        report.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        serde_json::from_value(report).unwrap()
    }

    fn compare(old: Value, new: Value) -> Comparison {
        let records = vec![record(old), record(json!({"models": ["city"]}))];
        Comparison::of_records(&Earlier { path: "old.json".into(), records }, &[record(new)])
    }

    #[test]
    fn a_change_counts_beyond_both_noises_and_the_floor() {
        let cases = [
            (Some(0.0), 0.0, 10.4, WithinNoise),
            (Some(0.0), 0.0, 10.6, Slower),
            (Some(0.0), 0.0, 9.4, Faster),
            (Some(0.08), 0.07, 11.4, WithinNoise),
            (Some(0.08), 0.07, 8.6, WithinNoise),
            (Some(0.08), 0.07, 11.6, Slower),
            (None, 0.0, 10.9, WithinNoise),
            (None, 0.0, 11.1, Slower),
            (None, 0.2, 11.9, WithinNoise),
        ];
        for (old_noise, noise, frame_ms, verdict) in cases {
            let comparison = compare(json!({"noise": old_noise}), json!({"noise": noise, "frame_ms": frame_ms}));
            assert_eq!(comparison.scenes[0].verdict, verdict, "{old_noise:?} {noise} {frame_ms}");
            assert_eq!(comparison.into_outcome().is_err(), verdict == Slower);
        }
    }

    #[test]
    fn other_conditions_are_named_and_fail() {
        let cases = [
            (json!({"device": {"name": "B", "driver": "1"}}), r#"device was "A" and is "B""#),
            (json!({"settings": {"width": 640}}), "width was 1920 and is 640"),
            (json!({"frames": 60}), "frames was 120 and is 60"),
            (json!({"moved": 9}), "moved was 0 and is 9"),
            (json!({"scale": "huge"}), r#"scale was null and is "huge""#),
        ];
        for (new, difference) in cases {
            let comparison = compare(json!({}), new);
            assert_eq!((comparison.scenes[0].verdict, comparison.differences()), (NotComparable, vec![difference]));
            assert!(matches!(comparison.into_outcome(), Err(Failure::NotComparable { .. })));
        }
    }

    #[test]
    fn a_new_driver_a_new_setting_and_a_scene_left_out_do_not_stop_a_judgement() {
        let new = json!({"device": {"name": "A", "driver": "2"}, "settings": {"width": 1920, "novel": true}});
        let comparison = compare(json!({}), new);
        assert_eq!((comparison.scenes[0].verdict, comparison.earlier_driver.as_deref()), (WithinNoise, Some("1")));
        assert_eq!(comparison.unmatched, ["city"]);
    }
}
