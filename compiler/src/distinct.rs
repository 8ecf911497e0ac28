//! Stores equal things once.

use std::hash::Hash;

use foldhash::HashMap;

/// Numbers keys in the order of their first appearance.
pub fn number<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut numbers = HashMap::default();
    keys.map(|key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}

/// Keeps the first item of each number that [`number`] gave, so that the numbers index what is left.
pub fn keep_firsts<T>(items: &mut Vec<T>, numbers: &[u32]) {
    let mut numbers = numbers.iter();
    let mut kept = 0;
    items.retain(|_| {
        let first = numbers.next() == Some(&kept);
        kept += u32::from(first);
        first
    });
}
