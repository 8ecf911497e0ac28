// A pixel of the camera's that the hardware covers, as the tests that it shares with the software rasteriser need it.

#define VARYING in
#include "visibility/hardware_varyings.glsl"
#include "visibility/sample_tests.glsl"

ivec2 this_pixel() {
    // A helper invocation's may lie outside the view.
    return min(ivec2(gl_FragCoord.xy), ivec2(pass.views.at[CAMERA_VIEW].size) - 1);
}

float this_depth() {
    return gl_FragCoord.z * pass.views.at[CAMERA_VIEW].nearest_depth;
}

// It takes derivatives, so it comes before any branch. Those of values over W are exact, since they are planes.
MaskPoint this_mask_point() {
    vec4 across = dFdx(mask_over_w), down = dFdy(mask_over_w);
    float w = 1.0 / mask_over_w.w;
    vec3 value = mask_over_w.xyz * w;
    vec2 slope = vec2(across.w, down.w);
    vec2 du = vec2(across.x, down.x) - value.x * slope, dv = vec2(across.y, down.y) - value.y * slope;
    // Interpolation rounds even a constant, and an alpha that equals the cutoff must pass.
    float alpha = min(1.0 - value.z + 1e-6, 1.0) * material_at(pass.scene, names.y).base_color.a;
    return MaskPoint(value.xy, du, dv, w * widening, alpha);
}

Mask this_mask() {
    return load_mask(material_at(pass.scene, names.y), pass.views.at[CAMERA_VIEW]);
}

// For a plain surface this is a constant, which leaves the pipeline with no fragment shader to run.
bool is_covered(MaskPoint point) {
    if (MASKED && !passes_alpha_test(this_mask(), point)) {
        return false;
    }
    return !is_left_open(names.x, this_pixel(), this_depth()) && !is_discarded(CAMERA_VIEW, names.x, this_pixel());
}
