//! Every form of a report, from results that are made up.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::{Bitmap, Bound, Outcome, Run, Selection, checks, rule::Rule};

fn drawn(name: &str, grey: u8) -> Record {
    let [picture, reference, control] = [grey, 0, 9].map(|grey| Bitmap::from_fn(9, 9, |_, _| [grey; 4]));
    let mut outcome = Outcome::of(Rule::STRICT, &picture, &reference, &control);
    outcome.measure("a share", 0.1 + 0.2, Bound::Between(0.0, 1.0));
    outcome.measure("a ratio", f64::NAN, Bound::None);
    Record::new(name, "A claim.", &outcome, |_, _| {})
}

fn report_on(device_name: &str, checks: Vec<Record>) -> Report {
    let mut device = DeviceInfo::default();
    device.name = device_name.into();
    let hashes = checks.iter().flat_map(|it| &it.comparisons).flat_map(|it| it.pictures()).map(|(_, it)| &it.sha256);
    let pictures = hashes.map(|hash| (hash.clone(), format!("data:image/png;base64,{hash}"))).collect();
    let findings = Findings { checks, release: drawn("release", 0), pictures };
    let settings = Settings::new(&Run::new(Selection::all()), 1, Duration::MAX);
    let bundle = Shaders { sha256: String::new(), built_in: true };
    Report::new(&device, bundle, settings, (SystemTime::now(), Duration::ZERO), findings)
}

fn as_earlier(report: &Report) -> EarlierReport {
    EarlierReport { file: "old.json".into(), body: earlier::parse(report.to_json().as_bytes()).unwrap() }
}

fn ended(name: &str, status: Status) -> Record {
    Record::unfinished(name, "A claim.", status, "a reason".into())
}

#[test]
fn only_a_whole_run_without_failures_is_accepted() {
    let verdict = |change: &dyn Fn(&mut Vec<Record>)| {
        let mut records = checks().iter().map(|check| drawn(&check.name, 0)).collect();
        change(&mut records);
        report_on("", records).verdict()
    };
    assert_eq!(verdict(&|_| {}), Verdict::Accepted);
    assert_eq!(verdict(&|records| drop(records.pop())), Verdict::Partial);
    assert_eq!(verdict(&|records| records[3].status = Status::NotRun), Verdict::Accepted);
    for status in [Status::Failed, Status::Error, Status::Crashed, Status::TimedOut] {
        assert_eq!(verdict(&|records| records[3].status = status), Verdict::Rejected);
    }
}

#[test]
fn junit_tells_each_status_apart() {
    let others = [Status::NotRun, Status::Error, Status::Crashed, Status::TimedOut].map(|status| ended("b/c", status));
    let xml = report_on("", [&[drawn("a/good", 0), drawn("a/bad", 5)][..], &others].concat()).to_junit();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let totals =
        ["tests", "failures", "errors", "skipped"].map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(totals, ["7", "1", "3", "1"]);
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let tags: Vec<_> = cases.map(|case| case.first_element_child().unwrap().tag_name().name()).collect();
    assert_eq!(tags, ["system-out", "failure", "skipped", "error", "error", "error", "system-out"]);
    assert!(xml.contains("color: pixels that differ by more than 1: 81 (must be exactly 0)"), "{xml}");
}

#[test]
fn the_page_has_failures_first_and_each_picture_once() {
    let page = report_on("", vec![drawn("a/good", 0), drawn("a/twin", 0), drawn("z/bad", 5)]).to_html();
    let places = ["<h1>Rejected", "id=\"z/bad\"", "id=\"a/good\""].map(|text| page.find(text).unwrap());
    assert!(places.is_sorted());
    assert_eq!((page.matches("data:image/png").count(), page.matches("<use ").count()), (5, 16));
}

#[test]
fn a_report_has_no_changes_from_itself() {
    let mut report = report_on("", vec![drawn("a/good", 0), drawn("a/bad", 5), ended("a/lost", Status::Crashed)]);
    report.compare_with(&as_earlier(&report));
    assert!(report.changes.unwrap().sections().is_empty());
}

#[test]
fn every_kind_of_change_is_told() {
    let listed = &checks()[0].name;
    let old = ["a/same", "a/worse", "a/lost", "a/gone", listed].map(|name| drawn(name, 0));
    let new = vec![drawn("a/same", 0), drawn("a/worse", 5), ended("a/lost", Status::Crashed), drawn("a/new", 0)];
    let mut report = report_on("new card", new);
    report.compare_with(&as_earlier(&report_on("old card", old.into())));
    let changes = &serde_json::from_str::<Value>(&report.to_json()).unwrap()["changes"];
    assert_eq!(changes["conditions"][1], json!({ "name": "device.name", "was": "old card", "now": "new card" }));
    let each = |kind: &str, field: &str| {
        Value::from_iter(changes[kind].as_array().unwrap().iter().map(|it| it[field].clone()))
    };
    assert_eq!(each("verdicts", "now"), json!(["failed", "crashed"]));
    assert_eq!(
        each("figures", "name"),
        json!(["color: largest difference", "color: pixels that differ by more than 1"])
    );
    assert_eq!(each("pictures", "name"), json!(["color: picture"]));
    assert_eq!(
        json!([changes["added"], changes["missing"], changes["unselected"]]),
        json!([["a/new"], ["a/gone"], [listed]])
    );
    for form in [report.to_string(), report.to_html()] {
        assert!(
            ["old card", "passed → failed", "0 → 81 (fails)", "a/gone"].iter().all(|it| form.contains(it)),
            "{form}"
        );
    }
}

#[test]
fn a_bad_earlier_report_is_refused_with_the_reason() {
    let good = report_on("", vec![drawn("a/b", 0), drawn("a/c", 0)]).to_json();
    for (text, reason) in [
        ("<html>".into(), "not a report (expected value at line 1 column 1)"),
        (good[..good.len() / 2].into(), "not a report (EOF"),
        (good.replace("\"accept\"", "\"bench\""), "not a report of `dapple accept`"),
        (good.replace("\"version\": 1", "\"version\": 2"), "of version 2"),
        (good.replace("\"status\": \"passed\"", "\"status\": \"fine\""), "at line"),
        (good.replace("\"device\":", "\"card\":"), "no `device`"),
        (good.replace("a/c", "a/b"), "\"a/b\" twice"),
    ] {
        let problem = earlier::parse(text.as_bytes()).unwrap_err();
        assert!(problem.contains(reason), "{problem}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_stays_text(noise in r#"([\x00-\x1f\x7f-\x9f<>&"'é\x{fffe}\x{ffff}]|\]\]>|-->|\PC){0,12}"#) {
        let text = format!("{noise}\"><script>{noise}");
        let lost = Record { output: Some(text.clone()), ..Record::unfinished(&text, &text, Status::Crashed, text.clone()) };
        let mut report = report_on(&text, vec![lost]);
        report.compare_with(&as_earlier(&report_on(&noise, vec![drawn(&format!("{text}!"), 0)])));
        let xml = report.to_junit();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let output = document.descendants().find(|node| node.has_tag_name("system-err")).unwrap();
        prop_assert_eq!(output.text().unwrap(), dapple_pages::printable(&text));
        prop_assert!(!report.to_html().contains("<script"));
        prop_assert!(!report.to_string().contains(|it: char| it.is_control() && !matches!(it, '\n' | '\t')));
        prop_assert_eq!(&as_earlier(&report).body.checks[0].name, &text);
    }

    #[test]
    fn a_damaged_report_is_refused_or_compared(place: prop::sample::Index, cut in 0..9usize, patch in r#"[-0-9e"{}\[\],:]{0,3}|null"#) {
        let mut report = report_on("", vec![drawn("a/b", 0)]);
        let mut bytes = report.to_json().into_bytes();
        let start = place.index(bytes.len() - cut);
        bytes.splice(start..start + cut, patch.bytes());
        if let Ok(body) = earlier::parse(&bytes) {
            report.compare_with(&EarlierReport { file: String::new(), body });
            prop_assert!(report.to_html().contains("What changed"));
        }
    }
}
