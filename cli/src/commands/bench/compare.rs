//! Judging a run against an earlier one.

use std::path::PathBuf;

use dapple_bench::{Judgement, Verdict};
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
    #[serde(flatten)]
    pub judgement: Judgement,
    pub differences: Vec<String>,
    #[serde(skip)]
    earlier_has_pace: bool,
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

    /// Why each inconclusive scene is so, and what to do.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        self.with_verdict(Verdict::Inconclusive).map(|scene| {
            let remedy = match scene.earlier_has_pace {
                true => "time both builds again on a quieter machine",
                false => "that file does not say how fast its machine ran, so write it again with this release",
            };
            format!(
                "cannot tell whether {} has changed since {}: noise and drift could hide {:.0}%; {remedy}",
                scene.name,
                self.earlier,
                100.0 * scene.judgement.tolerance
            )
        })
    }

    fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &Change> {
        self.scenes.iter().filter(move |scene| scene.judgement.verdict == verdict)
    }

    /// Runs of different work fail too, or a gate would pass for ever without judging anything. A busy machine does not.
    pub fn outcome(&self) -> Result<()> {
        let (earlier, differences) = (PathBuf::from(&self.earlier), self.differences());
        let by_how_much = |scene: &Change| format!("{} by {:.1}%", scene.name, 100.0 * scene.judgement.change);
        let slower: Vec<_> = self.with_verdict(Verdict::Slower).map(by_how_much).collect();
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
        let (mut judgement, differences) = (Judgement::of(&old.evidence, &new.evidence), differences(old, new));
        if !differences.is_empty() {
            judgement.verdict = Verdict::NotComparable;
        }
        Self {
            name: new.name(),
            earlier_ms: old.evidence.frame_ms,
            frame_ms: new.evidence.frame_ms,
            judgement,
            differences,
            earlier_has_pace: old.evidence.pace.is_some(),
        }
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
    use dapple_bench::Verdict::*;

    use super::*;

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
            (Some(0.08), 0.06, 11.3, WithinNoise),
            (Some(0.08), 0.06, 8.8, WithinNoise),
            (Some(0.08), 0.06, 11.5, Slower),
            (None, 0.0, 10.9, WithinNoise),
            (None, 0.0, 11.1, Slower),
            (None, 0.2, 11.9, Inconclusive),
            (None, 0.2, 12.1, Slower),
        ];
        for (old_noise, noise, frame_ms, verdict) in cases {
            let comparison = compare(json!({"noise": old_noise}), json!({"noise": noise, "frame_ms": frame_ms}));
            assert_eq!(comparison.scenes[0].judgement.verdict, verdict, "{old_noise:?} {noise} {frame_ms}");
            assert_eq!(comparison.outcome().is_err(), verdict == Slower);
            assert_eq!(comparison.doubts().count(), usize::from(verdict == Inconclusive));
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
            assert_eq!(
                (comparison.scenes[0].judgement.verdict, comparison.differences()),
                (NotComparable, vec![difference])
            );
            assert!(matches!(comparison.outcome(), Err(Failure::NotComparable { .. })));
        }
    }

    #[test]
    fn a_new_driver_a_new_setting_and_a_scene_left_out_do_not_stop_a_judgement() {
        let new = json!({"device": {"name": "A", "driver": "2"}, "settings": {"width": 1920, "novel": true}});
        let comparison = compare(json!({}), new);
        assert_eq!(
            (comparison.scenes[0].judgement.verdict, comparison.earlier_driver.as_deref()),
            (WithinNoise, Some("1"))
        );
        assert_eq!(comparison.unmatched, ["city"]);
    }
}
