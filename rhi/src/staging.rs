//! Host-visible memory for uploads and readbacks.

use std::{
    ptr::NonNull,
    sync::{Arc, Mutex, OnceLock, Weak},
};

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::{Buffer, Category, Error, context::Context, lock};

/// Small transfers share blocks of this size. A bigger one gets a block to itself.
const BLOCK_BYTES: u64 = 256 << 10;
/// How many idle small blocks are kept for later frames.
const SPARE_BLOCKS: usize = 8;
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

/// Blocks of earlier recordings, with the timeline value that frees each. They are dropped outside the lock, since
/// that takes others.
type Shelf = Mutex<Vec<(u64, Arc<Block>)>>;

/// Weak, because blocks keep their device alive.
pub(crate) type WeakShelf = Weak<Shelf>;

pub(crate) struct Staging {
    closed: Arc<Shelf>,
    /// Blocks of the open recording, with the bytes taken from each.
    open: Vec<(u64, Arc<Block>)>,
    completed: u64,
    pub staged_bytes: u64,
}

impl Staging {
    pub fn new(context: &Context) -> Self {
        let closed = Arc::default();
        context.staging.get_or_init(|| Arc::downgrade(&closed));
        Self { closed, open: Vec::new(), completed: 0, staged_bytes: 0 }
    }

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
        let mut closed = lock(&self.closed);
        if let Some(index) = closed.iter_mut().position(suits) {
            return Ok(closed.swap_remove(index).1);
        }
        drop(closed);
        // Cached system memory serves both directions, and leaves the device's own memory alone.
        let (buffer, mapped) =
            Buffer::new(context, "staging", Category::Staging, None, bytes, MemoryLocation::GpuToCpu)?;
        let mapped =
            mapped.ok_or(Error::Vulkan { call: "vkMapMemory", result: vk::Result::ERROR_MEMORY_MAP_FAILED })?;
        Ok(Arc::new(Block { buffer, mapped }))
    }

    pub fn reach(&mut self, completed: u64) {
        self.completed = completed;
    }

    /// Ends a recording, whose blocks are busy until `value`.
    pub fn close(&mut self, value: u64) {
        lock(&self.closed).extend(self.open.drain(..).map(|(_, block)| (value, block)));
        self.staged_bytes = 0;
    }

    /// Releases idle blocks, but for a few small ones. Done after a recording rather than before it, so that a big
    /// upload in every frame finds a block to reuse.
    pub fn trim(&mut self) {
        let mut spare = 0;
        release(&self.closed, |entry| {
            if entry.1.buffer.size() > BLOCK_BYTES {
                return entry.0 <= self.completed;
            }
            let idle = is_idle(entry, self.completed);
            spare += usize::from(idle);
            idle && spare > SPARE_BLOCKS
        });
    }
}

/// Frees every block that is idle once the device has passed `completed`, even while a recording is open.
pub(crate) fn release_idle(context: &Context, completed: u64) {
    if let Some(shelf) = context.staging.get().and_then(Weak::upgrade) {
        release(&shelf, |entry| is_idle(entry, completed));
    }
}

/// `unwanted` may only pick blocks that the device has finished with.
fn release(shelf: &Shelf, unwanted: impl FnMut(&mut (u64, Arc<Block>)) -> bool) {
    let released: Vec<_> = lock(shelf).extract_if(.., unwanted).collect();
    for mut block in released.into_iter().filter_map(|(_, block)| Arc::into_inner(block)) {
        block.buffer.owned.idle = true;
        drop(block);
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
        context.wait(*self.submission.get().ok_or_else(unsubmitted)?)?;
        context.instance.messages.take()?;
        // SAFETY: the span is mapped, coherent and ours alone, and the device has finished writing it.
        let read = unsafe { std::slice::from_raw_parts(block.mapped.add(*offset as usize).as_ptr(), *bytes) }.to_vec();
        // A wait may succeed because the device was lost, and its mapped memory is then undefined.
        context.poll()?;
        Ok(read)
    }
}
