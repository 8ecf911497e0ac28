#version 460
// Merges pairs of sorted runs. A key's new place is its place in its own run, plus the keys of the other that come
// before it, which a binary search counts.

#include "overlays/sprite_run.glsl"

layout(local_size_x = SORT_THREADS) in;
layout(push_constant, scalar) uniform Push { SpriteMergePass pass; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= pass.count) {
        return;
    }
    uvec2 key = pass.from.at[index];
    uint other_run = (index & ~(pass.width - 1)) ^ pass.width;
    uint low = other_run, high = min(other_run + pass.width, pass.count);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (comes_before(pass.from.at[middle], key)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    pass.to.at[(index & ~pass.width) + (low - other_run)] = key;
}
