#version 460
// The fixed-function path's fragments. They write the same target as the software rasteriser, through the same
// function, so there are no attachments.

#define VARYING in
#include "visibility/draw_sample.glsl"
#include "visibility/raster_fixed_varyings.glsl"

void main() {
    // A helper invocation's pixel may lie outside the view.
    if (gl_HelperInvocation) {
        return;
    }
    Mask mask = Mask(mask_settings.xy, mask_settings.z, mask_settings.w, mask_slots);
    uint view = target_view_and_id.z;
    RasterTarget target =
        RasterTarget(pack64(target_view_and_id.xy), view & 0xffff, view >> 16, depth_and_nearest.w, mask);
    TriangleSetup setup = TriangleSetup(
        target_view_and_id.w,
        DepthPlane(ivec2(origin_and_bounds.xy), depth_and_nearest.xyz, origin_and_bounds.zw),
        MaskPlanes(mask_inverse_w, mask_u.xyz, mask_v.xyz, mask_alpha.xyz, vec3(mask_u.w, mask_v.w, mask_alpha.w)));
    draw_sample(target, setup, ivec2(gl_FragCoord.xy));
}
