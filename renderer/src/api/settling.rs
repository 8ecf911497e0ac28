//! Draws a view until it has all the pages that it asks for, so that its picture owes nothing to earlier frames.
//!
//! While they fit with room to spare, what else is resident cannot show, and only what is missing is loaded. Otherwise the
//! outcome would depend on how memory has been used so far. So the renderer starts afresh, as a new one would, and tries
//! each step of coarsening in turn.

use super::world::World;
use crate::{
    Result, View, ViewId,
    features::Purpose,
    frame::DeviceState,
    resident::streaming::{Needs, Room},
};

/// What stands in for missing pages hides other things than they do, so each round may ask for a few more.
const MOST_ROUNDS: u32 = 12;
/// For the same reason, a step is not judged by its first rounds, unless they ask for several times the room.
const UNTRUSTED_ROUNDS: u32 = 2;
const HOPELESS_FACTOR: u64 = 2;
/// By then nothing is asked for, whatever the priorities.
const LAST_STEP: u32 = 24;
/// What comes nearer to the room than this share of it might fall on either side after a fresh start.
const DOUBTFUL_SHARE: u64 = 8;

/// What a picture was settled from.
pub(crate) struct Settlement {
    view: (ViewId, View),
    /// The scene's time, and all that has been uploaded of it. It has not changed if these have not.
    scene: (f32, u64),
    needs: [u64; 2],
    room: u64,
}

impl Settlement {
    fn holds_for(&self, now: &Self) -> bool {
        let has_the_same_room = self.room.abs_diff(now.room) <= self.room / DOUBTFUL_SHARE;
        (&self.view, self.scene, self.needs) == (&now.view, now.scene, now.needs) && has_the_same_room
    }
}

#[derive(Clone, Copy)]
struct Trial<'a> {
    id: ViewId,
    view: &'a View,
    purpose: Purpose,
}

impl World {
    pub(super) fn render_settled(
        &mut self,
        state: &mut DeviceState,
        id: ViewId,
        view: &View,
        purpose: Purpose,
    ) -> Result<()> {
        // A picture that leaves nothing behind can itself be the trial, and is then mostly drawn only once.
        let held = &mut self.views[id];
        let has_effects = view.follows_motion()
            || view.auto_exposure.is_some()
            || held.capture.is_some()
            || !held.passes.as_mut_slice().is_empty();
        let is_its_own_trial = purpose == Purpose::Picture && !has_effects;
        let trial = Trial { id, view, purpose: if is_its_own_trial { purpose } else { Purpose::Probing } };
        if !self.settle_from_here(state, trial)? {
            self.settle_afresh(state, trial)?;
        }
        if is_its_own_trial { Ok(()) } else { self.render(state, id, view, purpose) }
    }

    /// Returns false unless a fresh start is sure to end at the present step.
    fn settle_from_here(&mut self, state: &mut DeviceState, trial: Trial) -> Result<bool> {
        let step = state.resident.streaming.coarsening();
        let mut is_least_step = step == 0;
        for _ in 0..MOST_ROUNDS {
            let (needs, Room { bytes: room, .. }) = self.try_drawing(state, trial)?;
            let now = self.settled_from(state, trial, needs, room);
            if self.settlement.as_ref().is_some_and(|last| last.holds_for(&now)) && is_met(state, needs) {
                return Ok(true);
            }
            if needs.bytes > room - room / DOUBTFUL_SHARE {
                return Ok(false);
            }
            if !is_met(state, needs) {
                if !state.load_needed_pages()? {
                    return Ok(false);
                }
            } else if is_least_step {
                self.settlement = Some(now);
                return Ok(true);
            } else if self.is_out_of_reach(state, trial, step - 1)? {
                is_least_step = true;
            } else {
                return Ok(false);
            }
        }
        Ok(false)
    }

    /// Whether a finer step asks for clearly more than there is room for.
    fn is_out_of_reach(&mut self, state: &mut DeviceState, trial: Trial, finer: u32) -> Result<bool> {
        let step = state.resident.streaming.coarsening();
        state.resident.streaming.set_coarsening(finer);
        let tried = self.try_drawing(state, Trial { purpose: Purpose::Probing, ..trial });
        state.resident.streaming.set_coarsening(step);
        let (needs, Room { bytes: room, .. }) = tried?;
        let room = self.settlement.as_ref().map_or(room, |it| it.room.max(room));
        Ok(needs.bytes > room + room / DOUBTFUL_SHARE)
    }

    /// A step whose requests never come to rest counts as one that does not fit. The last is drawn with whatever it has.
    fn settle_afresh(&mut self, state: &mut DeviceState, trial: Trial) -> Result<()> {
        self.settlement = None;
        state.start_afresh(trial.id)?;
        for step in 0..=LAST_STEP {
            state.resident.streaming.set_coarsening(step);
            // Culling goes by the frame before, so only the second that lacks nothing asks for what the next will.
            let mut was_met = false;
            for round in 0..MOST_ROUNDS {
                let (needs, Room { bytes: room, .. }) = self.try_drawing(state, trial)?;
                let is_met = needs.bytes <= room && is_met(state, needs);
                if std::mem::replace(&mut was_met, is_met) && is_met {
                    self.settlement = Some(self.settled_from(state, trial, needs, room));
                    return Ok(());
                }
                let most = room * if round < UNTRUSTED_ROUNDS { HOPELESS_FACTOR } else { 1 };
                if needs.bytes > most || !state.load_needed_pages()? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn settled_from(&self, state: &DeviceState, trial: Trial, needs: Needs, room: u64) -> Settlement {
        let (view, scene) = ((trial.id, trial.view.clone()), (self.scene.time, state.uploaded_bytes));
        Settlement { view, scene, needs: [needs.fingerprint, needs.bytes], room }
    }

    fn try_drawing(&mut self, state: &mut DeviceState, Trial { id, view, purpose }: Trial) -> Result<(Needs, Room)> {
        state.resident.streaming.begin_lone_round();
        self.render(state, id, view, purpose)?;
        // Before the wait, which leaves the device idle from then on.
        let room = state.resident.streaming.room(&state.gpu.device);
        state.collect_page_requests(true)?;
        state.resident.streaming.fit_pins(room.bytes);
        Ok((state.resident.streaming.needs(), room))
    }
}

fn is_met(state: &DeviceState, needs: Needs) -> bool {
    needs.missing_bytes == 0 && !state.resident.streaming.has_stale_shadows
}
