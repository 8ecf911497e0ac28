//! Limits.

/// Triangles in a cluster: one for each thread of a raster workgroup, and seven bits of a triangle id.
pub const CLUSTER_TRIANGLES: u32 = 128;
/// Vertices in a cluster: a corner is one byte.
pub const CLUSTER_VERTICES: u32 = 256;
/// Clusters in one primitive (about 50 million triangles): one thread lists them, within Mesa 22's loop limit.
pub const PRIMITIVE_CLUSTERS: u32 = 400_000;
/// UV sets in one primitive.
pub const UV_SETS: u32 = 8;
/// The longest side of an image or a picture: what every supported device offers.
pub const IMAGE_SIDE: u32 = 16_384;
