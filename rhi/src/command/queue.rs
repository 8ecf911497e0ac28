//! The queue, and the command buffers that it records into.

use std::{collections::VecDeque, sync::Arc};

use ash::vk;

use crate::{
    Encoder, Error, FRAMES_IN_FLIGHT, Image, SubmitTimings,
    command::{pacing::Pacing, recorder::Recorder},
    device::context::Context,
    diagnostics::timestamps::TimestampQueries,
    lock,
    memory::{
        retirement::{Object, Owned},
        staging::IDLE_FRAMES,
    },
};

/// A program that times passes and never takes the timings must not leak. This is minutes of frames.
const MOST_TIMINGS: usize = 16_384;

/// A device's one queue. Dropping it waits for its submits.
pub struct Queue {
    pub(crate) context: Arc<Context>,
    pub(crate) recorder: Recorder,
    /// The UNORM image that a copy to an sRGB image of the host's goes through, kept for the next.
    pub(crate) intermediate: Option<Image>,
    pacing: Pacing,
    /// Those that the device is not using. An open recording is in the first.
    idle: VecDeque<CommandBuffer>,
    /// Those not yet seen to have finished, oldest first.
    in_flight: VecDeque<CommandBuffer>,
    timing: bool,
    timings: VecDeque<SubmitTimings>,
}

/// A command buffer, with a pool to itself so that it can be reset alone.
struct CommandBuffer {
    _owned: Owned,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    /// The timeline value of its latest submit.
    submission: u64,
    /// Lent to the recorder during a timed recording.
    timestamps: Option<TimestampQueries>,
}

impl CommandBuffer {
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
        Ok(Self { _owned: owned, pool, commands, submission: 0, timestamps: None })
    }
}

impl Queue {
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self, Error> {
        Ok(Self {
            context: Arc::clone(context),
            idle: (0..FRAMES_IN_FLIGHT).map(|_| CommandBuffer::new(context)).collect::<Result<_, _>>()?,
            recorder: Recorder::new(context),
            intermediate: None,
            pacing: Pacing::default(),
            in_flight: VecDeque::new(),
            timing: false,
            timings: VecDeque::new(),
        })
    }

    /// Starts a frame, without blocking. Recordings join it until the next is started, and none waits for another of
    /// the same frame, so a frame's views, copies, readbacks and presents are in flight together.
    ///
    /// A frame also closes after 32 submits, or once it has uploaded and read back 16 MiB. While none is open, each
    /// submit counts as a frame of its own, which bounds what a long upload holds. A frame with no submit counts for
    /// nothing.
    pub fn start_frame(&mut self) {
        if let Some(closed) = self.pacing.start_frame() {
            self.recorder.staging.trim(closed.completed_at_start, IDLE_FRAMES);
        }
    }

    /// Starts a recording, which sees all that earlier submits did. Blocks until the [frame](Self::start_frame) that is
    /// [`FRAMES_IN_FLIGHT`] before this one has finished, and frees what has retired.
    pub fn begin(&mut self) -> Result<Encoder<'_>, Error> {
        self.abandon_recording();
        let must_finish = self.pacing.must_finish();
        if self.in_flight.front().is_some_and(|oldest| oldest.submission <= must_finish) {
            self.context.wait(must_finish)?;
        }
        self.collect()?;
        // Enough for the slowest device, so that the first hiccup of a fast one makes nothing in a steady frame.
        let may_be_unfinished = lock(&self.context.timeline).submitted - must_finish;
        while (self.idle.len() + self.in_flight.len()) as u64 <= may_be_unfinished {
            self.idle.push_back(CommandBuffer::new(&self.context)?);
        }

        let CommandBuffer { pool, commands, ref mut timestamps, .. } = self.idle[0];
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer's last submit has finished, and `&mut self` guards its pool.
        unsafe {
            self.context.call("vkResetCommandPool", |device| device.reset_command_pool(pool, Default::default()))?;
            self.context.call("vkBeginCommandBuffer", |device| device.begin_command_buffer(commands, &info))?;
        }
        lock(&self.context.timeline).recording = true;
        let timestamps = self.timing.then(|| timestamps.take().unwrap_or_else(|| TimestampQueries::new(&self.context)));
        self.recorder.start(commands, timestamps);
        Ok(Encoder { queue: self })
    }

    /// Notes that the open recording was submitted as `value`.
    pub(crate) fn submitted(&mut self, value: u64) {
        let recorder = &mut self.recorder;
        recorder.submission.get_or_init(|| value);
        lock(&self.context.pending_transitions).submitted_up_to(recorder.newest_image);
        if let Some(recorded) = self.idle.pop_front() {
            let timestamps = recorder.timestamps.take();
            self.in_flight.push_back(CommandBuffer { submission: value, timestamps, ..recorded });
        }

        let staging = &mut recorder.staging;
        let closed = self.pacing.add_submit(value, staging.staged_bytes, staging.completed);
        staging.close(value);
        if let Some(closed) = closed {
            staging.trim(closed.completed_at_start, 0);
        }
    }

    /// Waits for this queue's own submits, and frees everything retired.
    pub fn wait_idle(&mut self) -> Result<(), Error> {
        self.abandon_recording();
        let last = lock(&self.context.timeline).submitted;
        self.context.wait(last)?;
        self.collect()?;
        self.recorder.staging.trim(last, 0);
        self.context.instance.messages.take()
    }

    /// Times the passes of later recordings, if the device [can](crate::Features::timestamps). Off by default.
    pub fn set_timing(&mut self, on: bool) {
        self.timing = on && self.context.physical.info.features.timestamps;
    }

    /// The timed submits that have finished since the last call, in order. Only the latest 16,384 are kept.
    pub fn take_timings(&mut self) -> Vec<SubmitTimings> {
        // Failing here only costs timings: a loss is latched, and the next call reports it.
        let _ = self.collect();
        std::mem::take(&mut self.timings).into()
    }

    /// Takes in whatever has finished, without blocking.
    fn collect(&mut self) -> Result<(), Error> {
        let completed = self.context.poll()?;
        self.recorder.staging.mark_completed(completed);
        while self.in_flight.front().is_some_and(|oldest| oldest.submission <= completed)
            && let Some(mut finished) = self.in_flight.pop_front()
        {
            let timings = finished.timestamps.as_mut().map_or(Ok(None), |it| it.read(finished.submission));
            self.idle.push_back(finished);
            self.timings.extend(timings?);
            if self.timings.len() > MOST_TIMINGS {
                self.timings.pop_front();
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
