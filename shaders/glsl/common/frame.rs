//! The records that are written anew for each frame.

use super::{SceneTables, StreamTables, TileFragments};
use crate::{Mut, Ref};

crate::declare::shared_structs! {
    /// Something that is rasterised: the camera, or a window of a shadow map.
    ///
    /// After division by W, X and Y are pixels right of and below the centre. Z is a reversed depth, which grows
    /// towards the eye. A pixel of zero is empty.
    struct View {
        /// To clip space from the world less `origin`, which keeps precision far from the world's own origin.
        clip_from_relative: [[f32; 4]; 4],
        origin: [f32; 3],
        /// The W of a perspective view's near plane. An orthographic view has W = 1, and anything below that here.
        near_w: f32,
        size: [u32; 2],
        /// Depths from zero, exclusive, to this are drawn.
        nearest_depth: f32,
        /// Nothing further than this from the origin matters.
        range: f32,
        /// The address of its visibility buffer, row by row; or of a window's table of pages.
        target: u64,
        /// The radius of the lamp that it looks from.
        light_radius: f32,
        /// Pixels for each unit of length, where W = 1.
        focal_length: f32,
        /// The slope-scaled depth bias is at most `x + y * depth`. Zero for a camera.
        slope_bias_limit: [f32; 2],
        /// How it moves vertices as it fetches them: a `VIEW_` constant, or zero for not at all.
        deformation: u32,
        /// A texel of the first level of a camera's depth pyramid is two to this power pixels wide.
        pyramid_shift: u32,
        /// Its depth pyramid (Hi-Z): of what a camera has drawn, or of the receivers that will read a window. Zero
        /// for a window whose pages are drawn whole.
        pyramid: Mut<f32>,
        /// A camera draws the objects whose layer masks share a bit with this.
        layer_mask: u32,
        /// How far that deformation may take a vertex outside its object's AABB, in the world.
        bounds_margin: f32,
        /// A camera with a clip plane draws where the plane's dot product with (X, Y, Z, W) is not negative.
        clip_plane: [f32; 4],
        /// A camera leaves out the objects whose layer masks share a bit with this: another lens draws them.
        excluded_layers: u32,
        /// Two to the power of its mip bias, which scales the alpha test's derivatives.
        mip_scale: f32,
        /// Scales the derivatives that shading reads maps by. It is below 1 where samples are averaged, since each
        /// stands for less than a pixel, and it includes the mip bias.
        gradient_scale: f32,
        /// A window's `CASTERS_` flags. Zero for a camera.
        casters: u32,
        /// A transparent fragment is in slice `w + (y - log2(depth + x)) * z`.
        slicing: [f32; 4],
        /// How far one of several samples has moved a shadow view's lamp from its true place.
        light_aside: [f32; 3],
        /// The error that its cut may have, in its own pixels.
        detail_error: f32,
        streams: StreamTables,
    }

    /// What the first-person layer's view has in place of the camera's own. Zeros if there is none.
    struct FirstPersonLens {
        clip_from_relative: [[f32; 4]; 4],
        clip_plane: [f32; 4],
        distance_from_depth: [f32; 4],
        slicing: [f32; 4],
        focal_lengths: [f32; 2],
        near: f32,
        far: f32,
    }

    /// A list that one pass fills and the next is dispatched from.
    struct WorkList {
        /// The arguments of that dispatch.
        workgroups: [u32; 3],
        /// May pass `capacity` in a tile list, where it says how much room was wanted.
        count: u32,
        items: u64,
        capacity: u32,
        padding: u32,
    }

    /// A sun, or a lamp: a point, a spot or a rectangle.
    struct Light {
        position: [f32; 3],
        /// Zero for a light without a range.
        inverse_range: f32,
        /// Colour times lux or candela.
        intensity: [f32; 3],
        /// The cone's falloff is `cosine * cone_scale + cone_offset`; 0 and 1 for a point.
        cone_scale: f32,
        /// The direction in which its light travels.
        direction: [f32; 3],
        cone_offset: f32,
        /// Its share of its pages' keys. Zero without shadows.
        page_key: u32,
        /// What its `Shadows::size` allows: a lamp's greatest focal length, or a sun's least texel in pixels.
        finest: f32,
        /// In texels, towards the light.
        depth_bias: f32,
        /// In texels, away from the surface.
        normal_bias: f32,
        /// A unit vector across its direction: the X of a sun's maps, or the way of a rectangle's width.
        right: [f32; 3],
        /// Of a lamp, or of a disc as large as its rectangle. A sun's is at a distance of 1.
        radius: f32,
        /// Zero unless it is a rectangle.
        half_size: [f32; 2],
        /// A lamp's near plane. A depth in its maps is this over W.
        near: f32,
        /// `LIGHT_` flags.
        flags: u32,
        /// Where a sun's levels start in `ShadowPages::sun_levels`, and the width of a texel in the first.
        first_level: u32,
        coarsest_texel: f32,
        /// It changes with anything that a lamp's pages depend on.
        stamp: u32,
        /// The last frame in which it had been changing for some frames in a row.
        moved_in: u32,
        /// `radius`, which a sample may shrink, as it was.
        true_radius: f32,
        /// How far that sample has moved it. A sun's is at a distance of 1.
        aside: [f32; 3],
    }

    /// One level of a sun's map, for one camera. Places in it are texels across and down, and a depth in texels.
    struct SunLevel {
        /// The camera's place, less `eye_fraction`.
        eye: [f32; 3],
        texels_per_unit: f32,
        /// The place of `origin`.
        at_origin: [f32; 3],
        /// Its share of its pages' keys.
        key: u32,
        /// A point of the world near its anchor, which is the point of a coarse grid that is nearest the camera.
        origin: [f32; 3],
        /// It changes with the sun, and with the anchor.
        stamp: u32,
        /// A power of two that no caster's depth reaches.
        nearest_depth: f32,
        /// Apart from the whole texels, or its rounding would shift every shadow as the camera moves.
        eye_fraction: [f32; 3],
    }

    /// Where a page is in the pool. It is an entry of a hash table.
    struct PageLinks {
        /// Zeros in an empty entry.
        key: [u32; 2],
        /// The first word has a bit for each of `pages` that has tints.
        tinted: [u32; 2],
        /// The first words of the page, and of those to its right, below it, and at that corner.
        pages: [u32; 4],
    }

    /// What shading needs to read shadows. The addresses are zero if no light has any.
    struct ShadowPages {
        pool: Ref<f32>,
        directory: Ref<PageLinks>,
        sun_levels: Ref<SunLevel>,
        /// What a pixel's footprint is multiplied by, so that the pages fit the pool. They are for a lamp's coarser
        /// levels, for its finer ones, and for suns.
        footprint_scales: Ref<[f32; 3]>,
        /// For each pixel, how its shadows are read: away from the walls beside it, and finer where a sun grazes it.
        hints: Ref<u32>,
        /// The scene's bounds, relative to the camera.
        scene_low: [f32; 3],
        /// One less than the places in the directory, and in each other table of keys.
        place_mask: u32,
        scene_high: [f32; 3],
        /// The suns' shadows fade out towards this linear depth.
        distance: f32,
        /// In pixels' widths: how far a fragment may be from where its depth alone would put it.
        tolerance: f32,
        /// Relative to the camera: the point that the suns' levels lie around.
        focus: [f32; 3],
        padding: [u32; 2],
    }

    /// Fog and the sky.
    struct Atmosphere {
        fog_color: [f32; 3],
        /// Zero without fog.
        fog_density: f32,
        zenith: [f32; 3],
        horizon: [f32; 3],
        ground: [f32; 3],
        has_sky: u32,
    }

    /// An equirectangular environment map, whose levels `lighting/environment.glsl` lays out.
    struct EnvironmentMap {
        /// Four half floats each.
        texels: Mut<[u32; 2]>,
        /// The step of its finest level, which is `ENVIRONMENT_COARSEST << finest` texels wide.
        finest: u32,
        /// A texel times this is radiance.
        scale: f32,
        /// Its rotation about the vertical, in turns, which is added to U.
        turn: f32,
        is_visible: u32,
    }

    /// What the passes of one view's frame share: the camera, the scene, the lights and the settings.
    ///
    /// Shaders name its fields directly, as `frame.exposure`.
    struct FrameConstants: Ptr {
        camera: View,
        first_person: FirstPersonLens,
        /// Rows are the camera's right, down and forward.
        view_from_world: [[f32; 3]; 3],
        ambient: [f32; 3],
        /// Linear depth is (x + y × depth) / (z + w × depth).
        distance_from_depth: [f32; 4],
        /// Pixels for each unit of length where W = 1, across and down.
        focal_lengths: [f32; 2],
        /// Where the camera's axis meets the picture, from its top left corner, with only the host's jitter.
        axis_pixel: [f32; 2],
        scene: SceneTables,
        shadows: ShadowPages,
        /// The suns, and then the lamps that may reach the view.
        lights: Ref<Light>,
        /// For each screen tile, a bit for each of those lamps that reaches it.
        light_masks: Ref<u32>,
        /// How many of those lamps there are; summed over the tiles, how many with shadows reach each; and how many have
        /// shadows.
        lamp_count: Ref<u32>,
        sun_count: u32,
        exposure: f32,
        /// 1 for an orthographic projection.
        orthographic: u32,
        /// A `SHADING_` constant.
        mode: u32,
        /// The side of the world's cells, for modes that vary from place to place.
        pattern_size: f32,
        atmosphere: Atmosphere,
        /// From 0 to 1, and different for each sample of a picture.
        noise: f32,
        environment: EnvironmentMap,
        /// The DFG table (BRDF LUT), by roughness and the root of N·V: the GGX lobe's albedo for F0 and for F90, and
        /// the sheen lobe's.
        dfg_table: Ref<[f32; 3]>,
        /// SSAO's result: for each pixel, the share of the environment's light that reaches it. Zero without SSAO.
        ambient_occlusion: Ref<f32>,
        /// The decal buffer, as `overlays/decal_buffer.glsl` lays it out. Zero if no decal is in view.
        decal_tiles: Ref<u32>,
        decal_texels: Ref<[u32; 2]>,
        /// For each pixel, the bits of a float from 0 to 1: how much of it is sprites, which have no motion vectors.
        /// Zero without sprites.
        reactivity: Ref<u32>,
        /// Which tiles have transparent fragments. Zero if the scene has nothing transparent.
        fragment_tiles: Ref<TileFragments>,
        /// `FACET_ROWS` of them: one more than a cluster id, or zero, and then the slot of its first facet.
        facet_rows: Ref<[u32; 2]>,
        /// The stored facets, as `common/facet.glsl` lays them out.
        facets: Ref<[u32; 4]>,
        /// To a multiple of 16 bytes, which lets shaders load whole vectors.
        padding: u64,
    }
}
