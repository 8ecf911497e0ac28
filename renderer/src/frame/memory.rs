//! The buffers that every frame writes anew. Frames run one after another on the device, so they share one set.

use dapple_rhi::{Buffer, Category, Device};
use dapple_shaders::{limits::DISPATCH_ROW, shared::WorkList};

use crate::{Result, gpu::Room};

pub(crate) struct FrameMemory {
    /// The camera, the shadow views that are drawn, and then the last frame's camera.
    pub(super) drawn_views: Room,
    /// Every shadow view, for shading.
    pub(super) shadow_views: Room,
    pub(super) lights: Room,
    pub(super) shading: Room,
    pub(super) responses: Room,
    /// The headers of the work lists, which are also the arguments of indirect dispatches.
    pub(super) lists: Room,
    pub(super) items: Room,
    pub(super) draws: Room,
    pub(super) triangle_counts: Room,
    /// A bit for each cluster that the camera's first phase drew.
    pub(super) drawn_clusters: Room,
    pub(super) light_masks: Room,
    /// The pyramids of the shadow maps that are drawn in part.
    pub(super) receivers: Room,
    /// The two steps of occlusion.
    pub(super) gathered_light: Room,
    pub(super) openness: Room,
    /// The sum of a picture's samples so far.
    pub(super) sums: Room,
    pub(super) histogram: Room,
}

impl FrameMemory {
    pub fn new(device: &Device) -> Result<Self> {
        let work = |name| Room::new(device, name, Category::WorkLists);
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
            gathered_light: Room::new(device, "gathered light", Category::Targets)?,
            openness: Room::new(device, "openness", Category::Targets)?,
            sums: Room::new(device, "sample sums", Category::Targets)?,
            histogram: work("exposure histogram")?,
        })
    }

    /// Those that only the CPU writes.
    pub(super) fn constants(&self) -> [&Buffer; 5] {
        [&self.drawn_views, &self.shadow_views, &self.lights, &self.shading, &self.responses]
    }
}

/// Where a list's header, and so its dispatch, is in [`FrameMemory::lists`].
pub(super) fn list_offset(list: usize) -> u64 {
    (list * size_of::<WorkList>()) as u64
}

/// A dispatch of this many workgroups, as `WORKGROUP_INDEX` counts them, for each Z.
pub(super) fn rows_of(workgroups: u32, depth: u32) -> [u32; 3] {
    [workgroups.min(DISPATCH_ROW), workgroups.div_ceil(DISPATCH_ROW), depth]
}
