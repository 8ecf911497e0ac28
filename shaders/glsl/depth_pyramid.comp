#version 460
// Makes five levels of the depth pyramid. Sizes round up and what lies outside counts for nothing, so odd sizes are
// exact.

#include "view.glsl"

const uint SIDE = 1 << (PYRAMID_PASS_LEVELS - 1);
const float OUTSIDE = 3e38;

layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(push_constant, scalar) uniform Push { PyramidPass pass; };

shared float furthest[SIDE][SIDE];

uvec2 level_size(uint level) {
    return divide_up(pass.camera.at[0].size, PYRAMID_TEXEL << level);
}

uint texel_index(uint level, uvec2 texel) {
    return pass.pyramid.at[0].level_starts[level] + texel.y * level_size(level).x + texel.x;
}

float furthest_under(uvec2 texel) {
    float depth = OUTSIDE;
    if (pass.first_level == 0) {
        View camera = pass.camera.at[0];
        for (uint i = 0; i < PYRAMID_TEXEL * PYRAMID_TEXEL; i++) {
            uvec2 pixel = min(texel * PYRAMID_TEXEL + uvec2(i % PYRAMID_TEXEL, i / PYRAMID_TEXEL), camera.size - 1);
            depth = min(depth, uintBitsToFloat(load_visibility(camera, ivec2(pixel)).y));
        }
    } else {
        uint finer = pass.first_level - 1;
        for (uint i = 0; i < 4; i++) {
            uvec2 below = min(texel * 2 + uvec2(i % 2, i / 2), level_size(finer) - 1);
            depth = min(depth, pass.pyramid.at[0].depths.at[texel_index(finer, below)]);
        }
    }
    return depth;
}

void main() {
    uvec2 here = gl_LocalInvocationID.xy, texel = gl_GlobalInvocationID.xy;
    float depth = all(lessThan(texel, level_size(pass.first_level))) ? furthest_under(texel) : OUTSIDE;
    for (uint step = 0; step < PYRAMID_PASS_LEVELS; step++) {
        uint level = pass.first_level + step, apart = 1u << step;
        if (((here.x | here.y) & (apart - 1)) == 0) {
            if (step > 0) {
                uvec2 next = here + apart / 2;
                float below = min(furthest[next.y][here.x], furthest[next.y][next.x]);
                depth = min(min(depth, furthest[here.y][next.x]), below);
            }
            furthest[here.y][here.x] = depth;
            if (all(lessThan(texel >> step, level_size(level)))) {
                pass.pyramid.at[0].depths.at[texel_index(level, texel >> step)] = depth;
            }
        }
        barrier();
    }
}
