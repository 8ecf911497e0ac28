//! Cuts a large mesh into compact chunks, each of which one thread can work on within its cache. They follow from the
//! mesh alone, and not from the number of threads.

use rayon::prelude::*;

use super::{
    MAX_TRIANGLES, Packed,
    spatial::{self, Item},
};
use crate::renumbering::{Renumbering, gather};

/// A mesh of up to this many triangles is clustered whole.
const WHOLE_TRIANGLES: usize = 1 << 17;
const CHUNK_TRIANGLES: usize = 1 << 15;

/// Calls `cluster` with each chunk as a mesh of its own, and joins the results.
pub(super) fn cluster_each(
    positions: &[[f32; 3]],
    triangles: &[[u32; 3]],
    cluster: impl Fn(&[[f32; 3]], &[[u32; 3]]) -> Packed + Sync,
) -> Packed {
    if triangles.len() <= WHOLE_TRIANGLES {
        return cluster(positions, triangles);
    }
    let mut items = spatial::items(positions, triangles);
    let chunks = split(&mut items);
    let cluster_chunk = |chunk: &mut [Item]| {
        chunk.sort_unstable_by_key(|item| item.triangle);
        let mut own: Vec<_> = chunk.iter().map(|item| triangles[item.triangle as usize]).collect();
        let mut vertices = Renumbering::for_at_most(3 * own.len());
        own.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = vertices.number(*vertex));
        let mut packed = cluster(&gather(&vertices.originals, positions), &own);
        packed.vertices.iter_mut().for_each(|vertex| *vertex = vertices.originals[*vertex as usize]);
        packed
    };
    Packed::joined(chunks.into_par_iter().map(cluster_chunk).collect())
}

/// Every cut leaves a whole number of full clusters on one side.
fn split(items: &mut [Item]) -> Vec<&mut [Item]> {
    if items.len() <= CHUNK_TRIANGLES {
        return vec![items];
    }
    let (low, high) = spatial::cut(items, items.len() / 2 / MAX_TRIANGLES * MAX_TRIANGLES);
    let (mut chunks, later) = rayon::join(|| split(low), || split(high));
    chunks.extend(later);
    chunks
}
