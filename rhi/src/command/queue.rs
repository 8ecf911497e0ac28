//! The queue, and its frames in flight.

use std::sync::Arc;

use ash::vk;

use crate::{
    Encoder, Error, Image, SubmitTimings,
    command::recorder::Recorder,
    device::context::Context,
    diagnostics::timestamps::TimestampQueries,
    lock,
    memory::retirement::{Object, Owned},
};

/// How many submits may be unfinished, the open recording included, before [`Queue::begin`] blocks.
pub const FRAMES_IN_FLIGHT: usize = 3;

/// A device's one queue. Dropping it waits for its submits.
pub struct Queue {
    pub(crate) context: Arc<Context>,
    /// Oldest first. The first is the one that is recorded into.
    pub(crate) frames: Vec<Frame>,
    pub(crate) recorder: Recorder,
    /// The UNORM image that a copy to an sRGB image of the host's goes through, kept for the next.
    pub(crate) intermediate: Option<Image>,
    timing: bool,
    timings: Vec<SubmitTimings>,
}

pub(crate) struct Frame {
    _owned: Owned,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    /// Its submit, until that is seen to have finished.
    pub submission: Option<u64>,
    /// Lent to the recorder while the frame is recorded and timed.
    pub timestamps: Option<TimestampQueries>,
}

impl Frame {
    fn new(context: &Arc<Context>) -> Result<Self, Error> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(context.physical.queue_family);
        // SAFETY: the family is the queue's.
        let pool = context.call("vkCreateCommandPool", |device| unsafe { device.create_command_pool(&info, None) })?;
        let mut owned = Owned::new(context);
        owned.keep(Object::CommandPool(pool));
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        // SAFETY: the pool was just made.
        let commands =
            context.call("vkAllocateCommandBuffers", |device| unsafe { device.allocate_command_buffers(&info) })?[0];
        Ok(Self { _owned: owned, pool, commands, submission: None, timestamps: None })
    }
}

impl Queue {
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self, Error> {
        let frames = (0..FRAMES_IN_FLIGHT).map(|_| Frame::new(context)).collect::<Result<_, _>>()?;
        let recorder = Recorder::new(context);
        Ok(Self {
            context: Arc::clone(context),
            frames,
            recorder,
            intermediate: None,
            timing: false,
            timings: Vec::new(),
        })
    }

    /// Starts a recording, which sees all that earlier submits did. Blocks until the oldest frame in flight has
    /// finished, and frees what has retired.
    pub fn begin(&mut self) -> Result<Encoder<'_>, Error> {
        self.abandon_recording();
        if let Some(oldest) = self.frames[0].submission {
            self.context.wait(oldest)?;
        }
        self.collect()?;

        let Frame { pool, commands, ref mut timestamps, .. } = self.frames[0];
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the frame's last submit has finished, and `&mut self` guards its pool.
        unsafe {
            self.context.call("vkResetCommandPool", |device| device.reset_command_pool(pool, Default::default()))?;
            self.context.call("vkBeginCommandBuffer", |device| device.begin_command_buffer(commands, &info))?;
        }
        lock(&self.context.timeline).recording = true;
        let timestamps = self.timing.then(|| timestamps.take().unwrap_or_else(|| TimestampQueries::new(&self.context)));
        self.recorder.start(commands, timestamps);
        Ok(Encoder { queue: self })
    }

    /// Waits for this queue's own submits, and frees everything retired.
    pub fn wait_idle(&mut self) -> Result<(), Error> {
        self.abandon_recording();
        let last = lock(&self.context.timeline).submitted;
        self.context.wait(last)?;
        self.collect()?;
        self.recorder.staging.trim();
        self.context.instance.messages.take()
    }

    /// Times the passes of later recordings, if the device [can](crate::Features::timestamps). Off by default.
    pub fn set_timing(&mut self, on: bool) {
        self.timing = on && self.context.physical.info.features.timestamps;
    }

    /// The timed submits that have finished since the last call, in order.
    pub fn take_timings(&mut self) -> Vec<SubmitTimings> {
        // Failing here only costs timings: a loss is latched, and the next call reports it.
        let _ = self.collect();
        std::mem::take(&mut self.timings)
    }

    /// Takes in whatever has finished, without blocking.
    fn collect(&mut self) -> Result<(), Error> {
        let completed = self.context.poll()?;
        self.recorder.staging.mark_completed(completed);
        for frame in &mut self.frames {
            if let Some(submission) = frame.submission.take_if(|submission| *submission <= completed)
                && let Some(timestamps) = &mut frame.timestamps
            {
                self.timings.extend(timestamps.read(submission)?);
            }
        }
        Ok(())
    }

    /// Forgets the open recording, if there is one. Other methods call it too, since an encoder can be leaked.
    pub(crate) fn abandon_recording(&mut self) {
        let mut timeline = lock(&self.context.timeline);
        if timeline.recording {
            let submitted = timeline.submitted;
            timeline.close_recording(submitted);
            drop(timeline);
            self.context.breadcrumbs.close_recording(false);
            self.recorder.staging.close(0);
            self.recorder.timestamps = None;
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.abandon_recording();
        self.context.drain();
    }
}
