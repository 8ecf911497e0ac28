//! Parts: one primitive in one place, which is what the GPU calls an instance.

use std::ops::Range;

use dapple_shaders::limits::{PLACED_CLUSTERS, PLACED_PARTS};
use glam::Affine3A;
use range_alloc::RangeAllocator;

use super::model::Extent;
use crate::{Bounds, Error, MaterialId, ModelId, Result};

#[derive(Clone, PartialEq)]
pub(crate) struct Part {
    pub world_from_local: Affine3A,
    pub local_bounds: Bounds,
    pub model: ModelId,
    pub primitive: u32,
    pub material: MaterialId,
    /// Given here, on the CPU, so that triangle ids, and with them depth ties, never depend on the GPU's timing.
    pub clusters: Range<u32>,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
}

impl Part {
    pub fn bounds(&self) -> Bounds {
        self.local_bounds.transformed(&self.world_from_local)
    }
}

/// The slots and cluster numbers that one instance holds.
pub(super) struct Reservation {
    pub slots: Range<u32>,
    pub clusters: Range<u32>,
}

/// Every part that is drawn, by slot, and the slots that have changed.
pub(crate) struct Parts {
    slots: Vec<Option<Part>>,
    changed: Vec<u32>,
    is_changed: Vec<bool>,
    free_slots: RangeAllocator<u32>,
    free_clusters: RangeAllocator<u32>,
}

impl Default for Parts {
    fn default() -> Self {
        // Cluster 0 is never placed, so that a triangle id of 0 means none.
        let (free_slots, free_clusters) =
            (RangeAllocator::new(0..PLACED_PARTS), RangeAllocator::new(1..PLACED_CLUSTERS));
        Self { slots: vec![], changed: vec![], is_changed: vec![], free_slots, free_clusters }
    }
}

impl Parts {
    pub(super) fn reserve(&mut self, extent: Extent) -> Result<Reservation> {
        if extent.parts == 0 {
            return Ok(Reservation { slots: 0..0, clusters: 0..0 });
        }
        let parts = u64::from(PLACED_PARTS - self.free_slots.total_available()).saturating_add(extent.parts);
        Error::check_limit("placed primitives", parts, PLACED_PARTS)?;
        let placed = u64::from(PLACED_CLUSTERS - self.free_clusters.total_available());
        let wanted = placed.saturating_add(extent.clusters);
        Error::check_limit("placed clusters of up to 128 triangles", wanted, PLACED_CLUSTERS)?;
        let fragmented = || Error::Limit { what: "placed clusters, less gaps", wanted, limit: PLACED_CLUSTERS.into() };
        let clusters = self.free_clusters.allocate_range(extent.clusters as u32).map_err(|_| fragmented())?;
        let Ok(slots) = self.free_slots.allocate_range(extent.parts as u32) else {
            self.free_clusters.free_range(clusters);
            return Err(fragmented());
        };
        let len = self.slots.len().max(slots.end as usize);
        self.slots.resize(len, None);
        self.is_changed.resize(len, false);
        Ok(Reservation { slots, clusters })
    }

    pub(super) fn release(&mut self, reservation: Reservation) {
        if !reservation.slots.is_empty() {
            reservation.slots.clone().for_each(|slot| self.set(slot, None));
            self.free_slots.free_range(reservation.slots);
            self.free_clusters.free_range(reservation.clusters);
        }
    }

    pub(super) fn set(&mut self, slot: u32, part: Option<Part>) {
        let index = slot as usize;
        if self.slots[index] != part {
            self.slots[index] = part;
            if !std::mem::replace(&mut self.is_changed[index], true) {
                self.changed.push(slot);
            }
        }
    }

    pub fn get(&self, slot: u32) -> Option<&Part> {
        self.slots[slot as usize].as_ref()
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn take_changed(&mut self) -> Vec<u32> {
        self.changed.iter().for_each(|&slot| self.is_changed[slot as usize] = false);
        std::mem::take(&mut self.changed)
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.slots.iter().flatten().map(Part::bounds).reduce(Bounds::union)
    }
}
