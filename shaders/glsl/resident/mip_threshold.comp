#version 460
// Preserves alpha-test coverage (after Castaño, "Computing Alpha Mipmaps", 2010). A thread for each level finds the
// rank from which texels must pass for it to cover as much as level 0. Of equally good ranks it takes the one that
// changes alpha least.

#include "resident/interface.glsl"
#include "resident/mip.glsl"
#include "resident/mip_coverage.glsl"

layout(local_size_x = 16) in;

void main() {
    uint level = gl_LocalInvocationIndex;
    if (level == 0 || level >= pass.level_count) {
        return;
    }
    uint64_t texels = level_size(level).x * level_size(level).y;
    int wanted = int(quotient(texels * pass.histograms.at[0], pass.size.x * pass.size.y));
    uint best = ALPHA_STEPS;
    int passing = 0, best_miss = wanted;
    for (uint rank = ALPHA_STEPS - 1; rank > 0; rank--) {
        passing += int(pass.histograms.at[level * ALPHA_STEPS + rank]);
        int miss = abs(passing - wanted);
        if (miss < best_miss || (miss == best_miss && 255 * half_ranks(rank) >= cutoff())) {
            best = rank;
            best_miss = miss;
        }
    }
    pass.histograms.at[level * ALPHA_STEPS] = best;
}
