// What the four mip shaders share. Levels are averaged as floats and rounded once, so errors do not add up.

#include "common/color.glsl"
#include "common/normal_variance.glsl"
#include "resident/interface.glsl"

layout(push_constant, scalar) uniform Push { MipPass pass; };

// From MIP_COLOR on, each role does all that the one before it does.
bool is_srgb() {
    return pass.role >= MIP_COLOR;
}

bool is_weighted_by_alpha() {
    return pass.role >= MIP_WEIGHTED;
}

bool bleeds_color() {
    return pass.role >= MIP_BLENDED;
}

uvec2 level_size(uint level) {
    return max(pass.size >> level, 1);
}

// A texel's index in a buffer that holds every level from `first_level` on.
uint texel_index(uint first_level, uint level, uvec2 texel) {
    uint index = texel.y * level_size(level).x + texel.x;
    for (uint i = first_level; i < level; i++) {
        index += level_size(i).x * level_size(i).y;
    }
    return index;
}

uint source_word(uvec2 texel) {
    return pass.source.at[texel.y * pass.size.x + texel.x];
}

// Whether an RGBA8 texel passes the material's alpha test.
bool passes(uint word) {
    return word >> 24 >= pass.first_passing;
}

bool has_16_bits() {
    return uint64_t(pass.low_bytes) != 0;
}

// A texel of level 0 from 0 to 1, without sRGB decoding.
vec4 source_value(uvec2 texel) {
    vec4 high = unpackUnorm4x8(source_word(texel));
    return has_16_bits() ? mix(high, unpackUnorm4x8(pass.low_bytes.at[texel_index(0, 0, texel)]), 1.0 / 257.0) : high;
}

MipTexel load_texel(uint level, uvec2 texel) {
    if (level > 0) {
        return pass.averages.at[texel_index(1, level, texel)];
    }
    vec4 value = source_value(texel);
    if (pass.role == MIP_NORMAL) {
        // A file's normals may not be of unit length. Alpha carries their mean length, against which the length of
        // their mean is measured for the variance.
        value.a = length(2.0 * value.rgb - 1.0);
    }
    bool is_cut = pass.role == MIP_COVERAGE && !passes(source_word(texel));
    float weight = is_weighted_by_alpha() ? (is_cut ? 0.0 : value.a) : 1.0;
    return MipTexel(is_srgb() ? linear_from_srgb(value.rgb) : value.rgb, value.a, weight);
}

const uint NOISE_BITS = 6;
const float RANKS_OF_ALPHA = float(ALPHA_STEPS - (1 << NOISE_BITS) - 1);

// Ranks a level's texels by alpha. A fine regular pattern averages to one value everywhere, and no threshold could keep
// a share of that; so ties are split by the R2 sequence, which spreads the kept texels evenly.
uint alpha_rank(float alpha, uvec2 texel) {
    uint noise = (texel.x * 3242174889u + texel.y * 2447445414u) >> (32 - NOISE_BITS);
    return alpha > 0.0 ? 1 + uint(min(alpha, 1.0) * RANKS_OF_ALPHA + 0.5) + noise : 0;
}

// The alpha in the middle of a rank.
float rank_alpha(uint rank) {
    return (float(rank) - 0.5 - float(1 << (NOISE_BITS - 1))) / RANKS_OF_ALPHA;
}

float cutoff() {
    return (float(pass.first_passing) - 0.5) / 255.0;
}
