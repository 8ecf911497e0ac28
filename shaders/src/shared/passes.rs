//! Push constants.

use super::{
    BackdropTexel, Displaced, DrawCommand, EnvironmentMap, Group, SceneTables, Shading, TriangleCounts, View, WorkList,
};
use crate::{Mut, Ref};

crate::declare::shared_structs! {
    /// `scatter.comp`.
    struct ScatterPass {
        /// The instance that each patch is for.
        slots: Ref<u32>,
        patches: Ref<[u32; 4]>,
        instances: Mut<[u32; 4]>,
        count: u32,
        /// The sizes of a patch and of an instance, in units of 16 bytes.
        patch_quads: u32,
        instance_quads: u32,
        padding: u32,
    }

    /// `displace.comp`.
    struct DisplacePass {
        scene: SceneTables,
        /// One for each Y.
        displaced: Ref<Displaced>,
    }

    /// Both shaders of the transparent phase, for one instance.
    struct ForwardPass {
        /// Premultiplied.
        background: [f32; 4],
        frame: Ref<Shading>,
        /// `TRANSPARENT_WORDS` for each pixel.
        depths: Mut<u32>,
        backdrop: Ref<BackdropTexel>,
        instance: u32,
        /// 1 for lines and points.
        is_stroke: u32,
        /// 1 to draw each pixel's nearest glass and what is in front of it, and 0 for everything else.
        is_in_front: u32,
        padding: u32,
    }

    /// `backdrop.comp`.
    struct BackdropPass {
        frame: Ref<Shading>,
        texels: Mut<BackdropTexel>,
        level: u32,
        padding: u32,
    }

    /// `prefilter.comp`.
    struct PrefilterPass {
        map: EnvironmentMap,
        /// How many times the level that it makes is twice as wide as the coarsest.
        step: u32,
        /// 1 for a blurred level, and 0 for a plain one.
        blurs: u32,
    }

    /// `occlude.comp`.
    struct OcclusionPass {
        frame: Ref<Shading>,
        /// For each pixel's own directions, the light that arrives and all that would in the open.
        gathered: Mut<[f32; 2]>,
    }

    /// `capture.comp`.
    struct CapturePass {
        /// Premultiplied.
        background: [f32; 4],
        inverse_exposure: f32,
    }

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
        /// A bit for each placed cluster.
        drawn: Mut<u32>,
        group_count: u32,
        first_view: u32,
        /// The view that the camera's pyramid was made from.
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
        views: Ref<View>,
        first_view: u32,
        first_level: u32,
    }

    /// Light binning, receiver marking, pixel binning and shading.
    struct ShadePass {
        frame: Ref<Shading>,
        /// A list of tiles for each shade bin, and one more that hands out their room.
        tile_lists: Mut<WorkList>,
        bin_count: u32,
        /// The one that is being shaded.
        bin: u32,
    }

    /// `finish.comp`.
    struct FinishPass {
        /// Premultiplied.
        background: [f32; 4],
        /// The sum of the samples so far.
        sums: Mut<[f32; 4]>,
        sample_index: u32,
        /// Above 1, it only averages.
        sample_count: u32,
        tonemap: u32,
        padding: u32,
    }

    /// One texel of a mip level, before it is rounded to bytes.
    struct MipTexel {
        color: [f32; 3],
        /// For normals, their mean length.
        alpha: f32,
        /// How much its colour counts.
        weight: f32,
    }

    /// The four mip shaders, for one level of one image.
    struct MipPass {
        /// Level 0 as it was imported.
        source: Ref<u32>,
        /// Its low bytes; zero unless it and the levels have 16 bits a channel.
        low_bytes: Ref<u32>,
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
        /// Whether the texels at opposite edges are neighbours, along U and V.
        repeats: [u32; 2],
    }
}
