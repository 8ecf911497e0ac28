//! The shaders of the transparent phase: order-independent transparency (OIT), and the mips that glass refracts.

use crate::{
    Mut, Program, Ref,
    SetKind::{SampledImage, StorageImages, TextureTable},
    Stage, declare,
    shared::FrameConstants,
};

declare::programs! {
    OIT = "transparency/oit.vert" {
        stage: Stage::Vertex { fragment: Program::OIT_FRAGMENT, color_attachments: limits::OIT_LAYERS + 1 },
        sets: &[TextureTable, SampledImage],
    };
    OIT_FRAGMENT = "transparency/oit.frag" {
        stage: Stage::Fragment,
        sets: &[TextureTable, SampledImage],
        reads_maps: true,
    };
    OIT_COMPOSITE = "transparency/oit_composite.comp" { sets: &[StorageImages; 3] };
    REFRACTION_MIPS = "transparency/refraction_mips.comp" { sets: &[StorageImages] };
}

declare::shared_limits! {
    /// The depth of the k-buffer: the transparent surfaces that are sorted in each pixel. Each costs a pixel twelve
    /// bytes.
    OIT_LAYERS = 4;
    /// The 32-bit depths that a pixel has: those of its layers, of its nearest surface that hides the rest, and of its
    /// nearest glass.
    OIT_WORDS = OIT_LAYERS + 2;
    /// The 32-bit words that a pixel has for fading instances: a key, a depth and a triangle id for each layer.
    FRONT_WORDS = 3 * OIT_LAYERS;
}

declare::shared_constants! {
    /// What a draw of `oit.frag` does. This one keeps the keys of each pixel's nearest fading instances.
    OIT_LIST_FADING = 0;
    /// Finds the depth of each one's front.
    OIT_FIND_FRONTS = 1;
    /// Finds the depths of each pixel's nearest surfaces.
    OIT_SORT = 2;
    /// Shades what is behind each pixel's nearest glass, which is everything where there is none.
    OIT_BEHIND = 3;
    /// Shades that glass, and what is in front of it.
    OIT_IN_FRONT = 4;
}

declare::shared_structs! {
    /// One texel of the mip chain that glass refracts.
    struct RefractionTexel {
        /// Four half floats, as the view's colour has them.
        color: [u32; 2],
        depth: f32,
    }

    /// `oit.vert` and `oit.frag`, for one object.
    struct OitPass {
        /// Premultiplied.
        background: [f32; 4],
        frame: Ref<FrameConstants>,
        /// The k-buffer, with `OIT_WORDS` depths for each pixel.
        depths: Mut<u32>,
        /// `FRONT_WORDS` for each pixel, while anything fades.
        fronts: Mut<u32>,
        refraction: Ref<RefractionTexel>,
        object: u32,
        /// 1 for lines and points.
        is_line_or_point: u32,
        /// One of the `OIT_` steps.
        step: u32,
        /// 1 to draw it through the first-person lens.
        is_first_person: u32,
        /// The same for all objects of a fading instance, and larger for a nearer one. Zero if it needs no front.
        fade_key: u32,
        /// A bit for each layer that it shades, and after those one for what lies beyond them.
        layer_mask: u32,
        /// Added to clip Z, for a depth bias.
        depth_offset: f32,
        padding: u32,
    }

    /// `oit_composite.comp`.
    struct OitCompositePass {
        /// Premultiplied.
        background: [f32; 4],
        /// The k-buffer, or zero if no surface adds more light than it covers.
        depths: Ref<u32>,
    }

    /// `refraction_mips.comp`.
    struct RefractionPass {
        frame: Ref<FrameConstants>,
        texels: Mut<RefractionTexel>,
        level: u32,
        padding: u32,
    }
}

// The outputs of `oit.frag` and the images of `oit_composite.comp` are written out.
const _: () = assert!(limits::OIT_LAYERS == 4);
