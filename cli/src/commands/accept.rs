//! `dapple accept`.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use clap::{Args, builder::NonEmptyStringValueParser};
use dapple::Bundle;
use dapple_acceptance::{EarlierReport, Effort, Finished, Report, Run, Selection, Shard, Verdict};
use dapple_pages::OutputFolder;
use serde_json::json;

use crate::{
    console,
    failure::{Failure, Result},
    flags::values,
    interrupt::{self, uninterrupted},
    progress::Progress,
};

const EXAMPLES: &str = "\
Examples:
  dapple accept --out evidence
  dapple accept --out evidence --compare evidence/report.json
  dapple accept --out part-2 --shard 2/4
  dapple accept --list --filter masks/";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Accept {
    /// The folder for index.html, report.json and junit.xml. Its other files are left alone
    #[arg(short, long, value_name = "DIR", required_unless_present = "list")]
    out: Option<PathBuf>,
    /// Name the checks that would be made, and stop; needs no GPU
    #[arg(long)]
    list: bool,
    /// Only the checks whose names contain this. Repeatable
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    filter: Vec<String>,
    /// Only part I of N, counting from 1
    #[arg(long, value_name = "I/N", allow_hyphen_values = true)]
    shard: Option<Shard>,
    /// Say what has changed since the run that wrote this report.json
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Check the shaders in this folder of .spv files, in place of the built-in ones
    #[arg(long, value_name = "FOLDER")]
    bundle: Option<PathBuf>,
    /// Inject faults at every call site, and not a sample of them. This takes minutes
    #[arg(long)]
    thorough: bool,
    /// How many worker processes run at once [default: one for each core, up to 9; in software, up to 2]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<NonZeroUsize>,
    /// The time after which one check has hung [default: 120; in software, 900]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = values::duration)]
    timeout: Option<Duration>,
    /// Print report.json, or the list as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceChoice,
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
struct DeviceChoice {
    /// The device to accept: a number from `dapple devices`, or part of a name [default: the best]
    #[arg(long, value_name = "N|NAME")]
    device: Option<String>,
    /// Fail any check at which Vulkan's validation layer speaks. The layer must be installed
    #[arg(long)]
    validate: bool,
    /// Keep every check to what MoltenVK on an M1 also offers
    #[arg(long)]
    baseline: bool,
    /// Put a full barrier at every pass. With --compare, a picture that changes shows a missing barrier
    #[arg(long)]
    full_barriers: bool,
    /// Run even on a software device, such as lavapipe
    #[arg(long)]
    allow_software: bool,
}

impl Accept {
    pub fn run(self) -> Result<()> {
        let selection = Selection::new(self.filter, self.shard)?;
        let Some(out) = self.out.filter(|_| !self.list) else { return list(&selection, self.json) };
        let folder = uninterrupted(|| OutputFolder::check(out, Report::FILE_NAMES))?;
        let earlier = self.compare.map(EarlierReport::load).transpose()?;

        let mut run = Run::new(selection);
        run.shaders = self.bundle.map(load_bundle).transpose()?;
        run.effort = if self.thorough { Effort::default() } else { Effort::light() };
        (run.jobs, run.timeout) = (self.jobs, self.timeout);
        DeviceChoice {
            device: run.device,
            validate: run.validate,
            baseline: run.baseline,
            full_barriers: run.full_barriers,
            allow_software: run.allow_software,
        } = self.device;
        let mut report = execute(&run)?;
        earlier.iter().for_each(|earlier| report.compare_with(earlier));

        let files = report.files();
        let written = uninterrupted(|| folder.write(files)).map(drop).map_err(Failure::from);
        // Minutes of findings are worth telling even if the disk is full.
        if self.json { console::conclude_json(&report, written) } else { console::print(&report).and(written) }?;
        let page = folder.path().join(Report::FILE_NAMES[0]);
        if report.verdict() == Verdict::Rejected {
            return Err(Failure::Rejected(page));
        }
        console::note(format_args!("The evidence is in {}", page.display()));
        Ok(())
    }
}

pub fn load_bundle(folder: PathBuf) -> Result<Bundle> {
    let checked = Bundle::load(&folder).and_then(|bundle| bundle.check().map(|()| bundle));
    checked.map_err(|source| Failure::Bundle { folder, source })
}

fn execute(run: &Run) -> Result<Report> {
    let progress = Progress::start("checking");
    Ok(run.execute(|Finished { name, status, done, total, .. }| {
        interrupt::give_way();
        if status.is_failure() {
            console::note(format_args!("{name}: {status}"));
        }
        progress.set(format!("checked {done} of {total}"));
    })?)
}

fn list(selection: &Selection, json: bool) -> Result<()> {
    let checks = selection.checks().iter();
    if json {
        let checks = checks.map(|check| json!({ "name": check.name, "claim": check.claim, "path": check.path.name() }));
        console::print_json("accept", json!({ "checks": checks.collect::<Vec<_>>() }))
    } else {
        console::print(checks.map(|check| format!("{}\n", check.name)).collect::<String>())
    }
}
