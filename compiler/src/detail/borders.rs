//! Finds where separately placed meshes join, as tiles of terrain do: an open edge of one runs back along another's.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use glam::{Affine3A, DAffine3, DVec3};
use rayon::prelude::*;

use super::{
    is_simplified,
    places::{Places, steps_across},
};
use crate::{Contents, Primitive, Topology};

/// Two edges are one if their ends are this near, as a share of their length. It allows for quantised exports.
const REACH: f64 = 1.0 / 64.0;
/// A primitive with more vertices than this on its borders, and fewer inside, is loose pieces such as leaves.
const LOOSE_VERTICES: usize = 4096;
/// Copies mostly join as those around the first do, so only about this many of their edges are tried.
const COPIED_EDGES: usize = 1 << 17;
/// A large primitive may have more tried, since that costs little beside simplifying it.
const TRIANGLES_PER_EDGE: usize = 16;
/// Of those in an edge's cell. It keeps a heap of copies in one place from taking quadratic time.
const MOST_COMPARED: usize = 32;

/// One of a mesh's places in the rest pose.
#[derive(Clone, Copy)]
struct MeshCopy {
    /// The node, and which of its copies.
    owner: (usize, usize),
    model_from_mesh: DAffine3,
}

struct Placed {
    primitive: usize,
    copy: MeshCopy,
}

#[derive(Clone, Copy)]
struct OpenEdge {
    placed: u32,
    vertices: [u32; 2],
}

/// For each primitive, the vertices at which it joins another mesh, or another copy of its own.
pub(super) fn between_meshes(contents: &Contents) -> Vec<Vec<u32>> {
    let mut joined = vec![Vec::new(); contents.primitives.len()];
    let drawn = contents.nodes.iter().filter(|node| node.mesh.is_some());
    if drawn.map(|node| node.copies.len().max(1)).sum::<usize>() < 2 || !contents.primitives.iter().any(is_simplified) {
        return joined;
    }
    let (placed, edges) = place(contents, &contents.primitives.par_iter().map(open_edges).collect::<Vec<_>>());
    let placed_of = |edge: OpenEdge| &placed[edge.placed as usize];
    let ends = |edge: OpenEdge| {
        let Placed { primitive, copy } = placed_of(edge);
        let position = |vertex: u32| contents.primitives[*primitive].positions[vertex as usize].map(f64::from).into();
        edge.vertices.map(|vertex| copy.model_from_mesh.transform_point3(position(vertex)))
    };
    let filed = edges.par_iter().enumerate();
    let filed = filed.flat_map_iter(|(number, &edge)| cells(ends(edge), REACH).map(move |cell| (cell, number)));
    let mut filed: Vec<_> = filed.collect();
    filed.par_sort_unstable();

    let joins_another = |edge: &&OpenEdge| {
        let [from, to] = ends(**edge);
        let in_cell = |cell| filed[filed.partition_point(|it| it.0 < cell)..].iter().take_while(move |it| it.0 == cell);
        let near = cells([from, to], 0.0).flat_map(in_cell).take(MOST_COMPARED).map(|it| edges[it.1]);
        let mut others = near.filter(|&other| placed_of(other).copy.owner != placed_of(**edge).copy.owner).map(ends);
        others.any(|[start, end]| start.distance(to).max(end.distance(from)) < REACH * from.distance(to))
    };
    for &edge in edges.par_iter().filter(joins_another).collect::<Vec<_>>() {
        joined[placed_of(edge).primitive].extend(edge.vertices);
    }
    joined
}

/// The edges that no triangle has in reverse, between the first vertices in their places.
fn open_edges(primitive: &Primitive) -> Vec<[u32; 2]> {
    if primitive.topology != Topology::Triangles {
        return Vec::new();
    }
    let Places { firsts, .. } = Places::of(&primitive.positions);
    let triangles = primitive.indices.as_chunks::<3>().0.iter().map(|it| it.map(|vertex| firsts[vertex as usize]));
    let edges = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    // Edges leave an inner vertex for the same neighbours that they come from, so their hashes cancel.
    let mut balances = vec![0u32; firsts.len()];
    let hash = |vertex: u32| FixedState::default().hash_one(vertex) as u32;
    for [from, to] in edges.clone() {
        balances[from as usize] = balances[from as usize].wrapping_add(hash(to));
        balances[to as usize] = balances[to as usize].wrapping_sub(hash(from));
    }
    let places = (0..).zip(&firsts).filter(|&(vertex, &first)| vertex == first).count();
    if balances.iter().filter(|&&it| it != 0).count() > LOOSE_VERTICES.max(places / 2) {
        return Vec::new();
    }
    let mut outer: Vec<_> = edges.filter(|edge| edge.iter().all(|&vertex| balances[vertex as usize] != 0)).collect();
    outer.sort_unstable();
    outer.dedup();
    outer.iter().copied().filter(|&[from, to]| outer.binary_search(&[to, from]).is_err()).collect()
}

fn place(contents: &Contents, open: &[Vec<[u32; 2]>]) -> (Vec<Placed>, Vec<OpenEdge>) {
    let share = COPIED_EDGES / open.iter().filter(|edges| !edges.is_empty()).count().max(1);
    let allowance = |(primitive, edges): (&Primitive, &Vec<_>)| match edges.len() {
        0 => 0,
        count => share.max(primitive.triangle_count() / TRIANGLES_PER_EDGE).div_ceil(count),
    };
    let mut copies_left: Vec<_> = contents.primitives.iter().zip(open).map(allowance).collect();
    let (mut placed, mut edges) = (Vec::new(), Vec::new());
    for (mesh, copies) in contents.meshes.iter().zip(copies_of_meshes(contents)) {
        for primitive in mesh.parts.iter().map(|part| part.primitive as usize) {
            for &copy in copies.iter().take(copies_left[primitive]) {
                copies_left[primitive] -= 1;
                let is_mirrored = copy.model_from_mesh.matrix3.determinant() < 0.0;
                edges.extend(open[primitive].iter().map(|&[from, to]| OpenEdge {
                    placed: placed.len() as u32,
                    vertices: if is_mirrored { [to, from] } else { [from, to] },
                }));
                placed.push(Placed { primitive, copy });
            }
        }
    }
    (placed, edges)
}

/// Each mesh's are in order of distance from its first, so that any first few are neighbours.
fn copies_of_meshes(contents: &Contents) -> Vec<Vec<MeshCopy>> {
    let mut of_meshes = vec![Vec::new(); contents.meshes.len()];
    let mut model_from_nodes = Vec::<DAffine3>::with_capacity(contents.nodes.len());
    for (number, node) in contents.nodes.iter().enumerate() {
        let own = node.precise_transform().parent_from_node();
        let model_from_node = node.parent.map_or(own, |parent| model_from_nodes[parent as usize] * own);
        model_from_nodes.push(model_from_node);
        let Some(mesh) = node.mesh else { continue };
        let copies = if node.copies.is_empty() { &[Affine3A::IDENTITY] } else { &node.copies[..] };
        of_meshes[mesh as usize].extend(copies.iter().enumerate().map(|(copy, node_from_mesh)| MeshCopy {
            owner: (number, copy),
            model_from_mesh: model_from_node * node_from_mesh.as_daffine3(),
        }));
    }
    of_meshes.par_iter_mut().filter(|copies| copies.len() > 1).for_each(|copies| {
        let first = copies[0].model_from_mesh.translation;
        copies.sort_by_cached_key(|copy| copy.model_from_mesh.translation.distance_squared(first).to_bits());
    });
    of_meshes
}

/// The cells of every edge whose ends are within `reach` of this one's. An edge is in that of its middle, on a grid as
/// fine as it is short, so that a cell has few edges whatever the scene's size.
fn cells([from, to]: [DVec3; 2], reach: f64) -> impl Iterator<Item = u64> {
    let (middle, length) = (from.midpoint(to), from.distance(to));
    let [least, most] = [-4.0, 4.0].map(|way| (length * (1.0 + way * reach)).to_bits() >> 52);
    (least..=most.min(least + 1)).flat_map(move |exponent| {
        let side = f64::from_bits(exponent << 52) / 2.0;
        let [low, high] = [-1.0, 1.0].map(|way| ((middle + way * reach * length) / side).floor().as_i64vec3());
        steps_across(high.cmpgt(low))
            .map(move |step| FixedState::default().hash_one((exponent, low + step.as_i64vec3())))
    })
}
