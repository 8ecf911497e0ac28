// What happens to a texel that a caster covers. Both rasterisers end here, so a page has the same bytes from either.

#include "visibility/raster_target.glsl"
#include "visibility/tints.glsl"

void draw_caster(RasterTarget target, TriangleSetup setup, ivec2 texel, uint depth) {
    uint_Mut pool = uint_Mut(target.pool);
    // A solid caster looks at its page last, so that this load and the mask's wait for memory together.
    uint page = window_page(target.address, texel);
    MaskPoint point = mask_point(setup.mask, offset_of(setup, texel));
    if (IS_TINT) {
        draw_tint(pool, page, target.view, target.veil, target.mask, point, setup.id, texel, depth);
    } else if ((!MASKED || passes_alpha_test(target.mask, point)) && page != 0
        && !is_discarded(target.view, setup.id, texel)) {
        atomicMax(pool.at[page + depth_word(texel)], depth);
    }
}
