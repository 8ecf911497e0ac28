#version 460
// Fills the same words as the compute rasteriser, with the same function. There are no attachments.

#define VARYING in
#include "visibility/draw_sample.glsl"
#include "visibility/raster_fixed_varyings.glsl"

void main() {
    // A helper's pixel may lie outside the view.
    if (gl_HelperInvocation) {
        return;
    }
    Mask mask = Mask(mask_settings.xy, mask_settings.z, mask_settings.w, mask_slots);
    uint view = words_view_and_id.z;
    Target target = Target(pack64(words_view_and_id.xy), view & 0xffff, view >> 16, depth_and_nearest.w, mask);
    Surface surface = Surface(
        words_view_and_id.w,
        DepthPlane(ivec2(origin_and_bounds.xy), depth_and_nearest.xyz, origin_and_bounds.zw),
        MaskPlanes(mask_inverse_w, mask_u.xyz, mask_v.xyz, mask_alpha.xyz, vec3(mask_u.w, mask_v.w, mask_alpha.w)));
    draw_sample(target, surface, ivec2(gl_FragCoord.xy));
}
