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
}

declare::shared_constants! {}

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
        refraction: Ref<RefractionTexel>,
        object: u32,
        /// 1 for lines and points.
        is_line_or_point: u32,
        /// 1 to draw each pixel's nearest glass and what is in front of it, and 0 for everything else.
        is_in_front: u32,
        /// 1 to draw it through the first-person lens.
        is_first_person: u32,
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
