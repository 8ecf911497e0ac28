//! Passes of draws.

use ash::vk;
use bytemuck::Pod;

use crate::{
    Access, Attachments, Buffer, RasterPipeline, Set,
    command::{attachments::Formats, recorder::Recorder},
    error::require,
};

/// Draws, into attachments or through fragment shaders that write buffers.
pub struct RasterPass<'a> {
    pub(crate) recorder: &'a mut Recorder,
    area: [u32; 2],
    formats: Formats,
}

impl<'a> RasterPass<'a> {
    pub(crate) fn new(recorder: &'a mut Recorder, area: [u32; 2], attachments: Option<Attachments>) -> Self {
        recorder.record(|recorder| {
            let limits = recorder.context.limits();
            let most = [limits.max_framebuffer_width, limits.max_framebuffer_height];
            let fits = (1..=most[0]).contains(&area[0]) && (1..=most[1]).contains(&area[1]);
            require!(fits, "the area {area:?} is empty, or more than this device's {most:?}");
            let (colors, depth) = attachments.map(|it| it.describe(limits)).transpose()?.unwrap_or_default();
            let info = vk::RenderingInfo::default().render_area(rectangle(area)).layer_count(1);
            let info = info.color_attachments(&colors);
            let info = depth.as_ref().map_or(info, |depth| info.depth_attachment(depth));
            // SAFETY: no rendering is open, the area is within the limits, and `describe` checked the attachments.
            unsafe { recorder.context.device().cmd_begin_rendering(recorder.commands, &info) };
            recorder.rendering = true;
            Ok(())
        });
        let mut pass = Self { recorder, area, formats: attachments.map(|it| it.formats()).unwrap_or_default() };
        pass.viewport([0.0; 2], area.map(|side| side as f32));
        pass.scissor(area);
        pass.cull_back_faces(false);
        pass
    }

    /// Binds a pipeline and all its sets. What is already bound costs nothing.
    pub fn bind(&mut self, pipeline: &RasterPipeline, sets: &[&Set]) {
        self.recorder.record(|recorder| {
            require!(pipeline.formats == self.formats, "\"{}\" was made for other attachments", pipeline.inner.name);
            recorder.bind(vk::PipelineBindPoint::GRAPHICS, &pipeline.inner, sets)
        });
    }

    /// Sets both shaders' push constants, once a pipeline is bound. They last across later binds in this pass.
    pub fn push<T: Pod>(&mut self, constants: &T) {
        self.recorder.record(|recorder| recorder.push(bytemuck::bytes_of(constants)));
    }

    /// Sets the viewport, with depth from 0 to 1. It may reach outside the area.
    pub fn viewport(&mut self, origin: [f32; 2], size: [f32; 2]) {
        self.recorder.record(|recorder| {
            let limits = recorder.context.limits();
            let bounds = limits.viewport_bounds_range[0]..=limits.viewport_bounds_range[1];
            let fits = |axis: usize| {
                size[axis].abs() <= limits.max_viewport_dimensions[axis] as f32
                    && bounds.contains(&origin[axis])
                    && bounds.contains(&(origin[axis] + size[axis]))
            };
            require!(size[0] > 0.0 && fits(0) && fits(1), "this device has no viewport of {size:?} at {origin:?}");
            let [x, y] = origin;
            let [width, height] = size;
            let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
            // SAFETY: the viewport is within the limits.
            unsafe { recorder.context.device().cmd_set_viewport(recorder.commands, 0, &[viewport]) };
            Ok(())
        });
    }

    /// Draws only within `size` pixels of the top left corner, and never outside the area.
    pub fn scissor(&mut self, size: [u32; 2]) {
        self.scissor_at([0; 2], size);
    }

    /// Draws only within `size` pixels from `origin`, and never outside the area.
    pub fn scissor_at(&mut self, origin: [u32; 2], size: [u32; 2]) {
        let [x, y] = [0, 1].map(|axis| origin[axis].min(self.area[axis]));
        let scissor = rectangle([size[0].min(self.area[0] - x), size[1].min(self.area[1] - y)])
            .offset(vk::Offset2D { x: x as i32, y: y as i32 });
        self.recorder.record(|recorder| {
            // SAFETY: the scissor is inside the area.
            unsafe { recorder.context.device().cmd_set_scissor(recorder.commands, 0, &[scissor]) };
            Ok(())
        });
    }

    /// Sets whether clockwise triangles are dropped.
    pub fn cull_back_faces(&mut self, on: bool) {
        let mode = if on { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE };
        // SAFETY: it is recording, and the state is dynamic in every raster pipeline.
        unsafe { self.recorder.context.device().cmd_set_cull_mode(self.recorder.commands, mode) };
    }

    /// Draws a list of triangles.
    pub fn draw(&mut self, vertices: u32, instances: u32) {
        self.recorder.record(|recorder| {
            recorder.check_bound()?;
            // SAFETY: rendering is open, with a pipeline, its sets and its dynamic state.
            unsafe { recorder.context.device().cmd_draw(recorder.commands, vertices, instances, 0, 0) };
            Ok(())
        });
    }

    /// Draws as four words at `offset` say: vertices, instances, first vertex and first instance.
    pub fn draw_indirect(&mut self, from: &Buffer, offset: u64) {
        self.recorder.record(|recorder| {
            recorder.check_indirect::<vk::DrawIndirectCommand>(from, offset)?;
            let stride = size_of::<vk::DrawIndirectCommand>() as u32;
            // SAFETY: as for `draw`, and the arguments lie inside the buffer.
            unsafe { recorder.context.device().cmd_draw_indirect(recorder.commands, from.raw, offset, 1, stride) };
            Ok(())
        });
    }

    /// Draws a buffer's 32-bit indices as five words at `offset` say: indices, instances, first index, vertex offset
    /// and first instance. Like a shader's addresses, those are trusted to stay within the buffer.
    pub fn draw_indexed_indirect(&mut self, indices: &Buffer, from: &Buffer, offset: u64) {
        self.recorder.record(|recorder| {
            recorder.check_declared(Access::Indices(indices))?;
            recorder.check_indirect::<vk::DrawIndexedIndirectCommand>(from, offset)?;
            let stride = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
            let device = recorder.context.device();
            // Workaround: lavapipe 22's indirect draws ignore the offset that indices are bound at, so there is none.
            // SAFETY: as for `draw_indirect`, and every buffer can hold indices.
            unsafe {
                device.cmd_bind_index_buffer(recorder.commands, indices.raw, 0, vk::IndexType::UINT32);
                device.cmd_draw_indexed_indirect(recorder.commands, from.raw, offset, 1, stride);
            }
            Ok(())
        });
    }
}

impl Drop for RasterPass<'_> {
    fn drop(&mut self) {
        self.recorder.end_pass();
    }
}

fn rectangle([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}
