//! Splits a primitive's triangles into the clusters that are culled and rasterised together.

#[cfg(feature = "meshopt")]
mod connected;
pub(crate) mod morton;
pub(crate) mod spatial;

use dapple_shaders::limits::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use glam::Vec3;

use crate::{Cluster, Error, Primitive, Topology, validate};

pub(crate) const MAX_TRIANGLES: usize = CLUSTER_TRIANGLES as usize;
const MAX_VERTICES: usize = CLUSTER_VERTICES as usize;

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
    /// gather whatever is left, which among loose leaves can span the whole tree.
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
        let spatial = || Packed::new(positions, &spatial::group(positions, triangles));
        #[cfg(feature = "meshopt")]
        let connected = || connected::group(positions, triangles).map(|groups| Packed::new(positions, &groups));
        // Only `Spatial` keeps the order of corners, which lines depend on.
        let clusteriser = if self.topology == Topology::Triangles { clusteriser } else { Clusteriser::Spatial };
        let packed = match clusteriser {
            Clusteriser::Spatial => spatial(),
            #[cfg(feature = "meshopt")]
            Clusteriser::Meshopt => connected().unwrap_or_else(spatial),
            #[cfg(feature = "meshopt")]
            Clusteriser::Best => {
                let spatial = spatial();
                connected().filter(|it| it.cost() < spatial.cost()).unwrap_or(spatial)
            }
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
        let mut slots = vec![None; positions.len()];
        for group in groups {
            packed.push(positions, group, &mut slots);
        }
        packed
    }

    /// A cluster that survives culling takes a whole workgroup and transforms its vertices, and the wider it is, the
    /// more often it survives.
    #[cfg(feature = "meshopt")]
    fn cost(&self) -> f32 {
        let work = |cluster: &Cluster| (CLUSTER_TRIANGLES + cluster.vertex_count) as f32;
        self.clusters.iter().map(|cluster| work(cluster) * Vec3::from(cluster.half_extent).length()).sum()
    }

    /// `slots` holds each vertex's place in the cluster, and is all `None` before and after.
    fn push(&mut self, positions: &[[f32; 3]], group: &[[u32; 3]], slots: &mut [Option<u8>]) {
        let first_vertex = self.vertices.len();
        let first_triangle = self.triangles.len();
        let mut longest_edge = 0.0f32;
        for triangle in group {
            let [a, b, c] = triangle.map(|vertex| {
                *slots[vertex as usize].get_or_insert_with(|| {
                    self.vertices.push(vertex);
                    (self.vertices.len() - 1 - first_vertex) as u8
                })
            });
            self.triangles.push([a, b, c, 0]);
            let [a, b, c] = triangle.map(|vertex| Vec3::from(positions[vertex as usize]));
            longest_edge = longest_edge.max(a.distance(b)).max(b.distance(c)).max(c.distance(a));
        }
        let vertices = &self.vertices[first_vertex..];
        vertices.iter().for_each(|&vertex| slots[vertex as usize] = None);

        let (min, max) = aabb(vertices.iter().map(|&vertex| positions[vertex as usize].into()));
        let center = (min + max) / 2.0;
        let mut half_extent = (max - center).max(center - min);
        // The subtraction may have rounded down, which would leave a vertex just outside.
        if (center - half_extent).cmpgt(min).any() || (center + half_extent).cmplt(max).any() {
            half_extent = half_extent.map(f32::next_up);
        }
        self.clusters.push(Cluster {
            center: center.into(),
            half_extent: half_extent.into(),
            first_vertex: first_vertex as u32,
            first_triangle: first_triangle as u32,
            vertex_count: vertices.len() as u32,
            triangle_count: group.len() as u32,
            longest_edge,
            ..Cluster::default()
        });
    }
}

pub(crate) fn aabb(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)))
}
