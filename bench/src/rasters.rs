//! The raster paths, timed against each other.

use std::time::Duration;

use dapple::{Picture, Raster, Renderer, Result, StreamingMode, ViewId};
use serde::Serialize;

use crate::{
    Plan,
    figures::{frames_within, median_and_noise, tolerance},
    runner::{Advance, Runner},
    settings::raster_name,
};

/// The first is what the others are judged against.
const PATHS: [Raster; 6] =
    [Raster::Auto, Raster::Compute, Raster::SplitAt(128), Raster::SplitAt(32), Raster::SplitAt(8), Raster::Fixed];
/// The quickest path's round takes about this long.
const ROUND: Duration = Duration::from_millis(150);
/// A path this many times slower than the quickest cannot win, so one short round will do.
const FAR_BEHIND: u32 = 3;
const FEWEST_FRAMES: u32 = 4;
const MOST_ROUNDS: u32 = 3;

/// How each raster path does on one scene and device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rasters {
    /// `auto`, then from compute alone to fixed-function alone.
    pub paths: Vec<RasterTime>,
    /// The name of the one with the least frame time.
    pub fastest: String,
    /// Whether that one beats `auto` by more than their [`tolerance`].
    pub beats_auto: bool,
}

/// One raster path's time and picture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RasterTime {
    /// As `--raster` takes it.
    pub raster: String,
    /// How many frames were timed, in each round.
    pub frames: u32,
    /// As [`Timings::frame_ms`](crate::Timings::frame_ms).
    pub frame_ms: f64,
    /// As [`Timings::noise`](crate::Timings::noise).
    pub noise: Option<f64>,
    /// The pixels of frame 0 that are not exactly as `auto` draws them.
    pub differing_pixels: usize,
}

struct Trial {
    raster: Raster,
    frame_time: Duration,
    differing_pixels: usize,
    frames: u32,
    rounds_ms: Vec<f64>,
}

impl Rasters {
    /// Times each path for at most the plan's frames and rounds, and fewer where they are slow. `advance` is as for
    /// [`measure`](crate::measure). The view's settings are put back afterwards, but not its picture.
    pub fn measure(
        renderer: &mut Renderer,
        view: ViewId,
        plan: &Plan,
        advance: impl FnMut(&mut Renderer, i64) -> Result<()>,
    ) -> Result<Self> {
        let settings = renderer.view(view)?.clone();
        let mut runner = Runner { renderer, view, advance };
        let paths = try_each(&mut runner, plan).and_then(|trials| race(&mut runner, trials, plan));
        *runner.renderer.view_mut(view)? = settings;
        paths.map(Self::judge)
    }

    fn judge(paths: Vec<RasterTime>) -> Self {
        let best = paths.iter().min_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        let beats_auto = (paths.first().zip(best)).is_some_and(|(auto, best)| {
            auto.frame_ms > best.frame_ms * (1.0 + tolerance([auto.noise, best.noise], 0.0))
        });
        Self { fastest: best.map(|best| best.raster.clone()).unwrap_or_default(), beats_auto, paths }
    }
}

fn try_each(runner: &mut Runner<impl Advance>, plan: &Plan) -> Result<Vec<Trial>> {
    let mut reference = None;
    let trial = |raster| {
        runner.renderer.view_mut(runner.view)?.raster = raster;
        // A live picture would depend on which pages have come.
        plan.streaming.into_iter().for_each(|_| runner.renderer.set_streaming(StreamingMode::Settled));
        let picture = uncached_picture(runner)?;
        plan.streaming.into_iter().for_each(|mode| runner.renderer.set_streaming(mode));
        let reference = reference.get_or_insert_with(|| picture.clone());
        let differing_pixels = picture.pixels.iter().zip(&reference.pixels).filter(|(a, b)| a != b).count();
        Ok(Trial { raster, frame_time: runner.warm_up()?, differing_pixels, frames: 0, rounds_ms: Vec::new() })
    };
    PATHS.into_iter().map(trial).collect()
}

/// Cached shadows would be those that the path before drew.
fn uncached_picture(runner: &mut Runner<impl Advance>) -> Result<Picture> {
    let cached = std::mem::replace(&mut runner.renderer.view_mut(runner.view)?.shadow_cache, false);
    runner.draw(0)?;
    runner.renderer.view_mut(runner.view)?.shadow_cache = cached;
    runner.renderer.read_picture(runner.view)
}

/// The contenders draw the same frames and take turns, so that a device that warms or throttles favours none.
fn race(runner: &mut Runner<impl Advance>, mut trials: Vec<Trial>, plan: &Plan) -> Result<Vec<RasterTime>> {
    let quickest = trials.iter().map(|trial| trial.frame_time).min().unwrap_or_default();
    let frames = frames_within(ROUND, quickest, FEWEST_FRAMES, plan.frames.get());
    for round in 0..plan.rounds.get().min(MOST_ROUNDS) {
        for trial in &mut trials {
            trial.frames = match trial.frame_time / FAR_BEHIND > quickest {
                false => frames,
                true if round == 0 => frames_within(ROUND * FAR_BEHIND, trial.frame_time, FEWEST_FRAMES, frames),
                true => continue,
            };
            runner.renderer.view_mut(runner.view)?.raster = trial.raster;
            // A change of path empties the shadow cache.
            runner.warm_up()?;
            trial.rounds_ms.push(runner.round(trial.frames)?.frame_ms);
        }
    }
    let time = |Trial { raster, frames, differing_pixels, rounds_ms, .. }| {
        let (frame_ms, noise) = median_and_noise(&rounds_ms);
        RasterTime { raster: raster_name(raster), frames, frame_ms, noise, differing_pixels }
    };
    Ok(trials.into_iter().map(time).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_is_beaten_only_beyond_noise() {
        let beaten =
            |fixed_ms, noise| {
                let paths = [("auto", 10.0), ("compute", 12.0), ("fixed", fixed_ms)].map(|(raster, frame_ms)| {
                    RasterTime { raster: raster.into(), frames: 4, frame_ms, noise: Some(noise), differing_pixels: 0 }
                });
                let judged = Rasters::judge(paths.into());
                assert_eq!(judged.fastest, "fixed");
                judged.beats_auto
            };
        assert_eq!([beaten(9.8, 0.0), beaten(9.0, 0.0), beaten(9.0, 0.1)], [false, true, false]);
    }
}
