// Reads a shadow map around a point, with percentage-closer filtering (PCF). Pages lie in a buffer, so they are
// filtered by hand.

#include "lighting/features.glsl"
#include "shadows/levels.glsl"
#include "shadows/page_keys.glsl"
#include "shadows/window.glsl"

// A point in one level of a map.
struct MapPoint {
    // The first word of the level's keys.
    uint map;
    // In texels, and its depth.
    vec3 place;
    // In texels: the widest penumbra that it may have, and the one of a caster whose depth is 1 greater.
    float widest_penumbra;
    float penumbra_per_depth;
    // How the depth of its surface changes with each texel.
    vec2 slope;
    // The way back to where it would be without its normal bias.
    vec2 unbias;
    // The depth of a caster that is a texel's width nearer, less its own.
    float texel_depth;
    // A round light's penumbra is narrower along this, by its square, towards the edge of a face.
    vec2 squeeze;
};

// The four pages that a filter may reach. One that is missing is page 0, which is empty.
struct Neighbourhood {
    float_Ref pool;
    uvec4 pages;
    // A bit for each that has tints.
    uint tinted;
    // The first texel of the second column and of the second row.
    ivec2 middle;
};

Neighbourhood neighbourhood(FrameConstants_Ptr frame, uint map, ivec2 first_texel) {
    uvec2 page = uvec2(first_texel) / PAGE_SIDE, key = page_key(map, page);
    uint mask = frame.shadows.place_mask, place = first_probe(key) & mask;
    uvec4_Ref directory = uvec4_Ref(uint64_t(frame.shadows.directory));
    uvec4 head = directory.at[2 * place], pages = directory.at[2 * place + 1];
    for (uint probe = 0; probe < MOST_PROBES && head.xy != key && head.x != 0; probe++) {
        place = place + 1 & mask;
        head = directory.at[2 * place];
        pages = directory.at[2 * place + 1];
    }
    return Neighbourhood(frame.shadows.pool, pages, head.z, ivec2((page + 1) * PAGE_SIDE));
}

uint page_at(Neighbourhood around, ivec2 texel) {
    uvec2 column = texel.x < around.middle.x ? around.pages.xz : around.pages.yw;
    return texel.y < around.middle.y ? column.x : column.y;
}

float depth_at(Neighbourhood around, ivec2 texel) {
    return around.pool.at[page_at(around, texel) + depth_word(texel)];
}

// The depth of what tints near a texel, and then the share of each colour that it takes away.
vec4 tint_at(Neighbourhood around, ivec2 texel) {
    uint which = uint(texel.x >= around.middle.x) + 2 * uint(texel.y >= around.middle.y);
    if (!HAS_TINTS || (around.tinted >> which & 1) == 0) {
        return vec4(0.0);
    }
    uvec2 tint = uvec2_Ref(uint64_t(around.pool)).at[(page_at(around, texel) + tint_word(texel)) / 2];
    vec3 taken = tint.y == 0 ? vec3(0.0) : 1.0 - exp(vec3(unpack_optical_depth(tint.y)) / -OPTICAL_STEPS);
    return vec4(uintBitsToFloat(tint.x), taken);
}

// Tints lie at every other texel, and four are blended. One in a solid shadow knows of no glass, and is left out. Each
// holds the sum of all layers, so it sets in over a texel's depth: a step that large would show every rounding.
vec3 filtered_tint(Neighbourhood around, vec3 place, float texel_depth) {
    vec2 between = 0.5 * (place.xy - 0.5), f = fract(between);
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < 4; i++) {
        ivec2 offset = ivec2(i % 2, i / 2), texel = 2 * (ivec2(between) + offset);
        vec2 weights = mix(1.0 - f, f, vec2(offset));
        vec4 tint = tint_at(around, texel);
        float weight = depth_at(around, texel) <= place.z ? weights.x * weights.y + 1e-4 : 0.0;
        sum += weight * vec4(tint.yzw * clamp((tint.x - place.z) / texel_depth, 0.0, 1.0), 1.0);
    }
    return 1.0 - sum.rgb / max(sum.a, 1e-9);
}

// The light that reaches a 3×3 kernel. The weights are a quadratic B-spline, so edges move smoothly.
vec3 hard_shadow(FrameConstants_Ptr frame, MapPoint point) {
    ivec2 center = ivec2(point.place.xy);
    Neighbourhood around = neighbourhood(frame, point.map, center - 2);
    vec2 f = fract(point.place.xy) - 0.5;
    mat3x2 weights = mat3x2(0.5 * (0.5 - f) * (0.5 - f), 0.75 - f * f, 0.5 * (0.5 + f) * (0.5 + f));
    float lit = 0.0;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            lit += depth_at(around, center + ivec2(x, y) - 1) <= point.place.z ? weights[x].x * weights[y].y : 0.0;
        }
    }
    bool is_tinted = HAS_TINTS && around.tinted != 0 && lit > 0.0;
    return is_tinted ? lit * filtered_tint(around, point.place, point.texel_depth) : vec3(lit);
}
