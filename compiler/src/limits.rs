//! Every limit of the compiler. Those that come from the GPU are in [`dapple_shaders::limits`].

/// Bytes in one file: the most that a GLB header can state.
pub const FILE_BYTES: u64 = u32::MAX as u64;
/// Bytes of JSON, data URIs included: over five times what a million nodes take.
pub const JSON_BYTES: usize = 1 << 30;
/// Bytes that one import reads from other files or decodes. A small file can name the same data many times, so
/// its own size bounds nothing.
pub const IMPORT_BYTES: u64 = 8 << 30;
/// Nodes, meshes, accessors or buffer views, each: four times the largest benchmark scene.
pub const LONG_LIST: usize = 1 << 22;
/// Items in any other of a file's top-level lists. An empty material is three bytes of JSON and hundreds in memory.
pub const SHORT_LIST: usize = 1 << 18;
/// Elements of an accessor without a buffer view, unless the file's buffers have more bytes than this: then one
/// for each byte. Such an accessor costs the file nothing, however long it is.
pub const UNBACKED_ELEMENTS: usize = 1 << 16;
/// The magnitude of a vertex coordinate, so that the square of any edge's length is finite.
pub const COORDINATE: f32 = 1e18;
/// Texels for each byte of an image file: deflate's best ratio at one bit a texel, which no JPEG beats. A file that
/// claims more was cut short.
pub const TEXELS_PER_BYTE: u64 = 1032 * 8;
/// As [`IMPORT_BYTES`], when the result is paged. Images do not count, since they are not all held at once.
pub const PAGED_IMPORT_BYTES: u64 = 64 << 30;
/// Bytes of images that an import reads and decodes, a few at a time, when the result is paged: 8,192 of 2048×2048.
pub const PAGED_IMAGE_BYTES: u64 = 128 << 30;
/// Bytes in a paged `.dapple` file.
pub const PAGED_ARTIFACT_BYTES: u64 = 512 << 30;
/// Bytes in one page.
pub const PAGE_BYTES: u32 = 4 << 20;
/// Bytes in any other `.dapple` file, or in a paged one's resident part: twice what one import may decode, which leaves
/// room for clusters and names.
pub const ARTIFACT_BYTES: u64 = 2 * IMPORT_BYTES;
/// Bytes in a cache's folder, unless the caller chooses: a few paged worlds.
pub const CACHE_BYTES: u64 = 32 << 30;

/// Logical bytes under a bounded profile. Like the four limits after it, it is part of the profiles' definition.
pub const BOUNDED_LOGICAL_BYTES: u64 = 32 << 20;
/// An alpha cutoff under a bounded profile.
pub const BOUNDED_CUTOFF: f32 = 1e6;
/// The magnitude of a normal map's scale under a bounded profile.
pub const BOUNDED_NORMAL_SCALE: f32 = 100.0;
/// Triangle corners of one model that MikkTSpace runs on under a bounded profile.
pub const BOUNDED_GENERATED_CORNERS: u64 = 1 << 17;
/// How far an authored unit length may be from 1, and a right angle's cosine from 0, under a bounded profile.
pub const BOUNDED_TOLERANCE: f32 = 1e-3;
