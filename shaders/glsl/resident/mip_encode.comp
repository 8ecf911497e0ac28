#version 460
// Rounds one level to its format. It also bleeds colour into transparent texels, rescales a mask's alpha to preserve
// its coverage, and stores a normal map's variance.

#include "resident/interface.glsl"
#include "resident/mip.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// One of the 3×3 texels around this one, as the sampler will find it.
MipTexel load_neighbour(uvec2 texel, int index) {
    ivec2 size = ivec2(level_size(pass.level)), place = ivec2(texel) + ivec2(index % 3, index / 3) - 1;
    place = mix(clamp(place, ivec2(0), size - 1), (place + size) % size, bvec2(pass.repeats));
    return load_texel(pass.level, uvec2(place));
}

// The colour for a transparent texel: that of its visible neighbours, or else of the nearest coarser level that has
// any.
vec3 nearest_visible_color(uvec2 texel, vec3 own) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 9; i++) {
        MipTexel neighbour = load_neighbour(texel, i);
        // The four that share a side matter most to a filter.
        sum += vec4(neighbour.color, 1.0) * neighbour.weight * (i % 2 == 1 ? 4.0 : 1.0);
    }
    for (uint level = pass.level + 1; sum.a == 0.0 && level < pass.level_count; level++) {
        MipTexel above = load_texel(level, min(texel >> (level - pass.level), level_size(level) - 1));
        sum = vec4(above.color, 1.0) * above.weight;
    }
    return sum.a > 0.0 ? sum.rgb / sum.a : own;
}

// Scales alpha so that the level's threshold lands on the cutoff. Texels end clear of the cutoff, so that rounding them
// to bytes cannot move them across it.
float covering_alpha(float alpha, uvec2 texel) {
    const float CLEARANCE = 1.5 / 255.0;
    uint threshold = pass.histograms.at[pass.level * ALPHA_STEPS];
    float scaled = alpha * cutoff() / clamp(rank_alpha(threshold), 1.0 / 512.0, 1.0);
    bool kept = alpha_rank(alpha, texel) >= threshold;
    return kept ? max(scaled, cutoff() + CLEARANCE) : min(scaled, cutoff() - CLEARANCE);
}

// The variance of the source's normals under a texel, and under its neighbours as far as bilinear filtering blends them
// in.
float normal_variance(uvec2 texel) {
    const vec3 SHARES = vec3(1.0, 6.0, 1.0) / 8.0;
    // The variance that rounding alone gives a flat map, which is subtracted: from 8-bit channels, or from floats.
    const float OF_BYTES = 4e-5, OF_FLOATS = 4e-6;
    vec4 mean = vec4(0.0);
    for (int i = 0; i < 9; i++) {
        MipTexel neighbour = load_neighbour(texel, i);
        mean += vec4(2.0 * neighbour.color - 1.0, neighbour.alpha) * (SHARES[i % 3] * SHARES[i / 3]);
    }
    return variance_from_mean(mean.xyz, mean.w) - (has_16_bits() ? OF_FLOATS : OF_BYTES);
}

vec4 encode_normal(uvec2 texel) {
    if (pass.level == 0) {
        return vec4(source_value(texel).rgb, alpha_from_variance(0.0));
    }
    // Opposite normals cancel to within the rounding of a byte, which leaves no direction to keep.
    vec3 mean = 2.0 * load_texel(pass.level, texel).color - 1.0;
    vec3 normal = length(mean) > 1.0 / 128.0 ? normalize(mean) : vec3(0.0, 0.0, 1.0);
    return vec4(normal * 0.5 + 0.5, alpha_from_variance(normal_variance(texel)));
}

vec4 encode(uvec2 texel) {
    MipTexel value = load_texel(pass.level, texel);
    bool hidden = bleeds_color() && value.weight == 0.0;
    if (pass.level == 0 && !hidden) {
        return source_value(texel);
    }
    if (hidden) {
        value.color = nearest_visible_color(texel, value.color);
    }
    if (pass.role == MIP_COVERAGE && pass.level > 0) {
        value.alpha = covering_alpha(value.alpha, texel);
    }
    return vec4(is_srgb() ? srgb_from_linear(value.color) : value.color, value.alpha);
}

void main() {
    uvec2 texel = pass.start + gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, pass.end))) {
        return;
    }
    uint index = texel_index(0, pass.level, texel);
    vec4 value = pass.role == MIP_NORMAL ? encode_normal(texel) : encode(texel);
    if (has_16_bits()) {
        pass.encoded.at[2 * index] = packUnorm2x16(value.rg);
        pass.encoded.at[2 * index + 1] = packUnorm2x16(value.ba);
    } else {
        pass.encoded.at[index] = packUnorm4x8(value);
    }
}
