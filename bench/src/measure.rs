//! Drawing frames against the clock.

use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use dapple::{Renderer, Result, StreamingMode, SubmitTimings, ViewId, rhi::MOST_FRAME_SUBMITS};
use serde::Serialize;

use crate::{
    figures::{frames_within, median_and_noise, ms, percentile},
    host,
    reference::{Pace, Reference},
    runner::{Advance, Runner},
};

/// Enough to fill the queue and leave some gaps to take percentiles of.
const FEWEST_FRAMES: u32 = 8;

/// How long frames took, in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Timings {
    /// How many were timed, in each round.
    pub frames: u32,
    /// Wall time over all of them, submitted back to back and the last wait included, divided by their number.
    /// Of several rounds, the median one's.
    pub frame_ms: f64,
    /// The median gap between those frames, once the queue is full. In a run too short to fill it, `frame_ms`.
    pub median_ms: f64,
    /// The 99th percentile of the same gaps.
    pub p99_ms: f64,
    /// The mean time to pose, record and submit a frame. `None` if its samples fill the queue, so that it must wait.
    pub cpu_ms: Option<f64>,
    /// The sum of the passes. `None` if the device has no timestamps.
    pub gpu_ms: Option<f64>,
    /// In the order in which they first ran.
    pub passes: Vec<PassTime>,
    /// From the caller's start until the first frame had been drawn.
    pub first_frame_ms: f64,
    /// The most that the process had resident until then, where the system says.
    pub first_frame_host_peak: Option<u64>,
    /// The frame time of each round, in order.
    pub rounds_ms: Vec<f64>,
    /// The range of the rounds as a share of `frame_ms`, without the slowest of four or more. `None` for one round.
    pub noise: Option<f64>,
    /// How fast the machine ran around those rounds.
    pub pace: Pace,
}

/// The device's time in the passes of one name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassTime {
    /// Their name.
    pub name: &'static str,
    /// Their mean total in a frame.
    pub ms: f64,
}

/// Times `frames` frames of a view. The last thing drawn is the last timed frame, so its picture can be read after.
///
/// `advance` sets the scene for a frame, and is timed with it. Each frame is asked for several times, and so is frame
/// -1, which leads into each run. `started` is when the caller began to load.
pub fn measure(
    renderer: &mut Renderer,
    view: ViewId,
    frames: NonZeroU32,
    started: Instant,
    advance: impl FnMut(&mut Renderer, i64) -> Result<()>,
) -> Result<Timings> {
    Plan::new(frames).measure(renderer, view, started, advance)
}

/// How much to time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The frames of a round.
    pub frames: NonZeroU32,
    /// How often they are timed back to back. It takes two rounds to measure noise.
    pub rounds: NonZeroU32,
    /// Halves the frames, though not below eight, until a round should take no longer than this.
    pub longest_round: Option<Duration>,
    /// After the second, starts no further round once the rounds have taken this long.
    pub stop_after: Option<Duration>,
    /// Runs the fixed jobs under the validation layer.
    pub validate: bool,
    /// The mode of every frame but the first, if it is not the renderer's own.
    pub streaming: Option<StreamingMode>,
}

impl Plan {
    /// One round of all these frames.
    pub fn new(frames: NonZeroU32) -> Self {
        Self {
            frames,
            rounds: NonZeroU32::MIN,
            longest_round: None,
            stop_after: None,
            validate: false,
            streaming: None,
        }
    }

    /// As [`measure`], by this plan.
    pub fn measure(
        &self,
        renderer: &mut Renderer,
        view: ViewId,
        started: Instant,
        advance: impl FnMut(&mut Renderer, i64) -> Result<()>,
    ) -> Result<Timings> {
        let mut runner = Runner { renderer, view, advance };
        runner.draw(0)?;
        runner.renderer.wait()?;
        let (first_frame_ms, first_frame_host_peak) = (ms(started.elapsed()), host::peak_bytes());
        runner.renderer.finish_uploads()?;
        self.streaming.into_iter().for_each(|mode| runner.renderer.set_streaming(mode));

        let mut reference = Reference::open(runner.renderer.device_info().index, self.validate)?;
        runner.raise_clocks()?;
        let (frame_time, most) = (runner.warm_up()?, self.frames.get());
        let frames = self.longest_round.map_or(most, |limit| frames_within(limit, frame_time, FEWEST_FRAMES, most));
        let passes = time_passes(&mut runner, frames)?;
        let cpu_ms = time_cpu(&mut runner, frames)?;
        let Rounds { rounds_ms, gaps, pace } = time_rounds(&mut runner, &mut reference, frames, self)?;
        let (frame_ms, noise) = median_and_noise(&rounds_ms);
        Ok(Timings {
            frames,
            frame_ms,
            median_ms: percentile(&gaps, 50).unwrap_or(frame_ms),
            p99_ms: percentile(&gaps, 99).unwrap_or(frame_ms),
            cpu_ms,
            gpu_ms: passes.iter().map(|pass| pass.ms).reduce(|sum, ms| sum + ms),
            passes,
            first_frame_ms,
            first_frame_host_peak,
            rounds_ms,
            noise,
            pace,
        })
    }
}

fn time_passes(runner: &mut Runner<impl Advance>, frames: u32) -> Result<Vec<PassTime>> {
    if !runner.renderer.device_info().features.timestamps {
        return Ok(Vec::new());
    }
    let mut timings = Vec::new();
    runner.with_timestamps(|runner| {
        for frame in 0..frames {
            runner.draw(frame.into())?;
            // The renderer keeps only so many.
            timings.extend(runner.renderer.take_timings());
        }
        Ok(())
    })?;
    runner.renderer.wait()?;
    timings.extend(runner.renderer.take_timings());
    Ok(mean_passes(&timings, frames))
}

/// Each frame starts on an idle device, so none of its time is spent waiting.
fn time_cpu(runner: &mut Runner<impl Advance>, frames: u32) -> Result<Option<f64>> {
    if runner.renderer.view(runner.view)?.samples > MOST_FRAME_SUBMITS {
        return Ok(None);
    }
    runner.lead_in()?;
    let mut busy = Duration::ZERO;
    for frame in 0..frames {
        let start = Instant::now();
        runner.draw(frame.into())?;
        busy += start.elapsed();
        runner.renderer.wait()?;
    }
    Ok(Some(ms(busy) / f64::from(frames)))
}

#[derive(Default)]
struct Rounds {
    rounds_ms: Vec<f64>,
    /// Between the frames of them all, sorted.
    gaps: Vec<f64>,
    pace: Pace,
}

fn time_rounds(
    runner: &mut Runner<impl Advance>,
    reference: &mut Reference,
    frames: u32,
    plan: &Plan,
) -> Result<Rounds> {
    let (mut rounds, start) = (Rounds::default(), Instant::now());
    runner.renderer.wait()?;
    reference.sample(&mut rounds.pace)?;
    for _ in 0..plan.rounds.get() {
        let round = runner.round(frames)?;
        reference.sample(&mut rounds.pace)?;
        rounds.rounds_ms.push(round.frame_ms);
        rounds.gaps.extend(round.gaps_ms);
        if rounds.rounds_ms.len() >= 2 && plan.stop_after.is_some_and(|limit| start.elapsed() > limit) {
            break;
        }
    }
    rounds.gaps.sort_by(f64::total_cmp);
    Ok(rounds)
}

fn mean_passes(submits: &[SubmitTimings], frames: u32) -> Vec<PassTime> {
    sum_by_name(submits.iter().flat_map(|submit| &submit.passes).map(|&(name, ms)| (name, ms / f64::from(frames))))
}

/// Adds up the times of each name, in the order in which the names first come.
pub fn sum_by_name(times: impl IntoIterator<Item = (&'static str, f64)>) -> Vec<PassTime> {
    let mut passes = Vec::<PassTime>::new();
    for (name, ms) in times {
        match passes.iter_mut().find(|pass| pass.name == name) {
            Some(pass) => pass.ms += ms,
            None => passes.push(PassTime { name, ms }),
        }
    }
    passes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_of_one_name_add_up_in_first_order() {
        let passes = sum_by_name([("shade", 1.0), ("cull", 2.0), ("shade", 0.5)]);
        assert_eq!(passes, [PassTime { name: "shade", ms: 1.5 }, PassTime { name: "cull", ms: 2.0 }]);
    }
}
