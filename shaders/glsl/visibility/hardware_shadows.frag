#version 460
// The hardware's depths and tints for shadow maps. A window's pages lie anywhere in the pool, and only the device knows
// how many windows there are. So there is no attachment, and all is written with atomics.

#include "visibility/hardware_sample.glsl"
#include "visibility/tints.glsl"

void main() {
    MaskPoint point = this_mask_point();
    uint64_t table = pass.views.at[names.y].target;
    ivec2 texel = min(ivec2(gl_FragCoord.xy), int(WINDOW_SIDE) - 1);
    uint page = window_page(table, texel), depth = floatBitsToUint(max(this_depth(), 0.0));
    if (page == 0 || gl_HelperInvocation || texel % SAMPLE_STEP != ivec2(0)) {
        return;
    }
    uint_Mut pool = uint_Mut(window_pool(table));
    if (IS_TINT) {
        Object object = pass.scene.objects.at[pass.scene.cluster_owners.at[names.x / CLUSTER_TRIANGLES]];
        draw_tint(pool, page, names.y, load_veil(object), this_mask(), point, names.x, texel, depth);
    } else if (is_covered(point)) {
        atomicMax(pool.at[page + depth_word(texel)], depth);
    }
}
