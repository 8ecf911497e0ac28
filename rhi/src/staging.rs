//! Host-visible memory for uploads and readbacks.

use std::{
    ptr::NonNull,
    sync::{Arc, OnceLock},
};

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::{Buffer, Category, Error, context::Context};

/// Small transfers share blocks of this size. A bigger one gets a block to itself.
const BLOCK_BYTES: u64 = 256 << 10;
/// How many idle small blocks are kept for later frames.
const SPARE_BLOCKS: usize = 8;
/// The largest texel, to which image copies must be aligned.
const ALIGNMENT: u64 = 16;

struct Block {
    buffer: Buffer,
    mapped: NonNull<u8>,
}

// SAFETY: the mapping lives as long as the buffer, and is only reached through spans, which never overlap.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

/// Bytes of a block that nothing else uses. The block is not reused while a span of it exists.
pub(crate) struct Span {
    block: Arc<Block>,
    pub offset: u64,
    bytes: usize,
}

impl Span {
    pub fn buffer(&self) -> vk::Buffer {
        self.block.buffer.raw
    }

    /// Fills the span from its start, before it is submitted. Parts that would not fit are left out.
    pub fn write<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]>) {
        let mut at = 0;
        for part in parts {
            if part.len() <= self.bytes - at {
                // SAFETY: the part fits in the span, which is mapped, ours alone, and not in use by the device.
                unsafe {
                    self.block.mapped.add(self.offset as usize + at).copy_from(NonNull::from(part).cast(), part.len())
                };
                at += part.len();
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Staging {
    /// Blocks of earlier recordings, with the timeline value that frees each.
    closed: Vec<(u64, Arc<Block>)>,
    /// Blocks of the open recording, with the bytes taken from each.
    open: Vec<(u64, Arc<Block>)>,
    completed: u64,
    pub staged_bytes: u64,
}

impl Staging {
    pub fn take(&mut self, context: &Arc<Context>, bytes: u64) -> Result<Span, Error> {
        let has_room = |(taken, block): &(u64, Arc<Block>)| taken + bytes <= block.buffer.size();
        let index = match self.open.iter().rposition(has_room) {
            Some(index) => index,
            None => {
                let block = self.find_block(context, bytes.max(BLOCK_BYTES))?;
                self.open.push((0, block));
                self.open.len() - 1
            }
        };
        let (taken, block) = &mut self.open[index];
        let span = Span { block: Arc::clone(block), offset: *taken, bytes: bytes as usize };
        *taken += bytes.next_multiple_of(ALIGNMENT);
        self.staged_bytes += bytes;
        Ok(span)
    }

    fn find_block(&mut self, context: &Arc<Context>, bytes: u64) -> Result<Arc<Block>, Error> {
        let completed = self.completed;
        let suits = |entry: &mut (u64, Arc<Block>)| {
            (bytes..2 * bytes).contains(&entry.1.buffer.size()) && is_idle(entry, completed)
        };
        if let Some(index) = self.closed.iter_mut().position(suits) {
            return Ok(self.closed.swap_remove(index).1);
        }
        // Cached system memory serves both directions, and leaves the device's own memory alone.
        let (buffer, mapped) = Buffer::new(context, "staging", Category::Staging, bytes, MemoryLocation::GpuToCpu)?;
        let mapped =
            mapped.ok_or(Error::Vulkan { call: "vkMapMemory", result: vk::Result::ERROR_MEMORY_MAP_FAILED })?;
        Ok(Arc::new(Block { buffer, mapped }))
    }

    pub fn reach(&mut self, completed: u64) {
        self.completed = completed;
    }

    /// Ends a recording, whose blocks are busy until `value`.
    pub fn close(&mut self, value: u64) {
        self.closed.extend(self.open.drain(..).map(|(_, block)| (value, block)));
        self.staged_bytes = 0;
    }

    /// Releases idle blocks, but for a few small ones. Done after a recording rather than before it, so that a big
    /// upload in every frame finds a block to reuse.
    pub fn trim(&mut self) {
        let mut spare = 0;
        self.closed.retain_mut(|entry| {
            if entry.1.buffer.size() > BLOCK_BYTES {
                return entry.0 > self.completed;
            }
            let idle = is_idle(entry, self.completed);
            spare += usize::from(idle);
            !idle || spare <= SPARE_BLOCKS
        });
    }
}

fn is_idle((busy_until, block): &mut (u64, Arc<Block>), completed: u64) -> bool {
    *busy_until <= completed && Arc::get_mut(block).is_some()
}

/// Bytes on their way back from the device.
pub struct Readback {
    pub(crate) span: Span,
    /// Set when its encoder is submitted.
    pub(crate) submission: Arc<OnceLock<u64>>,
}

impl Readback {
    /// Whether its encoder was submitted and [`wait`](Self::wait) would not block.
    pub fn is_ready(&self) -> bool {
        let context = &self.span.block.buffer.owned.context;
        self.submission.get().is_some_and(|value| context.poll().map_or(true, |completed| completed >= *value))
    }

    /// Waits for the bytes. It is a misuse if its encoder has not been submitted.
    pub fn wait(self) -> Result<Vec<u8>, Error> {
        let Span { block, offset, bytes } = &self.span;
        let context = &block.buffer.owned.context;
        context.calls.check_loss()?;
        let unsubmitted = || Error::Misuse("a readback's encoder was not submitted".to_owned());
        context.wait(*self.submission.get().ok_or_else(unsubmitted)?)?;
        context.instance.messages.take()?;
        // SAFETY: the span is mapped, coherent and ours alone, and the device has finished writing it.
        Ok(unsafe { std::slice::from_raw_parts(block.mapped.add(*offset as usize).as_ptr(), *bytes) }.to_vec())
    }
}
