//! Fails the Vulkan calls of one phase of a renderer's life, each in turn and in each way.

mod paging;
pub mod phases;
mod subject;

use std::{
    collections::HashSet,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use dapple::rhi::{Fault, internal::CallSite};

use crate::{Bound, Context, Outcome, Result, rule::Rule};
use phases::{Expected, Phase, Props};
use subject::Subject;

const FAULTS: [Fault; 2] = [Fault::OutOfMemory, Fault::DeviceLost];
/// Devices open and close one at a time under validation, so more threads would only queue.
const MOST_THREADS: usize = 8;
/// Whether these are called at all depends on how far the device has got.
const RACING_CALLS: [&str; 3] = ["vkWaitSemaphores", "vkGetSemaphoreCounterValue", "vkGetQueryPoolResults"];
/// Made only under the validation layer.
const MESSENGER_CALL: &str = "vkCreateDebugUtilsMessengerEXT";
/// How many call sites a sampled sweep takes in a phase, for a fault that costs a new device.
const SAMPLED_SITES: usize = 2;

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
    let (props, whole) = (Props::new(context.shaders.clone())?, context.effort.whole_sweep);
    let sampled = context.effort.sampled_sweep && !whole;
    let expected = match context.expected.take() {
        Some((was_whole, expected)) if was_whole == whole => expected,
        _ => Expected::new(&context.own_options(), &props, whole)?,
    };
    let mut first = Subject::new(context.own_options(), phase, &props, whole);
    let rehearsal = first.rehearse(&expected)?;
    context.expected = Some((whole, expected));
    let samples_losses = sampled || phase.is_slow_to_recover && !whole;
    let points = match (sampled, samples_losses) {
        (true, _) => sample(&rehearsal.calls, phase),
        (false, true) => sample_and_every_resource(&rehearsal.calls, phase),
        (false, false) => points(&rehearsal.calls, whole),
    };
    let next = AtomicUsize::new(0);
    let work = |subject: Subject| {
        subject.try_all(std::iter::from_fn(|| points.get(next.fetch_add(1, Ordering::Relaxed))), &rehearsal)
    };
    // Each thread opens a device of its own.
    let threads = if sampled { 1 } else { thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS) };
    let mut found = Findings::default();
    let other = || work(Subject::new(context.own_options(), phase, &props, whole));
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(other)).collect();
        let joined = others.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        for own in [work(first)].into_iter().chain(joined) {
            found.fired.extend(own.fired);
            found.problems.extend(own.problems);
            found.outrun += own.outrun;
        }
    });

    let mut outcome = Outcome::default();
    let sites: HashSet<_> = found.fired.iter().map(|point| point.site).collect();
    outcome.measure("calls in the phase", rehearsal.calls.len() as f64, Bound::None);
    outcome.measure("call sites in it", rehearsal.calls.iter().collect::<HashSet<_>>().len() as f64, Bound::None);
    outcome.measure("call sites that were failed", sites.len() as f64, Bound::MoreThan(0.0));
    let due = (points.len() - found.outrun) as f64;
    outcome.measure("points that fired and did no harm", found.fired.len() as f64, Bound::Exactly(due));
    outcome.measure("waits and polls that did not come again", found.outrun as f64, Bound::None);
    let has_fired = |call, fault| found.fired.iter().any(|point| (point.site.call, point.fault) == (call, fault));
    let is_expected = |call: &&str| context.device.validate || *call != MESSENGER_CALL;
    for call in phase.reaches.iter().flat_map(|calls| calls.split_whitespace()).filter(is_expected) {
        if samples_losses && !rehearsal.calls.iter().any(|site| site.call == call) {
            found.problems.push(format!("{call} was not called"));
        } else if !samples_losses && !FAULTS.into_iter().all(|fault| has_fired(call, fault)) {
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

/// The first call of every site for a fault that the device survives, and of a few for one that costs a new device.
fn sample(calls: &[CallSite], phase: &Phase) -> Vec<Point> {
    let mut seen = HashSet::new();
    let sites: Vec<_> = calls.iter().copied().filter(|&site| seen.insert(site)).collect();
    let spread = |fault| {
        let is_costly = fault == Fault::DeviceLost || phase.opens_a_device();
        let (sites, count) = (&sites, if is_costly { SAMPLED_SITES.min(sites.len()) } else { sites.len() });
        // The middle of each of `count` equal parts.
        (0..count).map(move |part| Point { site: sites[(2 * part + 1) * sites.len() / (2 * count)], skip: 0, fault })
    };
    FAULTS.into_iter().flat_map(spread).collect()
}

/// Each buffer and image is another feature's, though one site makes them all.
fn sample_and_every_resource(calls: &[CallSite], phase: &Phase) -> Vec<Point> {
    let makes_one = |point: &Point| matches!(point.site.call, "vkCreateBuffer" | "vkCreateImage");
    let later =
        points(calls, true).into_iter().filter(|it| makes_one(it) && it.fault == Fault::OutOfMemory && it.skip > 0);
    later.chain(sample(calls, phase)).collect()
}
