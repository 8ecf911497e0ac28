//! Drawing a view's frames, for every kind of measuring.

use std::time::{Duration, Instant};

use dapple::{DeviceKind, Renderer, Result, ViewId, rhi::FRAMES_IN_FLIGHT};

use crate::figures::ms;

const CLOCK_RISE: Duration = Duration::from_millis(250);

/// Sets the scene for a frame.
pub(crate) trait Advance: FnMut(&mut Renderer, i64) -> Result<()> {}

impl<F: FnMut(&mut Renderer, i64) -> Result<()>> Advance for F {}

pub(crate) struct Runner<'a, F> {
    pub renderer: &'a mut Renderer,
    pub view: ViewId,
    pub advance: F,
}

/// Frames that were submitted back to back.
pub(crate) struct Round {
    pub frame_ms: f64,
    /// Frames that fill the queue wait for nothing, and are left out.
    pub gaps_ms: Vec<f64>,
}

impl<F: Advance> Runner<'_, F> {
    pub fn draw(&mut self, frame: i64) -> Result<()> {
        (self.advance)(self.renderer, frame)?;
        self.renderer.render(self.view)
    }

    /// Lists grow by what finished frames needed, and a list that has grown can reveal a need in the next.
    /// Gives the time of the quickest frame, as a guess at those to come.
    pub fn warm_up(&mut self) -> Result<Duration> {
        (1..=FRAMES_IN_FLIGHT as i64).try_fold(Duration::MAX, |quickest, frame| {
            let start = Instant::now();
            self.draw(frame)?;
            self.renderer.wait()?;
            Ok(quickest.min(start.elapsed()))
        })
    }

    /// A GPU that has been idle, as it is while pipelines compile, takes a while to raise its clocks.
    pub fn raise_clocks(&mut self) -> Result<()> {
        let start = Instant::now();
        if self.renderer.device_info().kind != DeviceKind::Software {
            (0..).take_while(|_| start.elapsed() < CLOCK_RISE).try_for_each(|frame| self.draw(frame))?;
        }
        self.renderer.wait()
    }

    /// Leaves the device idle after the frame before the first, so that the first finds no more cached than any other.
    pub fn lead_in(&mut self) -> Result<()> {
        self.draw(-1)?;
        self.renderer.wait()
    }

    /// Leads in, and has timestamps on during `work` alone.
    pub fn with_timestamps<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lead_in()?;
        self.renderer.take_timings();
        self.renderer.set_timing(true);
        let outcome = work(self);
        self.renderer.set_timing(false);
        outcome
    }

    pub fn round(&mut self, frames: u32) -> Result<Round> {
        self.lead_in()?;
        let mut submitted = Vec::with_capacity(frames as usize);
        let start = Instant::now();
        for frame in 0..frames {
            self.draw(frame.into())?;
            submitted.push(Instant::now());
        }
        self.renderer.wait()?;
        let frame_ms = ms(start.elapsed()) / f64::from(frames);
        let gaps = submitted.windows(2).skip(FRAMES_IN_FLIGHT).map(|pair| ms(pair[1] - pair[0]));
        Ok(Round { frame_ms, gaps_ms: gaps.collect() })
    }
}
