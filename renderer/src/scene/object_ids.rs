//! From the ids in a frame's pixels back to the scene. An object's id is one more than its slot.

use std::{collections::BTreeMap, ops::Range};

use super::Scene;
use crate::{InstanceId, Object};

/// Which instance holds which slots, and since when. Slots are used again, so a frame notes [`Self::era`].
#[derive(Default)]
pub(crate) struct Owners {
    /// By first slot.
    held: BTreeMap<u32, (InstanceId, u64)>,
    pub era: u64,
    /// As `held` was before the slots were last packed, for the pictures of these eras.
    unpacked: BTreeMap<u32, (InstanceId, u64)>,
    unpacked_eras: Range<u64>,
}

impl Owners {
    pub(super) fn note(&mut self, slots: &Range<u32>, instance: InstanceId) {
        if !slots.is_empty() {
            self.era += 1;
            self.held.insert(slots.start, (instance, self.era));
        }
    }

    pub(super) fn begin_packing(&mut self) {
        self.era += 1;
        self.unpacked_eras = self.unpacked_eras.end..self.era;
        self.unpacked = std::mem::take(&mut self.held);
    }

    pub(super) fn note_packed(&mut self, from: &Range<u32>, to: &Range<u32>) {
        self.held.extend(self.unpacked.get(&from.start).filter(|_| !from.is_empty()).map(|&owner| (to.start, owner)));
    }

    fn in_era(&self, era: u64) -> Option<&BTreeMap<u32, (InstanceId, u64)>> {
        let is_packed = era >= self.unpacked_eras.end;
        if is_packed { Some(&self.held) } else { self.unpacked_eras.contains(&era).then_some(&self.unpacked) }
    }

    pub(super) fn forget(&mut self, slots: &Range<u32>) {
        if !slots.is_empty() {
            self.held.remove(&slots.start);
        }
    }
}

impl Scene {
    pub fn object_ids(&self, instance: InstanceId) -> Range<u32> {
        self.instances.get(instance).map_or(0..0, |it| it.slots().start + 1..it.slots().end + 1)
    }

    /// What had this id in a frame of this era, unless it has gone since.
    pub fn object(&self, id: u32, era: u64) -> Option<Object> {
        let slot = id.checked_sub(1)?;
        let (&first, &owner @ (instance, since)) = self.owners.in_era(era)?.range(..=slot).next_back()?;
        let placed =
            self.instances.get(instance).filter(|it| since <= era && slot - first < it.slots().len() as u32)?;
        // Its model may have been replaced since.
        self.owners.held.get(&placed.slots().start).filter(|&&now| now == owner)?;
        let model = &self.models[placed.model];
        let index = u64::from(slot - first);
        let node = model.node_starts.partition_point(|start| start.objects <= index).checked_sub(1)?;
        let parts = model.artifact.meshes[model.artifact.nodes[node].mesh? as usize].parts.len();
        let within = (index - model.node_starts[node].objects) as usize;
        Some(Object { instance, node, copy: within.checked_div(parts)?, part: within % parts })
    }
}
