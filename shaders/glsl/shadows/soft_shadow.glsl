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

ivec2 tap_texel(MapPoint point, vec2 offset) {
    return ivec2(point.place.xy + offset - point.squeeze * dot(point.squeeze, offset));
}

// The normal bias shifts a shadow by a texel or two, which would stay however many samples were taken. So the point
// slides back, at its height above the surface. Only under a caster that nearly touches it would that let light in.
MapPoint slid_back(FrameConstants_Ptr frame, MapPoint point) {
    const float TOUCHING_TEXELS = 6.0;
    ivec2 texel = ivec2(point.place.xy);
    float gap = depth_at(neighbourhood(frame, point.map, texel), texel) - point.place.z;
    if (gap <= 0.0 || gap > TOUCHING_TEXELS * point.texel_depth) {
        // No tap may leave the texels that were asked for.
        float most = min(0.5 + point.widest_penumbra, FILTER_REACH - 0.1);
        vec2 slide = point.unbias * min(most * inversesqrt(max(dot(point.unbias, point.unbias), 1e-9)), 1.0);
        point.place += vec3(slide, max(dot(point.slope, slide), 0.0));
    }
    return point;
}

struct Blockers {
    // Their mean penumbra, in texels.
    float penumbra;
    uint count;
    // How many taps found a solid one.
    uint solid;
    // The penumbra of a solid one that is straight between the point and the light, or zero.
    float in_the_way;
};

// The taps crowd towards the centre, where the casters that are close must be found.
Blockers find_blockers(FrameConstants_Ptr frame, MapPoint point, vec2 way) {
    float reach = min(point.widest_penumbra, SOFT_REACH);
    Neighbourhood around = neighbourhood(frame, point.map, ivec2(point.place.xy - reach));
    Blockers found = Blockers(0.0, 0, 0, 0.0);
    for (uint tap = 0; tap < SEARCH_TAPS; tap++) {
        float distance = reach * float(tap) / float(SEARCH_TAPS - 1);
        ivec2 texel = tap_texel(point, way * (0.999 * distance));
        float surface = surface_depth(point, texel), solid = depth_at(around, texel);
        float depth = solid > surface ? solid : tint_at(around, texel).x;
        float penumbra = (depth - point.place.z) * point.penumbra_per_depth;
        if (depth > surface && distance <= 2.0 * penumbra + 1.5) {
            found.penumbra += penumbra;
            found.count++;
            found.solid += uint(solid > surface);
            found.in_the_way = tap == 0 && solid > surface ? penumbra : found.in_the_way;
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
        ivec2 texel = tap_texel(point, way * (radius * sqrt((float(tap) + 0.5) / float(FILTER_TAPS))));
        float surface = surface_depth(point, texel);
        vec4 tint = tint_at(around, texel);
        lit += depth_at(around, texel) > surface ? vec3(0.0) : tint.x > surface ? 1.0 - tint.yzw : vec3(1.0);
        way = NEXT_TAP * way;
    }
    return lit / float(FILTER_TAPS);
}

// A penumbra of no more texels than this is left to the hard shadow's filter.
const float NARROWEST_PENUMBRA = 1.0;

struct Penumbra {
    float share_of_widest;
    // How many tiers there are to read it from.
    uint tiers;
    bool is_umbra;
};

// Every tier is searched. The coarsest to find any blockers has most of the light's disc. But light gets
// past a blocker only within that one's own penumbra: a wider filter would reach under a wall to the floor beyond it.
Penumbra find_penumbra(
    FrameConstants_Ptr frame, Light light, bool is_of_sun, Receiver receiver, MapChoice choice, vec2 way
) {
    Penumbra it = Penumbra(0.0, 0, true);
    float most = 1.0;
    for (bool needs_more = true; it.tiers < TIERS && needs_more; it.tiers++) {
        MapPoint point = slid_back(frame, map_point(frame, light, is_of_sun, receiver, choice, it.tiers));
        Blockers found = find_blockers(frame, point, way);
        if (it.tiers == 0 && found.in_the_way > 0.0) {
            most = min(found.in_the_way / point.widest_penumbra, 1.0);
        }
        if (it.tiers == 0 || found.penumbra > 0.125 * SOFT_REACH) {
            it.share_of_widest = min(found.penumbra / point.widest_penumbra, most);
            it.is_umbra = it.is_umbra && found.solid == SEARCH_TAPS;
        }
        needs_more = point.widest_penumbra > SOFT_REACH && has_coarser_tier(is_of_sun, choice.level, it.tiers);
    }
    return it;
}

vec3 soft_shadow(
    FrameConstants_Ptr frame, Light light, bool is_of_sun, Receiver receiver, MapChoice choice, ivec2 pixel
) {
    float widest = map_point(frame, light, is_of_sun, receiver, choice, 0).widest_penumbra;
    vec2 way = first_tap(frame, pixel);
    Penumbra penumbra = Penumbra(0.0, 1, false);
    if (widest > NARROWEST_PENUMBRA) {
        penumbra = find_penumbra(frame, light, is_of_sun, receiver, choice, way);
    }
    if (penumbra.is_umbra) {
        return vec3(0.0);
    }
    float radius = penumbra.share_of_widest * widest;
    uint tier = min(uint(ceil(0.5 * log2(max(radius / SOFT_REACH, 1.0)))), penumbra.tiers - 1);
    MapPoint point = slid_back(frame, map_point(frame, light, is_of_sun, receiver, choice, tier));
    if (radius <= NARROWEST_PENUMBRA) {
        return hard_shadow(frame, point);
    }
    return filtered_disc(frame, point, min(penumbra.share_of_widest * point.widest_penumbra, SOFT_REACH), way);
}
