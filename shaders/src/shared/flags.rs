//! Flags and enumerations.

crate::declare::shared_constants! {
    /// No index.
    NONE = u32::MAX;

    INSTANCE_CASTS_SHADOWS = 1;
    INSTANCE_RECEIVES_SHADOWS = 2;
    /// Its matrix has a negative determinant.
    INSTANCE_MIRRORED = 4;

    /// Indices into a material's maps. A map is present if that bit of the material's flags is set.
    MAP_BASE_COLOR = 0;
    MAP_METALLIC_ROUGHNESS = 1;
    MAP_NORMAL = 2;
    MAP_OCCLUSION = 3;
    MAP_EMISSIVE = 4;
    MAP_COUNT = 5;
    MATERIAL_UNLIT = 1 << MAP_COUNT;

    /// What a raster pipeline writes. Shadow depth, in 32-bit words.
    WRITE_SHADOW = 0;
    /// Depth and triangle id, with one 64-bit atomic.
    WRITE_VISIBILITY = 1;
    /// Without 64-bit atomics, first the depth...
    WRITE_DEPTH = 2;
    /// ...and then the largest id at that depth.
    WRITE_ID = 3;

    /// Frustum, range and size tests.
    CULL_BY_VIEW = 1;
    /// The camera skips what the depth pyramid hides.
    CULL_BY_OCCLUSION = 2;
    /// The camera's first phase notes the clusters that it draws...
    CULL_NOTES_DRAWN = 4;
    /// ...and the second leaves them out.
    CULL_SKIPS_DRAWN = 8;

    /// The steps of binning pixels by texture table.
    BIN_COUNT = 0;
    BIN_PLACE = 1;
    BIN_FILL = 2;

    TONEMAP_NONE = 0;
    TONEMAP_NEUTRAL = 1;
    TONEMAP_ACES = 2;
    TONEMAP_AGX = 3;

    /// How an image's levels are made. Plain averages.
    MIP_DATA = 0;
    /// Averaged, then renormalised.
    MIP_NORMAL = 1;
    /// Averaged in linear light.
    MIP_COLOR = 2;
    /// Averaged in linear light, weighted by alpha.
    MIP_WEIGHTED = 3;
    /// Weighted, with coverage kept and hidden colour replaced.
    MIP_COVERAGE = 4;
}
