//! Buffers whose contents last for one frame. Frames run one after another on the device, so all views share them.

use dapple_rhi::Category;
use foldhash::HashMap;

use super::{Gpu, buffer::Buffer, growable::GrowableBuffer};
use crate::Result;

/// Each buffer is known by its name in the ledger, and is made when a frame first asks for it.
#[derive(Default)]
pub(crate) struct ScratchPool {
    buffers: HashMap<&'static str, GrowableBuffer>,
    taken: Vec<&'static str>,
}

impl ScratchPool {
    pub fn begin_frame(&mut self) {
        self.taken.clear();
    }

    /// At least `bytes`, with undefined contents.
    pub fn take(&mut self, gpu: &Gpu, name: &'static str, category: Category, bytes: u64) -> Result<Buffer> {
        if self.taken.contains(&name) {
            return Err(dapple_rhi::Error::Misuse(format!("two scratch buffers are named {name:?}")).into());
        }
        self.taken.push(name);
        self.fit(gpu, name, category, bytes)
    }

    /// The same, for one that will be taken later in the frame.
    pub fn fit(&mut self, gpu: &Gpu, name: &'static str, category: Category, bytes: u64) -> Result<Buffer> {
        let buffer = self.buffers.entry(name).or_default();
        buffer.fit(&gpu.device, name, category, bytes)?;
        Ok(buffer.or_empty(gpu))
    }
}
