//! Counts a frame's pixels by brightness, for the CPU to choose an exposure from.

use std::collections::VecDeque;

use bytemuck::pod_collect_to_vec;
use dapple_rhi::{Access::Read, Category, FRAMES_IN_FLIGHT, Readback};
use dapple_shaders::{
    Program,
    limits::{HISTOGRAM_BINS, HISTOGRAM_TILE},
    shared::HistogramPass,
};

use crate::{
    Error, Metering, Result,
    features::{Frame, Prepare, Purpose},
    gpu::{Buffer, Commands},
};

const HISTOGRAM_BYTES: u64 = 4 * HISTOGRAM_BINS as u64;

/// One view's histograms that are on their way back, oldest first.
#[derive(Default)]
pub(crate) struct Histograms(VecDeque<PendingHistogram>);

struct PendingHistogram {
    counts: Readback,
    /// The exposure of the colour that was counted.
    exposure: f32,
}

pub(crate) struct HistogramPlan<'a> {
    own: &'a mut Histograms,
    /// `None` if this frame is not metered.
    counts: Option<Buffer>,
    pending: Option<PendingHistogram>,
}

impl Histograms {
    pub fn prepare(&mut self, cx: &mut Prepare) -> Result<HistogramPlan<'_>> {
        let is_trial = matches!(cx.purpose, Purpose::Probing | Purpose::Prefetching);
        let adapts = cx.sample == 0 && !is_trial && cx.view.auto_exposure.is_some_and(|it| it.adapts());
        let mut counts = None;
        if adapts || cx.purpose == Purpose::Metering {
            let buffer = cx.scratch("exposure histogram", Category::WorkLists, HISTOGRAM_BYTES)?;
            cx.uploads.fill(counts.insert(buffer), HISTOGRAM_BYTES, 0);
        }
        Ok(HistogramPlan { own: self, counts, pending: None })
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Waits for the newest.
    pub fn take_latest(&mut self) -> Result<Metering> {
        self.0.pop_back().ok_or(Error::NotRendered)?.wait()
    }

    /// That of the picture a fixed number of frames back, and not the latest to have arrived, which would depend on the
    /// device's pace. The next frame waits for that one anyway.
    pub fn take_finished(&mut self) -> Result<Option<Metering>> {
        let finished = (self.0.len() + 1).saturating_sub(FRAMES_IN_FLIGHT);
        self.0.drain(..finished).next_back().map(PendingHistogram::wait).transpose()
    }
}

impl PendingHistogram {
    fn wait(self) -> Result<Metering> {
        Ok(Metering::new(&pod_collect_to_vec(&self.counts.wait()?), self.exposure))
    }
}

impl HistogramPlan<'_> {
    pub fn record(&self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(counts) = &self.counts else { return Ok(()) };
        let mut pass = commands.pass("meter");
        let push = HistogramPass { counts: pass.write(counts) };
        pass.read_image(&frame.targets.color);
        pass.dispatch(Program::HISTOGRAM, &[&frame.targets.set], &push, frame.tiles(HISTOGRAM_TILE))
    }

    pub fn read_back(&mut self, commands: &mut Commands, frame: &Frame) -> Result<()> {
        let Some(counts) = &self.counts else { return Ok(()) };
        let counts = commands.encoder.transfer("feedback", &[Read(counts)]).read_buffer(counts, 0, HISTOGRAM_BYTES)?;
        self.pending = Some(PendingHistogram { counts, exposure: frame.view.exposure });
        Ok(())
    }

    pub fn commit(self) {
        self.own.0.extend(self.pending);
    }
}
