//! Clusters in linear time, for geometry that changes while a game runs: triangles are sorted along a Morton curve, and
//! the curve is cut into runs. They are a little looser than a [`Clusteriser`](super::Clusteriser)'s.

use glam::{Vec3, Vec3A};

use super::{MAX_TRIANGLES, MAX_VERTICES, aabb};
use crate::{Cluster, Primitive};

/// Of each axis in a Morton code, and of each digit in the radix sort.
const BITS: u32 = 10;
const CELLS: usize = 1 << BITS;
/// The last triangles of a full cluster that it may leave to the next, so as to end where the curve jumps.
const SLACK: usize = MAX_TRIANGLES / 8;

#[derive(Clone, Copy, Default)]
struct Item {
    code: u32,
    triangle: u32,
}

/// Fills the cluster lists of a primitive whose positions and indices are valid. The clusters' bounds are left at zero.
pub(crate) fn cluster_without_bounds(primitive: &mut Primitive) {
    let triangles = primitive.indices.as_chunks::<3>().0;
    let items = radix_sorted(items(&primitive.positions, triangles));
    let mut clusters = Vec::with_capacity(items.len() / (MAX_TRIANGLES - SLACK) + 1);
    let mut vertices = Vec::<u32>::with_capacity(items.len());
    let mut corners = Vec::with_capacity(items.len());
    // Where each vertex last went in `vertices`. That is stale unless it is in the open cluster, and still there.
    let mut places = vec![0u32; primitive.positions.len()];
    let mut vertex_ends = [0; MAX_TRIANGLES];

    while corners.len() < items.len() {
        let (first_vertex, first_triangle) = (vertices.len(), corners.len());
        let left = &items[first_triangle..];
        for (item, vertex_end) in left.iter().zip(&mut vertex_ends) {
            let [a, b, c] = triangles[item.triangle as usize].map(|vertex| {
                let place = &mut places[vertex as usize];
                if (*place as usize) < first_vertex || vertices.get(*place as usize) != Some(&vertex) {
                    *place = vertices.len() as u32;
                    vertices.push(vertex);
                }
                (*place as usize - first_vertex) as u8
            });
            if vertices.len() - first_vertex > MAX_VERTICES {
                break;
            }
            corners.push([a, b, c, 0]);
            *vertex_end = vertices.len();
        }
        let triangle_count = best_cut(left, corners.len() - first_triangle);
        corners.truncate(first_triangle + triangle_count);
        vertices.truncate(vertex_ends[triangle_count - 1]);
        clusters.push(Cluster {
            first_vertex: first_vertex as u32,
            first_triangle: first_triangle as u32,
            vertex_count: (vertices.len() - first_vertex) as u32,
            triangle_count: triangle_count as u32,
            ..Cluster::default()
        });
    }
    primitive.clusters = clusters;
    primitive.cluster_vertices = vertices;
    primitive.cluster_triangles = corners;
}

/// How many of the first `most` items to take. The higher the bit in which two codes differ, the longer the jump.
fn best_cut(items: &[Item], most: usize) -> usize {
    if most == items.len() {
        return most;
    }
    let jump = |&cut: &usize| (items[cut - 1].code ^ items[cut].code).checked_ilog2();
    (most.saturating_sub(SLACK).max(1)..=most).max_by_key(jump).unwrap_or(most)
}

fn items(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<Item> {
    let (min, max) = aabb(positions.iter().map(|&position| Vec3::from(position)));
    // Cells are cubes, so that the height of a terrain does not count for as much as its length.
    let scale = (CELLS - 1) as f32 / (max - min).max_element().max(1e-30) / 3.0;
    let three_min = 3.0 * Vec3A::from(min);
    let spread: [u32; CELLS] =
        std::array::from_fn(|cell| (0..BITS).map(|bit| (cell as u32 >> bit & 1) << (3 * bit)).sum());
    let item = |(triangle, corners): (u32, &[u32; 3])| {
        let [a, b, c] = corners.map(|vertex| Vec3A::from(positions[vertex as usize]));
        let cell = ((a + b + c - three_min) * scale).to_array();
        let [x, y, z] = cell.map(|cell| spread[(cell as u32 as usize).min(CELLS - 1)]);
        Item { code: x | y << 1 | z << 2, triangle }
    };
    (0..).zip(triangles).map(item).collect()
}

/// Stable, so triangles of one cell keep their order.
fn radix_sorted(mut items: Vec<Item>) -> Vec<Item> {
    let digit = |item: &Item, place: usize| (item.code >> (BITS * place as u32)) as usize % CELLS;
    let mut counts = [[0u32; CELLS]; 3];
    for item in &items {
        counts.iter_mut().enumerate().for_each(|(place, counts)| counts[digit(item, place)] += 1);
    }
    let mut sorted = vec![Item::default(); items.len()];
    for (place, starts) in counts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for item in &items {
            let next = &mut starts[digit(item, place)];
            sorted[*next as usize] = *item;
            *next += 1;
        }
        std::mem::swap(&mut items, &mut sorted);
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MeshData;

    #[test]
    fn every_triangle_is_in_one_compact_cluster() {
        let ball = MeshData::sphere(1.0, 96);
        for mesh in [ball.clone(), ball.with_flat_normals()] {
            let primitive = mesh.into_unbounded_primitive().unwrap();
            let mut found = Vec::new();
            let mut widths = 0.0;
            for cluster in &primitive.clusters {
                assert!(cluster.vertex_count as usize <= MAX_VERTICES);
                assert!(cluster.triangle_count as usize <= MAX_TRIANGLES);
                let own = &primitive.cluster_vertices[cluster.first_vertex as usize..][..cluster.vertex_count as usize];
                let corners = &primitive.cluster_triangles[cluster.first_triangle as usize..];
                let triangle = |&[a, b, c, _]: &[u8; 4]| [a, b, c].map(|corner| own[usize::from(corner)]);
                found.extend(corners[..cluster.triangle_count as usize].iter().map(triangle));
                let (min, max) = aabb(own.iter().map(|&vertex| primitive.positions[vertex as usize].into()));
                widths += min.distance(max);
            }
            let mut expected = primitive.indices.as_chunks::<3>().0.to_vec();
            found.sort_unstable();
            expected.sort_unstable();
            assert_eq!(found, expected);
            // In the order of its indices, a cluster would go most of the way round the ball.
            assert!(widths / (primitive.clusters.len() as f32) < 1.0);
        }
    }
}
