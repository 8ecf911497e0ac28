//! Decides which units are loaded and which leave: the most needed first, and the least needed first.
//!
//! A unit takes the place only of those with a lower rank, so where not all fit, all lack their finest alike, and a view
//! that stands still comes to rest.

use std::{cmp::Reverse, collections::BTreeMap};

use super::units::{Horizon, State, UnitBytes, Units};

/// A model's number, and one of its units.
pub(super) type UnitId<Model> = (Model, u32);

/// By this order the least needed comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    rank: u32,
    last_asked: u64,
    depth: Reverse<u8>,
}

pub(super) struct Policy<Model> {
    /// Resident units, with the least needed last. It is kept for as long as it has some that are spare, since making it
    /// visits every unit.
    victims: Vec<(Standing, UnitId<Model>)>,
    /// Units up to this rank are spare: zero, or all that would not be loaded for want of room.
    pub spare_rank: u32,
}

/// One turn of the policy. The caller must bring the device into line with what it lists.
pub(super) struct Turn<'a, Model, Holder> {
    policy: &'a mut Policy<Model>,
    models: &'a mut BTreeMap<Model, Holder>,
    horizon: Horizon,
    bytes: UnitBytes,
    has_fresh_victims: bool,
    pub admitted: Vec<UnitId<Model>>,
    pub evicted: Vec<UnitId<Model>>,
}

impl<Model> Default for Policy<Model> {
    fn default() -> Self {
        Self { victims: Vec::new(), spare_rank: 0 }
    }
}

impl<Model: Copy + Ord> Policy<Model> {
    pub fn turn<'a, Holder: AsRef<Units> + AsMut<Units>>(
        &'a mut self,
        models: &'a mut BTreeMap<Model, Holder>,
        horizon: Horizon,
    ) -> Turn<'a, Model, Holder> {
        let bytes = models.values().map(|it| it.as_ref().bytes).sum();
        Turn {
            policy: self,
            models,
            horizon,
            bytes,
            has_fresh_victims: false,
            admitted: Vec::new(),
            evicted: Vec::new(),
        }
    }
}

impl<Model: Copy + Ord, Holder: AsRef<Units> + AsMut<Units>> Turn<'_, Model, Holder> {
    /// Evicts whatever it takes to use no more than this, as far as units are not still loading.
    pub fn shrink_to(&mut self, room: u64) {
        while self.bytes.used() > room && self.evict_below(u32::MAX) {}
    }

    /// Admits what is wanted, from `least_rank` up, until `most_loading` bytes are on their way or `room` is full.
    pub fn admit(&mut self, room: u64, most_loading: u64, least_rank: u32) {
        let mut lacking = Vec::new();
        for (&model, holder) in self.models.iter() {
            let units = holder.as_ref();
            let mut add = |unit| {
                let rank = units.rank(unit, self.horizon);
                lacking.extend((rank >= least_rank).then(|| (Reverse(rank), units.depth(unit), (model, unit))));
            };
            if units.is_pinned || least_rank == 0 {
                // As many as one turn could admit.
                let mut bytes = 0;
                let others = units.in_state(State::Absent).rev().take_while(|&unit| {
                    bytes += units.size(unit);
                    bytes - units.size(unit) <= most_loading
                });
                others.for_each(&mut add);
            }
            units.asked().iter().copied().filter(|&unit| units.state(unit) == State::Absent).for_each(add);
        }
        lacking.sort_unstable();
        for (Reverse(rank), _, (model, unit)) in lacking {
            let units = self.models[&model].as_ref();
            let size = units.size(unit);
            if self.bytes.loading >= most_loading {
                break;
            }
            if units.state(unit) != State::Absent || !units.rests_on(unit, &[State::Loading, State::Resident]) {
                continue;
            }
            // First, so that what it refines cannot be evicted for it.
            self.set_state((model, unit), State::Loading);
            self.bytes.loading += size;
            while self.bytes.used() > room && size <= room && self.evict_below(rank) {}
            if self.bytes.used() <= room {
                self.admitted.push((model, unit));
                continue;
            }
            self.set_state((model, unit), State::Absent);
            self.bytes.loading -= size;
            if size <= room {
                break;
            }
        }
    }

    /// Evicts the least needed unit, if its rank is below this one.
    fn evict_below(&mut self, rank: u32) -> bool {
        loop {
            let is_trusted = |it: &(Standing, _)| it.0.rank <= self.policy.spare_rank || self.has_fresh_victims;
            let next = self.policy.victims.last().copied().filter(is_trusted);
            let Some((standing, id @ (model, unit))) = next else {
                if std::mem::replace(&mut self.has_fresh_victims, true) {
                    return false;
                }
                self.list_victims();
                continue;
            };
            if standing.rank >= rank {
                if self.has_fresh_victims {
                    return false;
                }
                self.policy.victims.clear();
                continue;
            }
            self.policy.victims.pop();
            let Some(units) = self.models.get(&model).map(AsRef::as_ref) else { continue };
            let now = self.standing(units, unit);
            let is_as_listed = if standing.rank == 0 { now == standing } else { now.rank <= standing.rank };
            if is_as_listed && units.state(unit) == State::Resident && !units.has_dependents(unit) {
                self.bytes.resident -= units.size(unit);
                self.set_state(id, State::Absent);
                self.evicted.push(id);
                return true;
            }
        }
    }

    fn list_victims(&mut self) {
        let mut victims = Vec::new();
        for (&model, holder) in self.models.iter() {
            let units = holder.as_ref();
            victims.extend(units.in_state(State::Resident).map(|unit| (self.standing(units, unit), (model, unit))));
        }
        victims.sort_unstable_by_key(|&victim| Reverse(victim));
        self.policy.victims = victims;
    }

    fn standing(&self, units: &Units, unit: u32) -> Standing {
        let (rank, last_asked) = (units.rank(unit, self.horizon), units.last_asked(unit));
        Standing { rank, last_asked, depth: Reverse(units.depth(unit)) }
    }

    fn set_state(&mut self, (model, unit): UnitId<Model>, state: State) {
        self.models.get_mut(&model).into_iter().for_each(|it| it.as_mut().set_state(unit, state));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{
        super::units::{Asker, NEEDED},
        *,
    };

    impl AsRef<Units> for Units {
        fn as_ref(&self) -> &Units {
            self
        }
    }

    impl AsMut<Units> for Units {
        fn as_mut(&mut self) -> &mut Units {
            self
        }
    }

    const COUNT: u32 = 64;

    /// Each refines one or two that have about half as far to go to the last, which is permanent.
    fn hierarchy(sizes: &[u64]) -> Units {
        let sizes: Vec<_> = sizes.iter().map(|&size| Some(size)).chain([None]).collect();
        let coarser = |unit: u32| [0, 1].map(|step| (unit, ((unit + COUNT) / 2 + step).clamp(unit + 1, COUNT - 1)));
        Units::new(&sizes, &(0..COUNT - 1).flat_map(coarser).collect::<Vec<_>>())
    }

    fn ask(units: &mut Units, unit: u32, round: u64, urgency: u8) {
        units.ask(unit, Asker::Camera, round, urgency, Horizon([round; 3]));
        units.refined_by(unit).to_vec().into_iter().for_each(|coarser| ask(units, coarser, round, urgency + 1));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]
        #[test]
        fn the_most_needed_are_held_within_the_room_and_none_lacks_what_it_refines(
            sizes in prop::collection::vec(1u64..20, COUNT as usize - 1),
            views in prop::collection::vec((prop::collection::vec(0..COUNT, 0..12), 20u64..400), 1..12),
        ) {
            let (mut policy, mut models) = (Policy::default(), BTreeMap::from([(0, hierarchy(&sizes))]));
            for (round, (wanted, room)) in (1..).zip(views) {
                let horizon = Horizon([round; 3]);
                wanted.iter().for_each(|&unit| ask(models.get_mut(&0).unwrap(), unit, round, 0));
                let mut turns = 0;
                loop {
                    let mut turn = policy.turn(&mut models, horizon);
                    turn.shrink_to(room);
                    turn.admit(room, 30, NEEDED);
                    let (admitted, evicted) = (turn.admitted, turn.evicted);
                    let units = models.get_mut(&0).unwrap();
                    admitted.iter().for_each(|&(_, unit)| units.note_arrival(unit, round));
                    prop_assert!(units.in_state(State::Resident).all(|unit| units.rests_on(unit, &[State::Resident])));
                    let held: u64 = units.in_state(State::Resident).map(|unit| units.size(unit)).sum();
                    prop_assert!(held == units.bytes.used() && held <= room);
                    turns += 1;
                    prop_assert!(turns < 100, "it does not come to rest");
                    if admitted.is_empty() && evicted.is_empty() {
                        break;
                    }
                }
                let units = &models[&0];
                let rank = |unit| units.rank(unit, horizon);
                let most_lacked = units.in_state(State::Absent).map(rank).max().unwrap_or(0);
                let at_least_as_needed = (0..COUNT).filter(|&it| rank(it) >= most_lacked).map(|it| units.size(it));
                prop_assert!(most_lacked == 0 || at_least_as_needed.sum::<u64>() > room);
                prop_assert!(units.in_state(State::Resident).all(|unit| rank(unit) >= most_lacked));
            }
        }
    }
}
