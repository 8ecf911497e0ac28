//! Passes of dispatches.

use ash::vk;
use bytemuck::Pod;

use crate::{Buffer, ComputePipeline, Set, command::recorder::Recorder, error::require};

/// Dispatches with no barriers between them, so none may depend on another.
pub struct ComputePass<'a> {
    pub(crate) recorder: &'a mut Recorder,
}

impl ComputePass<'_> {
    /// Binds a pipeline and all its sets. What is already bound costs nothing.
    pub fn bind(&mut self, pipeline: &ComputePipeline, sets: &[&Set]) {
        self.recorder.record(|recorder| recorder.bind(vk::PipelineBindPoint::COMPUTE, &pipeline.0, sets));
    }

    /// Sets the push constants, once a pipeline is bound. They last across later binds in this pass.
    pub fn push<T: Pod>(&mut self, constants: &T) {
        self.recorder.record(|recorder| recorder.push(bytemuck::bytes_of(constants)));
    }

    /// Runs this many workgroups.
    pub fn dispatch(&mut self, groups: [u32; 3]) {
        self.recorder.record(|recorder| {
            recorder.check_bound()?;
            let most = recorder.context.limits().max_compute_work_group_count;
            let fits = groups.iter().zip(&most).all(|(count, most)| count <= most);
            require!(fits, "{groups:?} workgroups are more than this device's {most:?}");
            if !groups.contains(&0) {
                // SAFETY: a pipeline and its sets are bound, and the counts are within the limits.
                unsafe { recorder.context.device().cmd_dispatch(recorder.commands, groups[0], groups[1], groups[2]) };
            }
            Ok(())
        });
    }

    /// Runs as many workgroups as three words at `offset` say.
    pub fn dispatch_indirect(&mut self, from: &Buffer, offset: u64) {
        self.recorder.record(|recorder| {
            recorder.check_indirect::<vk::DispatchIndirectCommand>(from, offset)?;
            // SAFETY: a pipeline and its sets are bound, and the arguments lie inside the buffer.
            unsafe { recorder.context.device().cmd_dispatch_indirect(recorder.commands, from.raw, offset) };
            Ok(())
        });
    }
}

impl Drop for ComputePass<'_> {
    fn drop(&mut self) {
        self.recorder.end_pass();
    }
}
