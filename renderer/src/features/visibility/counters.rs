//! What a frame counts on the device, in one buffer: it is emptied by one fill, and read back by one copy.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use dapple_rhi::Category;
use dapple_shaders::{
    Mut, Ref,
    limits::FACET_ROWS,
    shared::{FragmentTotals, TriangleCounts},
};

use crate::{
    Result,
    features::Prepare,
    gpu::{Buffer, Links, PassBuilder},
};

const TOTALS_OFFSET: u64 = offset_of!(Counters, fragments) as u64;
const FACET_ROWS_OFFSET: u64 = size_of::<Counters>() as u64;
const IDS_OFFSET: u64 = (FACET_ROWS_OFFSET + 8 * FACET_ROWS as u64).next_multiple_of(16);

/// The start of the buffer, which is what is read back.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Counters {
    pub camera: TriangleCounts,
    pub shadows: TriangleCounts,
    pub fragments: FragmentTotals,
    /// The slots for facets that clusters have asked for.
    pub facets: u32,
    pub hardware_has_drawn: u32,
}

pub(crate) struct CounterBuffer {
    pub(super) buffer: Buffer,
}

impl CounterBuffer {
    /// It ends with so many bytes for the tables of ids.
    pub(super) fn new(cx: &mut Prepare, id_bytes: u64) -> Result<Self> {
        let bytes = IDS_OFFSET + id_bytes;
        let buffer = cx.scratch("counters", Category::WorkLists, bytes)?;
        cx.uploads.fill(&buffer, bytes, 0);
        Ok(Self { buffer })
    }

    /// The camera's, and then that of all the shadow maps.
    pub(super) fn triangles(&self, pass: &mut PassBuilder) -> Mut<TriangleCounts> {
        pass.write(&self.buffer)
    }

    /// A word that is set if the hardware draws anything for the camera.
    pub(super) fn hardware_has_drawn(&self, pass: &mut PassBuilder) -> Mut<u32> {
        pass.write(&self.buffer).after(offset_of!(Counters, hardware_has_drawn) as u64)
    }

    pub(super) fn link_ids(&self, links: &mut Links) -> Mut<u32> {
        links.address::<Mut<_>>(&self.buffer).after(IDS_OFFSET)
    }

    /// The table of stored facets, and the count of their slots.
    pub(super) fn write_facet_rows(&self, pass: &mut PassBuilder) -> (Mut<u32>, Mut<u32>) {
        let first = pass.write(&self.buffer);
        (first.after(FACET_ROWS_OFFSET), first.after(offset_of!(Counters, facets) as u64))
    }

    pub(super) fn link_facet_rows(&self, links: &mut Links) -> Ref<[u32; 2]> {
        links.address::<Ref<_>>(&self.buffer).after(FACET_ROWS_OFFSET)
    }

    pub fn write_fragments(&self, pass: &mut PassBuilder) -> Mut<FragmentTotals> {
        pass.write(&self.buffer).after(TOTALS_OFFSET)
    }

    pub fn read_fragments(&self, pass: &mut PassBuilder) -> Ref<FragmentTotals> {
        pass.read(&self.buffer).after(TOTALS_OFFSET)
    }
}
