//! The state of the open recording, and what all kinds of pass have in common.

use std::{
    ffi::CString,
    sync::{Arc, OnceLock},
};

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};

use crate::{
    Access, Buffer, Error, PUSH_CONSTANT_BYTES, Set,
    command::access::{Hazards, PassKind, Resource, Usage, full_barrier},
    device::context::Context,
    diagnostics::timestamps::TimestampQueries,
    error::require,
    lock,
    memory::staging::Staging,
    resource::pipeline::Pipeline,
};

/// `commands` is recording whenever an encoder or a pass can reach this, and `&mut self` guards it.
pub(crate) struct Recorder {
    pub context: Arc<Context>,
    pub commands: vk::CommandBuffer,
    pub staging: Staging,
    pub timestamps: Option<TimestampQueries>,
    /// Tells this recording's readbacks its timeline value.
    pub submission: Arc<OnceLock<u64>>,
    /// Images up to this serial have been moved to the `GENERAL` layout.
    pub newest_image: u64,
    /// Whether `vkCmdBeginRendering` is still to be ended.
    pub rendering: bool,
    hazards: Hazards,
    error: Option<Error>,
    pass: Option<&'static str>,
    declared: Vec<(Resource, Usage)>,
    pipeline: Option<BoundPipeline>,
    sets: Vec<vk::DescriptorSet>,
}

#[derive(Clone, Copy)]
struct BoundPipeline {
    raw: vk::Pipeline,
    layout: vk::PipelineLayout,
    stages: vk::ShaderStageFlags,
}

impl Recorder {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            commands: vk::CommandBuffer::null(),
            staging: Staging::new(context),
            timestamps: None,
            submission: Arc::default(),
            newest_image: 0,
            rendering: false,
            hazards: Hazards::default(),
            error: None,
            pass: None,
            declared: Vec::new(),
            pipeline: None,
            sets: Vec::new(),
        }
    }

    pub fn start(&mut self, commands: vk::CommandBuffer, timestamps: Option<TimestampQueries>) {
        self.commands = commands;
        self.timestamps = timestamps;
        self.submission = Arc::default();
        self.newest_image = 0;
        self.rendering = false;
        self.error = None;
        self.pass = None;
        self.hazards.clear();
        // Workaround: lavapipe 22 drops a barrier that is a recording's first command, and so overtakes the draws
        // of the last submit. Any command will do to go before it.
        // SAFETY: it is recording, and the queue does graphics.
        unsafe { self.context.device().cmd_set_cull_mode(commands, vk::CullModeFlags::NONE) };
        self.barriers(&[full_barrier()], &[]);
        self.timestamp("start");
    }

    /// Ends the recording, and returns it if nothing went wrong.
    pub fn finish(&mut self) -> Result<vk::CommandBuffer, Error> {
        self.end_pass();
        self.error.take().map_or(Ok(()), Err)?;
        if self.staging.staged_bytes > 0 {
            self.barrier((Stages::ALL_TRANSFER, Flags::TRANSFER_WRITE), (Stages::HOST, Flags::HOST_READ));
        }
        // SAFETY: it is recording, and no rendering or label is open.
        self.context.call("vkEndCommandBuffer", |device| unsafe { device.end_command_buffer(self.commands) })?;
        Ok(self.commands)
    }

    /// Runs `step` unless an earlier one failed, and keeps the first failure for the submit.
    pub fn try_record<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.error.clone().map_or(Ok(()), Err)?;
        step(self).map_err(|error| {
            let error = match (error, self.pass) {
                (Error::Misuse(mistake), Some(pass)) => Error::Misuse(format!("in pass \"{pass}\", {mistake}")),
                (error, _) => error,
            };
            self.error.insert(error).clone()
        })
    }

    pub fn record(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) {
        // The submit reports it.
        let _ = self.try_record(step);
    }

    pub fn begin_pass(&mut self, kind: PassKind, name: &'static str, accesses: &[Access]) {
        // The last pass may have been leaked rather than dropped.
        self.end_pass();
        self.pass = Some(name);
        self.pipeline = None;
        self.sets.clear();
        self.declared.clear();
        self.context.mark_pass(self.commands, name);
        if let Some(debug) = &self.context.debug {
            let name = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            let _using = self.context.instance.using();
            // SAFETY: it is recording, and `end_pass` closes the label.
            unsafe { debug.cmd_begin_debug_utils_label(self.commands, &label) };
        }
        self.record(|recorder| {
            for access in accesses {
                let (resource, usage, _) = access.resolve(&recorder.context)?;
                recorder.declared.push((resource, usage));
            }
            let barrier = if recorder.context.full_barriers {
                Some(full_barrier())
            } else {
                recorder.hazards.enter(kind, &recorder.declared)
            };
            let pending = lock(&recorder.context.pending_transitions);
            let transitions = pending.transitions_after(recorder.newest_image);
            recorder.newest_image = pending.newest;
            drop(pending);
            recorder.barriers(barrier.as_slice(), &transitions);
            Ok(())
        });
    }

    pub fn end_pass(&mut self) {
        let Some(name) = self.pass.take() else { return };
        let _using = self.context.instance.using();
        // SAFETY: it is recording, and each of these closes what the pass opened.
        unsafe {
            if std::mem::take(&mut self.rendering) {
                self.context.device().cmd_end_rendering(self.commands);
            }
            if let Some(debug) = &self.context.debug {
                debug.cmd_end_debug_utils_label(self.commands);
            }
        }
        self.timestamp(name);
    }

    fn timestamp(&mut self, name: &'static str) {
        self.record(|Self { timestamps, commands, .. }| {
            timestamps.as_mut().map_or(Ok(()), |timestamps| timestamps.write(*commands, name))
        });
    }

    pub fn barrier(&mut self, before: (Stages, Flags), after: (Stages, Flags)) {
        let barrier = vk::MemoryBarrier2::default().src_stage_mask(before.0).src_access_mask(before.1);
        self.barriers(&[barrier.dst_stage_mask(after.0).dst_access_mask(after.1)], &[]);
    }

    pub fn barriers(&mut self, memory: &[vk::MemoryBarrier2], images: &[vk::ImageMemoryBarrier2]) {
        if !memory.is_empty() || !images.is_empty() {
            let info = vk::DependencyInfo::default().memory_barriers(memory).image_memory_barriers(images);
            // SAFETY: it is recording, outside any rendering, and an image dropped meanwhile is only retired.
            unsafe { self.context.device().cmd_pipeline_barrier2(self.commands, &info) };
        }
    }

    /// Refuses an access that the pass did not declare.
    pub fn check_declared(&self, access: Access) -> Result<(Resource, Usage), Error> {
        let (resource, usage, name) = access.resolve(&self.context)?;
        let declared = |usage| self.declared.contains(&(resource, usage));
        require!(
            declared(usage) || (usage == Usage::Read && declared(Usage::Write)),
            "\"{name}\" is not declared {usage:?}"
        );
        Ok((resource, usage))
    }

    /// Hands out the raw command buffer. What is bound is forgotten, since the borrower may bind anything.
    pub fn lend_commands(&mut self) -> Result<vk::CommandBuffer, Error> {
        self.pipeline = None;
        self.sets.clear();
        self.try_record(|recorder| Ok(recorder.commands))
    }

    pub fn check_bound(&self) -> Result<(), Error> {
        require!(self.pipeline.is_some(), "no pipeline is bound");
        Ok(())
    }

    pub fn check_indirect<Arguments>(&self, from: &Buffer, offset: u64) -> Result<(), Error> {
        self.check_declared(Access::Indirect(from))?;
        require!(offset.is_multiple_of(4), "indirect offset {offset} is not a multiple of 4");
        from.range(offset, size_of::<Arguments>() as u64)?;
        self.check_bound()
    }

    pub fn bind(&mut self, point: vk::PipelineBindPoint, pipeline: &Pipeline, sets: &[&Set]) -> Result<(), Error> {
        let Pipeline { name, raw, layout, stages, .. } = pipeline;
        pipeline.owned.check_device(&self.context, name)?;
        require!(
            sets.len() == pipeline.sets.len(),
            "\"{name}\" takes {} sets, not {}",
            pipeline.sets.len(),
            sets.len()
        );
        for (set, bindings) in sets.iter().zip(&pipeline.sets) {
            set.owned.check_device(&self.context, &set.name)?;
            require!(set.bindings == *bindings, "set \"{}\" does not have the layout that \"{name}\" takes", set.name);
            require!(set.newest_image <= self.newest_image, "set \"{}\" has an image newer than the pass", set.name);
        }
        // Sets stay bound across pipelines for as long as the layouts agree, which equal sets imply.
        let kept = self.sets.iter().zip(sets).take_while(|(bound, set)| **bound == set.raw).count();
        self.sets.truncate(kept);
        self.sets.extend(sets[kept..].iter().map(|set| set.raw));
        let device = self.context.device();
        // SAFETY: it is recording, and the pipeline and sets are this device's and agree with each other.
        unsafe {
            if self.pipeline.is_none_or(|bound| bound.raw != *raw) {
                device.cmd_bind_pipeline(self.commands, point, *raw);
            }
            if kept < sets.len() {
                device.cmd_bind_descriptor_sets(self.commands, point, *layout, kept as u32, &self.sets[kept..], &[]);
            }
        }
        self.pipeline = Some(BoundPipeline { raw: *raw, layout: *layout, stages: *stages });
        Ok(())
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let fits = bytes.len() <= PUSH_CONSTANT_BYTES as usize && bytes.len().is_multiple_of(4);
        require!(fits, "push constants must be whole words, {PUSH_CONSTANT_BYTES} bytes at most, not {}", bytes.len());
        self.check_bound()?;
        if let Some(BoundPipeline { layout, stages, .. }) = self.pipeline
            && !bytes.is_empty()
        {
            // SAFETY: it is recording, and the bytes are within the layout's range.
            unsafe { self.context.device().cmd_push_constants(self.commands, layout, stages, 0, bytes) };
        }
        Ok(())
    }
}
