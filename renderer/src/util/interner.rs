//! Gives equal keys one stable slot, for as long as anything uses it.

use std::{collections::BTreeSet, hash::Hash};

use foldhash::HashMap;

/// Freed slots are used again lowest first, and those at the end are dropped, so the slots stay dense.
pub(crate) struct Interner<K> {
    slots: Vec<Option<Slot<K>>>,
    indices: HashMap<K, u32>,
    free: BTreeSet<u32>,
}

struct Slot<K> {
    key: K,
    users: u32,
}

impl<K> Default for Interner<K> {
    fn default() -> Self {
        Self { slots: Vec::new(), indices: HashMap::default(), free: BTreeSet::new() }
    }
}

impl<K: Copy + Eq + Hash> Interner<K> {
    /// Adds a user of `key`, and returns its slot.
    pub fn acquire(&mut self, key: K) -> u32 {
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.free.pop_first().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() as u32 - 1
            })
        });
        self.slots[index as usize].get_or_insert(Slot { key, users: 0 }).users += 1;
        index
    }

    /// Takes a user from `key`. If that was its last, returns the slot that is now free.
    pub fn release(&mut self, key: &K) -> Option<u32> {
        let index = self.index_of(key)?;
        let slot = self.slots[index as usize].as_mut()?;
        slot.users -= 1;
        if slot.users > 0 {
            return None;
        }
        self.slots[index as usize] = None;
        self.indices.remove(key);
        self.free.insert(index);
        while self.slots.pop_if(|last| last.is_none()).is_some() {
            self.free.pop_last();
        }
        Some(index)
    }

    pub fn index_of(&self, key: &K) -> Option<u32> {
        self.indices.get(key).copied()
    }

    pub fn contains(&self, key: &K) -> bool {
        self.indices.contains_key(key)
    }

    pub fn get(&self, index: u32) -> Option<K> {
        Some(self.slots.get(index as usize)?.as_ref()?.key)
    }

    /// How many keys have users.
    pub fn count(&self) -> usize {
        self.indices.len()
    }

    /// The key in each slot up to the last that has one.
    pub fn slots(&self) -> impl Iterator<Item = Option<K>> {
        self.slots.iter().map(|slot| slot.as_ref().map(|slot| slot.key))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn a_key_keeps_the_lowest_slot_that_was_free(steps in prop::collection::vec((any::<bool>(), 0..8u8), 1..200)) {
            let mut interner = Interner::default();
            let mut slots_of_users = Vec::<(u8, u32)>::new();
            for (acquires, key) in steps {
                let held = slots_of_users.iter().position(|user| user.0 == key);
                if acquires {
                    let lowest_free = (0..).find(|&slot| slots_of_users.iter().all(|user| user.1 != slot)).unwrap();
                    let expected = held.map_or(lowest_free, |user| slots_of_users[user].1);
                    prop_assert_eq!(interner.acquire(key), expected);
                    slots_of_users.push((key, expected));
                } else {
                    let slot = held.map(|user| slots_of_users.remove(user).1);
                    let was_last = slots_of_users.iter().all(|user| user.0 != key);
                    prop_assert_eq!(interner.release(&key), slot.filter(|_| was_last));
                }
                let end = slots_of_users.iter().map(|user| user.1 + 1).max().unwrap_or(0);
                let keys = (0..end).map(|slot| slots_of_users.iter().find(|user| user.1 == slot).map(|user| user.0));
                prop_assert!(interner.slots().eq(keys));
            }
        }
    }
}
