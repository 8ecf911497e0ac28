#version 460
// How much of a pixel a line covers: the overlap of the line's width with a box filter one pixel wide, measured across
// from the nearest point of its axis. That keeps the weight of a line however thin it is, and rounds its ends.

#include "common/view.glsl"
#include "overlays/interface.glsl"

layout(push_constant, scalar) uniform Push { LinePass pass; };
layout(location = 0) flat in vec4 ends;
layout(location = 1) flat in vec3 depths_and_radius;
layout(location = 2) flat in vec4 paint;
layout(location = 0) out vec4 color;

// Lines are often the edges of a surface, and must not sink into it by rounding.
const float DEPTH_BIAS = 1.0005;
// A depth that changes by more than this share from one pixel to the next is of another surface.
const float STEEPEST = 0.1;

float depth_at(View camera, ivec2 pixel) {
    return uintBitsToFloat(load_visibility(camera, pixel).y);
}

// The change of depth for each step along one axis. Of the two neighbours, the more alike is on the same surface,
// unless that is too thin to have either.
float depth_slope(View camera, ivec2 pixel, ivec2 step, float depth) {
    ivec2 before = max(pixel - step, 0), after = min(pixel + step, ivec2(camera.size) - 1);
    float back = depth - depth_at(camera, before), on = depth_at(camera, after) - depth;
    float slope = before == pixel || (after != pixel && abs(on) < abs(back)) ? on : back;
    return abs(slope) < STEEPEST * depth ? slope : 0.0;
}

// A wide line that lies on a slanted surface is half inside it, if it is tested only against the pixel's own depth. So
// it also passes if it is in front of that surface's plane where its axis is. That allows for jitter too.
bool is_hidden(View camera, ivec2 pixel, vec2 on_axis, float line_depth) {
    float depth = depth_at(camera, pixel);
    if (line_depth * DEPTH_BIAS >= depth || depth == 0.0) {
        return false;
    }
    vec2 slopes = vec2(depth_slope(camera, pixel, ivec2(1, 0), depth), depth_slope(camera, pixel, ivec2(0, 1), depth));
    float under_axis = depth + dot(slopes, on_axis - (vec2(pixel) + 0.5 + pass.jitter));
    return line_depth * DEPTH_BIAS < under_axis - 0.5 * length(slopes);
}

void main() {
    View camera = pass.frame.camera;
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), ivec2(camera.size) - 1);
    vec2 center = vec2(pixel) + 0.5, span = ends.zw - ends.xy;
    float along = clamp(dot(center - ends.xy, span) / max(dot(span, span), 1e-12), 0.0, 1.0);
    vec2 on_axis = ends.xy + along * span;
    float across = distance(center, on_axis), radius = depths_and_radius.z;
    float coverage = min(radius - across, 0.5) + min(radius + across, 0.5);
    // Depth is linear across the picture.
    float depth = mix(depths_and_radius.x, depths_and_radius.y, along);
    if (coverage <= 0.0 || is_clipped(camera, pixel, depth)) {
        discard;
    }
    if (pass.depth_test != 0 && is_hidden(camera, pixel, on_axis, depth)) {
        discard;
    }
    color = paint * coverage;
}
