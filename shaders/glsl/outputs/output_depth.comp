#version 460
// Takes each pixel's depth out of the visibility buffer, to be copied to an image.

#include "common/first_person.glsl"
#include "outputs/interface.glsl"

layout(local_size_x = IMAGE_TILE, local_size_y = IMAGE_TILE) in;
layout(push_constant, scalar) uniform Push { DepthPass pass; };

// An image's depths end at 1, so the first-person layer's are squeezed into this much below that. They keep their
// order, and only what all but touches the near plane is in front of them.
const float FIRST_PERSON_RANGE = 1.0 / 64.0;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (all(lessThan(pixel, pass.size))) {
        uint index = pixel.y * pass.size.x + pixel.x;
        float depth = uintBitsToFloat(pass.visibility.at[index].y);
        float squeezed = 1.0 - FIRST_PERSON_RANGE * (1.0 - depth / FIRST_PERSON_DEPTH);
        pass.depths.at[index] = is_first_person(depth) ? min(squeezed, 1.0) : depth;
    }
}
