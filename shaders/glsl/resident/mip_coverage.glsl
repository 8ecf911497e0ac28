// Ranks of alpha, by which a mask's levels keep the share of texels that pass its alpha test.

#include "resident/mip.glsl"

const uint NOISE_BITS = 6;
const int RANKS_OF_ALPHA = int(ALPHA_STEPS) - (1 << NOISE_BITS) - 1;

// Ranks a level's texels by alpha. A fine regular pattern averages to one value everywhere, and no threshold could keep
// a share of that; so ties are split by the R2 sequence, which spreads the kept texels evenly.
uint alpha_rank(uint alpha, uvec2 texel) {
    uint noise = (texel.x * 3242174889u + texel.y * 2447445414u) >> (32 - NOISE_BITS);
    return alpha > 0 ? 1 + (((alpha + 128) >> 8) * RANKS_OF_ALPHA + 32767) / 65535 + noise : 0;
}

// The alpha in the middle of a rank, in units of 1 / (2 × RANKS_OF_ALPHA).
int half_ranks(uint rank) {
    return 2 * int(rank) - 1 - (1 << NOISE_BITS);
}

// The cutoff, which lies between two bytes, in units of 1 / (510 × RANKS_OF_ALPHA).
int cutoff() {
    return (2 * int(pass.first_passing) - 1) * RANKS_OF_ALPHA;
}
