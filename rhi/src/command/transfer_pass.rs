//! Passes of uploads, fills, copies and readbacks.

use std::{ops::Range, sync::Arc};

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};
use foldhash::HashMap;

use crate::{
    Access, Buffer, Error, Image, Readback,
    command::{
        access::{Resource, Usage},
        recorder::Recorder,
    },
    error::require,
};

/// All of an image. A part of one is counted with its level in the high half, and its row in the low.
pub(super) const WHOLE: Range<u64> = 0..u64::MAX;
pub(super) const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// Transfers, which take effect in written order. An empty range does nothing.
pub struct TransferPass<'a> {
    pub(crate) recorder: &'a mut Recorder,
    pub(super) touched: Touched,
}

/// The bounds of what has been read, and of what has been written, in each resource since the last barrier.
#[derive(Default)]
pub(super) struct Touched(HashMap<(Resource, Usage), Range<u64>>);

impl Touched {
    /// Checks that one command's accesses were declared, and orders it after the commands that it may overlap.
    pub fn enter(&mut self, recorder: &mut Recorder, accesses: &[(Access, Range<u64>)]) -> Result<(), Error> {
        for (access, range) in accesses {
            let (resource, usage) = recorder.check_declared(*access)?;
            let overlaps = |earlier| {
                self.0.get(&(resource, earlier)).is_some_and(|other| other.start < range.end && range.start < other.end)
            };
            if overlaps(Usage::Write) || (usage == Usage::Write && overlaps(Usage::Read)) {
                let after = Flags::TRANSFER_READ | Flags::TRANSFER_WRITE;
                recorder.barrier((Stages::ALL_TRANSFER, Flags::TRANSFER_WRITE), (Stages::ALL_TRANSFER, after));
                self.0.clear();
            }
        }
        for (access, range) in accesses {
            let bounds = self.0.entry(recorder.check_declared(*access)?).or_insert(range.clone());
            *bounds = bounds.start.min(range.start)..bounds.end.max(range.end);
        }
        Ok(())
    }
}

impl<'a> TransferPass<'a> {
    pub(crate) fn new(recorder: &'a mut Recorder) -> Self {
        Self { recorder, touched: Touched::default() }
    }

    /// Writes `bytes` at `offset`.
    pub fn upload(&mut self, to: &Buffer, offset: u64, bytes: &[u8]) {
        self.upload_ranges(to, &[(offset, bytes)]);
    }

    /// Writes bytes at several offsets, with one copy command. The ranges must not overlap.
    pub fn upload_ranges(&mut self, to: &Buffer, ranges: &[(u64, &[u8])]) {
        self.recorder.record(|recorder| {
            let mut copies = Vec::<vk::BufferCopy>::with_capacity(ranges.len());
            let mut total = 0;
            for (offset, bytes) in ranges.iter().filter(|(_, bytes)| !bytes.is_empty()) {
                let size = bytes.len() as u64;
                let dst_offset = to.range(*offset, size)?.start;
                match copies.last_mut() {
                    // Each region costs the driver more than a kilobyte does.
                    Some(last) if last.dst_offset + last.size == dst_offset => last.size += size,
                    _ => copies.push(vk::BufferCopy { src_offset: total, dst_offset, size }),
                }
                total += size;
            }
            copies.sort_unstable_by_key(|copy| copy.dst_offset);
            let (Some(first), Some(last)) = (copies.first(), copies.last()) else { return Ok(()) };
            let apart = copies.windows(2).all(|pair| pair[0].dst_offset + pair[0].size <= pair[1].dst_offset);
            require!(apart, "the ranges uploaded to \"{}\" overlap", to.name);
            self.touched.enter(recorder, &[(Access::Write(to), first.dst_offset..last.dst_offset + last.size)])?;

            let mut span = recorder.staging.take(&recorder.context, total)?;
            span.write(ranges.iter().map(|(_, bytes)| *bytes));
            copies.iter_mut().for_each(|copy| copy.src_offset += span.offset);
            // SAFETY: every copy is inside both buffers, and none overlaps another.
            unsafe { recorder.context.device().cmd_copy_buffer(recorder.commands, span.buffer(), to.raw, &copies) };
            Ok(())
        });
    }

    /// Repeats `word` over a range of whole words.
    pub fn fill(&mut self, to: &Buffer, offset: u64, bytes: u64, word: u32) {
        if bytes == 0 {
            return;
        }
        self.recorder.record(|recorder| {
            require!((offset | bytes).is_multiple_of(4), "a fill of {bytes} bytes at {offset} is not of whole words");
            self.touched.enter(recorder, &[(Access::Write(to), to.range(offset, bytes)?)])?;
            // SAFETY: the range is aligned, and inside the buffer.
            unsafe { recorder.context.device().cmd_fill_buffer(recorder.commands, to.raw, offset, bytes, word) };
            Ok(())
        });
    }

    /// Copies the start of one buffer to the start of another.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, bytes: u64) {
        self.copy_range(from, 0, to, 0, bytes);
    }

    /// Copies bytes at an offset in one buffer to an offset in another.
    pub fn copy_range(&mut self, from: &Buffer, from_offset: u64, to: &Buffer, to_offset: u64, bytes: u64) {
        if bytes == 0 {
            return;
        }
        self.recorder.record(|recorder| {
            require!(from.raw != to.raw, "\"{}\" cannot be copied onto itself", to.name);
            let accesses = [
                (Access::Read(from), from.range(from_offset, bytes)?),
                (Access::Write(to), to.range(to_offset, bytes)?),
            ];
            self.touched.enter(recorder, &accesses)?;
            let copies = [vk::BufferCopy { src_offset: from_offset, dst_offset: to_offset, size: bytes }];
            // SAFETY: the range is inside both buffers, and they differ.
            unsafe { recorder.context.device().cmd_copy_buffer(recorder.commands, from.raw, to.raw, &copies) };
            Ok(())
        });
    }

    /// Fills levels 0, 1 and so on from tightly packed texels, which start at `level_offsets` in `from`.
    pub fn copy_to_image(&mut self, from: &Buffer, level_offsets: &[u64], to: &Image) {
        if level_offsets.is_empty() {
            return;
        }
        self.recorder.record(|recorder| {
            let image = &to.0;
            require!(
                level_offsets.len() <= image.levels as usize,
                "\"{}\" has only {} levels",
                image.name,
                image.levels
            );
            let mut copies = Vec::new();
            let mut read = level_offsets[0]..0;
            for (level, &offset) in (0..).zip(level_offsets) {
                require!(
                    offset.is_multiple_of(image.texel_bytes),
                    "level {level} of \"{}\" starts mid-texel",
                    image.name
                );
                let (copy, bytes) = to.level_copy(level, offset);
                read = read.start.min(offset)..read.end.max(from.range(offset, bytes)?.end);
                copies.push(copy);
            }
            self.touched.enter(recorder, &[(Access::Read(from), read), (Access::WriteImage(to), WHOLE)])?;
            let device = recorder.context.device();
            // SAFETY: each level exists and its texels are inside the buffer; a declared image is in its layout.
            unsafe { device.cmd_copy_buffer_to_image(recorder.commands, from.raw, image.raw, GENERAL, &copies) };
            Ok(())
        });
    }

    /// Reads a range back.
    pub fn read_buffer(&mut self, from: &Buffer, offset: u64, bytes: u64) -> Result<Readback, Error> {
        self.recorder.try_record(|recorder| {
            self.touched.enter(recorder, &[(Access::Read(from), from.range(offset, bytes)?)])?;
            let span = recorder.staging.take(&recorder.context, bytes)?;
            if bytes > 0 {
                let copy = vk::BufferCopy { src_offset: offset, dst_offset: span.offset, size: bytes };
                // SAFETY: the copy is inside both buffers.
                unsafe {
                    recorder.context.device().cmd_copy_buffer(recorder.commands, from.raw, span.buffer(), &[copy])
                };
            }
            Ok(Readback { span, submission: Arc::clone(&recorder.submission) })
        })
    }

    /// Reads one level back, tightly packed.
    pub fn read_image(&mut self, from: &Image, level: u32) -> Result<Readback, Error> {
        self.recorder.try_record(|recorder| {
            let image = &from.0;
            require!(level < image.levels, "\"{}\" has no level {level}", image.name);
            self.touched.enter(recorder, &[(Access::ReadImage(from), WHOLE)])?;
            let (copy, bytes) = from.level_copy(level, 0);
            let span = recorder.staging.take(&recorder.context, bytes)?;
            let device = recorder.context.device();
            let copies = [copy.buffer_offset(span.offset)];
            // SAFETY: the level exists and fits the span; a declared image is in its layout.
            unsafe { device.cmd_copy_image_to_buffer(recorder.commands, image.raw, GENERAL, span.buffer(), &copies) };
            Ok(Readback { span, submission: Arc::clone(&recorder.submission) })
        })
    }
}

impl Drop for TransferPass<'_> {
    fn drop(&mut self) {
        self.recorder.end_pass();
    }
}
