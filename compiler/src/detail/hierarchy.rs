//! The loop over levels, and the order in which the clusters are stored.

use std::cmp::Reverse;

use dapple_shaders::limits::DETAIL_CLUSTERS;
use glam::Vec3;
use meshopt::VertexDataAdapter;
use rayon::prelude::*;

use super::{
    collapse::Seams,
    mesh::WorkingMesh,
    patch::{Patch, Triangles},
};
use crate::cluster::{Packed, spatial};
use crate::limits::COORDINATE;
use crate::sphere::Sphere;
use crate::{Cluster, Detail, DetailGroup, step_of};

const GROUP_CLUSTERS: usize = 16;
/// A group, or a level, that keeps more of its triangles than this is stuck.
const MOST_KEPT: f32 = 0.85;
/// An error is at least an edge's length over this. Triangles that span more pixels cost no more than fewer would, and
/// whatever moves their vertices can tell from the error how far apart those are.
const EDGE_OVER_ERROR: f32 = dapple_shaders::limits::EDGE_OVER_ERROR as f32;
/// Each error exceeds those before it by this, so that no rounding puts them out of order.
const ERROR_GROWTH: f32 = 1.01;
/// A primitive lets go of the other parts of its mesh only at an error of this share of its radius.
const PARTING_ERROR: f32 = 0.25;
/// Normals that differ more than this have no useful mean.
const MOST_VARIANCE: f32 = 0.25;

pub(super) struct Hierarchy<'a> {
    mesh: WorkingMesh<'a>,
    /// The primitive's own clusters first.
    nodes: Vec<Node>,
    groups: Vec<DetailGroup>,
}

struct Node {
    triangles: Triangles,
    /// Its group's, or around it if it is the primitive's own.
    sphere: Sphere,
    made_from: Option<u32>,
    replaced_in: Option<u32>,
}

/// A group, halved.
struct Replacement {
    patch: Patch,
    clusters: Vec<Triangles>,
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
            let radius = vertices.iter().map(|&it| mesh.positions[it as usize].distance(center)).fold(0.0, f32::max);
            Node {
                triangles: slots.iter().map(|&[a, b, c, _]| [a, b, c].map(|it| vertices[usize::from(it)])).collect(),
                sphere: Sphere { center, radius },
                made_from: None,
                replaced_in: None,
            }
        };
        Self { nodes: primitive.clusters.par_iter().map(node).collect(), mesh, groups: Vec::new() }
    }

    /// Returns the primitive's own clusters in a new order, and the rest. `None` if nothing could be simplified.
    pub fn build(mut self) -> Option<(Vec<Cluster>, Detail)> {
        let mut pending: Vec<_> = (0..self.nodes.len() as u32).collect();
        let mut is_parted = self.mesh.seams.is_empty();
        let mut keeps_seams_between_parts = true;
        loop {
            let before = self.triangle_count(&pending);
            pending = self.add_level(&pending, keeps_seams_between_parts);
            if self.triangle_count(&pending) as f32 > MOST_KEPT * before as f32 {
                if std::mem::replace(&mut is_parted, true) {
                    break;
                }
                keeps_seams_between_parts = false;
            }
        }
        (!self.groups.is_empty()).then(|| self.pack())
    }

    fn triangle_count(&self, nodes: &[u32]) -> usize {
        nodes.iter().map(|&node| self.nodes[node as usize].triangles.len()).sum()
    }

    /// Returns the nodes that nothing replaces. Those of a group that is stuck try again with other neighbours.
    fn add_level(&mut self, pending: &[u32], keeps_seams: bool) -> Vec<u32> {
        let groups = self.partition(pending);
        let is_locked = self.outlines(&groups, keeps_seams);
        let least_error = match keeps_seams {
            true => self.mesh.tolerance,
            false => PARTING_ERROR * self.sphere_around(pending).radius,
        };
        let halve = |group: &Vec<u32>| {
            [Seams::Kept, Seams::Weighed]
                .into_iter()
                .find_map(|seams| self.halve(group, &is_locked, seams, least_error))
        };
        let replacements: Vec<_> = groups.par_iter().map(halve).collect();
        let mut next = Vec::new();
        for (group, replacement) in groups.into_iter().zip(replacements) {
            let first = self.nodes.len();
            match replacement.filter(|it| first + it.clusters.len() <= DETAIL_CLUSTERS as usize) {
                Some(replacement) => {
                    self.replace(&group, replacement);
                    next.extend(first as u32..self.nodes.len() as u32);
                }
                None => next.extend(group),
            }
        }
        next
    }

    fn places_of(&self, node: u32) -> impl Iterator<Item = u32> {
        self.nodes[node as usize].triangles.as_flattened().iter().map(|&vertex| self.mesh.places[vertex as usize])
    }

    /// meshoptimizer joins the clusters that share the most vertices, and so those that an earlier outline runs between.
    fn partition(&self, pending: &[u32]) -> Vec<Vec<u32>> {
        if pending.len() <= GROUP_CLUSTERS * 3 / 2 {
            return vec![pending.to_vec()];
        }
        let distinct = |&node: &u32| {
            let mut places: Vec<_> = self.places_of(node).collect();
            places.sort_unstable();
            places.dedup();
            places
        };
        let places: Vec<_> = pending.par_iter().map(distinct).collect();
        let (counts, places): (Vec<_>, _) = (places.iter().map(|it| it.len() as u32).collect(), places.concat());
        let positions = VertexDataAdapter::new(bytemuck::cast_slice(&self.mesh.positions), size_of::<Vec3>(), 0)
            .expect("a slice of vectors is a whole number of strides");
        let mut group_of = vec![0; pending.len()];
        let count =
            meshopt::partition_clusters_with_positions(&mut group_of, &places, &counts, &positions, GROUP_CLUSTERS);
        let mut groups = vec![Vec::new(); count];
        pending.iter().zip(group_of).for_each(|(&node, group)| groups[group as usize].push(node));
        groups
    }

    /// For each place, whether more than one group has it.
    fn outlines(&self, groups: &[Vec<u32>], keeps_seams: bool) -> Vec<bool> {
        let mut owners = vec![0u32; self.mesh.places.len()];
        let mut is_locked = vec![false; owners.len()];
        for (owner, group) in (1..).zip(groups) {
            for place in group.iter().flat_map(|&node| self.places_of(node)) {
                let earlier = std::mem::replace(&mut owners[place as usize], owner);
                is_locked[place as usize] |= earlier != 0 && earlier != owner;
            }
        }
        self.mesh.seams.iter().filter(|_| keeps_seams).for_each(|&place| is_locked[place as usize] = true);
        is_locked
    }

    fn sphere_around(&self, nodes: &[u32]) -> Sphere {
        Sphere::around(&nodes.iter().map(|&node| self.nodes[node as usize].sphere).collect::<Vec<_>>())
    }

    fn halve(&self, group: &[u32], is_locked: &[bool], seams: Seams, least_error: f32) -> Option<Replacement> {
        let nodes = group.iter().map(|&node| &self.nodes[node as usize]);
        let triangles = nodes.clone().flat_map(|node| node.triangles.iter().copied());
        let mut patch = Patch::new(&self.mesh, triangles, |place| is_locked[place as usize]);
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
        let positions: Vec<_> = patch.vertices.iter().map(|it| it.position.to_array()).collect();
        let clusters = spatial::group(&positions, &patch.triangles);
        Some(Replacement {
            patch,
            clusters,
            group: DetailGroup { center: center.into(), radius, error, normal_variance, widening },
        })
    }

    fn replace(&mut self, nodes: &[u32], Replacement { mut patch, clusters, group }: Replacement) {
        let (index, mesh) = (self.groups.len() as u32, &mut self.mesh);
        nodes.iter().for_each(|&node| self.nodes[node as usize].replaced_in = Some(index));
        self.groups.push(group);
        let mut new_places = vec![None; patch.vertices.len()];
        let mut number = |own: u32| {
            let vertex = patch.vertices[own as usize];
            let number = vertex.number.unwrap_or_else(|| {
                let number = mesh.places.len() as u32;
                // One that has only a new normal stays exactly where the others in its place are.
                let place =
                    vertex.mesh_place.unwrap_or_else(|| *new_places[vertex.place as usize].get_or_insert(number));
                mesh.places.push(place);
                mesh.positions.push(vertex.mesh_place.map_or(patch.placed(&vertex), |it| mesh.positions[it as usize]));
                mesh.normals.extend(mesh.normals.first().map(|_| vertex.normal));
                mesh.bind_positions.extend(mesh.primitive.deformation.as_ref().map(|_| vertex.bind_position));
                mesh.grown_from.push(vertex.source);
                number
            });
            *patch.vertices[own as usize].number.insert(number)
        };
        for mut triangles in clusters {
            triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = number(*vertex));
            self.nodes.push(Node { triangles, sphere: group.sphere(), made_from: Some(index), replaced_in: None });
        }
    }

    /// The primitive's own clusters go by the errors that replace them, upwards, and the others downwards. Those that
    /// outlast any error then lie together in the middle. Among equals, a group's lie together.
    fn pack(self) -> (Vec<Cluster>, Detail) {
        let Self { mesh, nodes, groups } = self;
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

        let positions: Vec<_> = (0..mesh.places.len() as u32).map(|it| mesh.drawn_position(it).to_array()).collect();
        let mut packed = Packed::new(&positions, coarser.iter().map(|&node| &nodes[node].triangles));
        for cluster in &mut packed.clusters {
            cluster.first_vertex += primitive.cluster_vertices.len() as u32;
            cluster.first_triangle += primitive.cluster_triangles.len() as u32;
        }
        let grown = primitive.positions.len()..;
        let own_clusters = own.iter().map(|&node| primitive.clusters[node]).collect();
        let detail = Detail {
            clusters: packed.clusters,
            cluster_vertices: packed.vertices,
            cluster_triangles: packed.triangles,
            made_from: coarser.iter().filter_map(|&node| nodes[node].made_from).collect(),
            replaced_in: order.iter().map(|&node| nodes[node].replaced_in.unwrap_or(u32::MAX)).collect(),
            groups,
            grown_positions: positions[grown.clone()].to_vec(),
            grown_bind_positions: mesh.bind_positions.get(grown).into_iter().flatten().map(Vec3::to_array).collect(),
            grown_normals: mesh
                .normals
                .get(primitive.positions.len()..)
                .into_iter()
                .flatten()
                .map(Vec3::to_array)
                .collect(),
            grown_from: mesh.grown_from,
            index: Default::default(),
        };
        (own_clusters, detail)
    }
}
