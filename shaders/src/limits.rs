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
    /// UV sets in one primitive: more than the five maps of a material can name.
    UV_SETS = 8;
    /// The longest side of an image, a picture or a shadow map: what every supported device offers.
    IMAGE_SIDE = 16_384;
    /// Lights in a scene. Seven views for each still fit the 16 bits that a work item has for its view.
    LIGHTS = 8_192;
    /// Raster bins in a scene: the other 16 bits of that word.
    RASTER_BINS = 1 << 16;
    /// Cascades of one sun.
    CASCADES = 4;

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

    /// The side, in pixels, of a texel in the depth pyramid's first level.
    PYRAMID_TEXEL = 4;
    /// Levels that one dispatch of the depth pyramid makes: a 16×16 workgroup, halved down to one.
    PYRAMID_PASS_LEVELS = 5;
    /// Levels in all. The last has texels of 2,048 pixels.
    PYRAMID_LEVELS = 2 * PYRAMID_PASS_LEVELS;

    /// The side of the tiles that lights are binned into.
    LIGHT_TILE = 16;
    /// The side of a workgroup in passes that run once for each pixel or texel.
    PIXEL_TILE = 8;
    /// Images in a texture table. With the samplers, it stays under the 1,212 descriptors of a MoltenVK set.
    TABLE_IMAGES = 1_024;
    /// Samplers in a texture table.
    TABLE_SAMPLERS = 128;
    /// Steps in the alpha histogram of a mip level: sixteen for each 8-bit value, so that ties can be split.
    ALPHA_STEPS = 4_096;
}
