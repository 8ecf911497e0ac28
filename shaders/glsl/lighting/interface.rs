//! The shaders that light opaque surfaces: light tiles, SSAO, shading, and the environment's prefiltering.

use crate::{
    Mut, Ref,
    SetKind::{StorageImages, TextureTable},
    declare,
    shared::{EnvironmentMap, FrameConstants, Light, WorkList},
};

declare::programs! {
    CULL_LIGHTS = "lighting/cull_lights.comp" {};
    LIGHT_TILES = "lighting/light_tiles.comp" {};
    SSAO = "lighting/ssao.comp" {};
    BIN_PIXELS = "lighting/bin_pixels.comp" {};
    SHADE = "lighting/shade.comp" { sets: &[TextureTable, StorageImages], reads_maps: true };
    PREFILTER = "lighting/prefilter.comp" {};
}

declare::shared_limits! {
    /// The width of an environment's coarsest level, which holds its irradiance.
    ENVIRONMENT_COARSEST = 32;
    /// An environment's levels that are prefiltered for a roughness. Past these, a lobe is narrower than a texel.
    BLURRED_LEVELS = 5;
    /// The side of the DFG table, which says how much each lobe reflects.
    DFG_SIDE = 32;
}

declare::shared_constants! {
    /// The lobes that a pipeline is specialised for.
    LOBE_SPECULAR = 1;
    LOBE_CLEARCOAT = 2;
    LOBE_SHEEN = 4;
    LOBE_TRANSMISSION = 8;
    LOBE_IRIDESCENCE = 16;
    LOBE_ANISOTROPY = 32;
    LOBE_DIFFUSE_TRANSMISSION = 64;

    /// What else a pipeline that shades is specialised for.
    LIGHTING_ENVIRONMENT = 1;
    /// Some light has a size.
    LIGHTING_AREA_LIGHTS = 2;
    /// Something casts a shadow that lets light by.
    LIGHTING_TINTS = 4;

    /// The three dispatches of `bin_pixels.comp`.
    BIN_COUNT = 0;
    BIN_PLACE = 1;
    BIN_FILL = 2;
}

declare::shared_structs! {
    /// `cull_lights.comp`.
    struct CullLightsPass {
        frame: Ref<FrameConstants>,
        /// By slot.
        lamps: Ref<Light>,
        /// What later passes read as `FrameConstants::lights`, after the suns, and as `lamp_count`.
        in_view: Mut<Light>,
        count: Mut<u32>,
        /// Where this sample puts a ball of radius 1, and a square from -1 to 1.
        in_ball: [f32; 3],
        /// What it multiplies their sizes by.
        shrink: f32,
        on_square: [f32; 2],
        slot_count: u32,
        /// A lamp whose `moved_in` is this is in motion.
        moving_frame: u32,
        /// `LIGHT_` flags that all of them get.
        flags: u32,
        /// What the view adds to the keys of pages. Zero if it has no shadows.
        key_bits: u32,
        /// The furthest that a lamp's near plane may be.
        near: f32,
        padding: u32,
    }

    /// `light_tiles.comp`.
    struct LightTilesPass {
        frame: Ref<FrameConstants>,
        /// What later passes read as `FrameConstants::light_masks`.
        masks: Mut<u32>,
        /// `FrameConstants::lamp_count`, whose second word it adds to.
        counts: Mut<u32>,
    }

    /// `ssao.comp`.
    struct SsaoPass {
        frame: Ref<FrameConstants>,
        /// For each pixel's slices, the light that arrives, and the light that would with nothing in the way.
        gathered: Mut<[f32; 2]>,
        /// What shading reads as `FrameConstants::ambient_occlusion`.
        ambient_occlusion: Mut<f32>,
    }

    /// `bin_pixels.comp` and `shade.comp`.
    struct ShadePass {
        frame: Ref<FrameConstants>,
        /// A list of screen tiles for each shade bin, and one more that is the pool which they take their room from.
        tile_lists: Mut<WorkList>,
        bin_count: u32,
        /// The bin that is being shaded.
        bin: u32,
    }

    /// `prefilter.comp`.
    struct PrefilterPass {
        map: EnvironmentMap,
        /// The step of the level to make, which is `ENVIRONMENT_COARSEST << step` texels wide.
        step: u32,
        /// 1 for a level that is prefiltered for a roughness, and 0 for a plain mip.
        blurs: u32,
    }
}
