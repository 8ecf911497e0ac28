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
