//! JUnit XML: a suite for each group of checks.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
    writer::ElementWriter,
};

use super::{Record, Report, Status, group_of};
use dapple_pages::printable;

type Xml = Writer<Vec<u8>>;

pub(super) fn render(report: &Report) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    write(&mut xml, report).expect("writing to memory does not fail");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn write(xml: &mut Xml, report: &Report) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let mut properties = report.facts();
    properties.push(("Verdict", format!("{}. {}", report.headline(), report.tally())));
    properties.extend(report.caveats().into_iter().map(|caveat| ("Caveat", caveat)));
    let all: Vec<_> = report.findings.records().collect();
    element(xml, "testsuites", &totals("dapple accept", &all, report.duration_ms)).write_inner_content(|xml| {
        for (group, records) in report.findings.groups() {
            let mut attributes = totals(group, &records, records.iter().map(|record| record.duration_ms).sum());
            attributes.push(("timestamp", report.started.trim_end_matches('Z').into()));
            element(xml, "testsuite", &attributes).write_inner_content(|xml| {
                xml.create_element("properties").write_inner_content(|xml| {
                    for (name, value) in &properties {
                        element(xml, "property", &[("name", name.to_lowercase()), ("value", value.clone())])
                            .write_empty()?;
                    }
                    Ok(())
                })?;
                records.iter().try_for_each(|record| write_case(xml, record))
            })?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_case(xml: &mut Xml, record: &Record) -> io::Result<()> {
    let class = format!("dapple.{}", group_of(&record.name));
    let attributes = [("name", record.name.clone()), ("classname", class), ("time", seconds(record.duration_ms))];
    element(xml, "testcase", &attributes).write_inner_content(|xml| {
        if let Some(tag) = tag(record.status) {
            let problems = record.problems().join("\n");
            let mut attributes = vec![("message", problems.lines().next().unwrap_or("nothing was measured").into())];
            attributes.extend(record.status.is_failure().then(|| ("type", record.status.to_string())));
            write_text(element(xml, tag, &attributes), &problems)?;
        }
        let figures: String = record.all_figures().map(|(name, figure)| format!("\n{name}: {figure}")).collect();
        write_text(xml.create_element("system-out"), &format!("{}{figures}", record.claim))?;
        record.output.iter().try_for_each(|output| write_text(xml.create_element("system-err"), output))
    })?;
    Ok(())
}

fn tag(status: Status) -> Option<&'static str> {
    match status {
        Status::Passed => None,
        Status::Failed => Some("failure"),
        Status::NotRun => Some("skipped"),
        Status::Error | Status::Crashed | Status::TimedOut => Some("error"),
    }
}

fn totals(name: &str, records: &[&Record], duration_ms: u64) -> Vec<(&'static str, String)> {
    let count = |wanted| records.iter().filter(|record| tag(record.status) == Some(wanted)).count().to_string();
    vec![
        ("name", name.into()),
        ("tests", records.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", seconds(duration_ms)),
    ]
}

fn seconds(milliseconds: u64) -> String {
    format!("{:.3}", milliseconds as f64 / 1000.0)
}

fn element<'a>(xml: &'a mut Xml, tag: &'a str, attributes: &[(&str, String)]) -> ElementWriter<'a, Vec<u8>> {
    let add = |element: ElementWriter<'a, _>, (name, value): &(&str, String)| {
        element.with_attribute((*name, &*printable(value)))
    };
    attributes.iter().fold(xml.create_element(tag), add)
}

fn write_text(element: ElementWriter<'_, Vec<u8>>, text: &str) -> io::Result<()> {
    element.write_text_content(BytesText::new(&printable(text))).map(drop)
}
