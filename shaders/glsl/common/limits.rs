//! The limits and sizes that the shaders of several folders share with Rust, each with its reason.
//!
//! Mesa 22's lavapipe silently stops an invocation's loops after 65,535 iterations in all; "the loop limit" below is
//! our margin under that, 30,000.

crate::declare::shared_constants! {
    /// Triangles in a cluster: one for each thread of a raster workgroup, and seven bits of a triangle id.
    CLUSTER_TRIANGLES = 128;
    /// Vertices in a cluster: a corner is one byte.
    CLUSTER_VERTICES = 256;
    /// Clusters in one primitive (about 50 million triangles), at its finest level.
    PRIMITIVE_CLUSTERS = 400_000;
    /// The same at all of its levels: a cluster's name has 20 bits for it.
    DETAIL_CLUSTERS = 1 << 20;
    /// Clusters that a camera may draw in one frame: the other 25 bits of a triangle id.
    CLUSTER_IDS = 1 << 25;
    /// Clusters in a run, the unit between object and cluster culling. Most objects have about this many.
    RUN_CLUSTERS = 16;
    /// The steps of error for which a primitive lists the clusters that a cut may have. There are two in an octave.
    DETAIL_STEPS = 48;
    /// A step is an error's bits without so many of the lowest.
    DETAIL_STEP_SHIFT = 22;
    /// No edge of a coarser level is longer than this many times its error.
    EDGE_OVER_ERROR = 16;
    /// Objects in a scene: primitives, counted once for each instance. Each costs the host some 300 bytes, and a small
    /// file can ask for millions.
    PLACED_OBJECTS = 1 << 23;
    /// UV sets in one primitive: twice what exporters write.
    UV_SETS = 8;
    /// The longest side of an image or a picture: what every supported device offers.
    IMAGE_SIDE = 16_384;
    /// Lights in a scene: 13 bits of a page's key.
    LIGHTS = 8_192;
    /// Workgroups in one row of an indirect dispatch, since an axis may have only 65,535.
    DISPATCH_ROW = 1_024;

    /// Both rasterisers snap vertices to 1/256 pixel.
    SUBPIXEL_BITS = 8;
    /// Vertices are snapped up to this many pixels from a view's centre. It is half of the largest viewport that
    /// every device offers, and a power of two, so snapped positions pass through the viewport transform exactly.
    GUARD_BAND = IMAGE_SIDE / 2;
    /// First-person depths are multiplied by two to this power, which lifts them all above the world's.
    FIRST_PERSON_DEPTH_BITS = 48;
    /// The parts of the pool of fragments that are filled side by side. With one, every core would wait for its count.
    POOL_SHARDS = 32;
    /// The words from one shard's count to the next: enough to put them in different slices of a cache.
    SHARD_STRIDE = 64;
    /// The slices of depth in which a tile notes its transparent fragments. The first-person lens has 64 more.
    WORLD_SLICES = 256;
    /// The words that have a bit for each of them all.
    SLICE_WORDS = WORLD_SLICES / 32 + 2;
    /// The clusters whose facets one frame can store.
    FACET_ROWS = 8_192;
    /// The 16-byte vectors of a stored facet, which fill a cache line.
    FACET_VECTORS = 8;
    /// The side of the tiles that lights are binned into.
    LIGHT_TILE = 16;
    /// The side of a workgroup in passes that run once for each pixel or texel.
    PIXEL_TILE = 8;
    /// The side of a workgroup in per-pixel passes so quick that starting smaller workgroups would take most of their
    /// time.
    IMAGE_TILE = 16;
    /// Images in a texture table. With the samplers, it stays under the 1,212 descriptors of a MoltenVK set.
    TABLE_IMAGES = 1_024;
    /// Samplers in a texture table.
    TABLE_SAMPLERS = 128;
    /// Textures of a custom material, beside its maps. Each takes one of a stage's samplers.
    TEXTURE_SLOTS = 4;
    /// Floats that each instance has for custom materials. With its colours and its fade, they fill a cache line.
    INSTANCE_FLOATS = 8;
    /// The bytes of a custom material's parameters, which are uploaded whole when any changes.
    PARAMETER_BYTES = 1 << 16;
}
