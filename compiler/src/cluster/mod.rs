//! Splits a primitive's triangles into the clusters that are culled and rasterised together.

#[cfg(feature = "meshopt")]
mod connected;
mod spatial;

use dapple_shaders::limits::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use glam::Vec3;

use crate::{Cluster, Error, Primitive, validate};

const MAX_TRIANGLES: usize = CLUSTER_TRIANGLES as usize;
const MAX_VERTICES: usize = CLUSTER_VERTICES as usize;

/// The triangles of one cluster, as indices into the primitive's vertices.
type Group = Vec<[u32; 3]>;

/// A way to split triangles into clusters. Each keeps their winding, and gives the same result on every run.
/// The default is meshoptimizer where the `meshopt` feature is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clusteriser {
    /// Halves space until each part fits. Pure Rust.
    #[cfg_attr(not(feature = "meshopt"), default)]
    Spatial,
    /// Grows clusters along shared edges with meshoptimizer, so that they have fewer vertices.
    #[cfg(feature = "meshopt")]
    #[default]
    Meshopt,
}

impl Primitive {
    /// Replaces the three cluster lists with ones made from `positions` and `indices`.
    ///
    /// # Errors
    /// If those two would not pass validation.
    pub fn build_clusters(&mut self, clusteriser: Clusteriser) -> Result<(), Error> {
        validate::triangles(self, &"primitive")?;
        let triangles = self.indices.as_chunks().0;
        let groups = match clusteriser {
            Clusteriser::Spatial => spatial::group(&self.positions, triangles),
            #[cfg(feature = "meshopt")]
            Clusteriser::Meshopt => connected::group(&self.positions, triangles),
        };
        self.clusters.clear();
        self.cluster_vertices.clear();
        self.cluster_triangles.clear();
        let mut slots = vec![None; self.positions.len()];
        for group in groups {
            self.push_cluster(&group, &mut slots);
        }
        Ok(())
    }

    /// `slots` holds each vertex's place in the cluster, and is all `None` before and after.
    fn push_cluster(&mut self, group: &[[u32; 3]], slots: &mut [Option<u8>]) {
        let (first_vertex, first_triangle) = (self.cluster_vertices.len(), self.cluster_triangles.len());
        let mut longest_edge = 0.0f32;
        for triangle in group {
            let [a, b, c] = triangle.map(|vertex| {
                *slots[vertex as usize].get_or_insert_with(|| {
                    self.cluster_vertices.push(vertex);
                    (self.cluster_vertices.len() - 1 - first_vertex) as u8
                })
            });
            self.cluster_triangles.push([a, b, c, 0]);
            let [a, b, c] = triangle.map(|vertex| Vec3::from(self.positions[vertex as usize]));
            longest_edge = longest_edge.max(a.distance(b)).max(b.distance(c)).max(c.distance(a));
        }
        let vertices = &self.cluster_vertices[first_vertex..];
        vertices.iter().for_each(|&vertex| slots[vertex as usize] = None);

        let (min, max) = box_around(vertices.iter().map(|&vertex| self.positions[vertex as usize].into()));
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

fn box_around(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)))
}
