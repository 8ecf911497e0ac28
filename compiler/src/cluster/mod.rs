//! Splits a primitive's triangles into the clusters that are culled and rasterised together.

#[cfg(feature = "meshopt")]
mod chunks;
#[cfg(feature = "meshopt")]
mod connected;
pub(crate) mod morton;
pub(crate) mod spatial;

use dapple_shaders::limits::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use glam::Vec3;

use crate::renumbering::{Renumbering, gather};
use crate::{Cluster, Error, Primitive, Topology, validate};

pub(crate) const MAX_TRIANGLES: usize = CLUSTER_TRIANGLES as usize;
const MAX_VERTICES: usize = CLUSTER_VERTICES as usize;
#[cfg(feature = "meshopt")]
const MANY_LOOSE_TRIANGLES: usize = 1 << 14;

/// The triangles of one cluster, as indices into the primitive's vertices.
type Group = Vec<[u32; 3]>;

/// A way to split triangles into clusters. Each keeps their winding, and gives the same result on every run.
/// The default is the best that the crate's features offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clusteriser {
    /// Halves space until each part fits. Pure Rust.
    #[cfg_attr(not(feature = "meshopt"), default)]
    Spatial,
    /// Grows clusters along shared edges with meshoptimizer, so that they have fewer vertices. A mesh that would take
    /// it quadratic time, such as a large fan, gets `Spatial` instead.
    #[cfg(feature = "meshopt")]
    Meshopt,
    /// Runs both, and keeps the result that is cheaper to draw. Neither always wins: meshoptimizer's last clusters
    /// gather whatever is left, which among loose leaves can span the whole tree. So a mesh of many loose leaves gets
    /// `Spatial` at once.
    #[cfg(feature = "meshopt")]
    #[default]
    Best,
}

impl Primitive {
    /// Replaces the three cluster lists with ones made from `positions` and `indices`, and drops any coarser levels.
    ///
    /// # Errors
    /// If the positions or the indices would not pass validation.
    pub fn build_clusters(&mut self, clusteriser: Clusteriser) -> Result<(), Error> {
        validate::triangles(self, &"primitive")?;
        let positions = &self.positions;
        let triangles = self.indices.as_chunks().0;
        // Only `Spatial` keeps the order of corners, which lines depend on.
        let clusteriser = if self.topology == Topology::Triangles { clusteriser } else { Clusteriser::Spatial };
        let packed = match clusteriser {
            Clusteriser::Spatial => Packed::spatial(positions, triangles),
            #[cfg(feature = "meshopt")]
            Clusteriser::Meshopt => chunks::cluster_each(positions, triangles, |positions, triangles| {
                Packed::connected(positions, triangles).unwrap_or_else(|| Packed::spatial(positions, triangles))
            }),
            #[cfg(feature = "meshopt")]
            Clusteriser::Best => chunks::cluster_each(positions, triangles, Packed::best),
        };
        self.clusters = packed.clusters;
        self.cluster_vertices = packed.vertices;
        self.cluster_triangles = packed.triangles;
        self.detail = None;
        Ok(())
    }
}

/// Clusters as a primitive stores them.
#[derive(Default)]
pub(crate) struct Packed {
    pub clusters: Vec<Cluster>,
    pub vertices: Vec<u32>,
    pub triangles: Vec<[u8; 4]>,
}

impl Packed {
    pub fn new<'a>(positions: &[[f32; 3]], groups: impl IntoIterator<Item = &'a Group>) -> Self {
        let mut packed = Self::default();
        for group in groups {
            packed.push(positions, group);
        }
        packed
    }

    fn spatial(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        Self::new(positions, &spatial::group(positions, triangles))
    }

    #[cfg(feature = "meshopt")]
    fn connected(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Option<Self> {
        connected::group(positions, triangles).map(|groups| Self::new(positions, &groups))
    }

    #[cfg(feature = "meshopt")]
    fn best(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let spatial = Self::spatial(positions, triangles);
        // With hardly an edge to grow along, meshoptimizer is at its slowest, and loses.
        if triangles.len() > MANY_LOOSE_TRIANGLES && spatial.vertices.len() > triangles.len() * 3 / 2 {
            return spatial;
        }
        Self::connected(positions, triangles).filter(|it| it.cost() < spatial.cost()).unwrap_or(spatial)
    }

    #[cfg(feature = "meshopt")]
    pub fn joined(parts: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.vertices.reserve_exact(parts.iter().map(|it| it.vertices.len()).sum());
        all.triangles.reserve_exact(parts.iter().map(|it| it.triangles.len()).sum());
        for mut part in parts {
            part.follow(all.vertices.len(), all.triangles.len());
            all.clusters.extend(part.clusters);
            all.vertices.extend(part.vertices);
            all.triangles.extend(part.triangles);
        }
        all
    }

    /// Numbers its vertices and triangles after so many others.
    #[cfg(feature = "meshopt")]
    pub fn follow(&mut self, vertices: usize, triangles: usize) {
        for cluster in &mut self.clusters {
            cluster.first_vertex += vertices as u32;
            cluster.first_triangle += triangles as u32;
        }
    }

    /// A cluster that survives culling takes a whole workgroup and transforms its vertices, and the wider it is, the
    /// more often it survives.
    #[cfg(feature = "meshopt")]
    fn cost(&self) -> f32 {
        let work = |cluster: &Cluster| (CLUSTER_TRIANGLES + cluster.vertex_count) as f32;
        self.clusters.iter().map(|cluster| work(cluster) * Vec3::from(cluster.half_extent).length()).sum()
    }

    fn push(&mut self, positions: &[[f32; 3]], group: &[[u32; 3]]) {
        let first_vertex = self.vertices.len();
        let first_triangle = self.triangles.len();
        let mut slots = Renumbering::for_at_most(3 * group.len());
        let mut slot = |vertex: u32| slots.number(vertex) as u8;
        self.triangles.extend(group.iter().map(|&[a, b, c]| [slot(a), slot(b), slot(c), 0]));
        self.vertices.extend(&slots.originals);
        let vertices = gather(&slots.originals, positions);
        let longest_edge = longest_edge(&vertices, &self.triangles[first_triangle..]);
        let [center, half_extent] = box_around(aabb(vertices.iter().map(|&vertex| vertex.into())));
        self.clusters.push(Cluster {
            center,
            half_extent,
            first_vertex: first_vertex as u32,
            first_triangle: first_triangle as u32,
            vertex_count: vertices.len() as u32,
            triangle_count: group.len() as u32,
            longest_edge,
            ..Cluster::default()
        });
    }
}

pub(crate) fn longest_edge(vertices: &[[f32; 3]], triangles: &[[u8; 4]]) -> f32 {
    let edge =
        |from: u8, to: u8| Vec3::from(vertices[usize::from(from)]).distance_squared(vertices[usize::from(to)].into());
    let longest = |&[a, b, c, _]: &[u8; 4]| edge(a, b).max(edge(b, c)).max(edge(c, a));
    triangles.iter().map(longest).fold(0.0, f32::max).sqrt()
}

/// A centre and a half extent whose rounded difference and sum enclose these corners.
pub(crate) fn box_around((min, max): (Vec3, Vec3)) -> [[f32; 3]; 2] {
    let center = (min + max) / 2.0;
    let mut half_extent = (max - center).max(center - min);
    // The subtraction may have rounded down, which would leave a vertex just outside.
    if (center - half_extent).cmpgt(min).any() || (center + half_extent).cmplt(max).any() {
        half_extent = half_extent.map(f32::next_up);
    }
    [center.into(), half_extent.into()]
}

/// The least and greatest corners of a centre and a half extent.
pub(crate) fn corners(center_and_half_extent: [[f32; 3]; 2]) -> (Vec3, Vec3) {
    let [center, half_extent] = center_and_half_extent.map(Vec3::from);
    (center - half_extent, center + half_extent)
}

pub(crate) fn aabb(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)))
}
