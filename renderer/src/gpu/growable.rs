//! A buffer that grows to fit, and keeps none of its contents when it does.

use dapple_rhi::{Category, Device, Error::OverBudget};

use super::{Gpu, buffer::Buffer};
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct GrowableBuffer(Option<Buffer>);

impl GrowableBuffer {
    /// Returns whether the buffer is a new one.
    pub fn fit(&mut self, device: &Device, name: &str, category: Category, bytes: u64) -> Result<bool> {
        let grows = bytes > self.size();
        if grows {
            // Something that has grown once is likely to again.
            let roomy = (self.size() + self.size() / 2).min(device.info().largest_buffer);
            self.0 = Some(match Buffer::new(device, name, category, bytes.max(roomy)) {
                Err(Error::Device(OverBudget { .. })) if roomy > bytes => Buffer::new(device, name, category, bytes)?,
                made => made?,
            });
        }
        Ok(grows)
    }

    /// Gives its memory back.
    pub fn release(&mut self) {
        self.0 = None;
    }

    pub fn size(&self) -> u64 {
        self.0.as_ref().map_or(0, |buffer| buffer.size())
    }

    /// `None` until it has been fitted to some bytes.
    pub fn get(&self) -> Option<&Buffer> {
        self.0.as_ref()
    }

    pub fn or_empty(&self, gpu: &Gpu) -> Buffer {
        self.0.clone().unwrap_or_else(|| gpu.empty_buffer())
    }
}
