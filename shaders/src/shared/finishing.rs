//! Push constants of the passes that follow shading.

use super::Shading;
use crate::{Mut, Ref};

crate::declare::shared_structs! {
    /// `output_depth.comp` and `output_surfaces.comp`.
    struct OutputPass {
        frame: Ref<Shading>,
        depths: Mut<u32>,
    }

    /// `pick.comp`.
    struct PickPass {
        /// The normal's bits, and then the object's id.
        found: Mut<[u32; 4]>,
        pixel: [u32; 2],
    }

    /// `debug_view.comp`.
    struct DebugPass {
        frame: Ref<Shading>,
        /// A `DEBUG_` constant.
        shown: u32,
        /// As `CullPass` has it.
        fixed_function_edge: f32,
    }

    /// `histogram.comp`.
    struct HistogramPass {
        counts: Mut<u32>,
    }

    /// `taa.comp`.
    struct TaaPass {
        /// From this frame's clip space to the last one's, both without jitter.
        earlier_from_now: [[f32; 4]; 4],
        frame: Ref<Shading>,
        /// Four half floats for each pixel.
        means: Mut<[u32; 2]>,
        /// For each tile, `TAA_SAMPLES` hashes and then for how many frames it has been still.
        tiles: Mut<u32>,
        /// How many the history holds, up to `TAA_SAMPLES`.
        frames: u32,
        place_in_cycle: u32,
    }
}
