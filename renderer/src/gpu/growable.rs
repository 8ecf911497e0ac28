//! A buffer that grows to fit, and keeps nothing when it does.

use std::ops::Deref;

use dapple_rhi::{Buffer, Category, Device, Error::OverBudget};

use crate::Result;

pub(crate) struct GrowableBuffer {
    name: &'static str,
    category: Category,
    grown: Option<Buffer>,
    /// Stands in while it holds nothing. It is kept, so that giving memory back never has to take any.
    empty: Buffer,
}

impl GrowableBuffer {
    pub fn new(device: &Device, name: &'static str, category: Category) -> Result<Self> {
        Ok(Self { name, category, grown: None, empty: device.buffer(name, category, 0)? })
    }

    /// Returns whether the buffer is a new one.
    pub fn fit(&mut self, device: &Device, bytes: u64) -> Result<bool> {
        let grows = bytes > self.size();
        if grows {
            // Something that has grown once is likely to again.
            let roomy = (self.size() + self.size() / 2).min(device.info().largest_buffer);
            self.grown = Some(match device.buffer(self.name, self.category, bytes.max(roomy)) {
                Err(OverBudget { .. }) if roomy > bytes => device.buffer(self.name, self.category, bytes)?,
                made => made?,
            });
        }
        Ok(grows)
    }

    /// Gives its memory back.
    pub fn release(&mut self) {
        self.grown = None;
    }

    pub fn fit_slice<T>(&mut self, device: &Device, items: &[T]) -> Result<bool> {
        self.fit(device, size_of_val(items) as u64)
    }

    /// The address of an item, as the `Ref` or `Mut` that a shader takes.
    pub fn at<T, Address: From<u64>>(&self, index: usize) -> Address {
        (self.address() + (index * size_of::<T>()) as u64).into()
    }
}

impl Deref for GrowableBuffer {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        self.grown.as_ref().unwrap_or(&self.empty)
    }
}
