//! Finds the vertices that lie in one place. Exporters split vertices for their attributes, and the two sides of a
//! seam may differ by rounding.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::{HashMap, HashMapExt, fast::FixedState};
use glam::{BVec3, UVec3, Vec3};
use rayon::prelude::*;

use crate::cluster::aabb;

/// The side of a cell in the grid that places are found by, as a share of the mesh's size.
const CELL: f32 = 1.0 / (1 << 19) as f32;
/// Vertices that are this near, in cells, are in one place even across a cell's wall.
const REACH: f32 = 1.0 / 16.0;
/// For each vertex, in the table that finds those which are alone. About a tenth of them then seem not to be.
const SLOTS_FOR_EACH: usize = 16;
/// That table's cells are doubled so many times, so that few vertices are near a wall.
const COARSER: u32 = 4;
const RUN: usize = 1024;

pub(crate) struct Places {
    /// For each vertex, the first one in its place.
    pub firsts: Vec<u32>,
    /// How far a vertex may be from that one.
    pub tolerance: f32,
}

struct Grid {
    origin: Vec3,
    cell: f32,
}

impl Places {
    pub fn of(positions: &[[f32; 3]]) -> Self {
        let (min, max) = aabb(positions.iter().map(|&it| it.into()));
        let grid = Grid { origin: min, cell: ((max - min).max_element() * CELL).max(f32::MIN_POSITIVE) };
        let crowded = grid.crowded(positions);
        let mut firsts: Vec<_> = (0..positions.len() as u32).collect();
        let mut cells = HashMap::with_capacity(crowded.len());
        for vertex in crowded {
            let point = grid.point(positions[vertex as usize]);
            let near = cells_near(point, 0).find_map(|cell| cells.get(&cell).copied());
            firsts[vertex as usize] = near.unwrap_or_else(|| *cells.entry(key(point.as_uvec3())).or_insert(vertex));
        }
        Self { firsts, tolerance: 2.0 * grid.cell }
    }
}

impl Grid {
    fn point(&self, position: [f32; 3]) -> Vec3 {
        (Vec3::from(position) - self.origin) / self.cell + 1.5
    }

    /// The vertices that may be near a cell with another, in order. Most are not, and many threads can tell that at
    /// once, by a table far smaller than a map of every cell.
    fn crowded(&self, positions: &[[f32; 3]]) -> Vec<u32> {
        let slots = (SLOTS_FOR_EACH * positions.len()).next_power_of_two();
        // The low half of a word has a bit for each slot that was marked, and the high half for each marked again.
        let marks: Vec<_> = (0..slots.div_ceil(32)).map(|_| AtomicU64::new(0)).collect();
        let mark = |slot: usize| (&marks[slot / 32], 1u64 << (slot % 32));
        // A run's slots are found before they are visited, so that the waits for memory overlap.
        let runs = positions.par_chunks(RUN).enumerate().map(|(run, positions)| {
            let mut near = Vec::with_capacity(2 * RUN);
            for (vertex, &position) in ((run * RUN) as u32..).zip(positions) {
                let slot = |cell: u64| FixedState::default().hash_one(cell) as usize & (slots - 1);
                near.extend(cells_near(self.point(position), COARSER).map(|cell| (vertex, slot(cell))));
            }
            near
        });
        runs.clone().flatten_iter().for_each(|(_, slot)| {
            let (word, bit) = mark(slot);
            if word.fetch_or(bit, Relaxed) & bit != 0 {
                word.fetch_or(bit << 32, Relaxed);
            }
        });
        let is_marked_again = |(word, bit): (&AtomicU64, u64)| word.load(Relaxed) & bit << 32 != 0;
        let crowded = runs.flatten_iter().filter(|it| is_marked_again(mark(it.1)));
        let mut crowded: Vec<_> = crowded.map(|it| it.0).collect();
        crowded.dedup();
        crowded
    }
}

fn key(cell: UVec3) -> u64 {
    u64::from(cell.x) << 42 | u64::from(cell.y) << 21 | u64::from(cell.z)
}

/// The cells within reach of a point on the grid, which include its own. Their side is doubled `coarser` times.
fn cells_near(point: Vec3, coarser: u32) -> impl Iterator<Item = u64> {
    let (low, high) = ((point - REACH).as_uvec3() >> coarser, (point + REACH).as_uvec3() >> coarser);
    steps_across(high.cmpgt(low)).map(move |step| key(low + step))
}

/// From a box's lowest cell to each cell that it is in, if it crosses one wall along these axes.
pub(super) fn steps_across(axes: BVec3) -> impl Iterator<Item = UVec3> {
    let crossed = axes.bitmask();
    let steps = (0..=crossed).filter(move |step| step & !crossed == 0);
    steps.map(|step| UVec3::new(step & 1, step >> 1 & 1, step >> 2))
}

/// For each list of positions, those that are in a place with another list's.
pub(super) fn shared_between(parts: &[&[[f32; 3]]]) -> Vec<Vec<u32>> {
    let Places { firsts, .. } = Places::of(&parts.concat());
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
