//! A primitive's vertices in blocks of consecutive ones, so that the bounds and the reach of an edit are found without
//! a visit to the others.

use std::ops::Range;

use dapple_compiler::Primitive;
use dapple_shaders::limits::BLOCK_VERTICES;
use glam::Vec3A;

use super::{host_vertex_count, source_of};
use crate::{Bounds, util::Adjacency};

const BLOCK: usize = BLOCK_VERTICES as usize;
/// Blocks under one coarse box.
const FANOUT: usize = 64;

/// Vertices that were split for their tangents count as those that they came from.
pub(crate) struct VertexBlocks {
    vertex_count: usize,
    boxes: Vec<Bounds>,
    coarse_boxes: Vec<Bounds>,
    /// For each block, those that share a triangle with it, and itself.
    neighbours: Adjacency<u32>,
    /// For each block, the clusters that have one of its vertices.
    clusters: Adjacency<u32>,
}

impl VertexBlocks {
    pub fn new(primitive: &Primitive) -> Self {
        let vertex_count = host_vertex_count(primitive);
        let count = vertex_count.div_ceil(BLOCK);
        let block_of = |vertex: u32| source_of(primitive, vertex) / BLOCK_VERTICES;

        let mut neighbours: Vec<_> = (0..count as u32).map(|block| (block, block)).collect();
        // Most triangles join the same blocks as one of the two before them.
        let mut recent = [[0; 3]; 2];
        for blocks @ [a, b, c] in primitive.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(block_of)) {
            if !recent.contains(&blocks) {
                recent = [recent[1], blocks];
                neighbours.extend([(a, b), (b, c), (c, a), (b, a), (c, b), (a, c)].iter().filter(|it| it.0 != it.1));
            }
        }
        neighbours.sort_unstable();
        neighbours.dedup();

        let mut clusters = Vec::new();
        let mut last_clusters = vec![None; count];
        for (index, cluster) in (0..).zip(&primitive.clusters) {
            let vertices = &primitive.cluster_vertices[cluster.first_vertex as usize..];
            for block in vertices[..cluster.vertex_count as usize].iter().copied().map(block_of) {
                if last_clusters[block as usize].replace(index) != Some(index) {
                    clusters.push((block, index));
                }
            }
        }

        let boxes: Vec<_> = primitive.positions[..vertex_count].chunks(BLOCK).map(around).collect();
        Self {
            vertex_count,
            coarse_boxes: boxes.chunks(FANOUT).map(|boxes| union(boxes.iter().copied())).collect(),
            boxes,
            neighbours: Adjacency::new(count, neighbours.iter().copied()),
            clusters: Adjacency::new(count, clusters.iter().copied()),
        }
    }

    pub fn bounds(&self) -> Bounds {
        union(self.coarse_boxes.iter().copied())
    }

    /// Takes the new positions of some vertices, whose ranges are in order.
    pub fn refit(&mut self, positions: &[[f32; 3]], moved: &[Range<u32>]) {
        let positions = &positions[..self.vertex_count];
        let blocks = self.blocks_of(moved);
        for &block in &blocks {
            self.boxes[block as usize] = around(chunk(positions, BLOCK, block as usize));
        }
        for under_one in blocks.chunk_by(|a, b| *a as usize / FANOUT == *b as usize / FANOUT) {
            let coarse = under_one[0] as usize / FANOUT;
            self.coarse_boxes[coarse] = union(chunk(&self.boxes, FANOUT, coarse).iter().copied());
        }
    }

    /// A box around every triangle that has one of these vertices, of which there is at least one.
    pub fn triangle_bounds(&self, vertices: &[Range<u32>]) -> Bounds {
        match self.neighbours_of(vertices) {
            Some(blocks) => union(blocks.into_iter().map(|block| self.boxes[block as usize])),
            None => self.bounds(),
        }
    }

    /// The blocks of every triangle that has one of these vertices. `None` stands for all.
    pub fn neighbours_of(&self, vertices: &[Range<u32>]) -> Option<Vec<u32>> {
        self.gather(&self.neighbours, vertices)
    }

    /// The clusters that have one of these vertices. `None` stands for all.
    pub fn clusters_of(&self, vertices: &[Range<u32>]) -> Option<Vec<u32>> {
        self.gather(&self.clusters, vertices)
    }

    /// `None` for more than half of the blocks, where a list would cost more than it saves.
    fn gather(&self, lists: &Adjacency<u32>, vertices: &[Range<u32>]) -> Option<Vec<u32>> {
        let blocks = Some(self.blocks_of(vertices)).filter(|blocks| blocks.len() <= self.boxes.len() / 2)?;
        let mut items: Vec<_> = blocks.into_iter().flat_map(|block| lists.of(block)).copied().collect();
        items.sort_unstable();
        items.dedup();
        Some(items)
    }

    fn blocks_of(&self, vertices: &[Range<u32>]) -> Vec<u32> {
        let own = vertices.iter().map(|range| range.start..range.end.min(self.vertex_count as u32));
        let blocks = |range: Range<u32>| range.start / BLOCK_VERTICES..range.end.div_ceil(BLOCK_VERTICES);
        let mut blocks: Vec<_> = own.filter(|range| !range.is_empty()).flat_map(blocks).collect();
        blocks.dedup();
        blocks
    }
}

fn chunk<T>(items: &[T], size: usize, index: usize) -> &[T] {
    &items[index * size..items.len().min((index + 1) * size)]
}

pub(super) fn around(positions: &[[f32; 3]]) -> Bounds {
    let (min, max) = (positions.iter().copied().map(Vec3A::from))
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)));
    Bounds { min: min.into(), max: max.into() }
}

fn union(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    boxes.fold(around(&[]), Bounds::union)
}

#[cfg(test)]
mod tests {
    use dapple_compiler::MeshData;
    use glam::Vec3;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(32))]

        #[test]
        fn an_edit_reaches_every_triangle_and_cluster_of_its_vertices(first in 0..900u32, length in 1..200u32) {
            let mut ball = MeshData::sphere(1.0, 48).into_unbounded_primitive().unwrap();
            let mut blocks = VertexBlocks::new(&ball);
            let moved = [Range { start: first, end: first + length }];
            moved[0].clone().for_each(|vertex| ball.positions[vertex as usize][0] += 3.0);
            blocks.refit(&ball.positions, &moved);
            prop_assert_eq!(blocks.bounds(), around(&ball.positions));

            let reach = blocks.triangle_bounds(&moved);
            let is_touched = |vertices: &[u32]| vertices.iter().any(|vertex| moved[0].contains(vertex));
            for &vertex in ball.indices.chunks(3).filter(|triangle| is_touched(triangle)).flatten() {
                let position = Vec3::from(ball.positions[vertex as usize]);
                prop_assert_eq!(position.clamp(reach.min, reach.max), position);
            }
            let listed = blocks.clusters_of(&moved).unwrap();
            for (index, cluster) in (0..).zip(&ball.clusters) {
                let own = &ball.cluster_vertices[cluster.first_vertex as usize..][..cluster.vertex_count as usize];
                prop_assert!(!is_touched(own) || listed.contains(&index));
            }
            prop_assert!(listed.len() < ball.clusters.len());
        }
    }
}
