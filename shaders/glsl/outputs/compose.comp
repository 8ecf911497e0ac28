#version 460
// Fills a canvas with its background, or lays a picture over a rectangle of it. Both hold sRGB with straight alpha, and
// are filtered and blended as premultiplied light.

#include "common/color.glsl"
#include "outputs/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { ComposePass pass; };
layout(set = 0, binding = 0, rgba8) uniform readonly image2D picture;
layout(set = 0, binding = 1, rgba8) uniform image2D canvas;

vec4 decoded(vec4 texel) {
    return vec4(linear_from_srgb(texel.rgb), 1.0) * texel.a;
}

vec4 encoded(vec4 color) {
    return color.a > 0.0 ? vec4(srgb_from_linear(color.rgb / color.a), color.a) : vec4(0.0);
}

// A bilinear sample. `place` is in the picture's pixels, from its corner.
vec4 filtered(vec2 place, ivec2 size) {
    vec2 corner = floor(place - 0.5), f = place - 0.5 - corner;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 shares = mix(1.0 - f, f, bvec2(i & 1, i & 2));
        ivec2 texel = clamp(ivec2(corner) + ivec2(i & 1, i >> 1), ivec2(0), size - 1);
        sum += shares.x * shares.y * decoded(imageLoad(picture, texel));
    }
    return sum;
}

void main() {
    ivec2 offset = ivec2(gl_GlobalInvocationID.xy), pixel = ivec2(pass.origin) + offset;
    if (any(greaterThanEqual(uvec2(offset), pass.size))) {
        return;
    }
    if (pass.has_picture == 0) {
        imageStore(canvas, pixel, encoded(vec4(pass.background.rgb, 1.0) * pass.background.a));
        return;
    }
    ivec2 size = imageSize(picture);
    vec4 below = imageLoad(canvas, pixel), top;
    if (uvec2(size) == pass.size) {
        top = imageLoad(picture, offset);
        // Where nothing shows through, the bytes are kept.
        if (top.a == 1.0 || below.a == 0.0) {
            imageStore(canvas, pixel, top);
            return;
        }
        top = decoded(top);
    } else {
        top = filtered((vec2(offset) + 0.5) * vec2(size) / vec2(pass.size), size);
    }
    imageStore(canvas, pixel, encoded(top + decoded(below) * (1.0 - top.a)));
}
