//! Gathers a frame's uploads and fills, so that one transfer pass at its start does them all.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice};
use dapple_rhi::Access::Write;

use super::{buffer::Buffer, pass::Commands};

#[derive(Default)]
pub(crate) struct Uploads<'a> {
    fills: Vec<Fill>,
    writes: Vec<Regions<'a>>,
}

struct Fill {
    to: Buffer,
    bytes: u64,
    word: u32,
}

struct Regions<'a> {
    to: Buffer,
    /// Each with its offset.
    bytes: Vec<(u64, Cow<'a, [u8]>)>,
}

impl<'a> Uploads<'a> {
    /// Repeats `word` over the first `bytes` of a buffer. Fills come before writes.
    pub fn fill(&mut self, to: &Buffer, bytes: u64, word: u32) {
        if bytes > 0 {
            self.fills.push(Fill { to: to.clone(), bytes, word });
        }
    }

    /// Writes a copy of `items` at the start of a buffer.
    pub fn write<T: Pod>(&mut self, to: &Buffer, items: &[T]) {
        self.write_regions(to, [(0, cast_slice::<T, u8>(items).to_vec())]);
    }

    /// Writes bytes at several offsets. The regions must not overlap.
    pub fn write_regions<B: Into<Cow<'a, [u8]>>>(&mut self, to: &Buffer, regions: impl IntoIterator<Item = (u64, B)>) {
        let regions = regions.into_iter().map(|(offset, bytes)| (offset, bytes.into()));
        let bytes: Vec<_> = regions.filter(|(_, bytes)| !bytes.is_empty()).collect();
        if !bytes.is_empty() {
            self.writes.push(Regions { to: to.clone(), bytes });
        }
    }

    /// Of the writes so far.
    pub fn bytes(&self) -> u64 {
        self.writes.iter().flat_map(|write| &write.bytes).map(|(_, bytes)| bytes.len() as u64).sum()
    }

    pub fn record(&self, commands: &mut Commands) {
        let buffers = self.fills.iter().map(|fill| &fill.to).chain(self.writes.iter().map(|write| &write.to));
        let accesses: Vec<_> = buffers.map(|buffer| Write(buffer)).collect();
        let mut pass = commands.encoder.transfer("update", &accesses);
        for Fill { to, bytes, word } in &self.fills {
            pass.fill(to, 0, *bytes, *word);
        }
        for Regions { to, bytes } in &self.writes {
            let regions: Vec<_> = bytes.iter().map(|(offset, bytes)| (*offset, &bytes[..])).collect();
            pass.upload_ranges(to, &regions);
        }
    }
}
