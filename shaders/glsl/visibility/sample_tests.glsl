// The tests of a covered pixel that both rasterisers make: the clip plane, a fading caster's pattern, alpha, and a
// custom material's `discards`.

#include "common/bayer.glsl"
#include "common/custom_fragment.glsl"
#include "common/fragments.glsl"
#include "common/texture_streams.glsl"
#include "common/textures.glsl"
#include "visibility/raster_constants.glsl"
#include "visibility/raster_pass.glsl"

// The base colour's UV and alpha at a pixel, before the image is read.
struct MaskPoint {
    vec2 uv;
    // The derivatives of U, across and down, and those of V. Both are still to be multiplied by `scale`.
    vec2 du;
    vec2 dv;
    float scale;
    float alpha;
};

// A thread draws one material in one view at a time. `load_mask` sets these, for its base colour's image.
StreamTables mask_tables;
uint mask_stream;

Mask load_mask(Material_Ptr material, View view) {
    Mask mask = material.mask;
    mask.size *= view.mip_scale;
    if (HAS_PAGED_TEXTURES) {
        mask_tables = view.streams;
        mask_stream = material.streams[MAP_BASE_COLOR];
    }
    mask.cutoff = (pass.flags & RASTER_SOLID_TEXELS) != 0 ? 1.0 - FAINTEST : mask.cutoff;
    return mask;
}

// The mip level is explicit and the sampler isotropic, or the rasterisers would disagree.
float alpha_at(Mask mask, MaskPoint point) {
    precise float alpha = point.alpha;
    if (mask.slots != NONE) {
        precise vec2 du = point.du * (point.scale * mask.size.x), dv = point.dv * (point.scale * mask.size.y);
        precise vec2 squares = fma(du, du, dv * dv);
        float level = min(0.5 * log2(max(max(squares.x, squares.y), 0.25)), mask.last_level);
        if (HAS_PAGED_TEXTURES) {
            level = stream_by_level(mask_tables, mask_stream, level, mask.last_level);
        }
        float texel = textureLod(TEXTURE(MAP_BASE_COLOR, MASK_SAMPLER, mask.slots), point.uv, level).a;
        // Samplers may round n/255 down, and an alpha that equals the cutoff must pass.
        alpha *= min(texel * 1.00002, 1.0);
    }
    return max(alpha, 0.0);
}

bool passes_alpha_test(Mask mask, MaskPoint point) {
    return alpha_at(mask, point) >= mask.cutoff;
}

bool is_left_open(uint id, ivec2 pixel, float depth) {
    if (CLIPPED && is_clipped(pass.views.at[CAMERA_VIEW], pixel, depth)) {
        return true;
    }
    // A fading caster covers its share of the texels, and PCF averages them. All of its surfaces leave the same ones
    // open, so its shadow is no darker where they overlap.
    return FADES && !IS_TINT
        && float(bayer_rank(pixel)) + 0.5 > 64.0 * fade_of(pass.scene, owner_of(pass.scene, id / CLUSTER_TRIANGLES));
}

bool is_discarded(uint view_index, uint id, ivec2 pixel) {
#if DISCARDS
    View view = pass.views.at[view_index];
    Shape shape = set_up_any_shape(pass.scene, view, id, pixel, view.mip_scale);
    widen_gradients(shape);
    return hook_discards(describe_fragment(pass.scene, view, shape, pixel, IS_CASTER));
#else
    return false;
#endif
}
