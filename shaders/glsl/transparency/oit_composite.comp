#version 460
// Blends each pixel's OIT layers over the view's colour, in order of depth.

#include "common/halves.glsl"
#include "common/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;
layout(set = 1, binding = 0, rgba16f) uniform readonly image2D first;
layout(set = 1, binding = 1, rgba16f) uniform readonly image2D second;
layout(set = 2, binding = 0, rgba16f) uniform readonly image2D third;
layout(set = 2, binding = 1, rgba16f) uniform readonly image2D fourth;

vec4 over(vec4 top, vec4 below) {
    return top + below * (1.0 - top.a);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(color_image)))) {
        vec4 near = over(imageLoad(first, pixel), imageLoad(second, pixel));
        vec4 far = over(imageLoad(third, pixel), imageLoad(fourth, pixel));
        imageStore(color_image, pixel, min(over(over(near, far), imageLoad(color_image, pixel)), LARGEST_HALF));
    }
}
