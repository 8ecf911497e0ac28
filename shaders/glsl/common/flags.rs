//! The flags and enumerations that the shaders of several folders use.

crate::declare::shared_constants! {
    /// Stands for an index where there is none.
    NONE = u32::MAX;
    /// The camera's index among the views that are drawn.
    CAMERA_VIEW = 0;
    OBJECT_CASTS_SHADOWS = 1;
    OBJECT_RECEIVES_SHADOWS = 2;
    /// The object's matrix has a negative determinant.
    OBJECT_MIRRORED = 4;
    /// The object's material moves its vertices.
    OBJECT_DISPLACED = 8;
    /// A skin or morph targets move the object's vertices. Unless it is displaced too, its clusters' AABBs lie before
    /// the vertices, in reverse order.
    OBJECT_POSED = 16;
    /// The object's instance has a `Look`.
    OBJECT_HAS_LOOK = 32;
    /// The object takes that look's tint.
    OBJECT_TINTED = 64;
    /// The object is made of lines or points.
    OBJECT_LINES = 128;
    /// The object's back faces stop a sun too.
    OBJECT_STOPS_SUN_BEHIND = 256;
    /// The object may be drawn from its primitive's coarser levels.
    OBJECT_HAS_DETAIL = 512;
    /// The object is masked or blended, and most of its coarser levels were made by thinning leaves.
    OBJECT_IS_FOLIAGE = 1024;
    /// The object's clusters lie in pages.
    OBJECT_PAGED = 2048;
    /// Those pages are packed.
    OBJECT_PACKED = 4096;
    /// An object's layer mask is its flags from this bit on.
    OBJECT_FIRST_LAYER = 16;

    /// Indices into a material's maps. A map is present if that bit of the material's flags is set.
    MAP_BASE_COLOR = 0;
    MAP_METALLIC_ROUGHNESS = 1;
    MAP_NORMAL = 2;
    MAP_OCCLUSION = 3;
    MAP_EMISSIVE = 4;
    MAP_SPECULAR = 5;
    MAP_SPECULAR_COLOR = 6;
    MAP_CLEARCOAT = 7;
    MAP_CLEARCOAT_ROUGHNESS = 8;
    MAP_CLEARCOAT_NORMAL = 9;
    MAP_SHEEN_COLOR = 10;
    MAP_SHEEN_ROUGHNESS = 11;
    MAP_TRANSMISSION = 12;
    MAP_THICKNESS = 13;
    MAP_IRIDESCENCE = 14;
    MAP_IRIDESCENCE_THICKNESS = 15;
    MAP_ANISOTROPY = 16;
    MAP_DIFFUSE_TRANSMISSION = 17;
    MAP_DIFFUSE_TRANSMISSION_COLOR = 18;
    MAP_COUNT = 19;
    MATERIAL_BYTES = size_of::<super::Material>() as u32;
    LOOK_BYTES = size_of::<super::Look>() as u32;
    MATERIAL_UNLIT = 1 << MAP_COUNT;
    /// The material has a custom shader, which may change its normal and its alpha.
    MATERIAL_CUSTOM = 2 << MAP_COUNT;
    /// The material's alpha blends, and its cutoff serves only its shadows.
    MATERIAL_BLENDS = 4 << MAP_COUNT;
    /// The material hides the transparent surfaces behind it, whatever alpha its custom shader gives.
    MATERIAL_HIDES = 8 << MAP_COUNT;
    /// The material is glass: it refracts what lies behind it.
    MATERIAL_TRANSMITS = 16 << MAP_COUNT;
    /// The material has diffuse transmission, so it takes light on both of its sides.
    MATERIAL_TRANSLUCENT = 32 << MAP_COUNT;
    /// The material blends by adding its light, and covers nothing.
    MATERIAL_ADDITIVE = 64 << MAP_COUNT;
    /// The material blends, and its colour has been multiplied by its alpha already.
    MATERIAL_PREMULTIPLIED = 128 << MAP_COUNT;
    /// The material's custom shader gives its colour and alpha outright.
    MATERIAL_SHADES = 256 << MAP_COUNT;

    /// The material is unlit, or emits light.
    MATERIAL_GLOWS = 512 << MAP_COUNT;

    /// The flags of a light. A slot with neither of the first two has none that shines.
    LIGHT_IS_SUN = 1;
    LIGHT_IS_LAMP = 2;
    LIGHT_IS_SPOT = 4;
    /// It will be elsewhere in the next frame or sample, or the view keeps no pages. So those of this frame are not
    /// kept.
    LIGHT_IS_PASSING = 8;

    /// The flags of a window's view. It draws the casters that have not changed lately.
    CASTERS_STILL = 1;
    /// It draws those that have, and every tint.
    CASTERS_MOVING = 2;
    CASTERS_OF_SUN = 4;
    /// Some of its casters found no room in a list, so `raster_unlisted.comp` draws them all.
    CASTERS_UNLISTED = 8;

    /// The flags of a transparent fragment. This one hides those behind it; or if it fades, those of its own instance.
    FRAGMENT_SOLID = 1;
    FRAGMENT_FADES = 2;
    FRAGMENT_GLASS = 4;
    /// It may give more light than it covers.
    FRAGMENT_ADDS_LIGHT = 8;
    /// Its alpha does not bound its light: it may be far brighter than a lit surface, or its alpha is not yet known.
    FRAGMENT_GLOWS = 16;
    /// It is its pixel's nearest glass, or in front of that.
    FRAGMENT_IN_FRONT = 32;

    /// The bits of a packed position's or UV's component, counted in steps of its grid.
    GRID_BITS = 21;
    /// A packed normal is two octahedral components, each from 0 to twice this. A tangent has a third, which is 1 for a
    /// handedness of -1.
    OCTAHEDRAL_STEPS = 1023;
    /// A packed colour's four components count steps of its grid up to this.
    COLOR_STEPS = 4095;

    /// The flags of a paged primitive's vertices.
    PAGE_NORMALS = 1;
    PAGE_TANGENTS = 2;
    PAGE_COLORS = 4;
    PAGE_PACKED = 8;
    /// On the device, every paged primitive has this one.
    PAGE_LINKED = 16;

    /// In the second word of a cluster's link: it is the first of a page that is not always on the device.
    LINK_REQUESTS = 1 << 31;
    PRIMITIVE_ZEROS = std::mem::offset_of!(super::Primitive, zeros) as u32;

    /// What a scene has that only some pipelines can draw, which is the specialisation constant `PAGING`.
    PAGING_TEXTURES = 1;
    PAGING_GEOMETRY = 2;
    PAGING_PACKED = 4;
    PAGING_TWO_CHANNELS = 8;
    PAGING_CONSTANT = 4;

    /// A request is a word with a bit for each level or urgency that was asked for: the camera's in the low half, and from
    /// this bit on the shadows'.
    FIRST_CASTER_REQUEST = 16;

    /// `NormalLevels::variance`: only the length of a mean tells of it.
    VARIANCE_IN_LENGTH = 0;
    VARIANCE_IN_ALPHA = 1;
    /// The image has only X and Y, and one variance for each level.
    VARIANCE_BY_LEVEL = 2;

    /// Above the index of a material's `StreamedTexture`: its sampler reads level 0 alone.
    STREAM_HAS_NO_MIPS = 1 << 31;
    /// Its sampler is anisotropic.
    STREAM_IS_ANISOTROPIC = 1 << 30;

    /// How surfaces are shaded: physically, or in one of the twenty modes.
    SHADING_PBR = 0;
    SHADING_LAMBERT = 1;
    SHADING_UNLIT = 2;
    SHADING_WRAPPED = 3;
    SHADING_HALF_LAMBERT = 4;
    SHADING_BLINN_PHONG = 5;
    SHADING_GOOCH = 6;
    SHADING_TOON2 = 7;
    SHADING_TOON4 = 8;
    SHADING_WOBBLE = 9;
    SHADING_FLAT = 10;
    SHADING_MATCAP = 11;
    SHADING_RIM = 12;
    SHADING_NORMALS = 13;
    SHADING_IRIDESCENT = 14;
    SHADING_POSTERIZE = 15;
    SHADING_PALETTE = 16;
    SHADING_BROKEN_COLOR = 17;
    SHADING_HALFTONE = 18;
    SHADING_CROSSHATCH = 19;
    SHADING_DITHER = 20;
}
