//! The scene's records, which stay on the GPU from frame to frame.

use super::{GeometryPage, VertexGrid};
use crate::Ref;

crate::declare::shared_structs! {
    /// Up to 128 neighbouring triangles, culled and rasterised together.
    struct Cluster {
        /// The centre of its AABB, in the primitive's space.
        center: [f32; 3],
        /// Where its vertices start in the primitive's cluster vertices.
        first_vertex: u32,
        half_extent: [f32; 3],
        /// Where its triangles start in the primitive's cluster triangles.
        first_triangle: u32,
        vertex_count: u32,
        triangle_count: u32,
        /// The length of its longest triangle edge, which decides its rasteriser.
        longest_edge: f32,
        /// Two 16-bit fractions, which are zero at the finest level: the variance of the normals that simplifying has
        /// smoothed away, and the share of its leaves' width that thinning has added.
        smoothing: u32,
    }

    /// When a cluster is drawn: while its own error is small enough, and that of its replacement is not. Each error is
    /// judged at the nearest point of its sphere, which is a centre and a radius.
    struct ClusterCut {
        sphere: [f32; 4],
        replacement_sphere: [f32; 4],
        error: f32,
        /// The largest float, if nothing replaces it.
        replacement_error: f32,
        /// How many times it has been simplified.
        level: u32,
        padding: u32,
    }

    /// What a run's clusters have in common.
    struct RunBounds {
        /// The centre of their AABB.
        center: [f32; 3],
        /// The least of theirs.
        error: f32,
        half_extent: [f32; 3],
        /// The greatest of theirs.
        replacement_error: f32,
        /// Around all of theirs.
        sphere: [f32; 4],
    }

    /// One primitive of a mesh: the geometry that all of its objects share.
    struct Primitive {
        clusters: Ref<Cluster>,
        cluster_vertices: Ref<u32>,
        /// Three bytes, each an index into the cluster's vertices.
        cluster_triangles: Ref<u32>,
        /// The UV sets, one after another.
        uvs: Ref<[f32; 2]>,
        /// Zero if there are none.
        colors: Ref<[f32; 4]>,
        /// In bytes from an object's `vertices`; zero if there are none.
        normals_offset: u64,
        tangents_offset: u64,
        vertex_count: u32,
        uv_set_count: u32,
        /// These three, the step, the sphere and the chain are of its coarser levels, as `dapple_compiler::DetailIndex` has them.
        cuts: Ref<ClusterCut>,
        runs: Ref<RunBounds>,
        ranges: Ref<[u32; 2]>,
        first_step: u32,
        /// Those of the finest level, which come first.
        cluster_count: u32,
        sphere: [f32; 4],
        chain: [u32; 2],
        /// The rest is of a paged primitive, which has no cuts, and whose clusters and vertices are found through these.
        /// A link has its cluster's page and the page that it replaces, in 20 bits of each word. The 12 and the 8 bits
        /// above those are its place in its page.
        links: Ref<[u32; 2]>,
        pages: Ref<GeometryPage>,
        /// Where its pages' requests start.
        first_request: u32,
        /// By how many octaves it is allowed more error than a view says.
        coarsening: u32,
        /// `PAGE_` flags.
        page_flags: u32,
        padding: [u32; 3],
        grid: VertexGrid,
        /// Enough to unpack as an attribute. They are no array, since Metal cannot copy one out of a buffer.
        zeros: [u32; 4],
        more_zeros: [u32; 4],
        yet_more_zeros: [u32; 4],
        last_zeros: [u32; 4],
    }

    /// One primitive, placed in the world with one material. An instance of a model has an object for each primitive.
    struct Object {
        world_from_local: [[f32; 3]; 4],
        /// The centre of its AABB, in its own space.
        center: [f32; 3],
        /// Its own index among the objects.
        slot: u32,
        half_extent: [f32; 3],
        /// If it has vertices of its own, the error that every view allows it, in its own space.
        deformed_error: f32,
        /// The address of its positions, which normals and tangents follow. A deformed object has copies of its own.
        vertices: u64,
        primitive: Ref<Primitive>,
        material: u32,
        flags: u32,
        /// The parameters of a view's `deformation`. They fill what would be padding.
        deformation: [f32; 2],
    }

    /// How a material reads one image.
    struct TextureMap {
        /// The image is read at (u_from_uv, v_from_uv) · (u, v, 1).
        u_from_uv: [f32; 3],
        uv_set: u32,
        v_from_uv: [f32; 3],
        /// Where the image (low half) and the sampler (high half) are in the material's texture table.
        slots: u32,
    }

    /// What the alpha test needs beside the base colour's map.
    struct Mask {
        /// The image's size in texels; or less, to make the test read a finer level.
        size: [f32; 2],
        cutoff: f32,
        /// The coarsest level that the test reads.
        last_level: f32,
        /// As `TextureMap::slots`, but with an isotropic sampler; `NONE` without an image.
        slots: u32,
    }

    /// What specular antialiasing needs to know of a normal map's mips.
    struct NormalLevels {
        /// The size of level 0, in texels.
        size: [f32; 2],
        /// A filtered normal that is shorter than this is the mean of normals that differ.
        unit_length: f32,
        /// A `VARIANCE_` constant.
        variance: u32,
        /// A byte for each level, as its alpha would be.
        alphas: [u32; 4],
    }

    /// The factors of a material's lobes, as `dapple_compiler::Layers` describes them.
    struct LobeFactors {
        ior: f32,
        specular: f32,
        specular_color: [f32; 3],
        /// Negative unless the material is specular-glossiness.
        glossiness: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        sheen_color: [f32; 3],
        sheen_roughness: f32,
        transmission: f32,
        thickness: f32,
        /// Light keeps exp(-absorption × distance) of itself.
        absorption: [f32; 3],
        dispersion: f32,
        iridescence: f32,
        iridescence_ior: f32,
        iridescence_thickness: [f32; 2],
        anisotropy: f32,
        /// The cosine and sine of the anisotropy's rotation.
        anisotropy_turn: [f32; 2],
        diffuse_transmission: f32,
        diffuse_transmission_color: [f32; 3],
        padding: [u32; 2],
    }

    /// A metallic-roughness material.
    struct Material {
        base_color: [f32; 4],
        emissive: [f32; 3],
        flags: u32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        mask: Mask,
        /// Its shade bin: the dispatch that shades it, which has its maps' texture table bound.
        shade_bin: u32,
        /// Where a custom material's parameters start among the scene's, in words.
        first_parameter: u32,
        /// The furthest that it moves a vertex along any of its object's axes.
        displacement: f32,
        maps: [TextureMap; 19],
        normal_levels: NormalLevels,
        clearcoat_normal_levels: NormalLevels,
        lobes: LobeFactors,
        /// For each map, the index of its `StreamedTexture` and `STREAM_` flags; or zero. The last is padding.
        streams: [u32; 20],
    }

    /// What an instance has of its own, as `dapple::Look` describes it.
    struct Look {
        /// It comes first, so that its address is the record's.
        data: [f32; 8],
        tint: [f32; 3],
        emissive_boost: f32,
        glow: [f32; 3],
        fade: f32,
    }

    /// The addresses of the scene's tables.
    struct SceneTables {
        objects: Ref<Object>,
        materials: Ref<Material>,
        /// What each cluster id of this frame stands for, as `common/geometry.glsl` packs it. In a pass that draws
        /// casters, it is their list.
        cluster_names: Ref<[u32; 2]>,
        /// The scene's time, as a float, and then each custom material's parameters.
        parameters: Ref<u32>,
        looks: Ref<Look>,
        /// For each object with `OBJECT_HAS_LOOK`, which of those is its instance's.
        look_rows: Ref<u32>,
    }
}
