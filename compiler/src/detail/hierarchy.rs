//! The loop over levels, and the order in which the clusters are stored.

use std::cmp::Reverse;

use dapple_shaders::limits::DETAIL_CLUSTERS;
use glam::Vec3;
use rayon::prelude::*;

use super::{
    collapse::Seams,
    mesh::{GrownVertex, WorkingMesh},
    partition::{self, Outlines},
    patch::{Patch, Triangles, Vertex},
};
use crate::cluster::{Packed, spatial};
use crate::limits::COORDINATE;
use crate::renumbering::gather;
use crate::sphere::Sphere;
use crate::{Cluster, Detail, DetailGroup, step_of};

/// A group, or a level, that keeps more of its triangles than this is stuck.
const MOST_KEPT: f32 = 0.85;
/// An error is at least an edge's length over this. Triangles that span more pixels cost no more than fewer would, and
/// whatever moves their vertices can tell from the error how far apart those are.
const EDGE_OVER_ERROR: f32 = dapple_shaders::limits::EDGE_OVER_ERROR as f32;
/// Each error exceeds those before it by this, so that no rounding puts them out of order.
const ERROR_GROWTH: f32 = 1.01;
/// A primitive lets go of the others that it meets only at an error of this share of its radius.
const PARTING_ERROR: f32 = 0.25;
/// Normals that differ more than this have no useful mean.
const MOST_VARIANCE: f32 = 0.25;
/// Enough for one thread to pack at a time.
const PACKED_TOGETHER: usize = 256;

pub(super) struct Hierarchy<'a> {
    mesh: WorkingMesh<'a>,
    /// The primitive's own clusters first.
    nodes: Vec<Node>,
    groups: Vec<DetailGroup>,
    outlines: Outlines,
}

pub(super) struct Node {
    pub triangles: Triangles,
    /// Sorted, each once. Empty once it has been replaced.
    pub places: Vec<u32>,
    /// Its group's, or around it if it is the primitive's own.
    sphere: Sphere,
    made_from: Option<u32>,
    replaced_in: Option<u32>,
}

/// A group, halved. Its new vertices are numbered as if they were its level's first.
struct Replacement {
    grown: Vec<GrownVertex>,
    nodes: Vec<Node>,
    group: DetailGroup,
}

impl<'a> Hierarchy<'a> {
    pub fn new(mesh: WorkingMesh<'a>) -> Self {
        let primitive = mesh.primitive;
        let node = |cluster: &Cluster| {
            let vertices =
                &primitive.cluster_vertices[cluster.first_vertex as usize..][..cluster.vertex_count as usize];
            let slots =
                &primitive.cluster_triangles[cluster.first_triangle as usize..][..cluster.triangle_count as usize];
            let center = Vec3::from(cluster.center);
            let radius = gather(vertices, &mesh.positions).iter().map(|it| it.distance(center)).fold(0.0, f32::max);
            let vertex = |slot: u8| vertices[usize::from(slot)];
            Node {
                triangles: slots.iter().map(|&[a, b, c, _]| [vertex(a), vertex(b), vertex(c)]).collect(),
                places: sorted_set(gather(vertices, &mesh.places)),
                sphere: Sphere { center, radius },
                made_from: None,
                replaced_in: None,
            }
        };
        let nodes = primitive.clusters.par_iter().map(node).collect();
        Self { nodes, mesh, groups: Vec::new(), outlines: Outlines::default() }
    }

    /// Returns the primitive's own clusters in a new order, and the rest. `None` if nothing could be simplified.
    pub fn build(mut self) -> Option<(Vec<Cluster>, Detail)> {
        let mut pending: Vec<_> = (0..self.nodes.len() as u32).collect();
        let mut is_parted = self.mesh.seams.is_empty();
        let mut keeps_seams = true;
        loop {
            let before = self.triangle_count(&pending);
            pending = self.add_level(&pending, keeps_seams);
            if self.triangle_count(&pending) as f32 > MOST_KEPT * before as f32 {
                if std::mem::replace(&mut is_parted, true) {
                    break;
                }
                keeps_seams = false;
            }
        }
        (!self.groups.is_empty()).then(|| self.pack())
    }

    fn triangle_count(&self, nodes: &[u32]) -> usize {
        nodes.iter().map(|&node| self.nodes[node as usize].triangles.len()).sum()
    }

    /// Returns the nodes that nothing replaces. Those of a group that is stuck try again with other neighbours.
    fn add_level(&mut self, pending: &[u32], keeps_seams: bool) -> Vec<u32> {
        let groups = partition::groups(&self.mesh, &self.nodes, pending);
        self.outlines.find(&self.mesh, &self.nodes, &groups);
        if keeps_seams {
            self.outlines.lock(&self.mesh.seams);
        }
        let least_error = match keeps_seams {
            true => self.mesh.tolerance,
            false => PARTING_ERROR * self.sphere_around(pending).radius,
        };
        let halve = |group: &Vec<u32>| {
            [Seams::Kept, Seams::Weighed].into_iter().find_map(|seams| self.halve(group, seams, least_error))
        };
        let replacements: Vec<_> = groups.par_iter().map(halve).collect();
        let first_grown = self.mesh.places.len() as u32;
        let mut next = Vec::new();
        for (group, replacement) in groups.into_iter().zip(replacements) {
            let first = self.nodes.len();
            match replacement.filter(|it| first + it.nodes.len() <= DETAIL_CLUSTERS as usize) {
                Some(replacement) => {
                    self.replace(&group, replacement, first_grown);
                    next.extend(first as u32..self.nodes.len() as u32);
                }
                None => next.extend(group),
            }
        }
        next
    }

    fn sphere_around(&self, nodes: &[u32]) -> Sphere {
        Sphere::around(&nodes.iter().map(|&node| self.nodes[node as usize].sphere).collect::<Vec<_>>())
    }

    fn halve(&self, group: &[u32], seams: Seams, least_error: f32) -> Option<Replacement> {
        let nodes = group.iter().map(|&node| &self.nodes[node as usize]);
        let triangles = nodes.clone().flat_map(|node| node.triangles.iter().copied());
        let mut patch = Patch::new(&self.mesh, triangles, |place| self.outlines.is_locked(place));
        let before = patch.triangles.len();
        let loss = patch.halve(&self.mesh, seams);
        let own_error = loss.error * patch.size;
        let sources = nodes.filter_map(|it| Some(&self.groups[it.made_from? as usize]));
        let earlier = sources.clone().map(|it| it.error).fold(0.0, f32::max);
        let earlier_widening = 1.0 + sources.clone().map(|it| it.widening - 1.0).sum::<f32>() / group.len() as f32;
        let widening = earlier_widening * loss.widening;
        let earlier_variance = sources.map(|it| it.normal_variance).sum::<f32>() / group.len() as f32;
        let normal_variance = (earlier_variance + loss.normal_variance).min(MOST_VARIANCE);
        let floor = (patch.longest_edge() * patch.size / EDGE_OVER_ERROR).max(least_error).max(earlier * ERROR_GROWTH);
        let error = earlier.hypot(own_error).max(floor);
        let Sphere { center, radius } = self.sphere_around(group);
        let is_within = |point: Vec3| point.abs().cmple(Vec3::splat(COORDINATE)).all();
        let is_sound = own_error.is_finite()
            && error.max(radius) <= COORDINATE
            && patch.vertices.iter().all(|it| is_within(patch.placed(it)) && is_within(it.bind_position));
        if !is_sound || patch.triangles.is_empty() || patch.triangles.len() as f32 > MOST_KEPT * before as f32 {
            return None;
        }
        Some(self.replacement(patch, DetailGroup { center: center.into(), radius, error, normal_variance, widening }))
    }

    /// Cuts a patch into clusters, and gives their vertices the mesh's numbers.
    fn replacement(&self, mut patch: Patch, group: DetailGroup) -> Replacement {
        let positions: Vec<_> = patch.vertices.iter().map(|it| it.position.to_array()).collect();
        let clusters = spatial::group(&positions, &patch.triangles);
        let mut grown = Vec::with_capacity(patch.vertices.iter().filter(|it| it.number.is_none()).count());
        let mut new_places = vec![None; patch.vertices.len()];
        let mut last_clusters = vec![usize::MAX; patch.vertices.len()];
        let node = |(cluster, mut triangles): (usize, Triangles)| {
            let mut places = Vec::with_capacity(2 * triangles.len());
            for corner in triangles.as_flattened_mut() {
                let vertex = patch.vertices[*corner as usize];
                let number = vertex.number.unwrap_or((self.mesh.places.len() + grown.len()) as u32);
                let place =
                    vertex.mesh_place.unwrap_or_else(|| *new_places[vertex.place as usize].get_or_insert(number));
                if vertex.number.is_none() {
                    // One that has only a new normal stays exactly where the others in its place are.
                    let position =
                        vertex.mesh_place.map_or(patch.placed(&vertex), |it| self.mesh.positions[it as usize]);
                    let Vertex { source, bind_position, normal, .. } = vertex;
                    grown.push(GrownVertex { source, place, position, bind_position, normal });
                }
                patch.vertices[*corner as usize].number = Some(number);
                if std::mem::replace(&mut last_clusters[*corner as usize], cluster) != cluster {
                    places.push(place);
                }
                *corner = number;
            }
            Node { triangles, places: sorted_set(places), sphere: group.sphere(), made_from: None, replaced_in: None }
        };
        let nodes = clusters.into_iter().enumerate().map(node).collect();
        Replacement { grown, nodes, group }
    }

    /// `first_grown` is the number of the level's first new vertex.
    fn replace(&mut self, replaced: &[u32], Replacement { grown, nodes, group }: Replacement, first_grown: u32) {
        let index = self.groups.len() as u32;
        self.groups.push(group);
        for &node in replaced {
            let node = &mut self.nodes[node as usize];
            if node.made_from.is_none() {
                // The primitive has them, so the next level may have the memory.
                node.triangles = Triangles::new();
            }
            (node.replaced_in, node.places) = (Some(index), Vec::new());
        }
        let shift = self.mesh.places.len() as u32 - first_grown;
        let shifted = |number: u32| if number < first_grown { number } else { number + shift };
        grown.into_iter().for_each(|it| self.mesh.push(GrownVertex { place: shifted(it.place), ..it }));
        for mut node in nodes {
            node.triangles.as_flattened_mut().iter_mut().chain(&mut node.places).for_each(|it| *it = shifted(*it));
            self.nodes.push(Node { made_from: Some(index), ..node });
        }
    }

    /// The primitive's own clusters go by the errors that replace them, upwards, and the others downwards. Those that
    /// outlast any error then lie together in the middle. Among equals, a group's lie together.
    fn pack(self) -> (Vec<Cluster>, Detail) {
        let Self { mut mesh, nodes, groups, .. } = self;
        let primitive = mesh.primitive;
        let key = |&node: &usize| {
            let group = nodes[node].replaced_in.map(|group| &groups[group as usize]);
            let step = group.map_or(u32::MAX, |group| step_of(group.error));
            (step, nodes[node].replaced_in)
        };
        let mut order: Vec<_> = (0..nodes.len()).collect();
        let (own, coarser) = order.split_at_mut(primitive.clusters.len());
        own.sort_by_cached_key(key);
        coarser.sort_by_cached_key(|node| Reverse(key(node)));

        // Clusters are bounded as they are drawn, and not as they were welded.
        let own_count = primitive.positions.len();
        let positions: &mut [[f32; 3]] = bytemuck::cast_slice_mut(&mut mesh.positions);
        positions[..own_count].copy_from_slice(&primitive.positions);
        let pack = |run: &[usize]| Packed::new(positions, run.iter().map(|&node| &nodes[node].triangles));
        let mut packed = Packed::joined(coarser.par_chunks(PACKED_TOGETHER).map(pack).collect());
        packed.follow(primitive.cluster_vertices.len(), primitive.cluster_triangles.len());
        let own_clusters = own.iter().map(|&node| primitive.clusters[node]).collect();
        let detail = Detail {
            clusters: packed.clusters,
            cluster_vertices: packed.vertices,
            cluster_triangles: packed.triangles,
            made_from: coarser.iter().filter_map(|&node| nodes[node].made_from).collect(),
            replaced_in: order.iter().map(|&node| nodes[node].replaced_in.unwrap_or(u32::MAX)).collect(),
            groups,
            grown_positions: after(own_count, mesh.positions),
            grown_bind_positions: after(own_count, mesh.bind_positions),
            grown_normals: after(own_count, mesh.normals),
            grown_from: mesh.grown_from,
            index: Default::default(),
        };
        (own_clusters, detail)
    }
}

fn sorted_set(mut numbers: Vec<u32>) -> Vec<u32> {
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// All but the first `count`, in the memory that they have.
fn after(count: usize, mut vectors: Vec<Vec3>) -> Vec<[f32; 3]> {
    vectors.drain(..count.min(vectors.len()));
    vectors.shrink_to_fit();
    bytemuck::cast_vec(vectors)
}
