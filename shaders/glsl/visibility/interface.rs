//! The shaders that fill the visibility buffer and the shadow maps: culling, both rasterisers and the depth pyramid.

use crate::{
    Mut, Program, Ref,
    SetKind::TextureTable,
    Stage, declare,
    shared::{Material, Object, SceneTables, View, WorkList},
};

declare::programs! {
    CLEAR = "visibility/clear.comp" {};
    CULL_GROUPS = "visibility/cull_groups.comp" {};
    CULL_OBJECTS = "visibility/cull_objects.comp" {};
    CULL_CLUSTERS = "visibility/cull_clusters.comp" {};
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
    RASTER_FIXED = "visibility/raster_fixed.vert" {
        stage: Stage::Vertex { fragment: Program::RASTER_FIXED_FRAGMENT, color_attachments: 0 },
        sets: &[TextureTable],
    };
    RASTER_FIXED_FRAGMENT = "visibility/raster_fixed.frag" {
        stage: Stage::Fragment,
        sets: &[TextureTable],
        reads_maps: true,
        writes_visibility: true,
    };
    DEPTH_PYRAMID = "visibility/depth_pyramid.comp" {};
}

declare::shared_limits! {
    /// Raster bins in a scene: a work item has 16 bits for its bin.
    RASTER_BINS = 1 << 16;
    /// Objects in a group: one for each thread of a culling workgroup.
    GROUP_OBJECTS = 64;
    /// Clusters in a run, the unit between object and cluster culling. Most objects have about this many.
    RUN_CLUSTERS = 16;
    /// Runs that one culling workgroup takes.
    RUNS_PER_WORKGROUP = 4;
    /// The side of a large triangle's tiles. Their coordinates are one byte each.
    RASTER_TILE = 64;
    /// The side of the regions of `raster_spilled.comp`: 32-bit edge functions and Mesa 22's loop limit allow no more.
    SPILL_REGION = 128;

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

    /// What a raster pipeline writes. This is a shadow map's 32-bit depth.
    WRITE_SHADOW = 0;
    /// Depth and triangle id, with one 64-bit atomic.
    WRITE_VISIBILITY = 1;
    /// Without 64-bit atomics, the first of two passes: the depth.
    WRITE_DEPTH = 2;
    /// Without 64-bit atomics, the second of two passes: the largest triangle id at that depth.
    WRITE_ID = 3;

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

    /// `VkDrawIndirectCommand`: one instance for each cluster.
    struct DrawCommand {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    }

    /// The triangles that culling handed to each rasteriser. Each count is 64 bits, with the low half first.
    struct TriangleCounts {
        compute: [u32; 2],
        fixed_function: [u32; 2],
    }

    /// `clear.comp`.
    struct ClearPass {
        views: Ref<View>,
        first_view: u32,
        /// The 32-bit words of a pixel: 2 in the visibility buffer, and 1 in a shadow map.
        words_per_pixel: u32,
    }

    /// The three culling shaders. View 0 is the camera.
    struct CullPass {
        /// Three of the `SceneTables`. All of them would not fit among the push constants.
        objects: Ref<Object>,
        materials: Ref<Material>,
        cluster_owners: Ref<u32>,
        groups: Ref<Group>,
        group_members: Ref<u32>,
        views: Ref<View>,
        /// Two lists: groups that survive, then runs of clusters.
        survivors: Mut<WorkList>,
        /// Indexed by `View::first_list` plus a raster bin. Compute takes clusters from a list's front, and the
        /// fixed-function path from its back.
        cluster_lists: Mut<WorkList>,
        draws: Mut<DrawCommand>,
        /// Two counts: the camera's, then that of all the shadow maps.
        triangle_counts: Mut<TriangleCounts>,
        /// A bit for each placed cluster, set if the first phase drew it.
        drawn: Mut<u32>,
        group_count: u32,
        first_view: u32,
        /// The view that the camera's depth pyramid was made from.
        pyramid_view: u32,
        flags: u32,
        /// Clusters with edges of this many pixels go to the fixed-function path. Zero sends all, below zero none.
        fixed_function_edge: f32,
        /// The largest `RasterPass::depth_offset` of any list, and at least zero.
        depth_offset: f32,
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
        /// Added to clip Z, for a depth bias. Zero in shadow maps.
        depth_offset: f32,
    }

    /// `depth_pyramid.comp`.
    struct PyramidPass {
        views: Ref<View>,
        first_view: u32,
        first_level: u32,
    }
}
