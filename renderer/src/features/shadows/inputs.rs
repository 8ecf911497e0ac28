//! All that the CPU tells a frame's shadows, which goes up in one copy.

use bytemuck::{Pod, bytes_of, cast_slice};
use dapple_rhi::Category;
use dapple_shaders::{
    Ref,
    limits::CASTER_BOXES,
    shared::{self, CasterBox, PageTables, SunLevel},
};

use super::casters::Casters;
use crate::{
    Result,
    features::{Prepare, Subject},
    gpu::{Buffer, Linked, Links},
};

pub(super) struct Inputs {
    /// It starts with the `PageTables`, which are filled in last.
    pub buffer: Buffer,
    pub casters: Linked<Ref<shared::Casters>>,
    /// Where these start in the buffer.
    pub sun_levels: u64,
    pub boxes: u64,
    pub box_ends: [u32; 4],
    bytes: Vec<u8>,
}

impl Inputs {
    pub fn new(cx: &mut Prepare, casters: &Casters, sun_levels: &[SunLevel]) -> Result<Self> {
        let Subject { scene, resident, scene_buffers, .. } = **cx;
        let (boxes, box_ends) = casters.boxes();
        let mover_words = casters.mover_bits().len() as u32;
        let mut bytes = Vec::new();
        append(&mut bytes, &[PageTables::default()]);
        let of_casters = append(&mut bytes, &[shared::Casters::default()]);
        let sun_levels = append(&mut bytes, sun_levels);
        let most_movers = 4 * scene.objects.slot_count().div_ceil(32).max(mover_words) as usize + 32;
        let room = bytes.len() + 4 * CASTER_BOXES as usize * size_of::<CasterBox>() + most_movers;
        let (boxes, movers) = (append(&mut bytes, &boxes), append(&mut bytes, casters.mover_bits()));
        let buffer = cx.scratch("shadow inputs", Category::WorkLists, room as u64)?;

        let mut links = Links::default();
        let address: u64 = links.address(&buffer);
        let record = shared::Casters {
            groups: links.address(&scene_buffers.groups),
            group_members: links.address(&scene_buffers.group_members),
            movers: (address + movers).into(),
            mover_words,
            group_count: resident.objects.groups.count(),
            skies: bytemuck::cast(casters.skies()),
        };
        bytes[of_casters as usize..][..size_of_val(&record)].copy_from_slice(bytes_of(&record));
        Ok(Self { buffer, casters: links.with((address + of_casters).into()), sun_levels, boxes, box_ends, bytes })
    }

    pub fn send(&mut self, cx: &mut Prepare, tables: &PageTables) {
        self.bytes[..size_of_val(tables)].copy_from_slice(bytes_of(tables));
        cx.uploads.write_regions(&self.buffer, [(0, std::mem::take(&mut self.bytes))]);
    }
}

/// Returns where they start.
fn append<T: Pod>(bytes: &mut Vec<u8>, items: &[T]) -> u64 {
    let start = bytes.len();
    bytes.extend_from_slice(cast_slice(items));
    bytes.resize(bytes.len().next_multiple_of(16), 0);
    start as u64
}
