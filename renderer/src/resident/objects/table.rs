//! The instances on the device. The host keeps no copy, only the changes that are on their way, so that moving an
//! instance touches little memory.

use bytemuck::{Pod, cast_slice};
use dapple_rhi::{Buffer, Category, Device, TransferPass};
use dapple_shaders::{
    Ref,
    shared::{Object, ScatterPass},
};

use crate::{Error, Result, gpu::GrowableBuffer};

/// More copy regions than this cost more than a dispatch that scatters them.
const MOST_COPIES: usize = 256;
/// Room for more patches than this is given back after use.
const PATCHES_KEPT: usize = 1 << 16;
const QUAD_BYTES: usize = 16;

/// What an [`Object`] starts with.
type Matrix = [[f32; 3]; 4];

/// No slot may be written twice for one frame.
pub(crate) struct ObjectTable {
    room: GrowableBuffer,
    records: Patches<Object>,
    matrices: Patches<Matrix>,
    /// Set until the table has been zeroed, so that a slot that is not written after that is known to be empty.
    needs_zeroing: bool,
}

/// New starts for some instances.
#[derive(Default)]
struct Patches<T> {
    slots: Vec<u32>,
    items: Vec<T>,
    /// Holds the items and then the slots, for `scatter.comp`. Made when first needed.
    scatter_buffer: Option<GrowableBuffer>,
    is_scattered: bool,
}

impl ObjectTable {
    pub fn new(device: &Device) -> Result<Self> {
        let room = GrowableBuffer::new(device, "instances", Category::Scene)?;
        Ok(Self { room, records: Patches::default(), matrices: Patches::default(), needs_zeroing: true })
    }

    pub fn clear(&mut self) {
        self.needs_zeroing = true;
    }

    /// Gives back its memory, after which every instance must be written again.
    pub fn release(&mut self) {
        self.room.release();
        (self.records, self.matrices, self.needs_zeroing) = (Patches::default(), Patches::default(), true);
    }

    /// Makes room for at least this many. Returns whether every instance must be written again: the table is new or
    /// cleared, or changes never reached it.
    pub fn begin(&mut self, device: &Device, slot_count: u32) -> Result<bool> {
        self.needs_zeroing |= !self.records.slots.is_empty() || !self.matrices.slots.is_empty();
        self.clear_patches();
        self.needs_zeroing |= self.room.fit(device, u64::from(slot_count) * size_of::<Object>() as u64)?;
        Ok(self.needs_zeroing)
    }

    pub fn capacity(&self) -> u32 {
        (self.room.size() / size_of::<Object>() as u64) as u32
    }

    pub fn write(&mut self, slot: u32, record: Object) {
        self.records.push(slot, record);
    }

    pub fn write_matrix(&mut self, slot: u32, world_from_local: Matrix) {
        self.matrices.push(slot, world_from_local);
    }

    pub fn prepare(&mut self, device: &Device) -> Result<()> {
        self.records.prepare(device)?;
        self.matrices.prepare(device)
    }

    pub fn upload(&self, pass: &mut TransferPass) {
        if self.needs_zeroing {
            pass.fill(&self.room, 0, self.room.size() & !3, 0);
        }
        self.records.upload(pass, &self.room);
        self.matrices.upload(pass, &self.room);
    }

    /// The buffers that must be scattered after the upload, each with its constants.
    pub fn scatter_buffers(&self) -> impl Iterator<Item = (&Buffer, ScatterPass)> {
        self.records.scatter_buffer(&self.room).into_iter().chain(self.matrices.scatter_buffer(&self.room))
    }

    pub fn mark_submitted(&mut self) {
        self.needs_zeroing = false;
        self.clear_patches();
    }

    fn clear_patches(&mut self) {
        self.records.clear();
        self.matrices.clear();
    }

    pub fn buffer(&self) -> &Buffer {
        &self.room
    }

    pub fn address(&self) -> Ref<Object> {
        self.room.address().into()
    }
}

impl<T: Pod> Patches<T> {
    fn push(&mut self, slot: u32, item: T) {
        self.slots.push(slot);
        self.items.push(item);
    }

    /// Runs of slots that one copy can write.
    fn runs(&self) -> impl Iterator<Item = &[u32]> {
        self.slots.chunk_by(|&a, &b| size_of::<T>() == size_of::<Object>() && a + 1 == b)
    }

    fn prepare(&mut self, device: &Device) -> Result<()> {
        if self.runs().nth(MOST_COPIES).is_some() {
            self.is_scattered = match self.fit_scatter_buffer(device) {
                Ok(()) => true,
                // Copies are only slower.
                Err(Error::Device(error)) if error.is_out_of_memory() => false,
                Err(error) => return Err(error),
            };
        }
        Ok(())
    }

    fn fit_scatter_buffer(&mut self, device: &Device) -> Result<()> {
        let scatter_buffer = match &mut self.scatter_buffer {
            Some(scatter_buffer) => scatter_buffer,
            None => self.scatter_buffer.insert(GrowableBuffer::new(device, "changed instances", Category::Scene)?),
        };
        scatter_buffer.fit(device, (size_of_val(&self.items[..]) + size_of_val(&self.slots[..])) as u64).map(drop)
    }

    fn scatter_buffer(&self, table: &Buffer) -> Option<(&Buffer, ScatterPass)> {
        const { assert!(size_of::<T>().is_multiple_of(QUAD_BYTES)) };
        let scatter_buffer = self.scatter_buffer.as_ref().filter(|_| self.is_scattered)?;
        let constants = ScatterPass {
            slots: scatter_buffer.at::<T, _>(self.items.len()),
            patches: scatter_buffer.address().into(),
            objects: table.address().into(),
            count: self.slots.len() as u32,
            patch_quads: (size_of::<T>() / QUAD_BYTES) as u32,
            object_quads: (size_of::<Object>() / QUAD_BYTES) as u32,
            padding: 0,
        };
        Some((scatter_buffer, constants))
    }

    fn upload(&self, pass: &mut TransferPass, table: &Buffer) {
        if let Some((scatter_buffer, _)) = self.scatter_buffer(table) {
            let items = cast_slice(&self.items);
            return pass.upload_ranges(scatter_buffer, &[(0, items), (items.len() as u64, cast_slice(&self.slots))]);
        }
        let mut items = &self.items[..];
        let region = |run: &[u32]| {
            let offset = u64::from(run[0]) * size_of::<Object>() as u64;
            (offset, cast_slice(items.split_off(..run.len()).unwrap_or_default()))
        };
        pass.upload_ranges(table, &self.runs().map(region).collect::<Vec<_>>());
    }

    fn clear(&mut self) {
        self.is_scattered = false;
        self.slots.clear();
        self.items.clear();
        self.slots.shrink_to(PATCHES_KEPT);
        self.items.shrink_to(PATCHES_KEPT);
    }
}
