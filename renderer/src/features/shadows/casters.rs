//! What the pool's pages must know of the casters: where they have changed, which are movers, and where any tints.
//!
//! An object is a mover from its first change until it has long been at rest. Pages keep the still casters apart from
//! those, so a mover's later changes draw only movers again.

use dapple_shaders::shared::{CasterBox, NONE};
use glam::Vec3;

use super::{
    boxes::Boxes,
    skies::{self, MOST_SKIES},
};
use crate::{
    features::Subject,
    resident::objects::{CasterChange, Groups},
    scene::ObjectChanges,
};

/// A mover is still again once this many frames have changed other casters, and not it. Frames that change none do not
/// count, so nothing is ever drawn again in a scene that is at rest.
const RESTS_AFTER: u32 = 120;

#[derive(Default)]
pub(crate) struct Casters {
    /// False while no page is kept, and nothing needs to be followed.
    is_following: bool,
    /// Since the last frame that used the pool.
    still_changes: Boxes,
    mover_changes: Boxes,
    has_changed_everywhere: bool,
    origin_moved: Vec3,
    /// Count all frames, and those in which any caster changed.
    frame: u32,
    clock: u32,
    is_ticking: bool,
    /// By slot, as far as the last that has changed.
    states: Vec<State>,
    movers: Vec<u32>,
    /// The rest is worked out again after any change.
    is_surveyed: bool,
    mover_boxes: Boxes,
    mover_bits: Vec<u32>,
    tint_boxes: Boxes,
    skies: Vec<u32>,
    /// The furthest that any view has moved vertices out of their boxes.
    margin: f32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Still,
    /// A part of it changed in this frame. If another does in the next, it is a mover.
    Edited(u32),
    /// That has just happened. All of it leaves the still casters once its box is known.
    Restless(u32),
    /// It last changed at this time.
    Moving(u32),
    /// It was a mover and has gone. Its slot is still in the list.
    Gone,
}

impl Casters {
    pub fn begin_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    pub fn note(&mut self, slot: u32, change: CasterChange) {
        self.is_surveyed = false;
        if !self.is_following {
            return;
        }
        if !std::mem::replace(&mut self.is_ticking, true) {
            self.clock = self.clock.wrapping_add(1);
        }
        let state = self.states.get(slot as usize).copied().unwrap_or_default();
        let is_mover = matches!(state, State::Moving(_));
        let own_layer = if is_mover { &mut self.mover_changes } else { &mut self.still_changes };
        match change {
            CasterChange::Came(now) => self.still_changes.add(now),
            CasterChange::Went(was) => {
                own_layer.add(was);
                if is_mover {
                    self.states[slot as usize] = State::Gone;
                }
            }
            CasterChange::Whole { was, now } => {
                own_layer.add(was);
                self.mover_changes.add(now);
                self.set(slot, State::Moving(self.clock));
            }
            CasterChange::Within(part) => {
                own_layer.add(part);
                let now = match state {
                    State::Moving(_) => State::Moving(self.clock),
                    State::Edited(then) if then == self.frame.wrapping_sub(1) => State::Restless(self.clock),
                    State::Restless(_) => state,
                    _ => State::Edited(self.frame),
                };
                self.set(slot, now);
            }
        }
    }

    /// Other objects may now be skies.
    pub fn note_new_glows(&mut self) {
        self.is_surveyed = false;
    }

    pub fn note_everywhere(&mut self) {
        *self = Self { has_changed_everywhere: true, margin: self.margin, ..Self::default() };
    }

    pub fn move_origin(&mut self, to: Vec3) {
        self.still_changes.move_origin(to);
        self.mover_changes.move_origin(to);
        self.origin_moved += to;
        self.is_surveyed = false;
    }

    /// Ends one set of the scene's changes, once the groups have them.
    pub fn seal(&mut self, groups: &Groups, changes: &ObjectChanges) {
        // What casts nothing still bears on which objects are skies.
        self.is_surveyed &= changes.moves.is_empty() && changes.replaced.is_empty() && changes.edited.is_empty();
        if !std::mem::take(&mut self.is_ticking) {
            return;
        }
        self.movers.retain(|&slot| {
            let state = &mut self.states[slot as usize];
            let aabb = groups.caster_aabb(slot);
            let (now, changes_layer) = match *state {
                _ if aabb.is_none() => (State::Still, false),
                State::Restless(then) => (State::Moving(then), true),
                State::Moving(then) if self.clock.wrapping_sub(then) > RESTS_AFTER => (State::Still, true),
                State::Moving(then) => (State::Moving(then), false),
                _ => (State::Still, false),
            };
            aabb.filter(|_| changes_layer).into_iter().for_each(|aabb| self.still_changes.add(aabb));
            *state = now;
            now != State::Still
        });
    }

    /// Brings what follows from the casters as they now are up to date.
    pub(super) fn survey(&mut self, subject: &Subject) {
        self.margin = self.margin.max(subject.camera.deformation.bounds_margin);
        if self.is_surveyed {
            return;
        }
        let groups = &subject.resident.objects.groups;
        let skies = skies::find(subject);
        if skies != self.skies {
            self.note_everywhere();
            self.skies = skies;
        }
        self.mover_boxes = self.movers.iter().filter_map(|&slot| groups.caster_aabb(slot)).collect();
        self.mover_bits = vec![0; self.movers.iter().max().map_or(0, |last| last / 32 + 1) as usize];
        self.movers.iter().for_each(|slot| self.mover_bits[*slot as usize / 32] |= 1 << (slot % 32));
        self.tint_boxes = groups.boxes_of(|bin| bin.casting.has_tints()).collect();
        self.is_surveyed = true;
    }

    pub(super) fn has_changed_everywhere(&self) -> bool {
        self.has_changed_everywhere
    }

    pub(super) fn origin_moved(&self) -> Vec3 {
        self.origin_moved
    }

    /// A bit for each slot, as far as the last mover.
    pub(super) fn mover_bits(&self) -> &[u32] {
        &self.mover_bits
    }

    pub(super) fn skies(&self) -> [u32; MOST_SKIES] {
        std::array::from_fn(|index| self.skies.get(index).copied().unwrap_or(NONE))
    }

    /// The four lists of `PageTables::boxes`, and where each ends.
    pub(super) fn boxes(&self) -> (Vec<CasterBox>, [u32; 4]) {
        let mut all = Vec::new();
        let ends = [&self.still_changes, &self.mover_changes, &self.mover_boxes, &self.tint_boxes].map(|list| {
            all.extend(list.records(self.margin));
            all.len() as u32
        });
        (all, ends)
    }

    /// The pool has taken the changes in.
    pub(super) fn commit(&mut self) {
        (self.still_changes, self.mover_changes) = Default::default();
        (self.has_changed_everywhere, self.origin_moved) = (false, Vec3::ZERO);
        self.is_following = true;
    }

    fn set(&mut self, slot: u32, state: State) {
        if self.states.len() <= slot as usize {
            self.states.resize(slot as usize + 1, State::Still);
        }
        let was = std::mem::replace(&mut self.states[slot as usize], state);
        match (was.is_listed(), state.is_listed()) {
            (false, true) => self.movers.push(slot),
            (true, false) => self.states[slot as usize] = was,
            _ => {}
        }
    }
}

impl State {
    /// Whether its slot is among the movers.
    fn is_listed(self) -> bool {
        !matches!(self, Self::Still | Self::Edited(_))
    }
}
