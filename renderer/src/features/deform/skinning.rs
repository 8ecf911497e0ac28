//! The instances whose skins or morph targets are posed: a block of memory for each, and which need posing again.

use std::{collections::BTreeMap, ops::Range};

use bytemuck::{bytes_of, cast_slice};
use dapple_rhi::{Category, Device, TransferPass};
use dapple_shaders::{
    Ref,
    shared::{NONE, Posing, Primitive},
};
use foldhash::HashMap;
use glam::Mat4;
use range_alloc::RangeAllocator;
use slotmap::SecondaryMap;

use crate::{
    Error, InstanceId, ModelId, Result,
    gpu::{GrowableBuffer, MirroredBuffer},
    resident::models::{MorphedAttributes, ResidentModel, ResidentRig},
    scene::Scene,
};

const NAME: &str = "posed vertices";
/// More bytes than any device has. Blocks are placed in this, and the buffer is as long as they then reach.
const ADDRESS_SPACE: u64 = 1 << 56;

struct Block {
    bytes: Range<u64>,
    /// Where its joints' matrices are in the memory.
    joints: u64,
    morphed: Vec<MorphedAttributes>,
    slots: Vec<u32>,
    is_stale: bool,
}

/// Where one slot's things are in the memory.
struct Offsets {
    vertices: u64,
    /// Only a part whose colours or UVs are morphed has one of its own.
    primitive: Option<u64>,
}

/// Consecutive posings of one model.
pub(crate) struct PosedRun {
    pub model: ModelId,
    pub first: u32,
    pub count: u32,
    /// False for a far model, whose joints are uploaded.
    pub finds_joints: bool,
}

pub(crate) struct Skinning {
    pub memory: GrowableBuffer,
    pub(crate) posings: MirroredBuffer<Posing>,
    pub runs: Vec<PosedRun>,
    blocks: SecondaryMap<InstanceId, Block>,
    offsets: HashMap<u32, Offsets>,
    /// By their place in the memory: the joints of far models, and the primitives of parts that have their own.
    uploads: BTreeMap<u64, Vec<u8>>,
    free: RangeAllocator<u64>,
    end: u64,
    stale: Vec<InstanceId>,
    /// Slots whose vertices have come here or gone.
    relocated: Vec<u32>,
    is_past_any_device: bool,
}

impl Skinning {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let (runs, blocks, offsets, end, stale, relocated, is_past_any_device) = Default::default();
        Ok(Self {
            memory: GrowableBuffer::new(device, NAME, Category::Geometry)?,
            posings: MirroredBuffer::new(device, "poses")?,
            free: RangeAllocator::new(0..ADDRESS_SPACE),
            runs,
            blocks,
            offsets,
            uploads: BTreeMap::new(),
            end,
            stale,
            relocated,
            is_past_any_device,
        })
    }

    pub(crate) fn clear(&mut self) {
        (self.blocks, self.offsets, self.end, self.stale, self.relocated, self.is_past_any_device) = Default::default();
        self.free.reset();
        self.uploads.clear();
        self.posings.clear();
    }

    /// Takes the instances that have been posed anew, or no longer are, and tells `reshaped` each of their slots.
    pub(crate) fn catch_up(
        &mut self,
        scene: &Scene,
        models: &SecondaryMap<ModelId, ResidentModel>,
        reposed: &[InstanceId],
        mut reshaped: impl FnMut(u32),
    ) {
        // Those that go come first, since others may have taken their slots.
        for &id in reposed.iter().filter(|&&id| scene.deformed(id).is_none()) {
            let Some(Block { bytes, slots, .. }) = self.blocks.remove(id) else { continue };
            self.free.free_range(bytes);
            for slot in slots {
                self.offsets.remove(&slot);
                self.relocated.push(slot);
                reshaped(slot);
            }
        }
        for (id, deformed) in reposed.iter().filter_map(|&id| Some((id, scene.deformed(id)?))) {
            if !self.blocks.contains_key(id)
                && let Some(rig) = &models[deformed.model].rig
            {
                self.place(scene, id, rig);
            }
            let Some(block) = self.blocks.get_mut(id) else { continue };
            block.slots.iter().copied().for_each(&mut reshaped);
            if !std::mem::replace(&mut block.is_stale, true) {
                self.stale.push(id);
            }
        }
    }

    fn place(&mut self, scene: &Scene, id: InstanceId, rig: &ResidentRig) {
        let Some((deformed, bytes)) = scene.deformed(id).zip(self.free.allocate_range(rig.block_bytes).ok()) else {
            return self.is_past_any_device = true;
        };
        let (model, mut slots) = (&scene.models[deformed.model], Vec::new());
        for (part, passes) in model.skeleton.iter().flat_map(|skeleton| &skeleton.parts).zip(&rig.parts) {
            for slot in model.slots_of(part).map(|slot| deformed.first_slot + slot) {
                let primitive = passes.attributes.map(|it| bytes.start + it.primitive_offset);
                self.offsets.insert(slot, Offsets { vertices: bytes.start + passes.deform.vertices_offset, primitive });
                slots.push(slot);
            }
        }
        self.end = self.end.max(bytes.end);
        self.relocated.extend(&slots);
        let morphed = rig.parts.iter().filter_map(|part| part.attributes).collect();
        self.blocks
            .insert(id, Block { joints: bytes.start + rig.joints_offset, morphed, bytes, slots, is_stale: false });
    }

    /// Makes room for every block, and lists what must be posed. Returns the slots whose address is new.
    pub(crate) fn lay_out(&mut self, device: &Device, scene: &Scene) -> Result<Vec<u32>> {
        if self.is_past_any_device {
            return Err(Error::Device(dapple_rhi::Error::out_of_memory(NAME, ADDRESS_SPACE)));
        }
        if self.blocks.is_empty() {
            self.end = 0;
            self.memory.release();
        } else if self.memory.fit(device, self.end)? {
            self.relocated.extend(self.offsets.keys());
            self.blocks.values_mut().for_each(|block| block.is_stale = true);
            self.stale = self.blocks.keys().collect();
        }

        let stale = self.stale.iter().filter_map(|&id| Some((scene.deformed(id)?, self.blocks.get(id)?)));
        let mut stale: Vec<_> = stale.collect();
        stale.sort_by_key(|(deformed, _)| deformed.model);
        self.runs.clear();
        self.uploads.clear();
        for (index, (deformed, block)) in (0..).zip(stale) {
            let mut posing =
                Posing { block: self.memory.address() + block.bytes.start, clips: [NONE; 4], ..Default::default() };
            for (place, moment) in deformed.pose.moments().enumerate() {
                (posing.clips[place], posing.times[place], posing.shares[place]) =
                    (moment.animation as u32, moment.time, moment.share);
            }
            self.posings.set(index, posing);
            let model = &scene.models[deformed.model];
            let finds_joints = !model.has_far_skins();
            if !finds_joints {
                let joints = model.far_skins(deformed.pose).into_iter().flat_map(|skin| skin.joints);
                let rows = joints.flat_map(|joint| [0, 1, 2].map(|row| Mat4::from(joint).row(row)));
                self.uploads.insert(block.joints, cast_slice(&rows.collect::<Vec<_>>()).to_vec());
            }
            for part in &block.morphed {
                let primitive = part.primitive(posing.block);
                self.uploads.insert(block.bytes.start + part.primitive_offset, bytes_of(&primitive).to_vec());
            }
            match self.runs.last_mut() {
                Some(run) if run.model == deformed.model => run.count += 1,
                _ => self.runs.push(PosedRun { model: deformed.model, first: index, count: 1, finds_joints }),
            }
        }
        Ok(std::mem::take(&mut self.relocated))
    }

    pub(crate) fn upload(&self, pass: &mut TransferPass) {
        self.posings.upload(pass);
        let ranges: Vec<_> = self.uploads.iter().map(|(&offset, bytes)| (offset, &bytes[..])).collect();
        pass.upload_ranges(&self.memory, &ranges);
    }

    pub(crate) fn mark_submitted(&mut self) {
        self.uploads.clear();
        self.posings.mark_submitted();
        self.runs.clear();
        for id in self.stale.drain(..) {
            if let Some(block) = self.blocks.get_mut(id) {
                block.is_stale = false;
            }
        }
    }

    pub(crate) fn vertices_of(&self, slot: u32) -> Option<u64> {
        self.offsets.get(&slot).map(|offsets| self.memory.address() + offsets.vertices)
    }

    pub(crate) fn primitive_of(&self, slot: u32) -> Option<Ref<Primitive>> {
        Some((self.memory.address() + self.offsets.get(&slot)?.primitive?).into())
    }

    pub(crate) fn instance_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn posing(&self, index: u32) -> Ref<Posing> {
        self.posings.at(index)
    }
}
