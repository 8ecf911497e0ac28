//! Drawing frames against the clock.

use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use dapple::{Renderer, Result, SubmitTimings, ViewId, rhi::FRAMES_IN_FLIGHT};
use serde::Serialize;

/// How long frames took, in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Timings {
    /// How many were timed.
    pub frames: u32,
    /// Wall time over all of them, submitted back to back and the last wait included, divided by their number.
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
    let mut runner = Runner { renderer, view, frames: frames.get(), advance };
    runner.draw(0)?;
    runner.renderer.wait()?;
    let first_frame_ms = ms(started.elapsed());

    runner.warm_up()?;
    let passes = runner.time_passes()?;
    let cpu_ms = runner.time_cpu()?;
    let (frame_ms, mut gaps) = runner.time_frames()?;
    gaps.sort_by(f64::total_cmp);
    Ok(Timings {
        frames: frames.get(),
        frame_ms,
        median_ms: percentile(&gaps, 50).unwrap_or(frame_ms),
        p99_ms: percentile(&gaps, 99).unwrap_or(frame_ms),
        cpu_ms,
        gpu_ms: passes.iter().map(|pass| pass.ms).reduce(|sum, ms| sum + ms),
        passes,
        first_frame_ms,
    })
}

struct Runner<'a, F> {
    renderer: &'a mut Renderer,
    view: ViewId,
    frames: u32,
    advance: F,
}

impl<F: FnMut(&mut Renderer, i64) -> Result<()>> Runner<'_, F> {
    fn draw(&mut self, frame: i64) -> Result<()> {
        (self.advance)(self.renderer, frame)?;
        self.renderer.render(self.view)
    }

    /// Lists grow by what finished frames needed, and a list that has grown can reveal a need in the next.
    fn warm_up(&mut self) -> Result<()> {
        (1..=FRAMES_IN_FLIGHT as i64).try_for_each(|frame| self.draw(frame).and_then(|()| self.renderer.wait()))
    }

    /// Leaves the device idle after the frame before the first, so that the first finds no more cached than any other.
    fn lead_in(&mut self) -> Result<()> {
        self.draw(-1)?;
        self.renderer.wait()
    }

    fn time_passes(&mut self) -> Result<Vec<PassTime>> {
        if !self.renderer.device().features.timestamps {
            return Ok(Vec::new());
        }
        self.lead_in()?;
        self.renderer.take_timings();
        self.renderer.set_timing(true);
        let drawn = (0..self.frames).try_for_each(|frame| self.draw(frame.into()));
        self.renderer.set_timing(false);
        drawn?;
        self.renderer.wait()?;
        Ok(mean_passes(&self.renderer.take_timings(), self.frames))
    }

    /// Each frame starts on an idle device, so none of its time is spent waiting.
    fn time_cpu(&mut self) -> Result<Option<f64>> {
        if self.renderer.view(self.view)?.samples as usize >= FRAMES_IN_FLIGHT {
            return Ok(None);
        }
        self.lead_in()?;
        let mut busy = Duration::ZERO;
        for frame in 0..self.frames {
            let start = Instant::now();
            self.draw(frame.into())?;
            busy += start.elapsed();
            self.renderer.wait()?;
        }
        Ok(Some(ms(busy) / f64::from(self.frames)))
    }

    /// The mean, and the gaps between frames. Those that fill the queue wait for nothing, and are left out of the gaps.
    fn time_frames(&mut self) -> Result<(f64, Vec<f64>)> {
        self.lead_in()?;
        let mut submitted = Vec::with_capacity(self.frames as usize);
        let start = Instant::now();
        for frame in 0..self.frames {
            self.draw(frame.into())?;
            submitted.push(Instant::now());
        }
        self.renderer.wait()?;
        let mean = ms(start.elapsed()) / f64::from(self.frames);
        Ok((mean, submitted.windows(2).skip(FRAMES_IN_FLIGHT).map(|pair| ms(pair[1] - pair[0])).collect()))
    }
}

fn mean_passes(submits: &[SubmitTimings], frames: u32) -> Vec<PassTime> {
    sum_by_name(submits.iter().flat_map(|submit| &submit.passes).map(|&(name, ms)| (name, ms / f64::from(frames))))
}

fn sum_by_name(times: impl IntoIterator<Item = (&'static str, f64)>) -> Vec<PassTime> {
    let mut passes = Vec::<PassTime>::new();
    for (name, ms) in times {
        match passes.iter_mut().find(|pass| pass.name == name) {
            Some(pass) => pass.ms += ms,
            None => passes.push(PassTime { name, ms }),
        }
    }
    passes
}

/// By nearest rank.
fn percentile(sorted: &[f64], percent: usize) -> Option<f64> {
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let sorted: Vec<f64> = (1..=200).map(f64::from).collect();
        assert_eq!([percentile(&sorted, 50), percentile(&sorted, 99)], [Some(100.0), Some(198.0)]);
        assert_eq!([percentile(&sorted[..3], 50), percentile(&sorted[..3], 99)], [Some(2.0), Some(3.0)]);
        assert_eq!(percentile(&[], 50), None);
    }

    #[test]
    fn passes_of_one_name_add_up_in_first_order() {
        let passes = sum_by_name([("shade", 1.0), ("cull", 2.0), ("shade", 0.5)]);
        assert_eq!(passes, [PassTime { name: "shade", ms: 1.5 }, PassTime { name: "cull", ms: 2.0 }]);
    }
}
