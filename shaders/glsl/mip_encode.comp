#version 460
// Rounds one level to bytes. For a mask that keeps its coverage, it also rescales alpha and paints hidden texels.

#include "mip.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// The colour of a hidden texel's visible neighbours, or else of the finest level above it that has any.
vec3 nearest_visible_color(uvec2 texel, vec3 own) {
    ivec2 last = ivec2(level_size(pass.level)) - 1;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 9; i++) {
        ivec2 place = clamp(ivec2(texel) + ivec2(i % 3, i / 3) - 1, ivec2(0), last);
        MipTexel neighbour = load_texel(pass.level, uvec2(place));
        // The four that share a side matter most to a filter.
        sum += vec4(neighbour.color, 1.0) * neighbour.weight * (i % 2 == 1 ? 4.0 : 1.0);
    }
    for (uint level = pass.level + 1; sum.a == 0.0 && level < pass.level_count; level++) {
        MipTexel above = load_texel(level, min(texel >> (level - pass.level), level_size(level) - 1));
        sum = vec4(above.color, 1.0) * above.weight;
    }
    return sum.a > 0.0 ? sum.rgb / sum.a : own;
}

// Texels end clear of the cutoff, so that rounding them to bytes cannot move them across it.
float covering_alpha(float alpha, uvec2 texel) {
    const float CLEARANCE = 1.5 / 255.0;
    uint threshold = pass.histograms.at[pass.level * ALPHA_STEPS];
    float scaled = alpha * cutoff() / clamp(rank_alpha(threshold), 1.0 / 512.0, 1.0);
    bool kept = alpha_rank(alpha, texel) >= threshold;
    return kept ? max(scaled, cutoff() + CLEARANCE) : min(scaled, cutoff() - CLEARANCE);
}

uint encode(uvec2 texel) {
    MipTexel value = load_texel(pass.level, texel);
    bool hidden = pass.role == MIP_COVERAGE && value.weight == 0.0;
    if (pass.level == 0 && !hidden) {
        return source_word(texel);
    }
    if (hidden) {
        value.color = nearest_visible_color(texel, value.color);
    }
    if (pass.role == MIP_COVERAGE && pass.level > 0) {
        value.alpha = covering_alpha(value.alpha, texel);
    }
    if (pass.role == MIP_NORMAL) {
        // Opposite normals cancel to within the rounding of a byte, which leaves no direction to keep.
        vec3 normal = 2.0 * value.color - 1.0;
        value.color = (length(normal) > 1.0 / 128.0 ? normalize(normal) : vec3(0.0, 0.0, 1.0)) * 0.5 + 0.5;
    }
    return packUnorm4x8(vec4(pass.role >= MIP_COLOR ? srgb_from_linear(value.color) : value.color, value.alpha));
}

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (all(lessThan(texel, level_size(pass.level)))) {
        pass.encoded.at[texel_index(0, pass.level, texel)] = encode(texel);
    }
}
