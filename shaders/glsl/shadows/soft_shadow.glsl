// The shadow of a light that has a size: a search for what blocks it, and then a filter as wide as their penumbra
// (Fernando, "Percentage-Closer Soft Shadows", 2005). Wide ones are read from coarser levels, so taps stay close.

#include "shadows/map_points.glsl"

const uint SEARCH_TAPS = 16;
const uint FILTER_TAPS = 32;
// Each tap is turned from the last by the golden angle.
const mat2 NEXT_TAP = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

// The first tap's direction, which differs from pixel to pixel so that no bands show.
vec2 first_tap(FrameConstants_Ptr frame, ivec2 pixel) {
    float turn = 6.2831853 * fract(dot(vec2(pixel & 255), vec2(0.7548777, 0.5698403)) + frame.noise);
    return vec2(cos(turn), sin(turn));
}

// What must be nearer than this at a texel is above both the point and its surface.
float surface_depth(MapPoint point, ivec2 texel) {
    return point.place.z + max(dot(point.slope, vec2(texel) + 0.5 - point.place.xy), 0.0);
}

struct Blockers {
    // Their mean penumbra, in texels.
    float penumbra;
    uint count;
    // How many taps found a solid one.
    uint solid;
};

// The taps crowd towards the centre, where the casters that are close must be found.
Blockers find_blockers(FrameConstants_Ptr frame, MapPoint point, vec2 way) {
    float reach = min(point.widest_penumbra, SOFT_REACH);
    Neighbourhood around = neighbourhood(frame, point.map, ivec2(point.place.xy - reach));
    Blockers found = Blockers(0.0, 0, 0);
    for (uint tap = 0; tap < SEARCH_TAPS; tap++) {
        float distance = reach * float(tap) / float(SEARCH_TAPS - 1);
        ivec2 texel = ivec2(point.place.xy + way * (0.999 * distance));
        float surface = surface_depth(point, texel), solid = depth_at(around, texel);
        float depth = solid > surface ? solid : tint_at(around, texel).x;
        float penumbra = (depth - point.place.z) * point.penumbra_per_depth;
        if (depth > surface && distance <= 2.0 * penumbra + 1.5) {
            found = Blockers(found.penumbra + penumbra, found.count + 1, found.solid + uint(solid > surface));
        }
        way = NEXT_TAP * way;
    }
    found.penumbra /= float(max(found.count, 1));
    return found;
}

vec3 filtered_disc(FrameConstants_Ptr frame, MapPoint point, float radius, vec2 way) {
    Neighbourhood around = neighbourhood(frame, point.map, ivec2(point.place.xy - radius));
    vec3 lit = vec3(0.0);
    for (uint tap = 0; tap < FILTER_TAPS; tap++) {
        ivec2 texel = ivec2(point.place.xy + way * (radius * sqrt((float(tap) + 0.5) / float(FILTER_TAPS))));
        float surface = surface_depth(point, texel);
        vec4 tint = tint_at(around, texel);
        lit += depth_at(around, texel) > surface ? vec3(0.0) : tint.x > surface ? 1.0 - tint.yzw : vec3(1.0);
        way = NEXT_TAP * way;
    }
    return lit / float(FILTER_TAPS);
}

// Returns false if the shadow is no wider than a hard one's filter, which must then be used.
bool soft_shadow(
    FrameConstants_Ptr frame, Light light, bool is_of_sun, Receiver receiver, MapChoice choice, ivec2 pixel, out vec3 lit
) {
    const float NARROWEST = 1.0;
    lit = vec3(0.0);
    float widest = map_point(frame, light, is_of_sun, receiver, choice, 0).widest_penumbra;
    vec2 way = first_tap(frame, pixel);
    // Every tier is searched, as a share of the widest penumbra. The coarsest to find any has most of the light's disc.
    float share = 0.0;
    uint tiers = 0;
    bool needs_more = widest > NARROWEST, is_umbra = true;
    for (; tiers < TIERS && needs_more; tiers++) {
        MapPoint point = map_point(frame, light, is_of_sun, receiver, choice, tiers);
        Blockers found = find_blockers(frame, point, way);
        bool is_wider = tiers == 0 || found.penumbra > 0.125 * SOFT_REACH;
        share = found.count > 0 && is_wider ? found.penumbra / point.widest_penumbra : share;
        is_umbra = tiers == 0 || is_wider ? is_umbra && found.solid == SEARCH_TAPS : is_umbra;
        needs_more = point.widest_penumbra > SOFT_REACH && tier_level(is_of_sun, choice.level, tiers) > 0;
    }
    float radius = min(share, 1.0) * widest;
    if (tiers > 0 && is_umbra) {
        return true;
    }
    if (radius <= NARROWEST) {
        return false;
    }
    uint tier = min(uint(ceil(0.5 * log2(max(radius / SOFT_REACH, 1.0)))), tiers - 1);
    MapPoint point = map_point(frame, light, is_of_sun, receiver, choice, tier);
    lit = filtered_disc(frame, point, min(min(share, 1.0) * point.widest_penumbra, SOFT_REACH), way);
    return true;
}
