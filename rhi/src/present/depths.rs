//! Copying depths into an image of the host's. They come from a buffer, since nothing can blit between a depth format
//! and a colour one.

use ash::vk;

use crate::{Access, Buffer, DEPTH_FORMAT, Error, HostImage, Queue, command::access::PassKind, error::require};

impl Queue {
    /// Copies a float for each pixel, in rows from the top, into a `D32_SFLOAT` or `R32_SFLOAT` image of the host's. It
    /// takes a submit of its own, and returns that submit's value.
    ///
    /// # Safety
    ///
    /// As for [`copy_to_host`](Self::copy_to_host). For a depth format, every float is from 0 to 1.
    pub unsafe fn copy_depths_to_host(&mut self, from: &Buffer, to: &HostImage) -> Result<u64, Error> {
        to.check(&self.context)?;
        let aspect = match to.format() {
            DEPTH_FORMAT => vk::ImageAspectFlags::DEPTH,
            _ => vk::ImageAspectFlags::COLOR,
        };
        let holds_depths = [DEPTH_FORMAT, vk::Format::R32_SFLOAT].contains(&to.format());
        require!(holds_depths, "depths can be copied to D32_SFLOAT or R32_SFLOAT, and not to {:?}", to.format());
        let [width, height] = to.size();
        from.range(0, 4 * u64::from(width) * u64::from(height))?;
        let copy = vk::BufferImageCopy::default()
            .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1))
            .image_extent(vk::Extent3D { width, height, depth: 1 });

        let encoder = self.begin()?;
        let recorder = &mut encoder.queue.recorder;
        recorder.begin_pass(PassKind::Transfer, "copy to host", &[Access::Read(from)]);
        recorder.record(|recorder| {
            to.overwrite(recorder, aspect, |recorder, image, layout| {
                let device = recorder.context.device();
                // SAFETY: the pass declared the buffer, which holds the whole level, and the caller vouches for `to`.
                unsafe { device.cmd_copy_buffer_to_image(recorder.commands, from.raw, image, layout, &[copy]) };
            });
            Ok(())
        });
        to.submit(encoder)
    }
}
