//! A run of checks in worker processes, which a crash or a hang in a driver cannot take down with it.

mod pool;
mod process;
mod protocol;
mod selection;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    num::NonZeroUsize,
    thread,
    time::{Duration, Instant, SystemTime},
};

use dapple::{
    Bundle, DeviceKind,
    rhi::{Device, DeviceOptions},
};

use crate::{
    Context, Effort, Report, RunError, Status,
    report::{Settings, Shaders},
};
use pool::Pool;
pub(crate) use process::Process;
pub(crate) use protocol::Briefing;
pub use selection::{Selection, Shard};
pub use worker::run_if_child;
pub(crate) use worker::{child_command, serves_children};

/// Workers and their time for a check. A software driver takes every core itself, except while it compiles.
const ON_A_GPU: (usize, Duration) = (9, Duration::from_secs(120));
const IN_SOFTWARE: (usize, Duration) = (2, Duration::from_secs(900));

/// What to run, and how. Start from [`Run::new`] and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The checks.
    pub selection: Selection,
    /// An index, or part of a name. By default, the best usable device.
    pub device: Option<String>,
    /// Whether to run under the validation layer, and fail on any message.
    pub validate: bool,
    /// Whether to use only what MoltenVK on an M1 also offers.
    pub baseline: bool,
    /// Whether to put a full barrier at every pass, which must change no picture.
    pub full_barriers: bool,
    /// Whether a software device will do.
    pub allow_software: bool,
    /// Shaders to check in place of the built-in ones.
    pub shaders: Option<Bundle>,
    /// How far the checks of failure go. By default, [`Effort::light`].
    pub effort: Effort,
    /// How many workers run at once. By default one for each core, up to 9 on a GPU and 2 in software.
    pub jobs: Option<NonZeroUsize>,
    /// How long one check may take. By default 120 s on a GPU and 900 s in software.
    pub timeout: Option<Duration>,
}

/// A check has ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Finished<'a> {
    /// Which.
    pub name: &'a str,
    /// How.
    pub status: Status,
    /// How many have, with this one.
    pub done: usize,
    /// How many there are in the run.
    pub total: usize,
}

impl Run {
    /// On the best device, without validation.
    pub fn new(selection: Selection) -> Self {
        Self {
            selection,
            device: None,
            validate: false,
            baseline: false,
            full_barriers: false,
            allow_software: false,
            shaders: None,
            effort: Effort::light(),
            jobs: None,
            timeout: None,
        }
    }

    /// Makes every check, whatever becomes of the others, and tells `progress` of each.
    pub fn execute(&self, progress: impl Fn(Finished<'_>) + Sync) -> Result<Report, RunError> {
        let (started_at, started) = (SystemTime::now(), Instant::now());
        if !serves_children() {
            return Err(RunError::NoWorkers);
        }
        self.shaders.iter().try_for_each(Bundle::check).map_err(dapple::Error::Shaders)?;
        let mut options = DeviceOptions::default();
        options.device.clone_from(&self.device);
        options.validate = self.validate;
        options.baseline = self.baseline;
        options.full_barriers = self.full_barriers;
        let device = Device::open(&options).map_err(dapple::Error::from)?.0.info().clone();
        let is_software = device.kind == DeviceKind::Software;
        if is_software && !self.allow_software {
            return Err(RunError::SoftwareDevice(device.name));
        }

        let (most_jobs, timeout) = if is_software { IN_SOFTWARE } else { ON_A_GPU };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let (jobs, timeout) = (self.jobs.map_or(cores.min(most_jobs), usize::from), self.timeout.unwrap_or(timeout));
        let mut model = Context::as_asked(options);
        (model.effort, model.shaders) = (self.effort, self.shaders.clone());
        let briefing = Briefing::of(&model, device.index);
        let start_worker = &|| Process::start(child_command(worker::WORKER)?, &briefing);
        let findings = Pool { checks: &self.selection.checks, jobs, timeout, start_worker, tell: &progress }.run();

        let bundle = Shaders::from(&self.shaders.clone().unwrap_or_else(Bundle::built_in));
        Ok(Report::new(&device, bundle, Settings::new(self, jobs, timeout), (started_at, started.elapsed()), findings))
    }
}
