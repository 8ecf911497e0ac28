#version 460
// Averages a picture's samples; or tone-maps it over the background and encodes it as sRGB with straight alpha. The
// background is not tone-mapped: it is the colour that was asked for.

#include "common/color.glsl"
#include "post/interface.glsl"
#include "post/tonemap.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { FinishPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;
layout(set = 0, binding = 1, rgba8) uniform writeonly image2D picture;

vec3 unpremultiplied(vec4 color) {
    return color.a > 0.0 ? color.rgb / color.a : vec3(0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(color_image);
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    vec4 color = imageLoad(color_image, pixel);
    if (pass.sample_count > 1) {
        uint index = uint(pixel.y * size.x + pixel.x);
        if (pass.sample_index > 0) {
            color += pass.sums.at[index];
        }
        if (pass.sample_index + 1 < pass.sample_count) {
            pass.sums.at[index] = color;
            return;
        }
        color /= float(pass.sample_count);
        imageStore(color_image, pixel, color);
        return;
    }
    vec4 shown = vec4(tonemap(pass.tonemap, unpremultiplied(color)), 1.0) * color.a + pass.background * (1.0 - color.a);
    imageStore(picture, pixel, vec4(srgb_from_linear(unpremultiplied(shown)), shown.a));
}
