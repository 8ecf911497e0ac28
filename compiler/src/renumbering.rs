//! Makes a small mesh of part of a large one, in no time that follows the large one.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

const VACANT: u32 = u32::MAX;

/// Numbers vertices in the order of their first appearance. Every corner of every level comes here, so it is a bare
/// table with linear probing.
pub struct Renumbering {
    /// For each new number, the old one.
    pub originals: Vec<u32>,
    /// New numbers, by the hashes of the old. It is never more than half full.
    table: Vec<u32>,
    hasher: RandomState,
}

impl Renumbering {
    pub fn for_at_most(count: usize) -> Self {
        let table = vec![VACANT; (2 * count).next_power_of_two()];
        Self { originals: Vec::with_capacity(count), table, hasher: RandomState::default() }
    }

    #[inline]
    pub fn number(&mut self, original: u32) -> u32 {
        let mut slot = self.hasher.hash_one(original) as usize;
        loop {
            slot = slot.wrapping_add(1) & (self.table.len() - 1);
            match self.table[slot] {
                VACANT => break,
                number if self.originals[number as usize] == original => return number,
                _ => (),
            }
        }
        self.table[slot] = self.originals.len() as u32;
        self.originals.push(original);
        self.table[slot]
    }
}

/// Some of a list's items. In a loop of its own, the waits for memory overlap.
pub fn gather<T: Copy>(indices: &[u32], list: &[T]) -> Vec<T> {
    indices.iter().map(|&index| list[index as usize]).collect()
}
