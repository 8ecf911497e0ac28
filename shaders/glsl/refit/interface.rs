//! The shaders that bring an edited mesh up to date: what follows from its positions.

use crate::{Ref, declare, shared::Primitive};

declare::programs! {
    CONFINE_VERTICES = "refit/confine_vertices.comp" {};
    AUTO_NORMALS = "refit/auto_normals.comp" {};
    COPY_SPLITS = "refit/copy_splits.comp" {};
    REFIT_CLUSTERS = "refit/refit_clusters.comp" {};
}

declare::shared_limits! {
    /// Consecutive vertices whose edits are tracked as one, and the threads in each of these workgroups.
    BLOCK_VERTICES = 64;
}

declare::shared_constants! {
    /// Triangles that count towards one automatic normal: within the loop limit.
    NORMAL_WEDGES = 16_384;
}

declare::shared_structs! {
    /// `confine_vertices.comp`.
    struct ConfinePass {
        primitive: Ref<Primitive>,
        /// The address of its positions, which normals and tangents follow.
        vertices: u64,
        low: [f32; 3],
        high: [f32; 3],
        count: u32,
        padding: u32,
    }

    /// `auto_normals.comp`.
    struct AutoNormalsPass {
        primitive: Ref<Primitive>,
        vertices: u64,
        /// Where each vertex's wedges start, and where the last one's end.
        starts: Ref<u32>,
        /// For each triangle at a vertex, its other two corners, anticlockwise.
        wedges: Ref<[u32; 2]>,
        /// The block of vertices for each workgroup; zero for all of them in order.
        blocks: Ref<u32>,
        count: u32,
        vertex_count: u32,
    }

    /// `copy_splits.comp`.
    struct CopySplitsPass {
        primitive: Ref<Primitive>,
        vertices: u64,
        /// The vertex that each of the `count` copies was split from.
        sources: Ref<u32>,
        count: u32,
        /// The first copy, which the others follow.
        first_copy: u32,
    }

    /// `refit_clusters.comp`.
    struct RefitPass {
        primitive: Ref<Primitive>,
        positions: Ref<[f32; 3]>,
        /// The cluster for each workgroup; zero for all of them in order.
        clusters: Ref<u32>,
        count: u32,
        padding: u32,
    }
}
