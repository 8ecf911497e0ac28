#version 460
// Copies one pixel's normal and object id to a buffer, so that no more is read back.

#include "outputs/interface.glsl"

layout(local_size_x = 1) in;
layout(push_constant, scalar) uniform Push { PickPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D normals;
layout(set = 0, binding = 1, r32ui) uniform readonly uimage2D objects;

void main() {
    ivec2 pixel = ivec2(pass.pixel);
    pass.found.at[0] = uvec4(floatBitsToUint(imageLoad(normals, pixel).xyz), imageLoad(objects, pixel).x);
}
