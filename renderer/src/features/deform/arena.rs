//! A buffer of deformed vertices, in which each block keeps its place.

use dapple_rhi::Category;

use crate::{
    Result,
    gpu::{Buffer, Gpu, GrowableBuffer},
    util::RangeAllocator,
};

/// More bytes than any device has, and few enough that sums of them cannot overflow.
const ADDRESS_SPACE: u64 = 1 << 56;

#[derive(Default)]
pub(super) struct VertexArena {
    pub blocks: RangeAllocator,
    buffer: GrowableBuffer,
}

impl VertexArena {
    /// Makes room for every block. Returns whether the buffer is a new one, in which all must be written again.
    pub fn fit(&mut self, gpu: &Gpu, name: &str) -> Result<bool> {
        match self.blocks.end() {
            0 => self.buffer.release(),
            ADDRESS_SPACE.. => return Err(dapple_rhi::Error::out_of_memory(name, ADDRESS_SPACE).into()),
            _ => {}
        }
        self.buffer.fit(&gpu.device, name, Category::Geometry, self.blocks.end())
    }

    pub fn buffer(&self, gpu: &Gpu) -> Buffer {
        self.buffer.or_empty(gpu)
    }
}
