#version 460
// The hardware's depths for shadow maps. A window's pages lie anywhere in the pool, and only the device knows how many
// windows there are. So there is no attachment, and each depth is written with an atomic.

#include "shadows/window.glsl"
#include "visibility/hardware_sample.glsl"

void main() {
    MaskPoint point = this_mask_point();
    uint64_t table = pass.views.at[names.y].target;
    ivec2 texel = min(ivec2(gl_FragCoord.xy), int(WINDOW_SIDE) - 1);
    uint page = window_page(table, texel);
    if (page != 0 && !gl_HelperInvocation && is_covered(point)) {
        uint_Mut pool = uint_Mut(window_pool(table));
        atomicMax(pool.at[page + depth_word(texel)], floatBitsToUint(max(this_depth(), 0.0)));
    }
}
