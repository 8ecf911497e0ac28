//! Fails the Vulkan calls of one phase of a renderer's life, each in turn and in each way.

pub mod phases;
mod subject;

use std::{
    collections::HashSet,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use dapple::rhi::{CallSite, Fault};

use crate::{Bound, Context, Outcome, Result, rule::Rule};
use phases::{Phase, Props};
use subject::Subject;

const FAULTS: [Fault; 2] = [Fault::OutOfMemory, Fault::DeviceLost];
/// Devices open and close one at a time under validation, so more threads would only queue.
const MOST_THREADS: usize = 8;
/// Whether these are called at all depends on how far the device has got.
const RACING_CALLS: [&str; 3] = ["vkWaitSemaphores", "vkGetSemaphoreCounterValue", "vkGetQueryPoolResults"];

/// What the sweeps of one context have covered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Swept {
    /// How many faults were made to happen.
    pub points: usize,
    /// Where.
    pub sites: HashSet<CallSite>,
}

/// One call of a phase, and how it fails.
#[derive(Clone, Copy)]
struct Point {
    site: CallSite,
    /// Calls at the site that are let through first.
    skip: usize,
    fault: Fault,
}

#[derive(Default)]
struct Findings {
    fired: Vec<Point>,
    /// Racing calls that were listed, and then never made again.
    outrun: usize,
    problems: Vec<String>,
}

pub(crate) fn sweep(context: &mut Context, phase: &Phase) -> Result<Outcome> {
    let (props, whole) = (Props::new()?, context.effort.whole_sweep);
    let subject = || Subject::new(context.own_options(), phase, &props, whole);
    let rehearsal = subject().rehearse()?;
    let (points, next) = (points(&rehearsal.calls, whole), AtomicUsize::new(0));
    let work =
        || subject().try_all(std::iter::from_fn(|| points.get(next.fetch_add(1, Ordering::Relaxed))), &rehearsal);
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let mut found = Findings::default();
    thread::scope(|scope| {
        for worker in (0..threads).map(|_| scope.spawn(work)).collect::<Vec<_>>() {
            let own = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            found.fired.extend(own.fired);
            found.problems.extend(own.problems);
            found.outrun += own.outrun;
        }
    });

    let mut outcome = Outcome::default();
    let sites: HashSet<_> = found.fired.iter().map(|point| point.site).collect();
    outcome.measure("calls in the phase", rehearsal.calls.len() as f64, Bound::None);
    outcome.measure("call sites", sites.len() as f64, Bound::None);
    let due = (points.len() - found.outrun) as f64;
    outcome.measure("points that fired and did no harm", found.fired.len() as f64, Bound::Exactly(due));
    outcome.measure("waits and polls that did not come again", found.outrun as f64, Bound::None);
    let has_fired = |call, fault| found.fired.iter().any(|point| (point.site.call, point.fault) == (call, fault));
    for call in phase.reaches.iter().flat_map(|calls| calls.split_whitespace()) {
        if !FAULTS.into_iter().all(|fault| has_fired(call, fault)) {
            found.problems.push(format!("{call} was not failed in both ways"));
        }
    }
    found.problems.into_iter().for_each(|problem| outcome.require(problem, false));
    outcome.compare("unharmed", Rule::IDENTICAL, &rehearsal.picture, &rehearsal.succeeded, Some(&rehearsal.control));
    context.swept.points += found.fired.len();
    context.swept.sites.extend(sites);
    Ok(outcome)
}

/// Every call, or the first and last of each site.
fn points(calls: &[CallSite], whole: bool) -> Vec<Point> {
    let count = |calls: &[CallSite], site| calls.iter().filter(|&&other| other == site).count();
    let taken = calls.iter().enumerate().filter_map(|(index, &site)| {
        let skip = count(&calls[..index], site);
        (whole || skip == 0 || skip + 1 == count(calls, site)).then_some((site, skip))
    });
    FAULTS.into_iter().flat_map(|fault| taken.clone().map(move |(site, skip)| Point { site, skip, fault })).collect()
}
