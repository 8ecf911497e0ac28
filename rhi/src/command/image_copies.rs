//! Transfers of parts of images, and between their levels.

use std::ops::Range;

use ash::vk::{self, FormatFeatureFlags as Can};

use super::transfer_pass::{GENERAL, TransferPass, WHOLE};
use crate::{
    Access, Buffer, Error, Image,
    error::require,
    resource::image::{BLOCK_SIDE, ImageInner},
};

/// A rectangle of one level of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageRegion {
    /// The mip level.
    pub level: u32,
    /// Its top left texel.
    pub origin: [u32; 2],
    /// Its width and height, neither of which may be zero.
    pub size: [u32; 2],
}

impl ImageRegion {
    /// `size` texels, from `origin` to the right and down.
    pub const fn new(level: u32, origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { level, origin, size }
    }
}

impl TransferPass<'_> {
    /// Copies some regions of uncompressed levels, which `from` holds whole, as for
    /// [`copy_to_image`](Self::copy_to_image).
    pub fn copy_regions_to_image(&mut self, from: &Buffer, level_offsets: &[u64], to: &Image, regions: &[ImageRegion]) {
        if regions.is_empty() {
            return;
        }
        self.recorder.record(|recorder| {
            let copies = region_copies(from, level_offsets, to, regions)?;
            self.touched.enter(recorder, &[(Access::Read(from), WHOLE), (Access::WriteImage(to), WHOLE)])?;
            let device = recorder.context.device();
            // SAFETY: each region is inside a level that is inside the buffer; a declared image is in its layout.
            unsafe { device.cmd_copy_buffer_to_image(recorder.commands, from.raw, to.0.raw, GENERAL, &copies) };
            Ok(())
        });
    }

    /// The same, the other way.
    pub fn copy_regions_from_image(
        &mut self,
        from: &Image,
        to: &Buffer,
        level_offsets: &[u64],
        regions: &[ImageRegion],
    ) {
        if regions.is_empty() {
            return;
        }
        self.recorder.record(|recorder| {
            let copies = region_copies(to, level_offsets, from, regions)?;
            self.touched.enter(recorder, &[(Access::ReadImage(from), WHOLE), (Access::Write(to), WHOLE)])?;
            let device = recorder.context.device();
            // SAFETY: each region is inside a level that is inside the buffer; a declared image is in its layout.
            unsafe { device.cmd_copy_image_to_buffer(recorder.commands, from.0.raw, GENERAL, to.raw, &copies) };
            Ok(())
        });
    }

    /// Writes whole rows of one level from tightly packed bytes. In a compressed image they start with a row of blocks,
    /// and end with one or with the level.
    pub fn upload_rows(&mut self, to: &Image, level: u32, rows: Range<u32>, bytes: &[u8]) {
        self.recorder.record(|recorder| {
            let ImageInner { name, levels, texel_bytes, .. } = &*to.0;
            require!(level < *levels, "\"{name}\" has no level {level}");
            let (whole, _) = to.level_copy(level, 0);
            let vk::Extent3D { width, height, .. } = whole.image_extent;
            let side = if to.is_compressed() { BLOCK_SIDE } else { 1 };
            let are_whole = rows.start.is_multiple_of(side) && (rows.end.is_multiple_of(side) || rows.end == height);
            require!(
                !rows.is_empty() && rows.end <= height && are_whole,
                "level {level} of \"{name}\" has no rows {rows:?}"
            );
            let count = rows.end - rows.start;
            let length = u64::from(width.div_ceil(side)) * u64::from(count.div_ceil(side)) * texel_bytes;
            require!(
                bytes.len() as u64 == length,
                "rows {rows:?} of \"{name}\" take {length} bytes, not {}",
                bytes.len()
            );
            // Rows that are apart need no barrier between them.
            let [start, end] = [rows.start, rows.end].map(|row| u64::from(level) << 32 | u64::from(row));
            self.touched.enter(recorder, &[(Access::WriteImage(to), start..end)])?;
            let mut span = recorder.staging.take(&recorder.context, length)?;
            span.write(std::iter::once(bytes));
            let copy = vk::BufferImageCopy {
                buffer_offset: span.offset,
                image_offset: vk::Offset3D { x: 0, y: rows.start as i32, z: 0 },
                image_extent: vk::Extent3D { width, height: count, depth: 1 },
                ..whole
            };
            let device = recorder.context.device();
            // SAFETY: the rows are inside the level and fill the span; a declared image is in its layout.
            unsafe { device.cmd_copy_buffer_to_image(recorder.commands, span.buffer(), to.0.raw, GENERAL, &[copy]) };
            Ok(())
        });
    }

    /// Copies the last levels of one image to the last of another of the same format, as many as both have. They must
    /// agree in size.
    pub fn copy_last_levels(&mut self, from: &Image, to: &Image) {
        self.recorder.record(|recorder| {
            let names = [&from.0.name, &to.0.name];
            require!(from != to && from.format() == to.format(), "{names:?} must be two images of one format");
            let mut copies = Vec::new();
            for (read, written) in (0..from.levels()).rev().zip((0..to.levels()).rev()) {
                let (read, written) = (from.level_copy(read, 0).0, to.level_copy(written, 0).0);
                require!(read.image_extent == written.image_extent, "the last levels of {names:?} differ in size");
                let copy = vk::ImageCopy::default().extent(read.image_extent);
                copies.push(copy.src_subresource(read.image_subresource).dst_subresource(written.image_subresource));
            }
            let written = u64::from(to.levels() - copies.len() as u32) << 32..u64::MAX;
            self.touched.enter(recorder, &[(Access::ReadImage(from), WHOLE), (Access::WriteImage(to), written)])?;
            let device = recorder.context.device();
            // SAFETY: each copy is of two whole levels of one size and format; declared images are in their layout.
            unsafe { device.cmd_copy_image(recorder.commands, from.0.raw, GENERAL, to.0.raw, GENERAL, &copies) };
            Ok(())
        });
    }

    /// Fills each level after the first from the one before it, with a linear filter.
    pub fn blit_levels(&mut self, image: &Image) {
        self.recorder.record(|recorder| {
            let needed = Can::BLIT_SRC | Can::BLIT_DST | Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::COLOR_ATTACHMENT;
            let can = recorder.context.format_features(image.format()).contains(needed);
            require!(can, "\"{}\" is {:?}, which cannot be blitted with a filter", image.0.name, image.format());
            for level in 1..image.levels() {
                self.touched.enter(recorder, &[(Access::WriteImage(image), WHOLE)])?;
                let [from, to] = [level - 1, level].map(|level| image.level_copy(level, 0).0);
                let corners = |vk::Extent3D { width, height, .. }| {
                    [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
                };
                let blit = vk::ImageBlit::default()
                    .src_subresource(from.image_subresource)
                    .src_offsets(corners(from.image_extent))
                    .dst_subresource(to.image_subresource)
                    .dst_offsets(corners(to.image_extent));
                let (device, raw) = (recorder.context.device(), image.0.raw);
                // SAFETY: these are two whole levels of a declared image, whose format allows this.
                unsafe {
                    device.cmd_blit_image(recorder.commands, raw, GENERAL, raw, GENERAL, &[blit], vk::Filter::LINEAR)
                };
            }
            Ok(())
        });
    }
}

/// The copies between regions of an image and a buffer that holds whole levels. Each is inside both.
fn region_copies(
    buffer: &Buffer,
    level_offsets: &[u64],
    image: &Image,
    regions: &[ImageRegion],
) -> Result<Vec<vk::BufferImageCopy>, Error> {
    let ImageInner { name, levels, texel_bytes, .. } = &*image.0;
    require!(!image.is_compressed(), "\"{name}\" is compressed, so its levels are copied whole");
    let mut copies = Vec::with_capacity(regions.len());
    for region @ &ImageRegion { level, origin: [x, y], size: [width, height] } in regions {
        let offset = level_offsets.get(level as usize).filter(|_| level < *levels);
        let offset = offset.copied().filter(|offset| offset.is_multiple_of(*texel_bytes));
        require!(offset.is_some(), "\"{name}\" has no level {level} that starts at a whole texel");
        let (whole, bytes) = image.level_copy(level, offset.unwrap_or(0));
        buffer.range(whole.buffer_offset, bytes)?;
        let extent = whole.image_extent;
        let fits = |start: u32, length: u32, side| length > 0 && start.saturating_add(length) <= side;
        require!(fits(x, width, extent.width) && fits(y, height, extent.height), "\"{name}\" has no {region:?}");
        let first = u64::from(y) * u64::from(extent.width) + u64::from(x);
        copies.push(vk::BufferImageCopy {
            buffer_offset: whole.buffer_offset + first * texel_bytes,
            buffer_row_length: extent.width,
            image_offset: vk::Offset3D { x: x as i32, y: y as i32, z: 0 },
            image_extent: vk::Extent3D { width, height, depth: 1 },
            ..whole
        });
    }
    Ok(copies)
}
