//! The buffers that every frame writes anew. Frames run one after another on the device, so they share one set.

use dapple_rhi::{Buffer, Category, Device};
use dapple_shaders::{limits::DISPATCH_ROW, shared::WorkList};

use super::growable::GrowableBuffer;
use crate::Result;

pub(crate) struct FrameMemory {
    /// The camera, the shadow views that are drawn, and then the last frame's camera.
    pub(crate) drawn_views: GrowableBuffer,
    /// Every shadow view, for shading.
    pub(crate) shadow_views: GrowableBuffer,
    pub(crate) lights: GrowableBuffer,
    pub(crate) shading: GrowableBuffer,
    pub(crate) responses: GrowableBuffer,
    /// The headers of the work lists, which are also the arguments of indirect dispatches.
    pub(crate) lists: GrowableBuffer,
    pub(crate) items: GrowableBuffer,
    pub(crate) draws: GrowableBuffer,
    pub(crate) triangle_counts: GrowableBuffer,
    /// A bit for each cluster that the camera's first phase drew.
    pub(crate) drawn_clusters: GrowableBuffer,
    pub(crate) light_masks: GrowableBuffer,
    /// The pyramids of the shadow maps that are drawn in part.
    pub(crate) receivers: GrowableBuffer,
    /// The two steps of occlusion.
    pub(crate) gathered_light: GrowableBuffer,
    pub(crate) openness: GrowableBuffer,
    /// The sum of a picture's samples so far.
    pub(crate) sums: GrowableBuffer,
    pub(crate) histogram: GrowableBuffer,
}

impl FrameMemory {
    pub fn new(device: &Device) -> Result<Self> {
        let work = |name| GrowableBuffer::new(device, name, Category::WorkLists);
        Ok(Self {
            drawn_views: work("drawn views")?,
            shadow_views: work("shadow views")?,
            lights: work("lights")?,
            shading: work("shading constants")?,
            responses: work("lobe responses")?,
            lists: work("work list headers")?,
            items: work("work items")?,
            draws: work("draw commands")?,
            triangle_counts: work("triangle counts")?,
            drawn_clusters: work("drawn clusters")?,
            light_masks: work("light masks")?,
            receivers: work("receiver pyramids")?,
            gathered_light: GrowableBuffer::new(device, "gathered light", Category::Targets)?,
            openness: GrowableBuffer::new(device, "openness", Category::Targets)?,
            sums: GrowableBuffer::new(device, "sample sums", Category::Targets)?,
            histogram: work("exposure histogram")?,
        })
    }

    /// Those that only the CPU writes.
    pub(crate) fn constants(&self) -> [&Buffer; 5] {
        [&self.drawn_views, &self.shadow_views, &self.lights, &self.shading, &self.responses]
    }
}

/// Where a list's header, and so its dispatch, is in [`FrameMemory::lists`].
pub(crate) fn list_offset(list: usize) -> u64 {
    (list * size_of::<WorkList>()) as u64
}

/// A dispatch of this many workgroups, as `WORKGROUP_INDEX` counts them, for each Z.
pub(crate) fn dispatch_rows(workgroups: u32, depth: u32) -> [u32; 3] {
    [workgroups.min(DISPATCH_ROW), workgroups.div_ceil(DISPATCH_ROW), depth]
}
