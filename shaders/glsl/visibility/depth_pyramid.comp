#version 460
// Makes five levels of the camera's depth pyramid (Hi-Z). Sizes round up and texels outside
// the view are ignored, so odd sizes are exact.

#include "visibility/depth_pyramid.glsl"
#include "visibility/interface.glsl"

const uint SIDE = 1 << (PYRAMID_PASS_LEVELS - 1);

layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(push_constant, scalar) uniform Push { PyramidPass pass; };

shared float furthest[SIDE][SIDE];

float furthest_under(View view, uvec2 texel) {
    float depth = uintBitsToFloat(NOTHING_MATTERS);
    if (pass.first_level > 0) {
        uint finer = pass.first_level - 1;
        for (uint i = 0; i < 4; i++) {
            uvec2 below = min(texel * 2 + uvec2(i % 2, i / 2), pyramid_size(view, finer) - 1);
            depth = min(depth, view.pyramid.at[pyramid_index(view, finer, below)]);
        }
    } else {
        for (uint i = 0; i < PYRAMID_TEXEL * PYRAMID_TEXEL; i++) {
            uvec2 pixel = min(texel * PYRAMID_TEXEL + uvec2(i % PYRAMID_TEXEL, i / PYRAMID_TEXEL), view.size - 1);
            depth = min(depth, uintBitsToFloat(load_visibility(view, ivec2(pixel)).y));
        }
    }
    return depth;
}

void main() {
    View view = pass.views.at[CAMERA_VIEW];
    uvec2 here = gl_LocalInvocationID.xy, texel = gl_GlobalInvocationID.xy;
    bool inside = all(lessThan(texel, pyramid_size(view, pass.first_level)));
    float depth = inside ? furthest_under(view, texel) : uintBitsToFloat(NOTHING_MATTERS);
    for (uint step = 0; step < PYRAMID_PASS_LEVELS; step++) {
        uint level = pass.first_level + step, apart = 1u << step;
        if (((here.x | here.y) & (apart - 1)) == 0) {
            if (step > 0) {
                uvec2 next = here + apart / 2;
                float below = min(furthest[next.y][here.x], furthest[next.y][next.x]);
                depth = min(min(depth, furthest[here.y][next.x]), below);
            }
            furthest[here.y][here.x] = depth;
            if (inside) {
                view.pyramid.at[pyramid_index(view, level, texel >> step)] = depth;
            }
        }
        barrier();
    }
}
