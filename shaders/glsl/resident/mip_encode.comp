#version 460
// Rounds one level to its format. It also bleeds colour into transparent texels, rescales a mask's alpha to preserve
// its coverage, and stores a normal map's variance.

#include "resident/interface.glsl"
#include "resident/mip.glsl"
#include "resident/mip_coverage.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// One of the 3×3 texels around this one, as the sampler will find it.
MipTexel load_neighbour(uvec2 texel, int index) {
    ivec2 size = ivec2(level_size(pass.level)), place = ivec2(texel) + ivec2(index % 3, index / 3) - 1;
    place = mix(clamp(place, ivec2(0), size - 1), (place + size) % size, bvec2(pass.repeats));
    return load_texel(pass.level, uvec2(place));
}

// The largest value of a channel that is stored.
uint largest_stored() {
    return has_16_bits() ? 65535 : 255;
}

uvec4 rounded(uvec4 value) {
    return has_16_bits() ? (value + 128) >> 8 : (value + BYTE_STEP / 2) / BYTE_STEP;
}

// The colour for a transparent texel: that of its visible neighbours, or else of the nearest coarser level that has
// any.
uvec3 nearest_visible_color(uvec2 texel, uvec3 own) {
    u64vec3 sum = u64vec3(0);
    uint64_t total = 0;
    for (int i = 0; i < 9; i++) {
        MipTexel neighbour = load_neighbour(texel, i);
        // The four that share a side matter most to a filter.
        uint64_t weight = neighbour.weight * (i % 2 == 1 ? 4 : 1);
        sum += weight * u64vec3(neighbour.color);
        total += weight;
    }
    if (total > 0) {
        return quotients(sum, total);
    }
    for (uint level = pass.level + 1; level < pass.level_count; level++) {
        MipTexel above = load_texel(level, min(texel >> (level - pass.level), level_size(level) - 1));
        if (above.weight > 0) {
            return above.color;
        }
    }
    return own;
}

// A texel's alpha as a byte, scaled so that the level's threshold lands on the cutoff. Texels end clear of the cutoff,
// so that a sampler's rounding cannot move them across it.
uint covering_alpha(uint alpha, uvec2 texel) {
    uint rank = pass.histograms.at[pass.level * ALPHA_STEPS];
    // In units of 1 / (512 × RANKS_OF_ALPHA).
    uint threshold = clamp(256 * half_ranks(rank), RANKS_OF_ALPHA, 512 * RANKS_OF_ALPHA);
    uint scaled = quotient(uint64_t(alpha) * uint(256 * cutoff()), uint64_t(ONE) * threshold);
    bool kept = alpha_rank(alpha, texel) >= rank;
    return kept ? min(max(scaled, pass.first_passing + 1), 255) : min(scaled, max(pass.first_passing, 2) - 2);
}

// The variance of the source's normals under a texel, and under its neighbours as far as bilinear filtering blends them
// in. Normals that disagree have a short mean. Alpha is one less the variance's root, as `variance_from_alpha` reads it.
uint variance_alpha(uvec2 texel) {
    const uvec3 SHARES = uvec3(1, 6, 1);
    // The variance that rounding alone gives a flat map, which is subtracted, in units of 2^-24.
    const uint OF_8_BITS = 671, OF_16_BITS = 67;
    uvec4 sum = uvec4(32);
    for (int i = 0; i < 9; i++) {
        MipTexel neighbour = load_neighbour(texel, i);
        sum += uvec4(neighbour.color, neighbour.alpha) * (SHARES[i % 3] * SHARES[i / 3]);
    }
    uint unit = max(sum.a / 64, 1);
    uint64_t of_rounding = squared(unit) * (has_16_bits() ? OF_16_BITS : OF_8_BITS) >> 24;
    uint64_t explained = length_squared(direction(sum.rgb / 64)) + of_rounding;
    uint spread = root(squared(unit) > explained ? squared(unit) - explained : 0);
    return largest_stored() - quotient(uint64_t(spread) * largest_stored(), unit);
}

uvec3 unit_normal(uvec3 color) {
    ivec3 mean = direction(color);
    uint size = root(length_squared(mean));
    // Opposite normals cancel to within the rounding of a byte, which leaves no direction to keep.
    if (size <= ONE / 128) {
        return uvec3(uvec2(largest_stored() / 2 + 1), largest_stored());
    }
    return quotients(u64vec3(uvec3(mean + int(size))) * largest_stored(), 2 * size);
}

uvec4 encode_normal(uvec2 texel) {
    if (pass.level == 0) {
        return uvec4(rounded(source_value(texel)).rgb, largest_stored());
    }
    return uvec4(unit_normal(load_texel(pass.level, texel).color), variance_alpha(texel));
}

uvec4 encode(uvec2 texel) {
    MipTexel value = load_texel(pass.level, texel);
    bool hidden = bleeds_color() && value.weight == 0;
    if (pass.level == 0 && !hidden) {
        return rounded(source_value(texel));
    }
    if (hidden) {
        value.color = nearest_visible_color(texel, value.color);
    }
    uvec4 stored = rounded(uvec4(value.color, value.alpha));
    if (is_srgb()) {
        stored.rgb = srgb_from_light(value.color);
    }
    if (pass.role == MIP_COVERAGE && pass.level > 0) {
        stored.a = covering_alpha(value.alpha, texel);
    }
    return stored;
}

void main() {
    uvec2 texel = pass.start + gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, pass.end))) {
        return;
    }
    uint index = texel_index(0, pass.level, texel);
    uvec4 value = pass.role == MIP_NORMAL ? encode_normal(texel) : encode(texel);
    if (has_16_bits()) {
        pass.encoded.at[2 * index] = value.r | value.g << 16;
        pass.encoded.at[2 * index + 1] = value.b | value.a << 16;
    } else {
        pass.encoded.at[index] = value.r | value.g << 8 | value.b << 16 | value.a << 24;
    }
}
