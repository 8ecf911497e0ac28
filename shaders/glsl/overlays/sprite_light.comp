#version 460
// Mends the pixels that sprites have added light to, in two ways that the blending hardware cannot.

#include "common/halves.glsl"
#include "overlays/interface.glsl"
#include "transparency/added_light.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { SpriteLightPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform image2D color_image;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(color_image);
    if (any(greaterThanEqual(pixel, size)) || pass.reactivity.at[pixel.y * size.x + pixel.x] == 0) {
        return;
    }
    // A sum may have overflowed. An infinity, or the NaN that covering one gives, would spread through TAA and bloom.
    // They are found by their bits, since fast math may take every float to be finite.
    uvec4 bits = floatBitsToUint(imageLoad(color_image, pixel)) & 0x7fffffff;
    vec4 color = uintBitsToFloat(min(bits, floatBitsToUint(LARGEST_HALF)));
    imageStore(color_image, pixel, min(with_alpha_for_its_light(color, pass.background.rgb), LARGEST_HALF));
}
