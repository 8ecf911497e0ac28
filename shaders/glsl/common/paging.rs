//! Geometry and textures that are on the device only in part.
//!
//! A page of geometry holds the clusters of one group, and is uploaded as the artifact has it. It starts with their
//! `Cluster` records. In those, `first_triangle` and `first_vertex` count words from the page's start, and no vertex is
//! shared with another cluster.
//!
//! In a *plain* page a triangle is a word, as in a whole primitive. A cluster's vertices start on a multiple of 16 bytes,
//! and are arrays of floats: positions, normals, tangents, colours, and then each UV set. Those that the primitive lacks
//! are left out, and each has room for `vertex_count` rounded up to a multiple of four.
//!
//! In a *packed* page a triangle is three bytes. A cluster's vertices start with a directory of 16-bit numbers, padded to
//! whole words: for each attribute after the positions, in the same order, how many words after the directory's start it
//! is. The positions follow the directory. An attribute is a word for each of its components, with a least value in the low
//! 24 bits and a width in bits above them, and then a stream of bits from the lowest up: each vertex's components in turn,
//! less their least values. A vertex has at most 63 bits of one attribute, and 12 bytes of the page follow the last stream.

use crate::{Mut, Ref};

crate::declare::shared_structs! {
    /// What a packed primitive's whole numbers stand for: an origin plus so many steps. A step is a power of two, so only
    /// the sum is rounded, and every cluster puts a shared vertex in the same place.
    struct VertexGrid {
        position_origin: [f32; 3],
        position_step: f32,
        /// Of every set.
        uv_origin: [f32; 2],
        uv_step: f32,
        /// Its origin is zero, and it need not be a power of two.
        color_step: f32,
    }

    /// One group of a paged primitive's clusters. The last stands for those that nothing replaces.
    struct GeometryPage {
        /// The group's, as in `ClusterCut`.
        sphere: [f32; 4],
        error: f32,
        /// That of the clusters that were made from it.
        level: u32,
        /// Zero until it and all the coarser pages that it refines are on the device.
        address: u64,
        /// An AABB around its clusters, those that replace them, and the boxes of all finer pages under it.
        center: [f32; 3],
        half_extent: [f32; 3],
        padding: [u32; 2],
    }

    /// How much of a texture is on the device.
    struct StreamedTexture {
        /// Of level 0, in texels.
        size: [f32; 2],
        /// The level that its image starts with.
        first_level: f32,
        /// By how many levels it is read more coarsely.
        coarsening: f32,
    }

    /// Where a view finds what is on the device, and says what it needs. All zeros in a scene with no paged model.
    struct StreamTables {
        textures: Ref<StreamedTexture>,
        /// A request for each of those, with a bit for each level.
        texture_requests: Mut<u32>,
        /// One for each page of geometry, with a bit for each octave by which its error is more than is allowed.
        page_requests: Mut<u32>,
        /// 0 while everything is on the device, and otherwise 1.
        is_on: u32,
        /// 0 for a camera, and otherwise `FIRST_CASTER_REQUEST`.
        first_bit: u32,
    }
}
