#version 460
// Tone-maps a view's colour over the background, and encodes it as sRGB with straight alpha. The background is not
// tone-mapped: it is the colour that was asked for.

#include "common/color.glsl"
#include "post/interface.glsl"
#include "post/tonemap.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { TonemapPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D color_image;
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
    vec4 shown = vec4(tonemap(pass.tonemap, unpremultiplied(color)), 1.0) * color.a + pass.background * (1.0 - color.a);
    imageStore(picture, pixel, vec4(srgb_from_linear(unpremultiplied(shown)), shown.a));
}
