//! Clusters from a k-d tree whose every cut leaves a whole number of full clusters on one side.

use glam::Vec3;

use super::{Group, MAX_TRIANGLES, MAX_VERTICES, aabb};

/// A connected piece of at most this many triangles, such as a leaf, is placed as one: cutting it would repeat its
/// vertices and gain little.
const SMALL_ISLAND: u32 = 16;

pub(super) struct Item {
    center: Vec3,
    island: u32,
    pub triangle: u32,
}

pub(crate) fn group(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<Group> {
    let mut items = items(positions, triangles);
    let mut groups = Vec::new();
    let mut last_seen = vec![0u32; positions.len()];
    let mut visit = 0;
    let mut pending = vec![items.as_mut_slice()];
    while let Some(part) = pending.pop() {
        visit += 1;
        let mut vertex_count = 0;
        for item in &*part {
            for vertex in triangles[item.triangle as usize] {
                vertex_count += usize::from(std::mem::replace(&mut last_seen[vertex as usize], visit) != visit);
            }
        }
        let capacity = MAX_TRIANGLES.min(MAX_VERTICES * part.len() / vertex_count);
        if part.len() <= capacity {
            part.sort_unstable_by_key(|item| item.triangle);
            groups.push(part.iter().map(|item| triangles[item.triangle as usize]).collect());
            continue;
        }
        let (low, high) = cut(part, part.len().div_ceil(capacity) / 2 * capacity);
        pending.extend([high, low]);
    }
    groups
}

/// Parts the lowest `count` items along their longest side from the rest.
pub(super) fn cut(items: &mut [Item], count: usize) -> (&mut [Item], &mut [Item]) {
    let (min, max) = aabb(items.iter().map(|item| item.center));
    let axis = (max - min).max_position();
    items.select_nth_unstable_by(count, |a, b| {
        a.center[axis].total_cmp(&b.center[axis]).then((a.island, a.triangle).cmp(&(b.island, b.triangle)))
    });
    items.split_at_mut(count)
}

pub(super) fn items(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<Item> {
    let islands = islands(positions.len(), triangles);
    let mut items = Vec::with_capacity(triangles.len());
    let mut totals = vec![(Vec3::ZERO, 0u32); positions.len()];
    for (triangle, corners) in (0..).zip(triangles) {
        let (min, max) = aabb(corners.iter().map(|&vertex| positions[vertex as usize].into()));
        let item = Item { center: (min + max) / 2.0, island: islands[corners[0] as usize], triangle };
        let (sum, count) = &mut totals[item.island as usize];
        *sum += item.center;
        *count += 1;
        items.push(item);
    }
    for item in &mut items {
        let (sum, count) = totals[item.island as usize];
        if count <= SMALL_ISLAND {
            item.center = sum / count as f32;
        }
    }
    items
}

/// For each vertex, the lowest one that triangles connect it to (union-find with path halving).
pub(crate) fn islands(vertex_count: usize, triangles: &[[u32; 3]]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents: Vec<u32> = (0..vertex_count as u32).collect();
    for &[a, b, c] in triangles {
        let roots = [root(&mut parents, a), root(&mut parents, b), root(&mut parents, c)];
        let lowest = roots[0].min(roots[1]).min(roots[2]);
        roots.iter().for_each(|&root| parents[root as usize] = lowest);
    }
    (0..vertex_count as u32).map(|vertex| root(&mut parents, vertex)).collect()
}
