//! Push constants.

use super::{DepthPyramid, DrawCommand, Group, MipTexel, SceneTables, Shading, TriangleCounts, View, WorkList};
use crate::{Mut, Ref};

crate::declare::shared_structs! {
    /// `clear.comp`.
    struct ClearPass {
        views: Ref<View>,
        first_view: u32,
        words_per_pixel: u32,
    }

    /// The three culling shaders. View 0 is the camera.
    struct CullPass {
        scene: SceneTables,
        groups: Ref<Group>,
        group_members: Ref<u32>,
        views: Ref<View>,
        /// Two lists: groups that survive, then runs of clusters.
        survivors: Mut<WorkList>,
        /// Compute takes clusters from the front of each, and the fixed-function path from the back.
        cluster_lists: Mut<WorkList>,
        draws: Mut<DrawCommand>,
        /// The camera's, then the shadows'.
        triangle_counts: Mut<TriangleCounts>,
        pyramid: Ref<DepthPyramid>,
        /// A bit for each placed cluster.
        drawn: Mut<u32>,
        group_count: u32,
        first_view: u32,
        /// The view that the pyramid was made from.
        pyramid_view: u32,
        flags: u32,
        /// Clusters with edges of this many pixels go to the fixed-function path. Zero sends all, below zero none.
        fixed_function_edge: f32,
        padding: u32,
    }

    /// Both rasterisers, for one list of clusters.
    struct RasterPass {
        scene: SceneTables,
        views: Ref<View>,
        clusters: Mut<WorkList>,
        tiles: Mut<WorkList>,
        /// Clusters whose tiles did not all fit.
        spilled: Mut<WorkList>,
        double_sided: u32,
        padding: u32,
    }

    /// `depth_pyramid.comp`.
    struct PyramidPass {
        camera: Ref<View>,
        pyramid: Ref<DepthPyramid>,
        first_level: u32,
        padding: u32,
    }

    /// Light binning, pixel binning and shading.
    struct ShadePass {
        frame: Ref<Shading>,
        /// A list of tiles for each texture table, and one more that hands out their room.
        tile_lists: Mut<WorkList>,
        table_count: u32,
        /// The table that is bound.
        table: u32,
    }

    /// `finish.comp`.
    struct FinishPass {
        /// Premultiplied.
        background: [f32; 4],
        /// The sum of the samples so far.
        sums: Mut<[f32; 4]>,
        sample_index: u32,
        sample_count: u32,
        tonemap: u32,
        padding: u32,
    }

    /// The four mip shaders, for one level of one image.
    struct MipPass {
        /// Level 0 as it was imported.
        source: Ref<u32>,
        /// Level 1 onwards.
        averages: Mut<MipTexel>,
        /// Every level, as it goes into the image.
        encoded: Mut<u32>,
        /// `ALPHA_STEPS` words for each level. The first becomes that level's threshold.
        histograms: Mut<u32>,
        size: [u32; 2],
        level: u32,
        level_count: u32,
        role: u32,
        /// The least 8-bit alpha that passes the material's cutoff.
        first_passing: u32,
    }
}
