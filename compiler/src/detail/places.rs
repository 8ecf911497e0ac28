//! Finds the vertices that lie in one place. Exporters split vertices for their attributes, and the two sides of a
//! seam may differ by rounding.

use foldhash::{HashMap, HashMapExt};
use glam::{UVec3, Vec3};

use crate::cluster::aabb;

/// The side of a cell in the grid that places are found by, as a share of the mesh's size.
const CELL: f32 = 1.0 / (1 << 19) as f32;
/// Vertices that are this near, in cells, are in one place even across a cell's wall.
const REACH: f32 = 1.0 / 16.0;

pub(super) struct Places {
    /// For each vertex, the first one in its place.
    pub firsts: Vec<u32>,
    /// How far a vertex may be from that one.
    pub tolerance: f32,
}

impl Places {
    pub fn of(positions: impl Iterator<Item = Vec3> + Clone) -> Self {
        let (min, max) = aabb(positions.clone());
        let cell = ((max - min).max_element() * CELL).max(f32::MIN_POSITIVE);
        let key = |cell: UVec3| u64::from(cell.x) << 42 | u64::from(cell.y) << 21 | u64::from(cell.z);
        let mut cells = HashMap::with_capacity(positions.size_hint().0);
        let first = |(vertex, position): (u32, Vec3)| {
            let point = (position - min) / cell + 1.5;
            let [low, high] = [point - REACH, point + REACH].map(|it| it.as_uvec3());
            let across = (low != high).then(|| {
                let near = |i: u32| low + UVec3::new(i & 1, i >> 1 & 1, i >> 2);
                (0..8).map(near).filter(|it| it.cmple(high).all()).find_map(|it| cells.get(&key(it)).copied())
            });
            across.flatten().unwrap_or_else(|| *cells.entry(key(point.as_uvec3())).or_insert(vertex))
        };
        Self { firsts: (0..).zip(positions).map(first).collect(), tolerance: 2.0 * cell }
    }
}

/// For each list of positions, those that are in a place with another list's.
pub(super) fn shared_between(parts: &[&[[f32; 3]]]) -> Vec<Vec<u32>> {
    let Places { firsts, .. } = Places::of(parts.iter().copied().flatten().map(|&it| Vec3::from(it)));
    let mut is_shared = vec![false; firsts.len()];
    let mut start = 0;
    let mut of_parts = Vec::new();
    for part in parts {
        let own = &firsts[start..start + part.len()];
        own.iter().filter(|&&first| (first as usize) < start).for_each(|&first| is_shared[first as usize] = true);
        of_parts.push(own);
        start += part.len();
    }
    let shared = |own: &[u32]| (0..).zip(own).filter(|it| is_shared[*it.1 as usize]).map(|it| it.0).collect();
    of_parts.into_iter().map(shared).collect()
}
