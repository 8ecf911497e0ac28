//! What one model can have on the device, what it has, and what has been asked of it. It knows no Vulkan.
//!
//! A unit is a page of geometry, or a level of a texture. Each refines some coarser ones, which have larger numbers. It is
//! loaded only after those, and they leave only after it.

use crate::util::Adjacency;

/// Units that were only prefetched rank from here, those that a picture needs from `NEEDED`.
const PREFETCHED: u32 = 1;
pub(super) const NEEDED: u32 = 32;
pub(super) const PINNED: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Absent,
    Loading,
    Resident,
    /// It came with the model.
    Permanent,
    /// It could not be read, or one that it refines could not.
    Failed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asker {
    Camera,
    /// Shadow pages are kept, and then ask no more. So what they asked for counts until they are all drawn afresh.
    Casters,
    Prefetch,
}

/// For each asker, the first round whose requests still count. Rounds start at 1.
#[derive(Clone, Copy)]
pub(super) struct Horizon(pub [u64; 3]);

#[derive(Clone, Copy, Default)]
struct Unit {
    bytes: u64,
    /// The round before which it last became resident.
    arrived: u64,
    /// For each asker, when it last asked, and by how many octaves its picture would be too coarse without it.
    rounds: [u64; 3],
    urgencies: [u8; 3],
    /// The longest way from it to a permanent one.
    depth: u8,
    /// How many of those that refine it are loading or resident.
    dependents: u32,
    is_listed: bool,
}

#[derive(Default)]
pub(super) struct Units {
    units: Vec<Unit>,
    /// Apart, since all of them are searched.
    states: Vec<State>,
    refined: Adjacency<u32>,
    /// Those that have been asked for, as far as that may still count.
    asked: Vec<u32>,
    /// In octaves, added to each urgency.
    pub priority: u32,
    pub is_pinned: bool,
    /// Of all that can come and go, of those that are loading, of those that are resident, and of those that failed.
    pub bytes: UnitBytes,
}

#[derive(Clone, Copy, Default)]
pub(super) struct UnitBytes {
    pub all: u64,
    pub loading: u64,
    pub resident: u64,
    pub failed: u64,
}

impl Units {
    /// `sizes` has `None` for a permanent one. Each pair is a unit and one that it refines.
    pub fn new(sizes: &[Option<u64>], refines: &[(u32, u32)]) -> Self {
        let refined = Adjacency::new(sizes.len(), refines.iter().copied());
        let mut units: Vec<_> = sizes.iter().map(|size| Unit { bytes: size.unwrap_or(0), ..Unit::default() }).collect();
        for unit in (0..units.len()).rev() {
            let depths = refined.of(unit as u32).iter().map(|&coarser| units[coarser as usize].depth);
            units[unit].depth = depths.max().map_or(0, |deepest| deepest.saturating_add(1));
        }
        Self {
            states: sizes.iter().map(|size| if size.is_some() { State::Absent } else { State::Permanent }).collect(),
            bytes: UnitBytes { all: sizes.iter().flatten().sum(), ..UnitBytes::default() },
            units,
            refined,
            ..Self::default()
        }
    }

    pub fn state(&self, unit: u32) -> State {
        self.states[unit as usize]
    }

    pub fn size(&self, unit: u32) -> u64 {
        self.units[unit as usize].bytes
    }

    pub fn depth(&self, unit: u32) -> u8 {
        self.units[unit as usize].depth
    }

    pub fn in_state(&self, state: State) -> impl DoubleEndedIterator<Item = u32> {
        self.states.iter().enumerate().filter(move |(_, it)| **it == state).map(|(unit, _)| unit as u32)
    }

    pub fn refined_by(&self, unit: u32) -> &[u32] {
        self.refined.of(unit)
    }

    /// Whether each that it refines is in one of these states, or permanent.
    pub fn rests_on(&self, unit: u32, states: &[State]) -> bool {
        let holds = |state| state == State::Permanent || states.contains(&state);
        self.refined.of(unit).iter().all(|&coarser| holds(self.state(coarser)))
    }

    pub fn has_dependents(&self, unit: u32) -> bool {
        self.units[unit as usize].dependents > 0
    }

    pub fn set_state(&mut self, unit: u32, state: State) {
        let was = std::mem::replace(&mut self.states[unit as usize], state);
        let size = self.size(unit);
        self.bytes.of(was).into_iter().for_each(|bytes| *bytes -= size);
        self.bytes.of(state).into_iter().for_each(|bytes| *bytes += size);
        let [held, holds] = [was, state].map(|it| i32::from(matches!(it, State::Loading | State::Resident)));
        for &coarser in self.refined.of(unit) {
            let dependents = &mut self.units[coarser as usize].dependents;
            *dependents = dependents.wrapping_add_signed(holds - held);
        }
    }

    pub fn note_arrival(&mut self, unit: u32, round: u64) {
        self.set_state(unit, State::Resident);
        self.units[unit as usize].arrived = round;
    }

    /// Fails all that are absent, and refine one that has failed.
    pub fn spread_failures(&mut self) {
        for unit in (0..self.states.len() as u32).rev() {
            let is_cut_off = self.refined.of(unit).iter().any(|&coarser| self.state(coarser) == State::Failed);
            if is_cut_off && self.state(unit) == State::Absent {
                self.set_state(unit, State::Failed);
            }
        }
    }

    /// Notes a request. Returns whether the unit was not there for it, and is now.
    pub fn ask(&mut self, unit: u32, asker: Asker, round: u64, urgency: u8, horizon: Horizon) -> bool {
        let state = self.state(unit);
        if state == State::Permanent {
            return false;
        }
        let (own, index) = (&mut self.units[unit as usize], asker as usize);
        let since = if asker == Asker::Casters { horizon.0[index] } else { round };
        own.urgencies[index] = if own.rounds[index] >= since { own.urgencies[index].max(urgency) } else { urgency };
        own.rounds[index] = round;
        if !std::mem::replace(&mut own.is_listed, true) {
            self.asked.push(unit);
        }
        state == State::Resident && own.arrived > round
    }

    pub fn is_asked_by(&self, unit: u32, asker: Asker, horizon: Horizon) -> bool {
        self.urgency(unit, asker, horizon).is_some()
    }

    /// The most by which any picture would be too coarse without it. `None` if none needs it.
    pub fn need(&self, unit: u32, horizon: Horizon) -> Option<u32> {
        self.urgency(unit, Asker::Camera, horizon).max(self.urgency(unit, Asker::Casters, horizon))
    }

    /// Higher ones are loaded first, and leave last. Zero is not wanted.
    pub fn rank(&self, unit: u32, horizon: Horizon) -> u32 {
        let needed = self.need(unit, horizon).map(|urgency| NEEDED + urgency + self.priority);
        let rank = needed.or_else(|| self.urgency(unit, Asker::Prefetch, horizon).map(|it| PREFETCHED + it));
        rank.unwrap_or(0) + if self.is_pinned { PINNED } else { 0 }
    }

    pub fn last_asked(&self, unit: u32) -> u64 {
        self.units[unit as usize].rounds.into_iter().max().unwrap_or(0)
    }

    /// Those whose requests may still count.
    pub fn asked(&self) -> &[u32] {
        &self.asked
    }

    pub fn forget_old_requests(&mut self, horizon: Horizon) {
        self.asked.retain(|&unit| {
            let own = &mut self.units[unit as usize];
            own.is_listed = own.rounds.into_iter().zip(horizon.0).any(|(round, first)| round >= first);
            own.is_listed
        });
    }

    fn urgency(&self, unit: u32, asker: Asker, horizon: Horizon) -> Option<u32> {
        let (own, index) = (&self.units[unit as usize], asker as usize);
        (own.rounds[index] >= horizon.0[index]).then(|| own.urgencies[index].into())
    }
}

impl UnitBytes {
    /// What takes memory, or is about to.
    pub fn used(self) -> u64 {
        self.loading + self.resident
    }

    fn of(&mut self, state: State) -> Option<&mut u64> {
        match state {
            State::Loading => Some(&mut self.loading),
            State::Resident => Some(&mut self.resident),
            State::Failed => Some(&mut self.failed),
            State::Absent | State::Permanent => None,
        }
    }
}

impl std::iter::Sum for UnitBytes {
    fn sum<I: Iterator<Item = Self>>(each: I) -> Self {
        each.fold(Self::default(), |sum, own| Self {
            all: sum.all + own.all,
            loading: sum.loading + own.loading,
            resident: sum.resident + own.resident,
            failed: sum.failed + own.failed,
        })
    }
}
