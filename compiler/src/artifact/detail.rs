//! A primitive's coarser levels of detail.

use super::{Cluster, DetailIndex, Primitive};

/// A hierarchy of simplified clusters (Karis et al., "Nanite: A Deep Dive", 2021).
///
/// Neighbouring clusters form a group, which about half as many coarser clusters replace. Those have the group's
/// outline, so either may be drawn, whatever is drawn beside them. A view draws each cluster whose own error is small
/// enough, and whose replacement's is not: that set is its *cut*.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// The coarser clusters. They are numbered after the primitive's own, and so are their vertices and triangles.
    #[doc(hidden)]
    pub clusters: Vec<Cluster>,
    #[doc(hidden)]
    pub cluster_vertices: Vec<u32>,
    #[doc(hidden)]
    pub cluster_triangles: Vec<[u8; 4]>,
    /// Each comes after those that its clusters were made from.
    #[doc(hidden)]
    pub groups: Vec<DetailGroup>,
    /// For each of the primitive's own clusters and then each coarser one, the group that it is replaced with, or
    /// `u32::MAX` for none.
    #[doc(hidden)]
    pub replaced_in: Vec<u32>,
    /// For each coarser cluster, the group that it replaces.
    #[doc(hidden)]
    pub made_from: Vec<u32>,
    /// Some vertices are the coarser levels' own, and are numbered after the primitive's: those of leaves that stand for
    /// several, and those with a mean normal. Each has all else from this one.
    #[doc(hidden)]
    pub grown_from: Vec<u32>,
    #[doc(hidden)]
    pub grown_positions: Vec<[f32; 3]>,
    /// Empty if the primitive has no normals.
    #[doc(hidden)]
    pub grown_normals: Vec<[f32; 3]>,
    /// The positions before morphing and skinning; or empty, without a deformation.
    #[doc(hidden)]
    pub grown_bind_positions: Vec<[f32; 3]>,
    /// It follows from the rest, and is made with the artifact.
    #[doc(hidden)]
    pub index: DetailIndex,
}

/// Clusters that are replaced together.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DetailGroup {
    /// A sphere that encloses those of the groups that its clusters were made from.
    pub center: [f32; 3],
    pub radius: f32,
    /// How far the replacement may be from the primitive's own surface, in its space. It exceeds those groups' errors.
    pub error: f32,
    /// How far that surface's normals stray from the replacement's, as a mean square, from 0 to 1.
    pub normal_variance: f32,
    /// How many times as wide its leaves are as the primitive's own: at least 1.
    pub widening: f32,
}

/// What became of simplifying one primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DetailSummary {
    /// 1 if it has only its own triangles.
    pub levels: u32,
    /// Of every level together.
    pub triangles: u64,
    /// What is drawn however far away it is.
    pub coarsest_triangles: u64,
    /// The clusters that those are in.
    pub coarsest_clusters: u32,
}

impl DetailSummary {
    /// Whether it never gets down to one cluster, and so has a cost at any distance.
    pub fn is_stuck(&self) -> bool {
        self.coarsest_clusters > 1
    }
}

impl Primitive {
    /// Its own clusters, and then those of its coarser levels.
    #[doc(hidden)]
    pub fn every_cluster(&self) -> impl Iterator<Item = &Cluster> + Clone {
        self.clusters.iter().chain(self.detail.iter().flat_map(|detail| &detail.clusters))
    }

    /// Its positions, and those that only its coarser levels have.
    #[doc(hidden)]
    pub fn drawn_vertex_count(&self) -> usize {
        self.positions.len() + self.detail.as_ref().map_or(0, |detail| detail.grown_from.len())
    }

    /// The position of any of those.
    #[doc(hidden)]
    pub fn drawn_position(&self, vertex: u32) -> [f32; 3] {
        match (self.detail.as_ref(), (vertex as usize).checked_sub(self.positions.len())) {
            (Some(detail), Some(grown)) => detail.grown_positions[grown],
            _ => self.positions[vertex as usize],
        }
    }

    /// How far it was simplified. It must be an artifact's.
    pub fn detail_summary(&self) -> DetailSummary {
        if let Some(paged) = &self.paged {
            return paged.summary();
        }
        let cuts = self.detail.as_ref().map_or(&[][..], |detail| &detail.index.cuts);
        let mut summary = DetailSummary::default();
        for (index, cluster) in self.every_cluster().enumerate() {
            let cut = cuts.get(index);
            summary.levels = summary.levels.max(cut.map_or(0, |cut| cut.level) + 1);
            summary.triangles += u64::from(cluster.triangle_count);
            if cut.is_none_or(|cut| cut.replacement_error == f32::MAX) {
                summary.coarsest_triangles += u64::from(cluster.triangle_count);
                summary.coarsest_clusters += 1;
            }
        }
        summary
    }
}
