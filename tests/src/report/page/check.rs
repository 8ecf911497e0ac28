//! The evidence of one check.

use maud::{Markup, html};

use super::{Pictures, badge, tone};
use crate::report::{
    Record,
    record::{Measured, number_text},
};

pub(super) fn card(record: &Record, pictures: &Pictures) -> Markup {
    html! {
        details.card.check.(tone(record.status)) id=(record.name) open {
            summary { (badge(record.status)) " " strong { (record.name) } " " span.muted { (record.duration_ms) " ms" } }
            p.claim { (record.claim) }
            @if let Some(reason) = &record.reason { p.notice.reason.(tone(record.status)) { (reason) } }
            @if let Some(output) = &record.output {
                p.muted { "The end of the worker's output:" }
                pre { (output) }
            }
            @for comparison in &record.comparisons {
                section.comparison {
                    h3 { (comparison.name) }
                    div.pictures {
                        @for (role, picture) in comparison.pictures() {
                            // With no figures of its own, the second picture is there to be unlike the first.
                            @let role = if role == "reference" && comparison.figures.is_empty() { "control" } else { role };
                            figure tabindex="0" { (pictures.show(picture, role)) figcaption { (role) } }
                        }
                    }
                    (table(&comparison.figures))
                }
            }
            (table(&record.figures))
            @if !record.hashes.is_empty() {
                dl.facts { @for (name, hash) in &record.hashes { dt { "SHA-256 of " (name) } dd.hash { (hash) } } }
            }
        }
    }
}

fn table(figures: &[Measured]) -> Markup {
    html! {
        @if !figures.is_empty() {
            table.figures {
                thead { tr { th { "Figure" } th.number { "Found" } th { "Bound" } } }
                tbody {
                    @for figure in figures {
                        tr.broken[!figure.passed] {
                            td { @if !figure.passed { "✗ " } (figure.name) }
                            td.number { (number_text(figure.value)) }
                            td { @if let Some(bound) = figure.bound { (bound) } @else { span.muted { "none" } } }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn legend() -> Markup {
    let colors = [
        ("#000", "equal"),
        ("#404040", "within the bound"),
        ("#ff0", "excused at an edge, or judged by other figures"),
        ("#f00", "wrong"),
        ("#000060", "not judged"),
    ];
    html! {
        p.muted {
            "A picture must match its reference, which is made another way. The control has the feature off or wrong, "
            "and must differ. Differences are in steps of 1/255, and a fact is 1 when it is true. "
            "Select a picture to enlarge it. In a difference: "
            @for (color, meaning) in colors { span.key { i style={ "background:" (color) } {} (meaning) } " " }
        }
    }
}
