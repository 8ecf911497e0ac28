// The camera's depth pyramid (Hi-Z): the furthest depth that it has drawn under each texel, at every scale (Greene et
// al., "Hierarchical Z-Buffer Visibility", 1993). What lies further can be culled.

#include "common/view.glsl"
#include "visibility/interface.glsl"

// A relative margin, larger than rounding can move a corner or a depth.
const float ROUNDING_MARGIN = 1e-5;
// Nearer than anything that is drawn, and yet further than NOTHING_MATTERS.
const float ANY_DEPTH = 1e37;

uvec2 pyramid_size(View view, uint level) {
    return ((view.size - 1) >> (view.pyramid_shift + level)) + 1;
}

// Levels lie one below another, all with the first one's pitch.
uint pyramid_index(View view, uint level, uvec2 texel) {
    uvec2 size = pyramid_size(view, 0);
    return (2 * size.y - (2 * size.y >> level) + level + texel.y) * size.x + texel.x;
}

// The first level at which a rectangle of the finest texels is at most `span` each way.
uint level_of_span(uvec2 low, uvec2 high, uint span) {
    uint level = uint(max(findMSB(max(high.x - low.x, high.y - low.y)) + 1 - findMSB(span), 0));
    return level + uint(any(greaterThanEqual((high >> level) - (low >> level), uvec2(span))));
}

// The Hi-Z test: whether a depth is behind all that matters in a rectangle. It reads `span` texels each way, two or
// four.
bool is_occluded(View view, Rectangle r, float nearest_depth, uint span) {
    if (uint64_t(view.pyramid) == 0) {
        return false;
    }
    uvec2 low = uvec2(r.low) >> view.pyramid_shift, high = uvec2(r.high) >> view.pyramid_shift;
    uint level = level_of_span(low, high, span);
    if (level >= PYRAMID_LEVELS) {
        return false;
    }
    low >>= level;
    high >>= level;
    float furthest = uintBitsToFloat(NOTHING_MATTERS);
    for (uint i = 0; i < span * span; i++) {
        uvec2 texel = min(low + uvec2(i % span, i / span), high);
        furthest = min(furthest, view.pyramid.at[pyramid_index(view, level, texel)]);
    }
    return nearest_depth * (1.0 + ROUNDING_MARGIN) < furthest;
}

// Compute keeps depths between those of a triangle's corners. The hardware's plane for a sliver may round beyond them.
float nearest_in_hardware(float nearest_depth, float furthest_depth) {
    return nearest_depth + max(nearest_depth - furthest_depth, 0.0) / 8.0;
}
