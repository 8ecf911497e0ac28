//! Objects: one primitive in one place, which is the unit that is culled and drawn. Each has a slot, here and on the
//! device, for as long as its instance keeps its geometry.

use std::{collections::BTreeMap, ops::Range};

use dapple_shaders::limits::PLACED_OBJECTS;
use glam::{Affine3A, Vec3, Vec3A};

use super::changes::{Move, ObjectChanges, follow_origin};
use crate::{
    Bounds, Error, MaterialId, ModelId, Result,
    util::{BATCH, RangeAllocator, touch},
};

/// Further than this from the origin, squared distances overflow. Whatever a node tree carries there is not drawn.
const WORLD_EDGE: f32 = 1e18;

/// What a move needs comes first, to lie in as few cache lines as it can.
#[derive(Clone, PartialEq)]
#[repr(C)]
pub(crate) struct SceneObject {
    pub world_from_local: Affine3A,
    pub local_bounds: Bounds,
    pub is_mirrored: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    pub model: ModelId,
    pub mesh: u32,
    pub primitive: u32,
    pub material: MaterialId,
    /// Whether its primitive has coarser levels, and no edit has outdated them.
    pub has_detail: bool,
    pub layer_mask: u16,
}

impl SceneObject {
    /// `None` if it is past the world's edge.
    #[inline]
    pub fn bounds(&self) -> Option<Bounds> {
        within_the_world(&self.local_bounds, &self.world_from_local)
    }
}

/// In double precision, where no product of finite floats overflows or vanishes.
#[inline]
pub(super) fn mirrors(matrix: &Affine3A) -> bool {
    matrix.matrix3.as_dmat3().determinant() < 0.0
}

#[inline]
fn within_the_world(local: &Bounds, world_from_local: &Affine3A) -> Option<Bounds> {
    let is_inside = |corner: Vec3| Vec3A::from(corner).abs().cmplt(Vec3A::splat(WORLD_EDGE)).all();
    Some(local.transformed(world_from_local)).filter(|it| is_inside(it.min) && is_inside(it.max))
}

/// What has become of a slot since the changes were last taken.
#[derive(Clone, Copy, PartialEq)]
enum SlotState {
    Unchanged,
    /// With its index among the moves.
    Moved(u32),
    Replaced,
}

/// The changes from before the origin was moved, while objects are given their new coordinates.
pub(super) struct EarlierChanges {
    changes: ObjectChanges,
    states: Vec<SlotState>,
}

/// Every visible object, by slot, and what has changed.
#[derive(Default)]
pub(crate) struct SceneObjects {
    slots: Vec<Option<SceneObject>>,
    states: Vec<SlotState>,
    /// Moves wait here to be made a batch at a time, so that their waits for memory overlap.
    waiting: Vec<(u32, Affine3A)>,
    changes: ObjectChanges,
    has_new_origin: bool,
    /// What all instances have reserved, hidden ones included.
    pub held: u64,
    slot_ranges: RangeAllocator,
}

impl SceneObjects {
    /// Slots for one instance. A tie in depth goes to the later one.
    pub(super) fn reserve(&mut self, count: u64) -> Result<Range<u32>> {
        if count == 0 {
            return Ok(0..0);
        }
        let wanted = self.held.saturating_add(count);
        Error::check_limit("placed primitives", wanted, PLACED_OBJECTS)?;
        let slots = self.slot_ranges.allocate(count);
        if slots.end > PLACED_OBJECTS.into() {
            let wanted = slots.end;
            self.slot_ranges.free(slots);
            return Err(Error::Limit { what: "placed primitives, with gaps", wanted, limit: PLACED_OBJECTS.into() });
        }
        self.held = wanted;
        let length = self.slots.len().max(slots.end as usize);
        self.slots.resize(length, None);
        self.states.resize(length, SlotState::Unchanged);
        Ok(slots.start as u32..slots.end as u32)
    }

    /// Whether free slots lie among those that are held. The device's tables span them too.
    pub(super) fn has_gaps(&self) -> bool {
        self.slot_ranges.has_holes()
    }

    pub(super) fn release(&mut self, slots: Range<u32>) {
        slots.clone().for_each(|slot| self.set(slot, None));
        self.held -= slots.len() as u64;
        self.slot_ranges.free(slots.start.into()..slots.end.into());
    }

    pub(super) fn set(&mut self, slot: u32, object: Option<SceneObject>) {
        self.make_moves();
        let held = &mut self.slots[slot as usize];
        if *held != object {
            // A slot is emptied before another instance takes it. So if it stays filled, its object has only been
            // restyled.
            let previous = held.as_ref().filter(|_| object.is_some()).map(|held| held.world_from_local);
            *held = object;
            self.note_replaced(slot, previous);
        }
    }

    /// It is no change by itself: the slot must also be listed as edited. Does nothing to an empty slot.
    pub(super) fn set_local_bounds(&mut self, slot: u32, bounds: Bounds) {
        if let Some(object) = &mut self.slots[slot as usize] {
            object.local_bounds = bounds;
        }
    }

    /// Does nothing to an empty slot.
    pub(super) fn drop_detail(&mut self, slot: u32) {
        self.make_moves();
        self.set(slot, self.get(slot).map(|object| SceneObject { has_detail: false, ..*object }));
    }

    /// Has the device's side look at an object again, because its material has changed.
    pub(super) fn refresh(&mut self, slot: u32) {
        self.make_moves();
        if let Some(object) = &self.slots[slot as usize] {
            self.note_replaced(slot, Some(object.world_from_local));
        }
    }

    /// `previous` is its matrix before this edit, if it is still the same object.
    fn note_replaced(&mut self, slot: u32, previous: Option<Affine3A>) {
        let changes = &mut self.changes;
        let state = std::mem::replace(&mut self.states[slot as usize], SlotState::Replaced);
        if state != SlotState::Replaced {
            changes.replaced.push(slot);
        }
        match (state, previous) {
            (SlotState::Unchanged, Some(previous)) => changes.restyled.insert(slot, previous.to_cols_array_2d()),
            (SlotState::Moved(index), Some(_)) => changes.restyled.insert(slot, changes.moves[index as usize].previous),
            (SlotState::Replaced, None) => changes.restyled.remove(&slot),
            _ => None,
        };
    }

    /// Does nothing to an empty slot.
    #[inline]
    pub(super) fn move_to(&mut self, slot: u32, world_from_local: Affine3A) {
        self.waiting.push((slot, world_from_local));
        if self.waiting.len() == BATCH {
            self.make_moves();
        }
    }

    fn make_moves(&mut self) {
        touch(self.waiting.iter().map(|&(slot, _)| {
            let object = self.slots[slot as usize].as_ref();
            (
                object.map(|it| (it.world_from_local.x_axis.x, it.world_from_local.translation.x)),
                self.states[slot as usize],
            )
        }));
        for index in 0..self.waiting.len() {
            let (slot, matrix) = self.waiting[index];
            self.make_move(slot, matrix);
        }
        self.waiting.clear();
    }

    fn make_move(&mut self, slot: u32, matrix: Affine3A) {
        let Some(object) = self.slots[slot as usize].as_mut().filter(|it| it.world_from_local != matrix) else {
            return;
        };
        let was_mirrored = std::mem::replace(&mut object.is_mirrored, mirrors(&matrix));
        let previous = std::mem::replace(&mut object.world_from_local, matrix);
        let Some(bounds) = object.bounds().filter(|_| object.is_mirrored == was_mirrored) else {
            return self.note_replaced(slot, Some(previous));
        };
        let world_from_local = matrix.to_cols_array_2d();
        let moves = &mut self.changes.moves;
        match self.states[slot as usize] {
            SlotState::Unchanged => {
                self.states[slot as usize] = SlotState::Moved(moves.len() as u32);
                moves.push(Move { slot, world_from_local, previous: previous.to_cols_array_2d(), bounds });
            }
            SlotState::Moved(index) => {
                let moved = &mut moves[index as usize];
                moved.world_from_local = world_from_local;
                moved.bounds = bounds;
            }
            SlotState::Replaced => {}
        }
    }

    /// Until [`Self::follow_origin`], objects may only be put where they are already, in other coordinates.
    pub(super) fn set_changes_aside(&mut self) -> EarlierChanges {
        self.make_moves();
        let states = std::mem::replace(&mut self.states, vec![SlotState::Unchanged; self.slots.len()]);
        EarlierChanges { changes: std::mem::take(&mut self.changes), states }
    }

    /// Forgets the changes since `earlier`, and brings those into the new coordinates.
    pub(super) fn follow_origin(&mut self, earlier: EarlierChanges, to: Vec3) {
        self.make_moves();
        EarlierChanges { changes: self.changes, states: self.states } = earlier;
        self.has_new_origin = true;
        self.changes.restyled.values_mut().for_each(|previous| follow_origin(previous, to));
        for moved in &mut self.changes.moves {
            follow_origin(&mut moved.previous, to);
            if let Some(object) = &self.slots[moved.slot as usize] {
                moved.world_from_local = object.world_from_local.to_cols_array_2d();
                moved.bounds = object.bounds().unwrap_or(moved.bounds);
            }
        }
    }

    pub(super) fn take_changes(&mut self) -> ObjectChanges {
        self.make_moves();
        let mut changes = std::mem::take(&mut self.changes);
        if std::mem::take(&mut self.has_new_origin) {
            changes.shifted = self.filled_slots().collect();
        }
        if !changes.replaced.is_empty() {
            changes.moves.retain(|moved| self.states[moved.slot as usize] != SlotState::Replaced);
        }
        for slot in changes.replaced.iter().copied().chain(changes.moves.iter().map(|moved| moved.slot)) {
            self.states[slot as usize] = SlotState::Unchanged;
        }
        // What moved in one frame mostly moves in the next.
        self.changes.moves.reserve(changes.moves.len());
        changes
    }

    /// Its matrix is up to date once the changes have been taken.
    pub fn get(&self, slot: u32) -> Option<&SceneObject> {
        self.slots.get(slot as usize)?.as_ref()
    }

    /// One more than the last slot that may be filled.
    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn filled_slots(&self) -> impl Iterator<Item = u32> {
        (0..self.slots.len() as u32).filter(|&slot| self.slots[slot as usize].is_some())
    }

    /// `tighter` may give a slot other local bounds than its own.
    pub(super) fn bounds(&self, tighter: impl Fn(u32) -> Option<Bounds>) -> Option<Bounds> {
        let waiting: BTreeMap<_, _> = self.waiting.iter().copied().collect();
        let bounds = |(slot, object): (u32, &Option<SceneObject>)| {
            let SceneObject { local_bounds, world_from_local, .. } = object.as_ref()?;
            within_the_world(&tighter(slot).unwrap_or(*local_bounds), waiting.get(&slot).unwrap_or(world_from_local))
        };
        (0..).zip(&self.slots).filter_map(bounds).reduce(Bounds::union)
    }
}
