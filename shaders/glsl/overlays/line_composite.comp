#version 460
// Lays the layer of debug lines over the finished picture, in linear light.

#include "common/color.glsl"
#include "common/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D layer;
layout(set = 0, binding = 1, rgba8) uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(layer)))) {
        return;
    }
    vec4 lines = imageLoad(layer, pixel);
    if (lines.a > 0.0) {
        vec4 below = imageLoad(picture, pixel);
        vec4 shown = lines + vec4(linear_from_srgb(below.rgb), 1.0) * below.a * (1.0 - lines.a);
        imageStore(picture, pixel, vec4(srgb_from_linear(shown.rgb / shown.a), shown.a));
    }
}
