//! Streaming between frames: requests go from the features to `resident`, and pages come back.

use dapple_rhi::Error::OverBudget;

use super::state::DeviceState;
use crate::{Error, Result, ViewId, gpu::ScratchPool};

impl DeviceState {
    pub fn collect_page_requests(&mut self, waits: bool) -> Result<()> {
        self.features.page_requests.collect(&mut self.resident.streaming, waits)
    }

    /// Comes before each frame, and waits for nothing.
    pub fn advance_pages(&mut self) -> Result<()> {
        self.collect_page_requests(false)?;
        let advanced = self.resident.streaming.advance(&mut self.gpu, &mut self.resident.materials.tables);
        self.resident.streaming.begin_round();
        advanced
    }

    /// Returns false if the budget has no room to bring them in. No page is left then.
    pub fn load_needed_pages(&mut self) -> Result<bool> {
        // Reports that have not been taken hold the staging that pages come through.
        self.views.values_mut().try_for_each(|state| state.features.visibility.feedback.collect())?;
        match self.resident.streaming.load_needed(&mut self.gpu, &mut self.resident.materials.tables) {
            Err(Error::Device(OverBudget { .. })) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Returns whether there were any.
    pub fn give_back_pages(&mut self, wanted_bytes: u64) -> bool {
        self.resident.streaming.give_back(&mut self.gpu, &mut self.resident.materials.tables, wanted_bytes)
    }

    /// Gives back every page, and all that earlier frames have made larger. Unlike with
    /// [`release_caches`](Self::release_caches), a view's history stays.
    pub fn start_afresh(&mut self, view: ViewId) -> Result<()> {
        self.wait()?;
        self.resident.streaming.evict_all(&mut self.resident.materials.tables);
        self.resident.streaming.forget_padding();
        self.scratch = ScratchPool::default();
        let may_be_short = self.features.shadows.may_be_short;
        self.features.shadows.release();
        self.features.shadows.may_be_short = may_be_short;
        if let Some(own) = self.views.get_mut(view) {
            own.features.visibility.forget_frames();
            own.features.transparency.release();
        }
        Ok(())
    }
}
