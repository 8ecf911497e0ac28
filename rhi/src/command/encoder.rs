//! One recording: a list of passes, and its submit.

use ash::vk;

use crate::{
    Access, Attachments, ComputePass, Error, Queue, RasterPass, TransferPass,
    command::access::{PassKind, full_barrier},
};

/// Records passes, which run in written order. Dropping it unsubmitted runs none of them.
///
/// A pass ends when it is dropped. The first mistake in any pass is kept, and [`submit`](Self::submit) returns it.
pub struct Encoder<'a> {
    pub(crate) queue: &'a mut Queue,
}

impl Encoder<'_> {
    /// Starts a pass of uploads, fills, copies and readbacks.
    pub fn transfer(&mut self, name: &'static str, accesses: &[Access]) -> TransferPass<'_> {
        self.queue.recorder.begin_pass(PassKind::Transfer, name, accesses);
        TransferPass::new(&mut self.queue.recorder)
    }

    /// Starts a pass of dispatches.
    pub fn compute(&mut self, name: &'static str, accesses: &[Access]) -> ComputePass<'_> {
        self.queue.recorder.begin_pass(PassKind::Compute, name, accesses);
        ComputePass { recorder: &mut self.queue.recorder }
    }

    /// Starts a pass of draws over `area` pixels, with the viewport and scissor covering it and no culling.
    pub fn raster(&mut self, name: &'static str, area: [u32; 2], accesses: &[Access]) -> RasterPass<'_> {
        self.queue.recorder.begin_pass(PassKind::Raster, name, accesses);
        RasterPass::new(&mut self.queue.recorder, area, None)
    }

    /// Starts a pass of draws over the whole of some attachments.
    pub fn raster_into(&mut self, name: &'static str, attachments: Attachments, accesses: &[Access]) -> RasterPass<'_> {
        let accesses: Vec<_> = attachments.images().map(Access::WriteImage).chain(accesses.iter().copied()).collect();
        self.queue.recorder.begin_pass(PassKind::RasterInto, name, &accesses);
        RasterPass::new(&mut self.queue.recorder, attachments.size(), Some(attachments))
    }

    /// Orders every earlier pass before every later one, for what later passes use and cannot declare.
    #[doc(hidden)]
    pub fn barrier(&mut self, name: &'static str) {
        let pass = self.transfer(name, &[]);
        pass.recorder.barriers(&[full_barrier()], &[]);
    }

    /// The bytes uploaded and read back so far, for callers that split long uploads over several submits.
    #[doc(hidden)]
    pub fn staged_bytes(&self) -> u64 {
        self.queue.recorder.staging.staged_bytes
    }

    /// Submits the passes, and returns the timeline value at which they will have finished.
    ///
    /// On an error nothing runs, unless the validation layer objects to the submit itself.
    pub fn submit(self) -> Result<u64, Error> {
        self.submit_between(&[], &[])
    }

    pub(crate) fn submit_between(
        self,
        waits: &[vk::SemaphoreSubmitInfo],
        signals: &[vk::SemaphoreSubmitInfo],
    ) -> Result<u64, Error> {
        let commands = self.queue.recorder.finish()?;
        self.queue.context.instance.messages.take()?;
        let value = self.queue.context.submit(commands, waits, signals)?;
        self.queue.submitted(value);
        self.queue.context.instance.messages.take()?;
        Ok(value)
    }
}

impl Drop for Encoder<'_> {
    fn drop(&mut self) {
        self.queue.abandon_recording();
    }
}
