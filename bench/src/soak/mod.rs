//! A long run of edits, replacements, streaming and losses, to see whether memory stays flat.

mod churn;
mod paging;

use std::{fmt, time::Instant};

use dapple::{Bounds, DeviceKind, Event, ModelId, Renderer, Result, ViewId, glam::Vec3};
use serde::Serialize;

use crate::{Device, edits::knight};
use churn::{Churn, STEPS};
use paging::Paging;

const LONGEST_CYCLE: u32 = 1000;
/// What the allocators of a process and of its driver come and go by.
const HOST_SLACK: u64 = 16 << 20;

/// What a soak did, and the memory after each of its cycles.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Soak {
    /// What it ran on.
    pub device: Device,
    /// How many were drawn: a whole number of cycles.
    pub frames: u32,
    /// How long they took.
    pub seconds: f64,
    /// How many times a model was replaced.
    pub replacements: u32,
    /// How many losses were recovered from.
    pub recoveries: u32,
    /// How many times a page of the soak's own paged model could not be read.
    pub failed_pages: u32,
    /// One for each cycle.
    pub samples: Vec<Sample>,
    /// What grew or changed. Empty if it passed.
    pub failures: Vec<String>,
}

/// The state after a cycle, when the scene is as it was at first and the device is idle.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Sample {
    /// How many frames have been drawn.
    pub frame: u32,
    /// The process's resident bytes, where the system says.
    pub host: Option<u64>,
    /// The ledger's live bytes.
    pub live: u64,
    /// The device memory that the allocator holds.
    pub reserved: u64,
    /// Whether the picture has the bytes that it had before the first cycle.
    pub same_picture: bool,
}

impl Soak {
    /// The fewest frames: a cycle for each quarter of the run.
    pub const FEWEST_FRAMES: u32 = 4 * STEPS;

    /// Draws at least `frames` frames. `animate` puts the scene at a frame of a cycle, and is also given the number of
    /// frames that have been drawn.
    ///
    /// The device is lost in each cycle of the first half only, since a new device would hide a leak on the old one.
    pub fn run(
        renderer: &mut Renderer,
        view: ViewId,
        models: &[ModelId],
        frames: u32,
        mut animate: impl FnMut(&mut Renderer, u32, u32) -> Result<()>,
    ) -> Result<Self> {
        let step_frames = (frames / 20 / STEPS).clamp(1, LONGEST_CYCLE / STEPS);
        let cycle_frames = step_frames * STEPS;
        let cycles = frames.max(Self::FEWEST_FRAMES).div_ceil(cycle_frames);
        let (started, device) = (Instant::now(), renderer.device_info().into());
        let (mut samples, mut failures, mut replacements, mut recoveries) = (Vec::new(), Vec::new(), 0, 0);

        renderer.view_mut(view)?.outputs = true;
        let still = |renderer: &mut Renderer| {
            renderer.reset_history(view)?;
            renderer.render(view)?;
            renderer.read_picture(view)
        };
        animate(renderer, 0, 0)?;
        let first = still(renderer)?;
        let bounds = renderer.bounds().filter(|bounds| bounds.radius() > 0.0);
        let bounds = bounds.unwrap_or(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE });

        let (character, balls, mut failed_pages) = (knight()?, paging::balls()?, 0);
        // It is `None` if the budget has made it coarser, since the room for pages is another in each cycle.
        let still_with_balls = |renderer: &mut Renderer, paging: &Paging| -> Result<_> {
            paging.place(renderer, 0)?;
            paging.mend(renderer)?;
            let picture = still(renderer)?;
            let is_exact = renderer.read_statistics(view)?.page_coarsening == 0;
            paging.remove(renderer).map(|()| is_exact.then_some(picture))
        };
        let unharmed = Paging::begin(renderer, view, bounds.radius(), &balls)?;
        let first_with_balls = still_with_balls(renderer, &unharmed)?;

        for cycle in 0..cycles {
            let mut churn = Churn::begin(renderer, view, bounds, &character)?;
            let mut paging = Paging::begin(renderer, view, bounds.radius(), &balls)?;
            for frame in 0..cycle_frames {
                animate(renderer, frame, cycle * cycle_frames + frame)?;
                paging.place(renderer, frame)?;
                if frame.is_multiple_of(step_frames) {
                    churn.step(renderer, frame / step_frames, models)?;
                    paging.step(renderer, frame / step_frames)?;
                    // At each step in turn, so that some losses find an upload under way.
                    if cycle < cycles / 2 && frame / step_frames == (cycle + 5) % STEPS {
                        renderer.lose_device();
                    }
                }
                churn.draw(renderer)?;
            }
            replacements += churn.replacements + paging.replacements;
            churn.leave(renderer)?;

            let frame = (cycle + 1) * cycle_frames;
            animate(renderer, 0, frame)?;
            let with_balls = still_with_balls(renderer, &paging)?;
            let is_mended = with_balls.zip(first_with_balls.as_ref()).is_none_or(|(now, first)| now == *first);
            failures.extend(paging.failures.iter().map(|failure| format!("by frame {frame}, {failure}")));
            // The end has every table written afresh, which would hide whatever the edits had left wrong in them.
            let edited = still(renderer)?;
            churn.end(renderer)?;
            renew_pages(renderer, models)?;
            let same_picture = still(renderer)? == first && edited == first && is_mended;
            renderer.wait()?;
            for event in renderer.take_events() {
                match event {
                    Event::Recovered { .. } => recoveries += 1,
                    Event::PageFailed { model, .. } if paging.models.contains(&model) => failed_pages += 1,
                    Event::ModelRejected { .. } | Event::PageFailed { .. } => {
                        failures.push(format!("by frame {frame}, {event}"))
                    }
                    _ => {}
                }
            }
            let (ledger, host) = (renderer.ledger(), memory_stats::memory_stats().map(|it| it.physical_mem as u64));
            samples.push(Sample { frame, host, live: ledger.live, reserved: ledger.reserved, same_picture });
        }
        failures.extend(judge(&samples, renderer.device_info().kind));
        if recoveries != cycles / 2 {
            failures.push(format!("{} losses were injected, and there were {recoveries} recoveries", cycles / 2));
        }
        let (frames, seconds) = (cycles * cycle_frames, started.elapsed().as_secs_f64());
        Ok(Self { device, frames, seconds, replacements, recoveries, failed_pages, samples, failures })
    }
}

/// Which pages are there, and where they lie, depends on the pace of earlier reads. That is no growth.
fn renew_pages(renderer: &mut Renderer, models: &[ModelId]) -> Result<()> {
    for &model in models {
        let artifact = renderer.model(model)?.clone();
        if artifact.is_paged() {
            renderer.replace_model(model, artifact)?;
        }
    }
    renderer.finish_uploads()
}

type Measure = (&'static str, fn(&Sample) -> u64);

const HOST: Measure = ("host", |sample| sample.host.unwrap_or(0));
const LIVE: Measure = ("live device", |sample| sample.live);
const RESERVED: Measure = ("reserved device", |sample| sample.reserved);

fn greatest_by_quarter(samples: &[Sample], (_, read): Measure) -> [u64; 4] {
    let start = |quarter: usize| samples.len() * quarter / 4;
    std::array::from_fn(|quarter| samples[start(quarter)..start(quarter + 1)].iter().map(read).max().unwrap_or(0))
}

/// The host is held to its first quarter. The device is held to its third, the first in which it is never replaced.
fn judge(samples: &[Sample], device: DeviceKind) -> Vec<String> {
    // A software device's memory is the process's.
    let host_from = if device == DeviceKind::Software { 2 } else { 0 };
    let grown = [(HOST, host_from, HOST_SLACK), (LIVE, 2, 0), (RESERVED, 2, 0)].into_iter().filter_map(
        |(measure, from, slack)| {
            let quarters = greatest_by_quarter(samples, measure);
            let growth = quarters[from..].iter().max()? - quarters[from];
            (growth > slack).then(|| format!("{} memory grew by {growth} bytes", measure.0))
        },
    );
    let changed = samples.iter().find(|sample| !sample.same_picture);
    grown.chain(changed.map(|sample| format!("the picture was another after frame {}", sample.frame))).collect()
}

impl fmt::Display for Soak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, seconds, replacements, recoveries, failed_pages, .. } = self;
        writeln!(f, "{}: {frames} frames in {seconds:.1} s", self.device.name)?;
        writeln!(
            f,
            "{replacements} replacements, {failed_pages} pages that were made to fail, and {recoveries} recoveries from a loss\n"
        )?;
        writeln!(f, "Most MiB in each quarter")?;
        for measure in [HOST, LIVE, RESERVED] {
            write!(f, "  {:<16}", measure.0)?;
            for bytes in greatest_by_quarter(&self.samples, measure) {
                match bytes {
                    0 => write!(f, "{:>10}", "unknown")?,
                    _ => write!(f, "{:>10.2}", bytes as f64 / f64::from(1 << 20))?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(change: impl Fn(u64, &mut Sample)) -> Vec<String> {
        judged_on(DeviceKind::Discrete, change)
    }

    fn judged_on(device: DeviceKind, change: impl Fn(u64, &mut Sample)) -> Vec<String> {
        let sample = |cycle: u32| {
            let mut sample = Sample { frame: cycle, host: Some(1 << 30), live: 100, reserved: 200, same_picture: true };
            change(cycle.into(), &mut sample);
            sample
        };
        judge(&(0..100).map(sample).collect::<Vec<_>>(), device)
    }

    #[test]
    fn a_software_device_may_change_the_hosts_memory_only_while_it_is_being_replaced() {
        let early = |cycle: u64, sample: &mut Sample| sample.host = Some(cycle.min(50) << 20);
        assert!(judged_on(DeviceKind::Software, early).is_empty() && !judged(early).is_empty());
        assert!(!judged_on(DeviceKind::Software, |cycle, sample| sample.host = Some(cycle << 20)).is_empty());
    }

    #[test]
    fn any_steady_growth_fails_and_jitter_does_not() {
        assert!(judged(|cycle, sample| sample.host = Some((1 << 30) + (cycle % 7) * (1 << 20))).is_empty());
        assert!(judged(|cycle, sample| sample.host = Some(cycle << 18))[0].starts_with("host memory grew"));
        assert_eq!(judged(|cycle, sample| sample.live += cycle), ["live device memory grew by 25 bytes"]);
        assert_eq!(judged(|cycle, sample| sample.reserved += cycle / 99), ["reserved device memory grew by 1 bytes"]);
        assert_eq!(judged(|cycle, it| it.same_picture = cycle != 60), ["the picture was another after frame 60"]);
    }
}
