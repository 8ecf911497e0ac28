//! Host-visible memory for uploads and readbacks.

use std::{
    ptr::NonNull,
    sync::{Arc, Mutex, OnceLock, Weak},
};

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::streaming::write_parts;
use crate::{Buffer, Category, Error, device::context::Context, lock};

/// Small transfers share blocks of this size. A bigger one gets a block to itself.
const BLOCK_BYTES: u64 = 256 << 10;
/// How many idle small blocks are kept for later frames.
const SPARE_BLOCKS: usize = 8;
/// How many frames in a row may leave a large block unused before it goes. An upload that comes in most frames then
/// takes no new memory, however the device's pace varies.
pub(crate) const IDLE_FRAMES: u32 = 8;
/// The largest texel, to which image copies must be aligned.
const ALIGNMENT: u64 = 16;

pub(crate) struct Block {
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
        // SAFETY: the span is mapped, ours alone, and not in use by the device.
        unsafe { write_parts(self.block.mapped.add(self.offset as usize), self.bytes, parts) }
    }
}

/// A block of the open recording.
struct OpenBlock {
    block: Arc<Block>,
    taken_bytes: u64,
}

/// A block of an earlier recording.
pub(crate) struct PooledBlock {
    block: Arc<Block>,
    /// The timeline value at which the device has finished with it.
    busy_until: u64,
    /// How many frames could have used it since.
    idle_frames: u32,
}

impl PooledBlock {
    /// Whether neither the device nor a readback needs it.
    fn is_idle(&mut self, completed: u64) -> bool {
        self.busy_until <= completed && Arc::get_mut(&mut self.block).is_some()
    }
}

/// Blocks are dropped outside this lock, since dropping one takes other locks.
type BlockPool = Mutex<Vec<PooledBlock>>;

/// Weak, because blocks keep their device alive.
pub(crate) type WeakBlockPool = Weak<BlockPool>;

pub(crate) struct Staging {
    pool: Arc<BlockPool>,
    open: Vec<OpenBlock>,
    /// The timeline value that the device was last seen to have passed.
    pub completed: u64,
    /// What the open recording has taken.
    pub staged_bytes: u64,
}

impl Staging {
    pub fn new(context: &Context) -> Self {
        let pool = Arc::default();
        context.staging.get_or_init(|| Arc::downgrade(&pool));
        Self { pool, open: Vec::new(), completed: 0, staged_bytes: 0 }
    }

    pub fn take(&mut self, context: &Arc<Context>, bytes: u64) -> Result<Span, Error> {
        let has_room = |open: &OpenBlock| open.taken_bytes + bytes <= open.block.buffer.size();
        let index = match self.open.iter().rposition(has_room) {
            Some(index) => index,
            None => {
                let block = self.find_block(context, bytes.max(BLOCK_BYTES))?;
                self.open.push(OpenBlock { block, taken_bytes: 0 });
                self.open.len() - 1
            }
        };
        let open = &mut self.open[index];
        let span = Span { block: Arc::clone(&open.block), offset: open.taken_bytes, bytes: bytes as usize };
        open.taken_bytes += bytes.next_multiple_of(ALIGNMENT);
        self.staged_bytes += bytes;
        Ok(span)
    }

    fn find_block(&mut self, context: &Arc<Context>, bytes: u64) -> Result<Arc<Block>, Error> {
        let suits = |pooled: &mut PooledBlock| {
            (bytes..2 * bytes).contains(&pooled.block.buffer.size()) && pooled.is_idle(self.completed)
        };
        let mut pool = lock(&self.pool);
        if let Some(index) = pool.iter_mut().position(suits) {
            return Ok(pool.swap_remove(index).block);
        }
        drop(pool);
        // Cached system memory serves both directions, and leaves the device's own memory alone.
        let (buffer, mapped) =
            Buffer::new(context, "staging", Category::Staging, None, bytes, MemoryLocation::GpuToCpu)?;
        let mapped =
            mapped.ok_or(Error::Vulkan { call: "vkMapMemory", result: vk::Result::ERROR_MEMORY_MAP_FAILED })?;
        Ok(Arc::new(Block { buffer, mapped }))
    }

    pub fn mark_completed(&mut self, completed: u64) {
        self.completed = completed;
    }

    /// Ends a recording, and returns its blocks to the pool.
    pub fn close(&mut self, busy_until: u64) {
        lock(&self.pool).extend(self.open.drain(..).map(|open| PooledBlock {
            block: open.block,
            busy_until,
            idle_frames: 0,
        }));
        self.staged_bytes = 0;
    }

    /// Releases the blocks that have been idle since the device passed `completed`, but for a few small ones. A frame
    /// does this as it closes, with the value from its start, so that only what it could have reused and did not goes.
    /// A large block is spared that many `times`.
    pub fn trim(&mut self, completed: u64, times: u32) {
        let mut spare = 0;
        release(&self.pool, |pooled| {
            if pooled.block.buffer.size() > BLOCK_BYTES {
                pooled.idle_frames += u32::from(pooled.busy_until <= completed);
                return pooled.idle_frames > times;
            }
            let idle = pooled.is_idle(completed);
            spare += usize::from(idle);
            idle && spare > SPARE_BLOCKS
        });
    }
}

/// Frees every block that is idle once the device has passed `completed`, even while a recording is open.
pub(crate) fn release_idle(context: &Context, completed: u64) {
    if let Some(pool) = context.staging.get().and_then(Weak::upgrade) {
        release(&pool, |pooled| pooled.is_idle(completed));
    }
}

/// `unwanted` may only pick blocks that the device has finished with.
fn release(pool: &BlockPool, unwanted: impl FnMut(&mut PooledBlock) -> bool) {
    let released: Vec<_> = lock(pool).extract_if(.., unwanted).collect();
    for mut block in released.into_iter().filter_map(|pooled| Arc::into_inner(pooled.block)) {
        block.buffer.owned.idle = true;
        drop(block);
    }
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
        self.submission.get().is_some_and(|value| {
            context.poll().map_or_else(|error| error.is_device_lost(), |completed| completed >= *value)
        })
    }

    /// Waits for the bytes. It is a misuse if its encoder has not been submitted.
    pub fn wait(self) -> Result<Vec<u8>, Error> {
        let Span { block, offset, bytes } = &self.span;
        let context = &block.buffer.owned.context;
        context.calls.check_loss()?;
        let unsubmitted = || Error::Misuse("a readback's encoder was not submitted".to_owned());
        let submission = *self.submission.get().ok_or_else(unsubmitted)?;
        let is_known_ready = lock(&context.timeline).completed >= submission;
        if !is_known_ready {
            context.wait(submission)?;
        }
        context.instance.messages.take()?;
        // SAFETY: the span is mapped, coherent and ours alone, and the device has finished writing it.
        let read = unsafe { std::slice::from_raw_parts(block.mapped.add(*offset as usize).as_ptr(), *bytes) }.to_vec();
        // A wait may succeed because the device was lost, and its mapped memory is then undefined.
        context.poll()?;
        Ok(read)
    }
}
