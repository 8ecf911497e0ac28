//! The shaders that give out more than a view's picture: depth, normals, object ids, captures, compositions and
//! debug views.

use crate::{Mut, Ref, SetKind::StorageImages, declare, shared::FrameConstants};

declare::programs! {
    OUTPUT_DEPTH = "outputs/output_depth.comp" {};
    OUTPUT_SURFACES = "outputs/output_surfaces.comp" { sets: &[StorageImages] };
    PICK = "outputs/pick.comp" { sets: &[StorageImages] };
    CAPTURE = "outputs/capture.comp" { sets: &[StorageImages] };
    COMPOSE = "outputs/compose.comp" { sets: &[StorageImages] };
    DEBUG_VIEW = "outputs/debug_view.comp" { sets: &[StorageImages] };
}

declare::shared_limits! {}

declare::shared_constants! {
    /// What a debug view colours surfaces by.
    DEBUG_CLUSTERS = 0;
    DEBUG_CASCADES = 1;
    DEBUG_RASTERISERS = 2;
    DEBUG_LEVELS = 3;
}

declare::shared_structs! {
    /// `output_depth.comp`.
    struct DepthPass {
        visibility: Ref<[u32; 2]>,
        depths: Mut<f32>,
        size: [u32; 2],
    }

    /// `output_surfaces.comp`.
    struct OutputPass {
        frame: Ref<FrameConstants>,
        /// An id and a depth for each pixel: the visibility buffer, or the transparent surfaces that are picked.
        surfaces: Ref<[u32; 2]>,
    }

    /// `compose.comp`, for one rectangle of the canvas.
    struct ComposePass {
        /// With straight alpha.
        background: [f32; 4],
        origin: [u32; 2],
        size: [u32; 2],
        /// 0 to fill the rectangle with the background.
        has_picture: u32,
    }

    /// `pick.comp`.
    struct PickPass {
        /// The bits of the normal's three floats, and then the object's id.
        found: Mut<[u32; 4]>,
        pixel: [u32; 2],
    }

    /// `capture.comp`.
    struct CapturePass {
        /// Premultiplied.
        background: [f32; 4],
        inverse_exposure: f32,
    }

    /// `debug_view.comp`.
    struct DebugPass {
        frame: Ref<FrameConstants>,
        /// A `DEBUG_` constant.
        shown: u32,
        /// The value of `CullPass::fixed_function_edge` that the frame was culled with.
        fixed_function_edge: f32,
    }
}
