#version 460
// Turns the objects' counts of ids into their first ones, with a workgroup for each block of slots. The blocks' sums go
// into a Fenwick tree, whose additions commute: so no workgroup waits for another, and there is no further pass.

#include "visibility/interface.glsl"

const uint THREADS = ID_BLOCK / 4;

layout(local_size_x = THREADS) in;
layout(push_constant, scalar) uniform Push { SumIdsPass pass; };

shared uint sums[THREADS];

void main() {
    uint thread = gl_LocalInvocationIndex;
    uvec4_Mut quads = uvec4_Mut(uint64_t(pass.ids.firsts));
    uvec4 counts = quads.at[gl_GlobalInvocationID.x];
    uvec4 before = uvec4(0, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z);
    uint own = before.w + counts.w, sum = own;
    for (uint step = 1; step < THREADS; step *= 2) {
        sums[thread] = sum;
        barrier();
        sum += thread >= step ? sums[(thread - step) % THREADS] : 0;
        barrier();
    }
    quads.at[gl_GlobalInvocationID.x] = (before + sum - own) | min(counts, 1u) * HAS_IDS;
    if (thread == THREADS - 1 && sum > 0) {
        uint_Mut blocks = pass.ids.blocks;
        for (uint node = gl_WorkGroupID.x; node < pass.ids.block_count; node |= node + 1) {
            atomicAdd(blocks.at[node], sum);
        }
    }
}
