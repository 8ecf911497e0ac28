//! The shaders that fill the visibility buffer and the shadow maps: culling, both rasterisers and the depth pyramid.

use crate::{
    Attachments, Mut, Program, Ref,
    SetKind::{SampledImage, TextureTable},
    Stage, declare,
    shared::{FragmentStore, FragmentTotals, Material, Object, SceneTables, View, WorkList},
};

declare::programs! {
    CLEAR = "visibility/clear.comp" {};
    COUNT_IDS = "visibility/count_ids.comp" {};
    SUM_IDS = "visibility/sum_ids.comp" {};
    CULL_GROUPS = "visibility/cull_groups.comp" {};
    CULL_OBJECTS = "visibility/cull_objects.comp" {};
    CULL_RUNS = "visibility/cull_runs.comp" {};
    CULL_CLUSTERS = "visibility/cull_clusters.comp" {};
    STORE_FACETS = "visibility/store_facets.comp" {};
    RASTER_CLUSTERS = "visibility/raster_clusters.comp" {
        sets: &[TextureTable],
        reads_maps: true,
        writes_visibility: true,
    };
    RASTER_TILES = "visibility/raster_tiles.comp" {
        sets: &[TextureTable],
        reads_maps: true,
        writes_visibility: true,
    };
    RASTER_SPILLED = "visibility/raster_spilled.comp" {
        sets: &[TextureTable],
        reads_maps: true,
        writes_visibility: true,
    };
    RASTER_UNLISTED = "visibility/raster_unlisted.comp" { sets: &[TextureTable], reads_maps: true };
    RASTER_LINES = "visibility/raster_lines.comp" { sets: &[TextureTable], reads_maps: true };
    CULL_TRIANGLES = "visibility/cull_triangles.comp" {};
    HARDWARE_DEPTH = "visibility/hardware_depth.vert" {
        stage: Stage::Vertex { fragment: Program::HARDWARE_DEPTH_FRAGMENT, attachments: Attachments::Depth },
        sets: &[TextureTable],
    };
    HARDWARE_SHADOWS = "visibility/hardware_shadows.vert" {
        stage: Stage::Vertex { fragment: Program::HARDWARE_SHADOWS_FRAGMENT, attachments: Attachments::None },
        sets: &[TextureTable],
    };
    HARDWARE_SHADOWS_FRAGMENT = "visibility/hardware_shadows.frag" {
        stage: Stage::Fragment,
        sets: &[TextureTable],
        reads_maps: true,
    };
    HARDWARE_DEPTH_FRAGMENT = "visibility/hardware_depth.frag" {
        stage: Stage::Fragment,
        sets: &[TextureTable],
        reads_maps: true,
    };
    HARDWARE_IDS = "visibility/hardware_ids.vert" {
        stage: Stage::Vertex { fragment: Program::HARDWARE_IDS_FRAGMENT, attachments: Attachments::Ids },
        sets: &[TextureTable],
    };
    HARDWARE_IDS_FRAGMENT = "visibility/hardware_ids.frag" {
        stage: Stage::Fragment,
        sets: &[TextureTable],
        reads_maps: true,
    };
    HARDWARE_GATHER = "visibility/hardware_gather.vert" {
        stage: Stage::Vertex { fragment: Program::HARDWARE_GATHER_FRAGMENT, attachments: Attachments::DepthTest },
        sets: &[TextureTable],
    };
    HARDWARE_GATHER_FRAGMENT = "visibility/hardware_gather.frag" {
        stage: Stage::Fragment,
        sets: &[TextureTable],
        reads_maps: true,
    };
    MERGE_CAMERA = "visibility/merge_camera.comp" { sets: &[SampledImage; 2] };
    CLOSE_LISTS = "visibility/close_lists.comp" {};
    DEPTH_PYRAMID = "visibility/depth_pyramid.comp" {};
}

declare::shared_limits! {
    /// Raster bins in a scene: a work item has 16 bits for its bin.
    RASTER_BINS = 1 << 16;
    /// Objects in a group: one for each thread of a culling workgroup.
    GROUP_OBJECTS = 64;
    /// Runs in a branch, as which an object with very many is listed. A work item has 12 bits to count its clusters.
    BRANCH_RUNS = 64;
    /// An object whose cut has no more clusters than this needs no run.
    FEW_CLUSTERS = 2;
    /// The objects whose counts of ids one workgroup sums.
    ID_BLOCK = 1_024;
    /// Runs that one culling workgroup takes.
    RUNS_PER_WORKGROUP = 4;
    /// The side of a large triangle's tiles. Their coordinates are one byte each.
    RASTER_TILE = 64;
    /// The side of the regions of `raster_spilled.comp`: 32-bit edge functions and Mesa 22's loop limit allow no more.
    SPILL_REGION = 128;
    /// Workgroups that share the pixels of one cluster of long lines.
    LINE_SLICES = 16;
    /// The clusters that the hardware can draw. It keeps a triangle id in a float, from the least normal one up to
    /// infinity.
    HARDWARE_CLUSTERS = (0x7f80_0000 - super::LEAST_NORMAL_FLOAT) / crate::limits::CLUSTER_TRIANGLES;
    /// Workgroups of `raster_unlisted.comp` that share the clusters of one region.
    UNLISTED_SLICES = 16;

    /// The side, in pixels, of a texel in the first level of the camera's depth pyramid. Four would let three times as
    /// much of a distant skyline through.
    PYRAMID_TEXEL = 2;
    /// Levels that one dispatch of the depth pyramid makes: a 16×16 workgroup, halved down to one.
    PYRAMID_PASS_LEVELS = 5;
    /// Levels in a depth pyramid. The camera's last has texels of 1,024 pixels.
    PYRAMID_LEVELS = 2 * PYRAMID_PASS_LEVELS;
}

declare::shared_constants! {
    /// The bits of a depth that is nearer than any. In a depth pyramid it marks a texel under which everything can be
    /// culled.
    NOTHING_MATTERS = 0x7f00_0000;
    /// The bits that are added to a triangle id to make it a float, since blending may flush smaller ones to zero.
    LEAST_NORMAL_FLOAT = 0x0080_0000;

    /// What a raster pipeline writes. This is a shadow map's 32-bit depth.
    WRITE_SHADOW = 0;
    /// Depth and triangle id, with one 64-bit atomic.
    WRITE_VISIBILITY = 1;
    /// Without 64-bit atomics, the first of two passes: the depth.
    WRITE_DEPTH = 2;
    /// Without 64-bit atomics, the second of two passes: the largest triangle id at that depth.
    WRITE_ID = 3;
    /// Transparent fragments, wherever they are in front of the visibility buffer.
    WRITE_FRAGMENTS = 4;
    /// A shadow map's tint, by what a blended surface's alpha lets by.
    WRITE_TINT = 5;
    /// The same, by what glass does.
    WRITE_GLASS_TINT = 6;

    /// The flags of a list that is rasterised. This one keeps back faces.
    RASTER_DOUBLE_SIDED = 1;
    /// Of blended surfaces, only the texels of full alpha are drawn.
    RASTER_SOLID_TEXELS = 2;
    /// Large triangles are listed as tiles. A list that is drawn again reuses those.
    RASTER_LISTS_TILES = 4;
    /// The hardware's fragments must know their own triangle, and not only its cluster.
    RASTER_NAMES_TRIANGLES = 8;
    /// The draw is of the clusters that got no indices.
    RASTER_UNINDEXED = 16;
    /// The camera's depth pyramid is this frame's, so triangles behind it are culled.
    RASTER_CULLS_HIDDEN = 32;
    /// The visibility buffer has every depth and lacks only ids, so triangles in front of it are culled too.
    RASTER_CULLS_UNSEEN = 64;

    /// In a listed cluster's second word, above a caster's own `RASTER_` flags: all of its large triangles are left to
    /// `raster_spilled.comp`. No fragment or tint may be added twice, so their tiles name the cluster by its place in
    /// the list, and can see this.
    ALREADY_SPILLED = 1 << 31;

    /// The flags of `CullPass`. This turns on the frustum, range and size tests.
    CULL_BY_VIEW = 1;
    /// The camera culls what its depth pyramid hides.
    CULL_BY_OCCLUSION = 2;
    /// The first phase of occlusion culling notes the clusters that it draws.
    CULL_NOTES_DRAWN = 4;
    /// The second phase of occlusion culling leaves out the clusters that the first drew.
    CULL_SKIPS_DRAWN = 8;
    /// Groups are not culled, and every object is tested.
    CULL_SKIPS_GROUPS = 16;
    /// Boxes are given room for lines and points, which are a pixel wide however thin their box is.
    CULL_SPARES_LINES = 32;
    /// Clusters of large triangles are also listed for `store_facets.comp`.
    CULL_LISTS_LARGE = 64;
    /// Objects with more runs than a branch are listed for `cull_runs.comp`.
    CULL_LISTS_BRANCHES = 128;
    /// Pages of geometry are asked for. Of two phases only the second does that, since the first only guesses what is hidden.
    CULL_REQUESTS_PAGES = 256;
    /// Marks the first id of an object that has any.
    HAS_IDS = 1 << 31;
}

declare::shared_structs! {
    /// Nearby objects of one raster bin, which are culled together first.
    struct Group {
        /// The centre of their AABB, in the world.
        center: [f32; 3],
        count: u32,
        half_extent: [f32; 3],
        bin: u32,
    }

    /// The hardware's two draws of one list.
    struct HardwareDraws {
        /// A `VkDrawIndexedIndirectCommand`, of the triangles that survive culling.
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        indexed_starts: [u32; 2],
        /// A `VkDrawIndirectCommand`, with an instance for each cluster whose triangles did not fit in the list.
        cluster_vertices: u32,
        unindexed_clusters: u32,
        unindexed_starts: [u32; 2],
        padding: u32,
    }

    /// The triangles that culling handed to each rasteriser. Each count is 64 bits, with the low half first.
    struct TriangleCounts {
        compute: [u32; 2],
        fixed_function: [u32; 2],
    }

    /// What shadow views need to know of the scene's objects, beside their records.
    struct Casters: Ptr {
        groups: Ref<Group>,
        group_members: Ref<u32>,
        /// A bit for each slot whose object has changed lately, as far as `mover_words`. There is a word after those.
        movers: Ref<u32>,
        mover_words: u32,
        group_count: u32,
        /// The slots of sky boxes and their faces, which stop no sun, or `NONE`.
        skies: [[u32; 4]; 2],
    }

    /// How the camera's clusters are numbered in one frame, as `visibility/ids.glsl` describes it.
    struct ClusterIds: Ptr {
        /// `SceneTables::cluster_names`.
        names: Mut<[u32; 2]>,
        /// A bit for each id, set if the first phase drew it.
        drawn: Mut<u32>,
        /// For each object, how many ids it needs; and once those are summed, its first within its block.
        firsts: Mut<u32>,
        /// The sums of the blocks, as a Fenwick tree.
        blocks: Mut<u32>,
        block_count: u32,
        /// In a small scene every object has this many, and nothing is counted. Otherwise zero.
        stride: u32,
        capacity: u32,
        padding: u32,
    }

    /// `sum_ids.comp`.
    struct SumIdsPass {
        ids: Ref<ClusterIds>,
    }

    /// `clear.comp`.
    struct ClearPass {
        views: Ref<View>,
    }

    /// The culling shaders, and `count_ids.comp`. View 0 is the camera, and any other is a window of a shadow map.
    struct CullPass {
        /// Two of the `SceneTables`. All of them would not fit among the push constants.
        objects: Ref<Object>,
        materials: Ref<Material>,
        ids: Ref<ClusterIds>,
        groups: Ref<Group>,
        group_members: Ref<u32>,
        /// Only `casters` of a shadow view is written.
        views: Ref<View>,
        casters: Ref<Casters>,
        /// Four lists: groups that survive, branches, runs of clusters, and the shadow views for which some list had no room.
        survivors: Mut<WorkList>,
        /// A pair for each raster bin: compute's, and the hardware's, which is filled from the back. The camera's share
        /// their memory. A pair with no capacity is for a bin that is not drawn.
        cluster_lists: Mut<WorkList>,
        /// Two counts: the camera's, then that of all the shadow maps.
        triangle_counts: Mut<TriangleCounts>,
        large_clusters: Mut<WorkList>,
        group_count: u32,
        first_view: u32,
        /// The view that the camera's depth pyramid was made from.
        pyramid_view: u32,
        flags: u32,
        /// The pair of lists from which those of transparent fragments or of tints follow, or `NONE` if there are none.
        first_fragment_list: u32,
        /// Zero, unless objects are not culled. Every place in every group then stands for this many runs.
        runs_each: u32,
        /// Clusters with edges of this many pixels go to the fixed-function path. Zero sends all that it can take, and
        /// below zero none.
        fixed_function_edge: f32,
        /// The largest `RasterPass::depth_offset` of any list, and at least zero.
        depth_offset: f32,
    }

    /// `store_facets.comp`.
    struct StoreFacetsPass {
        scene: SceneTables,
        views: Ref<View>,
        clusters: Mut<WorkList>,
        /// `FrameConstants::facet_rows`.
        rows: Mut<u32>,
        taken: Mut<u32>,
        facets: Mut<[u32; 4]>,
        capacity: u32,
        padding: u32,
    }

    /// The software rasteriser, for one list of clusters.
    struct RasterPass {
        scene: SceneTables,
        views: Ref<View>,
        clusters: Mut<WorkList>,
        tiles: Mut<WorkList>,
        /// Clusters whose tiles did not all fit.
        spilled: Mut<WorkList>,
        store: FragmentStore,
        /// `RASTER_` flags.
        flags: u32,
        /// Added to clip Z, for a depth bias. Zero in shadow maps.
        depth_offset: f32,
    }

    /// `raster_unlisted.comp`, for one raster bin. It starts as a `RasterPass` does, whose code it shares.
    struct UnlistedPass {
        scene: SceneTables,
        views: Ref<View>,
        casters: Ref<Casters>,
        unlisted_views: Mut<WorkList>,
        store: FragmentStore,
        flags: u32,
        bin: u32,
    }

    /// `cull_triangles.comp`, for one list of clusters.
    struct CullTrianglesPass {
        scene: SceneTables,
        views: Ref<View>,
        clusters: Mut<WorkList>,
        /// Its items are three indices for each triangle, and after all of those two words for each, as
        /// `hardware_triangle.glsl` describes them.
        triangles: Mut<WorkList>,
        /// Clusters whose triangles did not fit.
        unindexed: Mut<WorkList>,
        draws: Mut<HardwareDraws>,
        /// Set to 1 if the hardware draws anything for the camera.
        has_drawn: Mut<u32>,
        flags: u32,
        depth_offset: f32,
    }

    /// The hardware's draws of one list.
    struct HardwarePass {
        scene: SceneTables,
        views: Ref<View>,
        /// The list's triangles; or with `RASTER_UNINDEXED`, its clusters that got no indices.
        items: Ref<[u32; 2]>,
        store: FragmentStore,
        flags: u32,
        depth_offset: f32,
    }

    /// `merge_camera.comp`.
    struct MergePass {
        views: Ref<View>,
        has_drawn: Mut<u32>,
        /// 0 to merge depths alone.
        has_ids: u32,
        padding: u32,
    }

    /// `close_lists.comp`.
    struct CloseListsPass {
        store: FragmentStore,
        totals: Mut<FragmentTotals>,
        /// Set to 1 if they overflow, and otherwise to 0.
        on_overflow: Mut<u32>,
        /// The camera's.
        lists: Mut<WorkList>,
        draws: Mut<HardwareDraws>,
        list_count: u32,
        draw_count: u32,
    }

    /// `depth_pyramid.comp`.
    struct PyramidPass {
        views: Ref<View>,
        first_level: u32,
        padding: u32,
    }
}
