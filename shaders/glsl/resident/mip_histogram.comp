#version 460
// The alpha histogram of one level of a mask. At level 0 it counts the texels that pass the alpha test, and at other
// levels the texels of each rank.

#include "resident/interface.glsl"
#include "resident/mip.glsl"
#include "resident/mip_coverage.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

void main() {
    uvec2 texel = pass.start + gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, pass.end))) {
        return;
    }
    if (pass.level == 0) {
        if (passes(source_word(texel))) {
            atomicAdd(pass.histograms.at[0], 1);
        }
        return;
    }
    uint rank = alpha_rank(load_texel(pass.level, texel).alpha, texel);
    if (rank > 0) {
        atomicAdd(pass.histograms.at[pass.level * ALPHA_STEPS + rank], 1);
    }
}
