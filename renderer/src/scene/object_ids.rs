//! From the ids in a frame's pixels back to the scene. An object's id is one more than its slot.

use std::ops::Range;

use super::Scene;
use crate::{InstanceId, Object};

/// Which instance holds each slot, and since when. Slots are used again, so a picture notes the [`Self::generation`]
/// that it was drawn in.
#[derive(Default)]
pub(crate) struct Owners {
    /// By slot. An entry outlives its instance's claim, until another takes the slot.
    held: Vec<Option<Owner>>,
    /// Rises whenever slots are given out.
    pub generation: u64,
    /// As `held` was before the slots were last packed, for the pictures of these generations.
    unpacked: Vec<Option<Owner>>,
    unpacked_generations: Range<u64>,
}

#[derive(Clone, Copy, PartialEq)]
struct Owner {
    instance: InstanceId,
    /// The generation in which the instance got its slots.
    since: u64,
    /// Which of the instance's objects this is.
    index: u32,
}

impl Owners {
    pub(super) fn note(&mut self, slots: &Range<u32>, instance: InstanceId) {
        self.generation += 1;
        let since = self.generation;
        self.fill(slots, (0..).map(|index| Some(Owner { instance, since, index })));
    }

    pub(super) fn begin_packing(&mut self) {
        self.generation += 1;
        self.unpacked_generations = self.unpacked_generations.end..self.generation;
        self.unpacked = std::mem::take(&mut self.held);
    }

    pub(super) fn note_packed(&mut self, from: &Range<u32>, to: &Range<u32>) {
        let owners = self.unpacked[from.start as usize..from.end as usize].to_vec();
        self.fill(to, owners);
    }

    fn fill(&mut self, slots: &Range<u32>, owners: impl IntoIterator<Item = Option<Owner>>) {
        self.held.resize(self.held.len().max(slots.end as usize), None);
        self.held[slots.start as usize..slots.end as usize].iter_mut().zip(owners).for_each(|(held, new)| *held = new);
    }

    /// The instance that holds a slot, or was the last to.
    pub(super) fn instance_in(&self, slot: u32) -> Option<InstanceId> {
        self.held.get(slot as usize)?.map(|owner| owner.instance)
    }

    /// `None` if the slot has been given out again since that generation.
    fn of_slot(&self, slot: u32, generation: u64) -> Option<Owner> {
        let owners = match &self.unpacked_generations {
            unpacked if generation >= unpacked.end => &self.held,
            unpacked if unpacked.contains(&generation) => &self.unpacked,
            _ => return None,
        };
        owners.get(slot as usize)?.filter(|owner| owner.since <= generation)
    }
}

impl Scene {
    pub fn object_ids(&self, instance: InstanceId) -> Range<u32> {
        self.instances.get(instance).map_or(0..0, |it| it.slots().start + 1..it.slots().end + 1)
    }

    /// What had this id in a picture of this generation, unless it has gone since.
    pub fn object(&self, id: u32, generation: u64) -> Option<Object> {
        let owner @ Owner { instance, index, .. } = self.owners.of_slot(id.checked_sub(1)?, generation)?;
        let placed = self.instances.get(instance)?;
        // Its model may have been replaced since.
        let slot_now = placed.slots().clone().nth(index as usize)?;
        self.owners.held[slot_now as usize].filter(|&now| now == owner)?;
        let model = &self.models[placed.model];
        let index = u64::from(index);
        let node = model.node_starts.partition_point(|&start| start <= index).checked_sub(1)?;
        let parts = model.artifact.meshes[model.artifact.nodes[node].mesh? as usize].parts.len();
        let within = (index - model.node_starts[node]) as usize;
        Some(Object { instance, node, copy: within.checked_div(parts)?, part: within % parts })
    }
}
