#version 460
// The hardware's depths and tints for shadow maps. A window's pages lie anywhere in the pool, and only the device knows
// how many windows there are. So there is no attachment, and all is written with atomics.

#define VARYING in
#include "visibility/caster_varyings.glsl"
#include "visibility/draw_caster.glsl"

void main() {
    ivec2 texel = min(ivec2(gl_FragCoord.xy), int(WINDOW_SIDE) - 1);
    vec3 first = vec3(mask_w.w, mask_u.w, mask_v.w);
    MaskPlanes mask = MaskPlanes(mask_w.xyz, mask_u.xyz, mask_v.xyz, mask_alpha.xyz, first, mask_alpha.w);
    TriangleSetup setup = TriangleSetup(names.x, DepthPlane(origin, depth_plane, depth_bounds), mask);
    RasterTarget target = load_target(names.y, pass.views.at[names.y], pass.scene.objects.at[names.z]);
    float depth = sample_depth(setup, texel);
    bool is_wanted = !gl_HelperInvocation && texel % SAMPLE_STEP == ivec2(0) && window_page(target.address, texel) != 0;
    if (is_wanted && is_drawn_at(target, setup, texel, depth)) {
        draw_caster(target, setup, texel, floatBitsToUint(depth));
    }
}
