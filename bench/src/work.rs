//! A frame's statistics, as reports give them.

use dapple::Statistics;
use serde::Serialize;

/// What one frame did. The fields are those of [`Statistics`].
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Work {
    pub camera_triangles: Triangles,
    pub shadow_triangles: Triangles,
    pub shadow_views_drawn: u32,
    pub shadow_views_in_part: u32,
    pub shadow_views_kept: u32,
    pub shadow_pages: u32,
    pub shadow_pages_drawn: u32,
    pub shadow_page_capacity: u32,
    pub shadow_coarsening: u32,
    pub detail_coarsening: u32,
    pub page_coarsening: u32,
    pub further_batches: u32,
    pub spilled_clusters: u64,
    pub unindexed_clusters: u64,
    pub transparent_fragments: u64,
    pub is_thinned: bool,
    pub texture_tables: u32,
    pub uploaded_bytes: u64,
}

/// The triangles that culling handed to each rasteriser.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Triangles {
    /// To compute shaders.
    pub compute: u64,
    /// To the fixed-function rasteriser.
    pub fixed: u64,
}

impl From<Statistics> for Work {
    fn from(statistics: Statistics) -> Self {
        let triangles = |counted: dapple::Triangles| Triangles { compute: counted.compute, fixed: counted.fixed };
        Self {
            camera_triangles: triangles(statistics.camera_triangles),
            shadow_triangles: triangles(statistics.shadow_triangles),
            shadow_views_drawn: statistics.shadow_views_drawn,
            shadow_views_in_part: statistics.shadow_views_in_part,
            shadow_views_kept: statistics.shadow_views_kept,
            shadow_pages: statistics.shadow_pages,
            shadow_pages_drawn: statistics.shadow_pages_drawn,
            shadow_page_capacity: statistics.shadow_page_capacity,
            shadow_coarsening: statistics.shadow_coarsening,
            detail_coarsening: statistics.detail_coarsening,
            page_coarsening: statistics.page_coarsening,
            further_batches: statistics.further_batches,
            spilled_clusters: statistics.spilled_clusters,
            unindexed_clusters: statistics.unindexed_clusters,
            transparent_fragments: statistics.transparent_fragments,
            is_thinned: statistics.is_thinned,
            texture_tables: statistics.texture_tables,
            uploaded_bytes: statistics.uploaded_bytes,
        }
    }
}
