#version 460
// Adds one sample of a supersampled picture to a sum in floats. The last sample leaves the mean in the colour image.

#include "post/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { AccumulatePass pass; };
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(color_image);
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    uint index = uint(pixel.y * size.x + pixel.x);
    vec4 sum = imageLoad(color_image, pixel);
    if (pass.sample_index > 0) {
        sum += pass.sums.at[index];
    }
    if (pass.sample_index + 1 < pass.sample_count) {
        pass.sums.at[index] = sum;
    } else {
        imageStore(color_image, pixel, sum / float(pass.sample_count));
    }
}
