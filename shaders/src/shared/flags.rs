//! Flags and enumerations.

crate::declare::shared_constants! {
    /// No index.
    NONE = u32::MAX;
    /// The camera's place among the views that are drawn.
    CAMERA_VIEW = 0;
    /// The bits of a depth that is nearer than any: a texel of a pyramid with nothing that matters under it.
    NOTHING_MATTERS = 0x7f00_0000;

    INSTANCE_CASTS_SHADOWS = 1;
    INSTANCE_RECEIVES_SHADOWS = 2;
    /// Its matrix has a negative determinant.
    INSTANCE_MIRRORED = 4;
    /// Its material moves its vertices.
    INSTANCE_DISPLACED = 8;
    /// A skin or morph targets move them. Unless it is displaced too, its clusters' boxes lie before them, backwards.
    INSTANCE_POSED = 16;
    /// An instance's layers are the flags from this bit on. One that is drawn in the transparent phase has none.
    INSTANCE_FIRST_LAYER = 16;

    /// Indices into a material's maps. A map is present if that bit of the material's flags is set.
    MAP_BASE_COLOR = 0;
    MAP_METALLIC_ROUGHNESS = 1;
    MAP_NORMAL = 2;
    MAP_OCCLUSION = 3;
    MAP_EMISSIVE = 4;
    MAP_SPECULAR = 5;
    MAP_SPECULAR_COLOR = 6;
    MAP_CLEARCOAT = 7;
    MAP_CLEARCOAT_ROUGHNESS = 8;
    MAP_CLEARCOAT_NORMAL = 9;
    MAP_SHEEN_COLOR = 10;
    MAP_SHEEN_ROUGHNESS = 11;
    MAP_TRANSMISSION = 12;
    MAP_THICKNESS = 13;
    MAP_IRIDESCENCE = 14;
    MAP_IRIDESCENCE_THICKNESS = 15;
    MAP_ANISOTROPY = 16;
    MAP_DIFFUSE_TRANSMISSION = 17;
    MAP_DIFFUSE_TRANSMISSION_COLOR = 18;
    MAP_COUNT = 19;
    MATERIAL_BYTES = size_of::<super::Material>() as u32;
    MATERIAL_UNLIT = 1 << MAP_COUNT;
    /// A shader of its own may change its normal.
    MATERIAL_CUSTOM = 2 << MAP_COUNT;
    /// Its alpha blends, and its mask serves only its shadows.
    MATERIAL_BLENDS = 4 << MAP_COUNT;
    /// Whatever its own shader gives, it hides the transparent surfaces behind it.
    MATERIAL_HIDES = 8 << MAP_COUNT;
    MATERIAL_TRANSMITS = 16 << MAP_COUNT;
    /// It takes light on both of its sides.
    MATERIAL_TRANSLUCENT = 32 << MAP_COUNT;

    /// The layers that a pipeline is specialised for.
    LAYER_SPECULAR = 1;
    LAYER_CLEARCOAT = 2;
    LAYER_SHEEN = 4;
    LAYER_TRANSMISSION = 8;
    LAYER_IRIDESCENCE = 16;
    LAYER_ANISOTROPY = 32;
    LAYER_DIFFUSE_TRANSMISSION = 64;

    /// How a channel of a clip changes between keys.
    KEYS_STEP = 0;
    KEYS_LINEAR = 1;
    KEYS_CUBIC = 2;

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
    /// Groups are not culled, and every instance is tested.
    CULL_SKIPS_GROUPS = 16;

    /// The steps of binning pixels by the dispatch that shades them.
    BIN_COUNT = 0;
    BIN_PLACE = 1;
    BIN_FILL = 2;

    /// How surfaces are shaded: physically, or in one of the twenty modes.
    SHADING_PBR = 0;
    SHADING_LAMBERT = 1;
    SHADING_UNLIT = 2;
    SHADING_WRAPPED = 3;
    SHADING_HALF_LAMBERT = 4;
    SHADING_BLINN_PHONG = 5;
    SHADING_GOOCH = 6;
    SHADING_TOON2 = 7;
    SHADING_TOON4 = 8;
    SHADING_WOBBLE = 9;
    SHADING_FLAT = 10;
    SHADING_MATCAP = 11;
    SHADING_RIM = 12;
    SHADING_NORMALS = 13;
    SHADING_IRIDESCENT = 14;
    SHADING_POSTERIZE = 15;
    SHADING_PALETTE = 16;
    SHADING_BROKEN_COLOR = 17;
    SHADING_HALFTONE = 18;
    SHADING_CROSSHATCH = 19;
    SHADING_DITHER = 20;

    DEBUG_CLUSTERS = 0;
    DEBUG_CASCADES = 1;
    DEBUG_RASTERISERS = 2;

    TONEMAP_NONE = 0;
    TONEMAP_NEUTRAL = 1;
    TONEMAP_ACES = 2;
    TONEMAP_AGX = 3;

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
