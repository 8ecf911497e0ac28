//! Pass times.
//!
//! A timestamp is written once the work before it has all finished: one at the start, and one after each pass. A pass's
//! time is the gap between two of them, so it holds no waiting for earlier passes, and the times add up to the total.

use std::sync::Arc;

use ash::vk;

use crate::{
    Error,
    device::context::Context,
    memory::retirement::{Object, Owned},
};

const QUERIES_PER_POOL: usize = 128;

/// How long the device spent on one submit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubmitTimings {
    /// What [`Encoder::submit`](crate::Encoder::submit) returned.
    pub submission: u64,
    /// From the start of the first pass to the end of the last.
    pub total_ms: f64,
    /// Each pass's name and milliseconds, in order. A name may repeat.
    pub passes: Vec<(&'static str, f64)>,
}

/// The timestamps of one command buffer.
pub(crate) struct TimestampQueries {
    owned: Owned,
    pools: Vec<vk::QueryPool>,
    /// For [`Self::encoder_break`], on MoltenVK only.
    event: Option<vk::Event>,
    /// What ended at each timestamp.
    names: Vec<&'static str>,
}

impl TimestampQueries {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { owned: Owned::new(context), pools: Vec::new(), event: None, names: Vec::new() }
    }

    /// Writes a timestamp into `commands`, which is recording and outside any rendering.
    pub fn write(&mut self, commands: vk::CommandBuffer, name: &'static str) -> Result<(), Error> {
        let pool = self.names.len() / QUERIES_PER_POOL;
        let query = self.names.len() % QUERIES_PER_POOL;
        if pool == self.pools.len() {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(QUERIES_PER_POOL as u32);
            // SAFETY: timing is only on where the queue has timestamps.
            let raw = self
                .owned
                .context
                .call("vkCreateQueryPool", |device| unsafe { device.create_query_pool(&info, None) })?;
            self.owned.keep(Object::QueryPool(raw));
            self.pools.push(raw);
        }
        let event = self.encoder_break()?;
        let device = self.owned.context.device();
        let pool = self.pools[pool];
        // SAFETY: the command buffer's last submit has finished, and each query is reset before its one write.
        unsafe {
            if query == 0 {
                device.cmd_reset_query_pool(commands, pool, 0, QUERIES_PER_POOL as u32);
            }
            device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query as u32);
            if let Some(event) = event {
                device.cmd_reset_event2(commands, event, vk::PipelineStageFlags2::ALL_COMMANDS);
            }
        }
        self.names.push(name);
        Ok(())
    }

    /// Workaround: on Apple's GPUs, MoltenVK takes a timestamp only when the Metal encoder ends, so a run of compute
    /// passes would be charged to its first. Resetting an event that is never set ends the encoder, and does no more.
    fn encoder_break(&mut self) -> Result<Option<vk::Event>, Error> {
        if self.event.is_none() && self.owned.context.physical.is_moltenvk() {
            let info = vk::EventCreateInfo::default();
            // SAFETY: MoltenVK has events, and every feature of its portability subset is enabled.
            let raw = self.owned.context.call("vkCreateEvent", |device| unsafe { device.create_event(&info, None) })?;
            self.owned.keep(Object::Event(raw));
            self.event = Some(raw);
        }
        Ok(self.event)
    }

    /// Reads the timestamps of a submit that has finished, if it was timed.
    pub fn read(&mut self, submission: u64) -> Result<Option<SubmitTimings>, Error> {
        let context = &self.owned.context;
        let names = std::mem::take(&mut self.names);
        let Some((_start, pass_names)) = names.split_first() else { return Ok(None) };
        let mut ticks = vec![0u64; names.len()];
        for (pool, ticks) in self.pools.iter().zip(ticks.chunks_mut(QUERIES_PER_POOL)) {
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: the finished submit wrote each of these queries.
            context.call("vkGetQueryPoolResults", |device| unsafe {
                device.get_query_pool_results(*pool, 0, ticks, flags)
            })?;
        }
        let ms_per_tick = f64::from(context.limits().timestamp_period) / 1e6;
        let ms = |pair: &[u64]| elapsed(pair[0], pair[1], context.physical.timestamp_bits) as f64 * ms_per_tick;
        let passes: Vec<_> = pass_names.iter().copied().zip(ticks.windows(2).map(ms)).collect();
        Ok(Some(SubmitTimings { submission, total_ms: passes.iter().map(|(_, ms)| ms).sum(), passes }))
    }
}

/// Ticks between two readings of a counter of `bits` bits, which may wrap. A step backwards counts as none.
fn elapsed(from: u64, to: u64, bits: u32) -> u64 {
    let mask = u64::MAX >> (64 - bits.clamp(1, 64));
    Some(to.wrapping_sub(from) & mask).filter(|ticks| *ticks <= mask / 2).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::elapsed;

    #[test]
    fn a_narrow_counter_may_wrap() {
        assert_eq!([elapsed(3, 10, 64), elapsed((1 << 36) - 2, 5, 36), elapsed(10, 3, 64)], [7, 7, 0]);
    }
}
