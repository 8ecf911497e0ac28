//! Reads back which pages of geometry and levels of textures each sample has asked for.
//!
//! Culling, the rasterisers and shading all set bits in one table, with atomics, and none reads what another has set for
//! more than sparing an atomic. So they declare nothing, and there is a full barrier at either end.

use std::collections::VecDeque;

use dapple_rhi::{Access::Read, Readback};

use crate::{
    Result, ViewId,
    features::{Frame, Prepare, Purpose},
    gpu::Commands,
    resident::streaming::{RequestTable, Requests, Streaming},
};

/// Those that are on their way back, oldest first.
#[derive(Default)]
pub(crate) struct PageRequests(VecDeque<Pending>);

struct Pending {
    words: Readback,
    texture_words: usize,
    view: ViewId,
    round: u64,
    is_prefetch: bool,
    redraws_shadows: bool,
}

pub(crate) struct PageRequestsPlan<'a> {
    own: &'a mut PageRequests,
    /// `None` while there is nothing to ask for.
    table: Option<RequestTable>,
    pending: Option<Pending>,
}

impl PageRequests {
    pub fn prepare(&mut self, cx: &mut Prepare) -> PageRequestsPlan<'_> {
        let table = cx.scene_buffers.requests.clone();
        table.iter().for_each(|table| cx.uploads.fill(&table.buffer, 4 * table.words, 0));
        cx.statistics.page_coarsening = cx.resident.streaming.coarsening();
        PageRequestsPlan { own: self, table, pending: None }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Hands over those that have arrived, or waits for them all.
    pub fn collect(&mut self, streaming: &mut Streaming, waits: bool) -> Result<()> {
        while self.0.front().is_some_and(|oldest| waits || oldest.words.is_ready())
            && let Some(Pending { words, texture_words, view, round, is_prefetch, redraws_shadows }) =
                self.0.pop_front()
        {
            let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&words.wait()?);
            let (textures, pages) = words.split_at_mut(texture_words);
            streaming.take_requests(Requests { textures, pages, view, round, is_prefetch, redraws_shadows });
        }
        Ok(())
    }
}

impl PageRequestsPlan<'_> {
    /// Follows the frame's uploads.
    pub fn open(&self, commands: &mut Commands) {
        self.table.iter().for_each(|_| commands.encoder.barrier("update"));
    }

    pub fn read_back(&mut self, commands: &mut Commands, frame: &Frame, redraws_shadows: bool) -> Result<()> {
        let Some(RequestTable { buffer, texture_words, words }) = &self.table else { return Ok(()) };
        commands.encoder.barrier("feedback");
        self.pending = Some(Pending {
            words: commands.encoder.transfer("feedback", &[Read(buffer)]).read_buffer(buffer, 0, 4 * words)?,
            texture_words: *texture_words as usize,
            view: frame.view_id,
            round: frame.resident.streaming.round(),
            is_prefetch: frame.purpose == Purpose::Prefetching,
            redraws_shadows,
        });
        Ok(())
    }

    pub fn commit(self) {
        self.own.0.extend(self.pending);
    }
}
