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
    /// An image's role, which says how its mips are made. Data gets plain averages.
    MIP_DATA = 0;
    /// Normals are averaged and renormalised, with their variance in alpha.
    MIP_NORMAL = 1;
    /// Colour is averaged in linear light.
    MIP_COLOR = 2;
    /// Colour is averaged in linear light, weighted by alpha.
    MIP_WEIGHTED = 3;
    /// As `MIP_WEIGHTED`, and transparent texels take their neighbours' colour.
    MIP_BLENDED = 4;
    /// As `MIP_BLENDED`, and each level keeps the alpha test's coverage.
    MIP_COVERAGE = 5;
}

declare::shared_structs! {
    /// `scatter.comp`.
    struct ScatterPass {
        /// The slot of the object that each patch is for.
        slots: Ref<u32>,
        patches: Ref<[u32; 4]>,
        objects: Mut<[u32; 4]>,
        count: u32,
        /// The sizes of a patch and of an `Object`, in units of 16 bytes.
        patch_quads: u32,
        object_quads: u32,
        padding: u32,
    }

    /// One texel of a mip level, before it is rounded to bytes, in 24-bit fixed point.
    struct MipTexel {
        color: [u32; 3],
        /// For normals, their mean length.
        alpha: u32,
        /// The weight of its colour in the next level's average, in 30 bits; zero if colours have no weights.
        weight: u32,
    }

    /// The four mip shaders, for a region of one level of one image.
    struct MipPass {
        /// Level 0 as it was imported.
        source: Ref<u32>,
        /// The low bytes of level 0's channels; zero unless the image has 16 bits a channel.
        low_bytes: Ref<u32>,
        /// The unrounded averages of level 1 onwards.
        averages: Mut<MipTexel>,
        /// Every level, as it goes into the image.
        encoded: Mut<u32>,
        /// `ALPHA_STEPS` counts for each level. The first becomes that level's threshold.
        histograms: Mut<u32>,
        size: [u32; 2],
        /// The texels of the level to work on: from `start`, up to but without `end`.
        start: [u32; 2],
        end: [u32; 2],
        level: u32,
        level_count: u32,
        /// A `MIP_` constant.
        role: u32,
        /// The least 8-bit alpha that passes the material's cutoff.
        first_passing: u32,
        /// Whether the texels at opposite edges are neighbours, along U and V.
        repeats: [u32; 2],
    }
}
