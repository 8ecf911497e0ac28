//! Counts a frame's pixels by brightness, for the CPU to choose an exposure from.

use bytemuck::pod_collect_to_vec;
use dapple_rhi::{
    Access::{Read, ReadImage, Write},
    Readback,
};
use dapple_shaders::{
    Program,
    limits::{HISTOGRAM_BINS, HISTOGRAM_TILE},
    shared::HistogramPass,
};

use crate::{
    Metering, Result, View,
    features::Plan,
    frame::{Commands, Frame, Purpose},
};

pub(crate) const HISTOGRAM_BYTES: u64 = 4 * HISTOGRAM_BINS as u64;

/// A histogram on its way back.
pub(crate) struct PendingMetering {
    counts: Readback,
    /// That of the colour which was counted.
    exposure: f32,
}

impl PendingMetering {
    pub fn wait(self) -> Result<Metering> {
        Ok(Metering::new(&pod_collect_to_vec(&self.counts.wait()?), self.exposure))
    }
}

pub(crate) fn is_wanted(plan: &Plan, view: &View) -> bool {
    plan.purpose == Purpose::Metering || plan.sample == 0 && view.auto_exposure.is_some_and(|it| it.adapts())
}

pub(crate) fn record(commands: &mut Commands, frame: &Frame) -> Result<()> {
    let Frame { view, plan, memory, targets, .. } = frame;
    if is_wanted(plan, view) {
        commands.encoder.transfer("meter", &[Write(&memory.histogram)]).fill(&memory.histogram, 0, HISTOGRAM_BYTES, 0);
        let mut pass = commands.encoder.compute("meter", &[ReadImage(&targets.color), Write(&memory.histogram)]);
        pass.bind(commands.pipelines.compute(Program::HISTOGRAM, &[])?, &[&targets.set]);
        pass.push(&HistogramPass { counts: memory.histogram.address().into() });
        pass.dispatch(frame.tiles(HISTOGRAM_TILE));
    }
    Ok(())
}

pub(crate) fn read_back(commands: &mut Commands, frame: &Frame) -> Result<Option<PendingMetering>> {
    let Frame { view, plan, memory, .. } = frame;
    if !is_wanted(plan, view) {
        return Ok(None);
    }
    let mut pass = commands.encoder.transfer("feedback", &[Read(&memory.histogram)]);
    let counts = pass.read_buffer(&memory.histogram, 0, HISTOGRAM_BYTES)?;
    Ok(Some(PendingMetering { counts, exposure: view.exposure }))
}
