//! Metering a view, and the exposure of its next picture.

use dapple_rhi::FRAMES_IN_FLIGHT;

use super::{reclaim::Claim, views::draw};
use crate::{
    AutoExposure, Error, Metering, Renderer, Result, View, ViewId,
    features::post::PendingMetering,
    frame::{DeviceState, Job, Purpose},
    types::Eye,
};

/// A view's colour is in half floats, which meter well this many stops either side of the right exposure.
const TRUSTED_STOPS: f32 = 8.0;
/// Each try moves by at least that much, and by fifteen stops while the picture is clipped.
const MOST_TRIES: usize = 6;

/// Exposure.
impl Renderer {
    /// Measures the light that a view sees now, whatever its exposure. It draws one sample without the host's passes,
    /// or a few if the light is far from the last picture's, and waits. That picture is drawn again if it is read.
    pub fn meter(&mut self, view: ViewId) -> Result<Metering> {
        let held = self.views.get(view).ok_or(Error::Removed("view"))?;
        held.settings.validate()?;
        let mut probe = held.settings.clone();
        // Exposing by a power of two rounds nothing, so the result does not depend on where the search began.
        let mut stops = held.eye.map_or(0.0, |eye| eye.exposure().log2().round());
        let mut metering = Metering::default();
        for _ in 0..MOST_TRIES {
            probe.exposure = stops.clamp(-100.0, 100.0).exp2();
            metering = self.meter_once(view, &probe)?;
            stops = match metering.exposure().map(f32::log2) {
                Some(right) if (right - stops).abs() > TRUSTED_STOPS => right.round(),
                // A darkened picture may be black only for that.
                None if stops < 0.0 => 0.0,
                _ => break,
            };
        }
        Ok(metering)
    }

    /// The exposure that a view's last picture was drawn with: its own, times any that was metered.
    pub fn exposure(&self, view: ViewId) -> Result<f32> {
        let held = self.views.get(view).ok_or(Error::Removed("view"))?;
        Ok(held.rendered.as_ref().ok_or(Error::NotRendered)?.exposure)
    }

    fn meter_once(&mut self, id: ViewId, view: &View) -> Result<Metering> {
        let metering = self.with_room(Claim::View(id, view), |gpu, scene| {
            draw(gpu, scene, Job { id, view, purpose: Purpose::Metering })?;
            gpu.views[id].histograms.pop_back().ok_or(Error::NotRendered)?.wait()
        })?;
        self.link.note_finished_work();
        Ok(metering)
    }

    /// A view's eye as its next picture finds it, if it is to have one.
    pub(super) fn next_eye(&mut self, view: ViewId, settings: Option<AutoExposure>) -> Result<Option<Eye>> {
        if let Some((eye, settings)) = self.views[view].eye.zip(settings.filter(AutoExposure::adapts)) {
            let metering = self.link.run(&mut self.scene, |gpu, _| finished_metering(gpu, view))?;
            return Ok(Some(eye.advanced(&metering.unwrap_or_default(), &settings)));
        }
        if let Some(targets) = self.link.gpu.as_mut().and_then(|gpu| gpu.views.get_mut(view)) {
            targets.histograms.clear();
        }
        let Some(settings) = settings else { return Ok(None) };
        Ok(Some(Eye::adapted_to(self.meter(view)?.exposure().unwrap_or(1.0), &settings)))
    }
}

/// That of the picture a fixed number of frames back, and not the latest to have arrived, which would depend on the
/// device's pace. The next frame waits for that one anyway.
fn finished_metering(gpu: &mut DeviceState, view: ViewId) -> Result<Option<Metering>> {
    let Some(pending) = gpu.views.get_mut(view).map(|targets| &mut targets.histograms) else { return Ok(None) };
    let finished = (pending.len() + 1).saturating_sub(FRAMES_IN_FLIGHT);
    pending.drain(..finished).next_back().map(PendingMetering::wait).transpose()
}
