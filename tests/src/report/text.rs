//! The words that every form of a report shares, and the summary for a terminal.

use std::fmt::{self, Write};

use dapple_pages::printable;

use super::{Counts, Report, Status, Verdict, changes::CONDITIONS_TITLE, group_of};

/// Of any one list; the files have the rest.
const MOST_LINES: usize = 12;

impl Report {
    pub(super) fn headline(&self) -> &'static str {
        match self.verdict {
            Verdict::Accepted if self.software => "Accepted, on a software device",
            Verdict::Accepted => "Accepted",
            Verdict::Partial if self.counts.passed == 0 => "Partial run: no check could be made",
            Verdict::Partial => "Partial run: no failures",
            Verdict::Rejected => "Rejected",
        }
    }

    pub(super) fn tally(&self) -> String {
        let Counts { selected, passed, failed, not_run, error, crashed, timed_out, .. } = self.counts;
        let mut text = format!("{passed} of {selected} {} passed", if selected == 1 { "check" } else { "checks" });
        let others = [failed, crashed, timed_out, error, not_run].into_iter();
        let statuses = [Status::Failed, Status::Crashed, Status::TimedOut, Status::Error, Status::NotRun];
        text.extend(others.zip(statuses).filter(|(count, _)| *count > 0).map(|(count, it)| format!(", {count} {it}")));
        text + match self.findings.release.status {
            Status::Passed => ". Every GPU resource was released.",
            _ => ". The release of every GPU resource was not shown.",
        }
    }

    /// What a reader must know before relying on the verdict.
    pub(super) fn caveats(&self) -> Vec<String> {
        let Counts { selected, listed, .. } = self.counts;
        let caveats = [
            (
                selected < listed,
                format!("The selection has only {selected} of the {listed} checks, so this is not a full acceptance."),
            ),
            (
                self.settings.sweep == "sampled" && self.findings.checks.iter().any(|it| group_of(&it.name) == "sweep"),
                "Faults were injected at a sample of call sites; --thorough takes them all.".into(),
            ),
            (self.software, "This is a software device: the run says nothing of any GPU.".into()),
            (self.settings.full_barriers, "Every pass had a full barrier, which hides any that is missing.".into()),
            (!self.bundle.built_in, "The shaders are replacements, and not the built-in ones.".into()),
        ];
        caveats.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
    }

    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let (device, settings) = (&self.device.listed, &self.settings);
        let features = self.device.features.iter().filter(|(_, on)| **on).map(|(name, _)| name.replace('_', " "));
        let features = Some(features.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
        let baseline = if settings.baseline { "; kept to the MoltenVK baseline" } else { "" };
        let filters = settings.filters.iter().map(|filter| format!("names with {filter:?}"));
        let selection: Vec<_> = filters.chain(settings.shard.iter().map(|shard| format!("shard {shard}"))).collect();
        let seconds = self.duration_ms as f64 / 1000.0;
        vec![
            ("Device", format!("{} ({}, {} MiB)", device.name, device.kind, device.memory_bytes >> 20)),
            ("Driver", format!("{}, Vulkan {}", device.driver, device.vulkan)),
            ("Features", format!("{}{baseline}", features.unwrap_or("no optional ones".into()))),
            ("Dapple", format!("{} on {}", self.dapple_version, self.system)),
            ("Shaders", self.bundle.sha256.clone()),
            ("Validation", if settings.validate { "on" } else { "off" }.into()),
            ("Effort", format!("fault sweep: {}; {} losses in a row", settings.sweep, settings.losses)),
            ("Selection", if selection.is_empty() { "every check".into() } else { selection.join("; ") }),
            ("Run", format!("{}, for {seconds:.1} s, {} at a time", self.started, settings.jobs)),
        ]
    }

    fn write_summary(&self, out: &mut String) -> fmt::Result {
        self.facts().iter().try_for_each(|(name, value)| writeln!(out, "{name:12}{value}"))?;
        for record in self.findings.records().filter(|record| record.status != Status::Passed) {
            writeln!(out, "\n{}: {}", record.name, record.status)?;
            let problems = record.problems();
            write_list(out, problems.iter().flat_map(|problem| problem.lines()).collect(), MOST_LINES)?;
            let output: Vec<_> = record.output.iter().flat_map(|output| output.lines()).collect();
            output[output.len().saturating_sub(MOST_LINES)..]
                .iter()
                .try_for_each(|line| writeln!(out, "  | {line}"))?;
        }
        if let Some(changes) = &self.changes {
            writeln!(out, "\n{}", changes.summary())?;
            for (title, lines) in changes.sections() {
                writeln!(out, "{title}:")?;
                let joined = lines.iter().map(|line| format!("{}  {}", line.check.unwrap_or_default(), line.text));
                let most = if title == CONDITIONS_TITLE { usize::MAX } else { MOST_LINES };
                write_list(out, joined.map(|line| line.trim().to_owned()).collect(), most)?;
            }
        }
        writeln!(out, "\n{}. {}", self.headline(), self.tally())?;
        self.caveats().iter().try_for_each(|caveat| writeln!(out, "{caveat}"))
    }
}

fn write_list(out: &mut String, lines: Vec<impl fmt::Display>, most: usize) -> fmt::Result {
    lines.iter().take(most).try_for_each(|line| writeln!(out, "  {line}"))?;
    match lines.len().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = String::new();
        self.write_summary(&mut summary)?;
        f.write_str(&printable(&summary))
    }
}
