//! Frames as Chrome trace events, which Perfetto opens.

use std::{ops::Range, time::Instant};

use dapple::{Renderer, Result, ViewId};
use serde::Serialize;

use crate::runner::{Advance, Runner};

const CPU: u32 = 1;
const GPU: u32 = 2;

/// Serialises as a trace-event file. Each recording is a process, with a CPU track and a GPU track, from time 0.
///
/// The device reports durations and no clock. Frames are therefore drawn one at a time, and each one's passes are laid
/// end to end so that they finish when the wait for them did. They really ran a little earlier.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Trace {
    #[serde(rename = "traceEvents")]
    events: Vec<Event>,
    #[serde(skip)]
    recordings: u32,
}

/// Times are whole microseconds, so that no rounding makes neighbours overlap.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "ph")]
enum Event {
    #[serde(rename = "X")]
    Slice { name: String, pid: u32, tid: u32, ts: u64, dur: u64 },
    #[serde(rename = "M")]
    Label { name: &'static str, pid: u32, tid: u32, args: Named },
}

#[derive(Clone, Debug, Serialize)]
struct Named {
    name: String,
}

impl Trace {
    /// Draws `frames` frames of a view that is warmed up, and adds them under `name`. `advance` is as for
    /// [`measure`](crate::measure). On a device without timestamps, the GPU track is empty.
    pub fn record(
        &mut self,
        name: &str,
        renderer: &mut Renderer,
        view: ViewId,
        frames: u32,
        advance: impl FnMut(&mut Renderer, i64) -> Result<()>,
    ) -> Result<()> {
        self.recordings += 1;
        for (kind, tid, name) in [("process_name", 0, name), ("thread_name", CPU, "CPU"), ("thread_name", GPU, "GPU")] {
            self.events.push(Event::Label { name: kind, pid: self.recordings, tid, args: Named { name: name.into() } });
        }
        Runner { renderer, view, advance }.with_timestamps(|runner| {
            let origin = Instant::now();
            (0..frames).try_for_each(|frame| self.record_frame(runner, frame, origin))
        })
    }

    fn record_frame(&mut self, runner: &mut Runner<impl Advance>, frame: u32, origin: Instant) -> Result<()> {
        let now = || origin.elapsed().as_micros() as u64;
        let start = now();
        (runner.advance)(runner.renderer, frame.into())?;
        let edited = now();
        runner.renderer.render(runner.view)?;
        let submitted = now();
        runner.renderer.wait()?;
        let end = now();

        let steps = [("edit", start..edited), ("record and submit", edited..submitted), ("wait", submitted..end)];
        self.add_frame(CPU, frame, &steps);
        let passes: Vec<_> = runner.renderer.take_timings().into_iter().flat_map(|submit| submit.passes).collect();
        self.add_frame(GPU, frame, &lay_out(&passes, edited..end));
        Ok(())
    }

    fn add_frame(&mut self, tid: u32, frame: u32, steps: &[(&str, Range<u64>)]) {
        let (Some((_, first)), Some((_, last))) = (steps.first(), steps.last()) else { return };
        let pid = self.recordings;
        let slice =
            |name, span: &Range<u64>| Event::Slice { name, pid, tid, ts: span.start, dur: span.end - span.start };
        self.events.push(slice(format!("frame {frame}"), &(first.start..last.end)));
        self.events.extend(steps.iter().map(|(name, span)| slice((*name).into(), span)));
    }
}

/// Ends the passes with `window`. If the two clocks disagree so that they do not fit, the first are cut short.
fn lay_out(passes: &[(&'static str, f64)], window: Range<u64>) -> Vec<(&'static str, Range<u64>)> {
    let (mut left_ms, mut end) = (0.0, window.end);
    let place = |&(name, ms): &(&'static str, f64)| {
        left_ms += ms;
        let start = window.end.saturating_sub((left_ms * 1e3).round() as u64).clamp(window.start, end);
        (name, start..std::mem::replace(&mut end, start))
    };
    let mut spans: Vec<_> = passes.iter().rev().map(place).collect();
    spans.reverse();
    spans
}

#[cfg(test)]
mod tests {
    use super::lay_out;

    #[test]
    fn passes_abut_and_end_with_the_wait() {
        let passes = [("cull", 0.1004), ("shade", 0.2504)];
        assert_eq!(lay_out(&passes, 100..1000), [("cull", 649..750), ("shade", 750..1000)]);
        assert_eq!(lay_out(&passes, 700..1000), [("cull", 700..750), ("shade", 750..1000)]);
    }
}
