//! Every limit and size that Rust and the shaders must agree on, with its reason.
//!
//! Mesa 22's lavapipe silently stops an invocation's loops after 65,535 iterations in all; "the loop limit" below is
//! our margin under that, 30,000.

crate::declare::shared_constants! {
    /// Triangles in a cluster: one for each thread of a raster workgroup, and seven bits of a triangle id.
    CLUSTER_TRIANGLES = 128;
    /// Vertices in a cluster: a corner is one byte.
    CLUSTER_VERTICES = 256;
    /// Clusters in one primitive (about 50 million triangles): one thread lists them, within the loop limit.
    PRIMITIVE_CLUSTERS = 400_000;
    /// Clusters in a scene, counted once for each instance: the other 25 bits of a triangle id.
    PLACED_CLUSTERS = 1 << 25;
    /// Primitives in a scene, counted once for each instance. Each costs the host some 300 bytes, and a small file can
    /// ask for millions.
    PLACED_PARTS = 1 << 23;
    /// UV sets in one primitive: twice what exporters write.
    UV_SETS = 8;
    /// Joints that one vertex follows: glTF's first two sets.
    INFLUENCES = 8;
    /// Morph targets of one mesh: five times a film-quality face's, and within the loop limit for a thread's vertices.
    MORPH_TARGETS = 4_096;
    /// Nodes from a joint up to its root, which one thread walks.
    JOINT_DEPTH = 1_024;
    /// Clips that one pose blends.
    BLENDED_CLIPS = 4;
    /// The longest side of an image, a picture or a shadow map: what every supported device offers.
    IMAGE_SIDE = 16_384;
    /// Lights in a scene. Seven views for each still fit the 16 bits that a work item has for its view.
    LIGHTS = 8_192;
    /// Raster bins in a scene: the other 16 bits of that word.
    RASTER_BINS = 1 << 16;
    /// Cascades of one sun.
    CASCADES = 4;
    /// The last part of a cascade, which blends into the next.
    CASCADE_BLEND_PERCENT = 10;

    /// Instances in a group: one for each thread of a culling workgroup.
    GROUP_INSTANCES = 64;
    /// Clusters in a run, the unit between instance and cluster culling. Most instances have about this many.
    RUN_CLUSTERS = 16;
    /// Runs that one culling workgroup takes.
    RUNS_PER_WORKGROUP = 4;
    /// Workgroups in one row of an indirect dispatch, since an axis may have only 65,535.
    DISPATCH_ROW = 1_024;

    /// Both rasterisers snap vertices to 1/256 pixel.
    SUBPIXEL_BITS = 8;
    /// Vertices are snapped up to this many pixels from a view's centre. It is half of the largest viewport that
    /// every device offers, and a power of two, so snapped positions pass through the viewport transform exactly.
    GUARD_BAND = IMAGE_SIDE / 2;
    /// The side of a large triangle's tiles. Their coordinates are one byte each.
    RASTER_TILE = 64;
    /// The side of the regions that finish a full tile list: 32-bit edge functions and the loop limit allow no more.
    SPILL_REGION = 128;

    /// The side, in pixels, of a texel in the first level of the camera's pyramid. Four would let three times as
    /// much of a distant skyline through.
    PYRAMID_TEXEL = 2;
    /// The same for a shadow map's. Marking finer ones costs more than it saves.
    RECEIVER_TEXEL = 16;
    /// Levels that one dispatch of the depth pyramid makes: a 16×16 workgroup, halved down to one.
    PYRAMID_PASS_LEVELS = 5;
    /// Levels in all. The camera's last has texels of 1,024 pixels.
    PYRAMID_LEVELS = 2 * PYRAMID_PASS_LEVELS;

    /// The side of the tiles that lights are binned into.
    LIGHT_TILE = 16;
    /// The side of a workgroup in passes that run once for each pixel or texel.
    PIXEL_TILE = 8;
    /// The same for finishing, which is so quick that starting smaller workgroups would take most of its time.
    FINISH_TILE = 16;
    /// The side of the squares that one workgroup of the exposure histogram counts.
    HISTOGRAM_TILE = 64;
    /// The bits of a float that the histogram drops. Four of the fraction are left, so a stop has sixteen bins.
    HISTOGRAM_SHIFT = 19;
    /// What is left of the first bin's floats, which are below the least half float. It counts black.
    HISTOGRAM_FIRST = ((127 - 24) << 4) - 1;
    /// Black, and then the forty stops of a half float.
    HISTOGRAM_BINS = 1 + 40 * 16;
    /// Frames in the cycle of TAA's jitter. It is prime, so that nothing that blinks is taken to be still.
    TAA_SAMPLES = 17;
    /// Transparent surfaces that are put in order in each pixel. Each costs a pixel twelve bytes.
    SORTED_SURFACES = 4;
    /// The words of a pixel in that phase: their depths, then that of the nearest that hides, and of the nearest glass.
    TRANSPARENT_WORDS = SORTED_SURFACES + 2;
    /// The width of an environment's coarsest level, which holds its irradiance.
    ENVIRONMENT_COARSEST = 32;
    /// Its levels that are blurred for a roughness. Past these, a lobe is narrower than a texel.
    BLURRED_LEVELS = 5;
    /// The side of the table of how much each lobe reflects.
    RESPONSE_SIDE = 32;
    /// Threads in a workgroup of the passes that pose and displace.
    POSE_THREADS = 64;
    /// Images in a texture table. With the samplers, it stays under the 1,212 descriptors of a MoltenVK set.
    TABLE_IMAGES = 1_024;
    /// Samplers in a texture table.
    TABLE_SAMPLERS = 128;
    /// Textures of a custom material, beside its maps. Each takes one of a stage's samplers.
    TEXTURE_SLOTS = 4;
    /// The bytes of a custom material's parameters, which are uploaded whole when any changes.
    PARAMETER_BYTES = 1 << 16;
    /// Steps in the alpha histogram of a mip level: sixteen for each 8-bit value, so that ties can be split.
    ALPHA_STEPS = 4_096;
}
