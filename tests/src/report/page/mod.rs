//! The page: the verdict, what went wrong, what changed, and then the evidence.

mod check;
mod pictures;

use dapple_pages::Page;
use maud::{Markup, html};

use super::{Record, Report, Status, Verdict, changes::Changes, group_of};
use crate::checks::STUDY;
use pictures::Pictures;

/// A longer list of changes starts folded.
const MOST_OPEN_LINES: usize = 12;

pub(super) fn render(report: &Report) -> String {
    let (findings, pictures) = (&report.findings, Pictures::new(&report.findings.pictures));
    let failures: Vec<_> = findings.records().filter(|record| record.status.is_failure()).collect();
    let not_run: Vec<_> = findings.records().filter(|record| record.status == Status::NotRun).collect();
    let groups = findings.groups();
    let content = html! {
        (verdict(report))
        @if failures.len() > 1 {
            ul.card.grid.index aria-label="Failures" {
                @for record in &failures { li { (badge(record.status)) " " (link(&record.name)) } }
            }
        }
        @for record in &failures { (check::card(record, &pictures)) }
        h2 { "What was run" }
        dl.card.facts { @for (name, value) in report.facts() { dt { (name) } dd { (value) } } }
        @if !not_run.is_empty() {
            h2 { "Not run" }
            p.muted { "The device lacks what these need. They have neither passed nor failed." }
            @for record in &not_run { (check::card(record, &pictures)) }
        }
        @if let Some(changes) = &report.changes { (changed(changes)) }
        h2 #checks { "Checks" }
        nav.groups { @for (name, records) in &groups { (group_link(name, records)) } }
        (check::legend())
        @for (name, records) in &groups { (group(name, records, &pictures)) }
        (pictures.store(findings.records()))
    };
    let title = format!("{}: Dapple on {}", report.headline(), report.device.listed.name);
    Page::new(title).with_style(include_str!("style.css")).render(content)
}

fn verdict(report: &Report) -> Markup {
    let tone = match report.verdict {
        Verdict::Accepted => "good",
        Verdict::Partial => "warn",
        Verdict::Rejected => "bad",
    };
    html! {
        header.notice.verdict.(tone) {
            p.muted { "Dapple " (report.dapple_version) " acceptance run" }
            h1 { (report.headline()) }
            p { (report.tally()) }
            p { strong { (report.device.listed.name) } ", " (report.device.listed.driver) }
        }
        @for caveat in report.caveats() { p.notice.warn { (caveat) } }
    }
}

fn changed(changes: &Changes) -> Markup {
    html! {
        h2 { "What changed" }
        section.card.changes {
            p { (changes.summary()) }
            @for (title, lines) in changes.sections() {
                details open[lines.len() <= MOST_OPEN_LINES] {
                    summary { strong { (title) } " (" (lines.len()) ")" }
                    ul { @for line in lines { li { @if let Some(check) = line.check { (link(check)) " " } (line.text) } } }
                }
            }
        }
    }
}

fn group_link(name: &str, records: &[&Record]) -> Markup {
    let passed = records.iter().filter(|record| record.status == Status::Passed).count();
    let worst = records.iter().map(|record| record.status).max_by_key(|it| (it.is_failure(), *it != Status::Passed));
    html! { a.badge.(worst.map_or("", tone)) href={ "#group-" (name) } { (name) " " (passed) "/" (records.len()) } }
}

/// What did not pass has its card further up.
fn group(name: &str, records: &[&Record], pictures: &Pictures) -> Markup {
    html! {
        h2 id={ "group-" (name) } { (name) " " a.up href="#checks" { "all groups" } }
        @for record in records {
            @if record.status == Status::Passed {
                (check::card(record, pictures))
            } @else {
                p.card { (badge(record.status)) " " (link(&record.name)) }
            }
            @if let Some(study) = record.comparisons.first().filter(|_| group_of(&record.name) == STUDY) {
                figure.study { (pictures.show(&study.picture, "The Hearth study")) figcaption { "The Hearth study, as this device drew it" } }
            }
        }
    }
}

fn link(check: &str) -> Markup {
    html! { a href={ "#" (check) } { (check) } }
}

fn badge(status: Status) -> Markup {
    html! { span.badge.(tone(status)) { (status) } }
}

fn tone(status: Status) -> &'static str {
    match status {
        Status::Passed => "good",
        Status::NotRun => "warn",
        _ => "bad",
    }
}
