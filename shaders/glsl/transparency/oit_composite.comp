#version 460
// Blends each pixel's OIT layers over the view's colour, in order of depth.

#include "common/halves.glsl"
#include "transparency/added_light.glsl"
#include "transparency/k_buffer.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { OitCompositePass pass; };
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;
layout(set = 1, binding = 0, rgba16f) uniform readonly image2D first;
layout(set = 1, binding = 1, rgba16f) uniform readonly image2D second;
layout(set = 2, binding = 0, rgba16f) uniform readonly image2D third;
layout(set = 2, binding = 1, rgba16f) uniform readonly image2D fourth;

vec4 over(vec4 top, vec4 below) {
    return top + below * (1.0 - top.a);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(color_image);
    if (all(lessThan(pixel, size))) {
        vec4 near = over(imageLoad(first, pixel), imageLoad(second, pixel));
        vec4 far = over(imageLoad(third, pixel), imageLoad(fourth, pixel));
        vec4 color = over(over(near, far), imageLoad(color_image, pixel));
        uint_Ref depths = uint_Ref(uint64_t(pass.depths) + uint64_t(pixel.y * size.x + pixel.x) * (4 * OIT_WORDS));
        if (uint64_t(pass.depths) != 0 && (depths.at[OCCLUDER_SLOT] & LIGHTS_BACKGROUND) != 0) {
            color = with_alpha_for_its_light(color, pass.background.rgb);
        }
        imageStore(color_image, pixel, min(color, LARGEST_HALF));
    }
}
