// What the four mip shaders share. Levels are averaged in fixed point and rounded once, so errors do not add up.
// Every device gives the same bytes, and so does the twin of these shaders in the compiler's `levels`: neither may
// change without the other.

#include "resident/interface.glsl"
#include "resident/mip_arithmetic.glsl"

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

uvec4 bytes_of(uint word) {
    return uvec4(word, word >> 8, word >> 16, word >> 24) & 255u;
}

// A texel of level 0 from 0 to ONE, without sRGB decoding.
uvec4 source_value(uvec2 texel) {
    uvec4 high = bytes_of(source_word(texel));
    uvec4 low = has_16_bits() ? bytes_of(pass.low_bytes.at[texel_index(0, 0, texel)]) : high;
    return high << 16 | low << 8;
}

// A weight is an 8-bit alpha with this many bits for fractions, so that four of them add up in 32.
const uint WEIGHT_BITS = 22;

MipTexel load_texel(uint level, uvec2 texel) {
    if (level > 0) {
        return pass.averages.at[texel_index(1, level, texel)];
    }
    uvec4 value = source_value(texel);
    if (pass.role == MIP_NORMAL) {
        // A file's normals may not be of unit length. Alpha carries their mean length, against which the length of
        // their mean is measured for the variance.
        value.a = root(length_squared(direction(value.rgb)));
    } else if (is_srgb()) {
        value.rgb = light_from_srgb(value.rgb >> 16);
    }
    bool is_cut = pass.role == MIP_COVERAGE && !passes(source_word(texel));
    return MipTexel(value.rgb, value.a, is_weighted_by_alpha() && !is_cut ? value.a >> 16 << WEIGHT_BITS : 0);
}
