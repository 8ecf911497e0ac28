#version 460
// Makes one level from the one before. A texel averages exactly the area that it covers, so odd sizes lose nothing.

#include "resident/interface.glsl"
#include "resident/mip.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// How much of each of the three finer texels from 2 * index lies under this one, along one axis.
uvec3 shares(uint index, uint finer_size) {
    if (finer_size == 1) {
        return uvec3(1, 0, 0);
    }
    return finer_size % 2 == 0 ? uvec3(1, 1, 0) : uvec3(finer_size / 2 - index, finer_size / 2, index + 1);
}

// What `average_of_nine` gives where both sides are even, mostly in 32 bits.
MipTexel average_of_four(uvec2 texel) {
    uvec4 plain = uvec4(2);
    u64vec3 weighted = u64vec3(0);
    uint weight = 0, heaviest = 0;
    for (uint i = 0; i < 4; i++) {
        MipTexel finer = load_texel(pass.level - 1, 2 * texel + uvec2(i % 2, i / 2));
        plain += uvec4(finer.color, finer.alpha);
        weighted += uint64_t(finer.weight) * u64vec3(finer.color);
        weight += finer.weight;
        heaviest = max(heaviest, finer.weight);
    }
    uvec3 color = plain.rgb / 4;
    if (weight != 4 * heaviest) {
        color = quotients(weighted, weight);
    }
    return MipTexel(color, plain.a / 4, (weight + 3) / 4);
}

MipTexel average_of_nine(uvec2 texel, uvec2 finer_size) {
    uvec3 across = shares(texel.x, finer_size.x), down = shares(texel.y, finer_size.y);
    uint area = (across.x + across.y + across.z) * (down.x + down.y + down.z);
    // Weights lose what would overflow their products with colours. They round up, so nothing visible becomes hidden.
    uint dropped_bits = max(findMSB(area) - 2, 0);
    u64vec3 plain = u64vec3(0), weighted = u64vec3(0);
    uint64_t alpha = 0, weight = 0, short_weight = 0;
    for (uint i = 0; i < 9; i++) {
        uint64_t share = across[i % 3] * down[i / 3];
        if (share > 0) {
            MipTexel finer = load_texel(pass.level - 1, 2 * texel + uvec2(i % 3, i / 3));
            uint64_t shortened = (share * finer.weight + ((1u << dropped_bits) - 1)) >> dropped_bits;
            plain += share * u64vec3(finer.color);
            weighted += shortened * u64vec3(finer.color);
            alpha += share * finer.alpha;
            weight += share * finer.weight;
            short_weight += shortened;
        }
    }
    uvec3 color = quotients(weight > 0 ? weighted : plain, weight > 0 ? short_weight : area);
    return MipTexel(color, quotient(alpha, area), whole_quotient(weight + area - 1, area));
}

void main() {
    uvec2 texel = pass.start + gl_GlobalInvocationID.xy, finer_size = level_size(pass.level - 1);
    if (any(greaterThanEqual(texel, pass.end))) {
        return;
    }
    bool is_even = (finer_size.x | finer_size.y) % 2 == 0;
    MipTexel average = is_even ? average_of_four(texel) : average_of_nine(texel, finer_size);
    pass.averages.at[texel_index(1, pass.level, texel)] = average;
}
