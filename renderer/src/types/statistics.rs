//! What a frame did.

/// The work of one [`render`](crate::Renderer::render), summed over its samples. Shadows' views and pages are those of
/// the first, and their coarsening is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// For the camera, in both phases.
    pub camera_triangles: Triangles,
    /// For every shadow view that was drawn.
    pub shadow_triangles: Triangles,
    /// The suns, spots and lamps' cube faces in whose maps any page was drawn.
    pub shadow_views_drawn: u32,
    /// How many of those were drawn only where the picture reads them, as those of lights in motion are.
    pub shadow_views_in_part: u32,
    /// Those that were read, and of which every page was kept from an earlier frame.
    pub shadow_views_kept: u32,
    /// The pages of 64×64 texels that the picture read.
    pub shadow_pages: u32,
    /// How many of those were drawn.
    pub shadow_pages_drawn: u32,
    /// How many the picture had room for.
    pub shadow_page_capacity: u32,
    /// 0 if the pages fitted. Steps 1 to 3 coarsen only what is finer than a cube face of 512 texels, or what a
    /// grazing sun has made finer than a pixel. Steps 4 to 8 make all texels 1.4, 2, 3, 6 and 16 times as wide, and
    /// step 9 as wide as they can be. At 10 some lights have no shadows, and at 11 none has.
    pub shadow_coarsening: u32,
    /// 0 unless the view held more clusters than a frame has ids for. At step 1 its cut then allowed 1/16 pixel, or
    /// twice its [`lod`](crate::View::lod) if that is more, and each further step doubles that.
    pub detail_coarsening: u32,
    /// 0 unless a settled picture's pages did not fit in the budget. Each step doubles the texels of paged textures, and the
    /// error that paged geometry is allowed.
    pub page_coarsening: u32,
    /// Parts of shadow maps that took the slow path because a list of their casters was full.
    pub further_batches: u32,
    /// Clusters that took the slow path because a tile list was full.
    pub spilled_clusters: u64,
    /// Clusters that the hardware drew without indices, because an index buffer was full.
    pub unindexed_clusters: u64,
    /// The pixels of transparent surfaces that nothing opaque hid.
    pub transparent_fragments: u64,
    /// Whether they were so many more than earlier frames led it to expect that the deepest pixels lost some. Such a
    /// picture is drawn again if a `read_` call asks for it.
    pub is_thinned: bool,
    /// Texture tables that were bound in turn for shading.
    pub texture_tables: u32,
    /// What went to the device for edits since the last picture: the records of objects, their groups, materials,
    /// parameters, poses and vertices. It is 0 if nothing has changed. Updates of textures count too; new models and
    /// textures are uploaded apart from frames.
    pub uploaded_bytes: u64,
}

/// The triangles of the clusters that culling handed to each rasteriser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Triangles {
    /// To compute shaders.
    pub compute: u64,
    /// To the fixed-function rasteriser.
    pub fixed: u64,
}
