//! The shaders that put the scene on the device: scatter uploads of objects, and the mip levels of textures.

use crate::{Mut, Ref, declare};

declare::programs! {
    SCATTER = "resident/scatter.comp" {};
    MIP_AVERAGE = "resident/mip_average.comp" {};
    MIP_HISTOGRAM = "resident/mip_histogram.comp" {};
    MIP_THRESHOLD = "resident/mip_threshold.comp" {};
    MIP_ENCODE = "resident/mip_encode.comp" {};
}

declare::shared_limits! {
    /// Steps in the alpha histogram of a mip level: sixteen for each 8-bit value, so that ties can be split.
    ALPHA_STEPS = 4_096;
}

declare::shared_constants! {
    /// How an image's levels are made. Plain averages.
    MIP_DATA = 0;
    /// Averaged, then renormalised, with their variance in alpha.
    MIP_NORMAL = 1;
    /// Averaged in linear light.
    MIP_COLOR = 2;
    /// Averaged in linear light, weighted by alpha.
    MIP_WEIGHTED = 3;
    /// Weighted, with hidden colour replaced.
    MIP_BLENDED = 4;
    /// Weighted, with coverage kept and hidden colour replaced.
    MIP_COVERAGE = 5;
}

declare::shared_structs! {
    /// `scatter.comp`.
    struct ScatterPass {
        /// The instance that each patch is for.
        slots: Ref<u32>,
        patches: Ref<[u32; 4]>,
        objects: Mut<[u32; 4]>,
        count: u32,
        /// The sizes of a patch and of an instance, in units of 16 bytes.
        patch_quads: u32,
        object_quads: u32,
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
