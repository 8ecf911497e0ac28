//! Whether two runs' frame times differ by more than the machine can account for.
//!
//! Noise between rounds is not enough: a machine may be steadily idle for one run and steadily busy for the other. So
//! the [`Pace`] of both runs is pooled, and its range is the drift. Drift widens the tolerance, and never corrects a
//! time, since frames and the fixed jobs do not slow down in step.

use serde::{Deserialize, Serialize};

use crate::{
    JobTimes, Pace,
    figures::{range, tolerance},
};

/// Past this tolerance, a change within it could hide a regression of a third.
const MOST_TELLING_TOLERANCE: f64 = 0.15;
/// A frame's many short passes can suffer more from a busy machine than one long job does.
const DRIFT_EXPONENT: i32 = 2;
/// The share of a frame from which the processor may be what holds it up.
const HOST_BOUND: f64 = 0.75;
/// The share of a frame from which the device is seen to be what holds it up, whatever the processor did.
const DEVICE_BOUND: f64 = 0.95;
/// A processor's speed can halve from one run to the next, and a result without a pace cannot show that it has not.
const UNSEEN_SOFTWARE_DRIFT: f64 = 2.0;

/// What is judged of a run. The fields are those of a [`Report`](crate::Report).
#[derive(Clone, Debug, Default, Deserialize)]
#[allow(missing_docs)]
pub struct Evidence {
    pub frame_ms: f64,
    pub noise: Option<f64>,
    pub cpu_ms: Option<f64>,
    pub gpu_ms: Option<f64>,
    #[serde(default)]
    pub software: bool,
    /// Release 0.1 recorded none.
    pub pace: Option<Pace>,
}

/// How a run compares with an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// By more than the tolerance.
    Faster,
    /// The times agree, and a large change would have shown.
    WithinNoise,
    /// By more than the tolerance.
    Slower,
    /// Noise and drift are too large to tell.
    Inconclusive,
    /// The runs did different work.
    NotComparable,
}

/// A verdict, and the shares that led to it.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    /// Of the frame time, as a share of the earlier one.
    pub change: f64,
    /// How much slower the machine was at its slowest than at its fastest, over both runs.
    pub drift: f64,
    /// How much longer either frame time may be than the other by chance.
    pub tolerance: f64,
    /// What follows.
    pub verdict: Verdict,
}

impl Evidence {
    /// Whether every figure is one that a run could give.
    pub fn is_plausible(&self) -> bool {
        let mut others = self.noise.iter().chain(&self.cpu_ms).chain(&self.gpu_ms);
        self.frame_ms > 0.0 && others.all(|&figure| figure >= 0.0) && self.pace.iter().all(Pace::is_plausible)
    }

    /// Whether a processor that is this many times slower could have held its frames up.
    fn may_wait_for_host(&self, slowness: f64) -> bool {
        let keeps_device_busy = self.gpu_ms.is_some_and(|gpu_ms| gpu_ms >= DEVICE_BOUND * self.frame_ms);
        self.software || !keeps_device_busy && self.cpu_ms.is_none_or(|ms| ms * slowness > HOST_BOUND * self.frame_ms)
    }
}

impl Judgement {
    /// Of two runs that did the same work on the same device.
    pub fn of(old: &Evidence, new: &Evidence) -> Self {
        let (ratio, drift) = (new.frame_ms / old.frame_ms, drift([old, new]));
        let tolerance = tolerance([old.noise, new.noise], (1.0 + drift).powi(DRIFT_EXPONENT) - 1.0);
        let verdict = if ratio > 1.0 + tolerance {
            Verdict::Slower
        } else if 1.0 / ratio > 1.0 + tolerance {
            Verdict::Faster
        } else if tolerance > MOST_TELLING_TOLERANCE {
            Verdict::Inconclusive
        } else {
            Verdict::WithinNoise
        };
        Self { change: ratio - 1.0, drift, tolerance, verdict }
    }
}

fn drift(runs: [&Evidence; 2]) -> f64 {
    let device = spread(runs.map(|run| run.pace.as_ref().map(|pace| &pace.device)));
    let host = spread(runs.map(|run| run.pace.as_ref().map(|pace| &pace.host)));
    let seen = if runs.iter().any(|run| run.may_wait_for_host(host)) { device.max(host) } else { device };
    let unseen = if runs.iter().any(|run| run.software && run.pace.is_none()) { UNSEEN_SOFTWARE_DRIFT } else { 1.0 };
    seen * unseen - 1.0
}

/// A job's slowest time over its fastest. A run that has none may have had the machine to itself.
fn spread(runs: [Option<&JobTimes>; 2]) -> f64 {
    let (mut fastest, mut slowest) = (f64::INFINITY, 0.0_f64);
    for times in runs.iter().flatten() {
        let Some(range) = range(&times.means_ms) else { continue };
        let idle = if runs.iter().any(Option::is_none) { times.quickest_ms } else { f64::INFINITY };
        fastest = fastest.min(*range.start()).min(idle);
        slowest = slowest.max(*range.end());
    }
    (slowest / fastest).max(1.0)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::{Verdict::*, *};
    use crate::figures::median_and_noise;

    const ROUNDS: usize = 5;
    const TRIALS: u64 = 2000;

    /// A made-up machine. Each slowness is a factor on the time that work takes.
    #[derive(Clone, Copy)]
    struct Machine {
        device_slowness: f64,
        host_slowness: f64,
        /// The most by which any one timing is longer, as a share.
        jitter: f64,
        /// Frames slow down by the device's slowness to this power.
        sensitivity: f64,
        software: bool,
    }

    const QUIET_GPU: Machine =
        Machine { device_slowness: 1.0, host_slowness: 1.0, jitter: 0.01, sensitivity: 1.0, software: false };

    impl Machine {
        fn processor(slowness: f64, jitter: f64, sensitivity: f64) -> Self {
            Self { device_slowness: slowness, host_slowness: slowness, jitter, sensitivity, software: true }
        }

        /// Of frames that take these times when it is idle.
        fn run(self, rng: &mut Rng, gpu_ms: f64, cpu_ms: f64) -> Evidence {
            let mut timings =
                |count, ms: f64| (0..count).map(|_| ms * (1.0 + self.jitter * rng.f64())).collect::<Vec<_>>();
            let (cpu_ms, gpu_ms) = (cpu_ms * self.host_slowness, gpu_ms * self.device_slowness.powf(self.sensitivity));
            let rounds = timings(ROUNDS, cpu_ms.max(gpu_ms));
            let [device, host] = [self.device_slowness, self.host_slowness]
                .map(|slowness| JobTimes { means_ms: timings(ROUNDS + 1, slowness), quickest_ms: 1.0 });
            let (frame_ms, noise) = median_and_noise(&rounds);
            let pace = Some(Pace { device, host });
            Evidence { frame_ms, noise, cpu_ms: Some(cpu_ms), gpu_ms: Some(gpu_ms), software: self.software, pace }
        }
    }

    /// How often each of `verdicts` comes, as a share of the seeded trials.
    fn shares<const N: usize>(verdicts: [Verdict; N], trial: impl Fn(&mut Rng) -> [Evidence; 2]) -> [f64; N] {
        let runs = (0..TRIALS).map(|seed| trial(&mut Rng::with_seed(seed)));
        let found: Vec<_> = runs.map(|[old, new]| Judgement::of(&old, &new).verdict).collect();
        verdicts.map(|verdict| found.iter().filter(|&&it| it == verdict).count() as f64 / TRIALS as f64)
    }

    /// Two runs on a processor that is idle for some runs and up to four times as slow for others, steadily or not.
    fn on_a_shared_processor(rng: &mut Rng, cost: f64) -> [Evidence; 2] {
        let sensitivity = 0.5 + 1.3 * rng.f64();
        [1.0, cost].map(|cost| {
            let slowness = if rng.bool() { 1.0 } else { 1.0 + 3.0 * rng.f64() };
            let jitter = if rng.bool() { 0.02 } else { 0.5 * rng.f64() };
            Machine::processor(slowness, jitter, sensitivity).run(rng, 17.0 * cost, 0.3)
        })
    }

    #[test]
    fn drift_is_never_called_a_change() {
        let [slower, faster, agreed] = shares([Slower, Faster, WithinNoise], |rng| on_a_shared_processor(rng, 1.0));
        assert_eq!([slower, faster], [0.0; 2]);
        assert!(agreed > 0.05, "idle runs should agree, and {agreed} of all did");
    }

    #[test]
    fn noise_alone_would_call_that_drift_slower() {
        let without_pace = |run| Evidence { pace: None, software: false, ..run };
        let [slower] = shares([Slower], |rng| on_a_shared_processor(rng, 1.0).map(without_pace));
        assert!(slower > 0.2, "{slower}");
    }

    #[test]
    fn drift_never_passes_a_build_that_is_half_as_slow_again() {
        let [agreed, faster, slower] = shares([WithinNoise, Faster, Slower], |rng| on_a_shared_processor(rng, 1.5));
        assert_eq!([agreed, faster], [0.0; 2]);
        assert!(slower > 0.05, "idle runs should show it, and {slower} of all did");
    }

    #[test]
    fn a_quiet_gpu_shows_a_tenth_even_if_its_host_drifts() {
        for (cost, verdict) in [(1.0, WithinNoise), (1.1, Slower), (1.5, Slower), (0.9, Faster)] {
            let trial = |rng: &mut Rng| {
                let gpu_ms = 0.5 + 1.5 * rng.f64();
                [1.0, cost].map(|cost| {
                    Machine { host_slowness: 1.0 + 0.5 * rng.f64(), ..QUIET_GPU }.run(rng, gpu_ms * cost, 0.1)
                })
            };
            assert_eq!(shares([verdict], trial), [1.0], "at {cost} times the cost");
        }
    }

    #[test]
    fn a_busy_host_hides_nothing_while_it_keeps_the_gpu_busy() {
        let busy_host = Machine { host_slowness: 2.2, ..QUIET_GPU };
        let trial = |rng: &mut Rng| [QUIET_GPU.run(rng, 0.5, 0.22), busy_host.run(rng, 0.55, 0.22)];
        assert_eq!(shares([Slower], trial), [1.0]);
        assert_eq!(shares([Inconclusive], |rng| trial(rng).map(|run| Evidence { gpu_ms: None, ..run })), [1.0]);
    }

    #[test]
    fn a_gpu_that_throttles_or_waits_for_a_slower_host_cannot_tell() {
        let throttled = Machine { device_slowness: 1.3, ..QUIET_GPU };
        let slow_host = Machine { host_slowness: 1.3, ..QUIET_GPU };
        for (later, cpu_ms) in [(throttled, 0.1), (slow_host, 4.0)] {
            let trial = |rng: &mut Rng| [QUIET_GPU, later].map(|machine| machine.run(rng, 1.0, cpu_ms));
            assert_eq!(shares([Inconclusive], trial), [1.0]);
        }
    }

    #[test]
    fn a_result_without_a_pace_is_judged_as_far_as_this_run_allows() {
        let paceless = |[old, new]: [Evidence; 2]| [Evidence { pace: None, ..old }, new];
        for cost in [1.0, 1.5] {
            assert_eq!(shares([Slower, WithinNoise], |rng| paceless(on_a_shared_processor(rng, cost))), [0.0; 2]);
        }
        for (cost, verdict) in [(1.0, WithinNoise), (1.1, Slower)] {
            let trial = |rng: &mut Rng| paceless([1.0, cost].map(|gpu_ms| QUIET_GPU.run(rng, gpu_ms, 0.1)));
            assert_eq!(shares([verdict], trial), [1.0]);
        }
    }

    #[test]
    fn one_disturbed_timing_hides_no_regression() {
        let trial = |rng: &mut Rng| {
            let [old, mut new] = [1.0, 1.1].map(|gpu_ms| QUIET_GPU.run(rng, gpu_ms, 0.1));
            new.pace.as_mut().unwrap().device.means_ms[rng.usize(..=ROUNDS)] *= 5.0;
            [old, new]
        };
        assert_eq!(shares([Slower], trial), [1.0]);
    }
}
