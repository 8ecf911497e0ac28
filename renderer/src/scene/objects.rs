//! Parts: one primitive in one place, which is what the GPU calls an instance.

use std::{collections::BTreeMap, ops::Range};

use dapple_shaders::limits::{PLACED_CLUSTERS, PLACED_OBJECTS};
use glam::{Affine3A, Vec3, Vec3A};
use range_alloc::RangeAllocator;

use super::model::{ObjectCounts, Wobble};
use crate::{
    Bounds, Error, MaterialId, ModelId, Result,
    util::{BATCH, touch},
};

/// Further than this from the origin, squared distances overflow. Whatever a node tree carries there is not drawn.
const WORLD_EDGE: f32 = 1e18;

#[derive(Clone, PartialEq)]
pub(crate) struct SceneObject {
    pub world_from_local: Affine3A,
    pub local_bounds: Bounds,
    pub wobble: Wobble,
    pub model: ModelId,
    pub primitive: u32,
    pub material: MaterialId,
    /// Given here, on the CPU, so that triangle ids, and with them depth ties, never depend on the GPU's timing.
    pub clusters: Range<u32>,
    pub layers: u16,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
}

impl SceneObject {
    /// `None` if it is past the world's edge.
    #[inline]
    pub fn bounds(&self) -> Option<Bounds> {
        within_the_world(&self.local_bounds, &self.world_from_local)
    }

    pub fn is_mirrored(&self) -> bool {
        self.world_from_local.as_daffine3().matrix3.determinant() < 0.0
    }

    /// How far past its bounds it reaches when it wobbles.
    pub fn wobble_reach(&self) -> f32 {
        (self.world_from_local.matrix3.abs() * Vec3A::splat(self.wobble.height)).max_element()
    }
}

#[inline]
fn within_the_world(local: &Bounds, world_from_local: &Affine3A) -> Option<Bounds> {
    let is_inside = |corner: Vec3| Vec3A::from(corner).abs().cmplt(Vec3A::splat(WORLD_EDGE)).all();
    Some(local.transformed(world_from_local)).filter(|it| is_inside(it.min) && is_inside(it.max))
}

/// The slots and cluster numbers that one instance holds.
pub(super) struct Reservation {
    pub slots: Range<u32>,
    pub clusters: Range<u32>,
}

/// A part whose matrix alone has changed, with all that follows from that, so that the part need not be read again.
pub(crate) struct Move {
    pub slot: u32,
    pub world_from_local: [[f32; 3]; 4],
    pub bounds: Bounds,
    pub wobble_reach: f32,
}

/// In place of an index into the moves.
const UNCHANGED: u32 = u32::MAX;
const REPLACED: u32 = u32::MAX - 1;

/// Every visible part, by slot, and what has changed.
pub(crate) struct SceneObjects {
    slots: Vec<Option<SceneObject>>,
    /// Moves wait here to be made a batch at a time, so that their waits for memory overlap.
    waiting: Vec<(u32, Affine3A)>,
    moves: Vec<Move>,
    replaced: Vec<u32>,
    /// By slot.
    changes: Vec<u32>,
    /// What all instances have reserved, hidden ones included.
    pub held: ObjectCounts,
    free_slots: RangeAllocator<u32>,
    free_clusters: RangeAllocator<u32>,
}

impl Default for SceneObjects {
    fn default() -> Self {
        // Cluster 0 is never placed, so that a triangle id of 0 means none.
        let (free_slots, free_clusters) =
            (RangeAllocator::new(0..PLACED_OBJECTS), RangeAllocator::new(1..PLACED_CLUSTERS));
        Self {
            slots: vec![],
            waiting: vec![],
            moves: vec![],
            replaced: vec![],
            changes: vec![],
            held: ObjectCounts::default(),
            free_slots,
            free_clusters,
        }
    }
}

impl SceneObjects {
    pub(super) fn reserve(&mut self, extent: ObjectCounts) -> Result<Reservation> {
        if extent.parts == 0 {
            return Ok(Reservation { slots: 0..0, clusters: 0..0 });
        }
        let parts = self.held.parts.saturating_add(extent.parts);
        Error::check_limit("placed primitives", parts, PLACED_OBJECTS)?;
        let wanted = (self.held.clusters + 1).saturating_add(extent.clusters);
        Error::check_limit("placed clusters of up to 128 triangles", wanted, PLACED_CLUSTERS)?;
        let fragmented = || Error::Limit { what: "placed clusters, less gaps", wanted, limit: PLACED_CLUSTERS.into() };
        let clusters = self.free_clusters.allocate_range(extent.clusters as u32).map_err(|_| fragmented())?;
        let Ok(slots) = self.free_slots.allocate_range(extent.parts as u32) else {
            self.free_clusters.free_range(clusters);
            return Err(fragmented());
        };
        self.held = ObjectCounts { parts, clusters: self.held.clusters + extent.clusters };
        let len = self.slots.len().max(slots.end as usize);
        self.slots.resize(len, None);
        self.changes.resize(len, UNCHANGED);
        Ok(Reservation { slots, clusters })
    }

    /// Whether free slots or cluster numbers lie among those that are held. The device's tables span them too.
    pub(super) fn has_gaps(&self) -> bool {
        let has_gap = |all: &RangeAllocator<u32>| all.allocated_ranges().any(|it| it.start > all.initial_range().start);
        has_gap(&self.free_slots) || has_gap(&self.free_clusters)
    }

    pub(super) fn release(&mut self, reservation: Reservation) {
        if !reservation.slots.is_empty() {
            reservation.slots.clone().for_each(|slot| self.set(slot, None));
            self.held.parts -= reservation.slots.len() as u64;
            self.held.clusters -= reservation.clusters.len() as u64;
            self.free_slots.free_range(reservation.slots);
            self.free_clusters.free_range(reservation.clusters);
        }
    }

    pub(super) fn set(&mut self, slot: u32, part: Option<SceneObject>) {
        self.make_moves();
        if self.slots[slot as usize] != part {
            self.slots[slot as usize] = part;
            self.note_replaced(slot);
        }
    }

    fn note_replaced(&mut self, slot: u32) {
        if std::mem::replace(&mut self.changes[slot as usize], REPLACED) != REPLACED {
            self.replaced.push(slot);
        }
    }

    /// Does nothing to an empty slot.
    pub(super) fn move_to(&mut self, slot: u32, world_from_local: Affine3A) {
        self.waiting.push((slot, world_from_local));
        if self.waiting.len() == BATCH {
            self.make_moves();
        }
    }

    fn make_moves(&mut self) {
        touch(self.waiting.iter().map(|&(slot, _)| {
            let part = self.slots[slot as usize].as_ref();
            (part.map(|part| (part.world_from_local.x_axis, part.local_bounds.min.x)), self.changes[slot as usize])
        }));
        for index in 0..self.waiting.len() {
            self.make_move(self.waiting[index]);
        }
        self.waiting.clear();
    }

    fn make_move(&mut self, (slot, matrix): (u32, Affine3A)) {
        let Some(part) = self.slots[slot as usize].as_mut().filter(|part| part.world_from_local != matrix) else {
            return;
        };
        let was_mirrored = part.is_mirrored();
        part.world_from_local = matrix;
        let Some(bounds) = part.bounds().filter(|_| part.is_mirrored() == was_mirrored) else {
            return self.note_replaced(slot);
        };
        let moved =
            Move { slot, world_from_local: matrix.to_cols_array_2d(), bounds, wobble_reach: part.wobble_reach() };
        match &mut self.changes[slot as usize] {
            &mut REPLACED => {}
            change @ &mut UNCHANGED => {
                *change = self.moves.len() as u32;
                self.moves.push(moved);
            }
            &mut index => self.moves[index as usize] = moved,
        }
    }

    /// Takes the slots that have changed by more than a move. [`Self::moves`] has the others, until
    /// [`Self::forget_moves`], which must come before any further edit.
    pub fn settle(&mut self) -> Vec<u32> {
        self.make_moves();
        if !self.replaced.is_empty() {
            self.moves.retain(|moved| self.changes[moved.slot as usize] != REPLACED);
        }
        self.replaced.iter().for_each(|&slot| self.changes[slot as usize] = UNCHANGED);
        std::mem::take(&mut self.replaced)
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub fn forget_moves(&mut self) {
        self.moves.drain(..).for_each(|moved| self.changes[moved.slot as usize] = UNCHANGED);
    }

    /// It is up to date once the parts have settled.
    pub fn get(&self, slot: u32) -> Option<&SceneObject> {
        self.slots[slot as usize].as_ref()
    }

    pub fn filled_slots(&self) -> impl Iterator<Item = u32> {
        (0..self.slots.len() as u32).filter(|&slot| self.slots[slot as usize].is_some())
    }

    /// `tighter` may give a slot other local bounds than its own.
    pub(super) fn bounds(&self, tighter: impl Fn(u32) -> Option<Bounds>) -> Option<Bounds> {
        let waiting: BTreeMap<_, _> = self.waiting.iter().copied().collect();
        let bounds = |(slot, part): (u32, &Option<SceneObject>)| {
            let SceneObject { local_bounds, world_from_local, .. } = part.as_ref()?;
            within_the_world(&tighter(slot).unwrap_or(*local_bounds), waiting.get(&slot).unwrap_or(world_from_local))
        };
        (0..).zip(&self.slots).filter_map(bounds).reduce(Bounds::union)
    }
}
