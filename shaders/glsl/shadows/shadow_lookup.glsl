// The share of each colour of a light that reaches a point.

#include "shadows/soft_shadow.glsl"

// The last share of the shadow distance, over which a sun's shadows fade.
const float FADING_SHARE = 0.1;

vec3 shadow_at(
    FrameConstants_Ptr frame, Light light, bool is_of_sun, Receiver receiver, MapChoice choice, ivec2 pixel
) {
    if (HAS_AREA_LIGHTS && light.radius > 0.0) {
        return soft_shadow(frame, light, is_of_sun, receiver, choice, pixel);
    }
    return hard_shadow(frame, map_point(frame, light, is_of_sun, receiver, choice, 0));
}

// A point in a corner is read twice. Moving it out stops light from leaking in, but could also take it past the end of
// a short shadow, so the darker reading counts.
bool needs_own_place(inout Receiver receiver, vec3 lit) {
    bool was_moved = receiver.out_of_corner != vec3(0.0);
    receiver.out_of_corner = vec3(0.0);
    return was_moved && lit != vec3(0.0);
}

vec3 sun_shadow(FrameConstants_Ptr frame, Light sun, Receiver receiver, float view_distance, ivec2 pixel) {
    float strength = clamp((1.0 - view_distance / frame.shadows.distance) / FADING_SHARE, 0.0, 1.0);
    if (strength == 0.0) {
        return vec3(1.0);
    }
    float distance = distance_from_focus(frame, receiver.position);
    uint level = sun_level(sun, sun_footprint(sun, receiver.footprints.zw, distance));
    vec3 lit = vec3(1.0);
    do {
        lit = min(lit, shadow_at(frame, sun, true, receiver, sun_choice(frame, sun, receiver, level), pixel));
    } while (needs_own_place(receiver, lit));
    return mix(vec3(1.0), lit, strength);
}

vec3 lamp_shadow(FrameConstants_Ptr frame, Light lamp, Receiver receiver, vec3 from_light, ivec2 pixel) {
    uint level = lamp_level(lamp, largest_part(from_light), receiver.footprints.xy);
    vec3 lit = vec3(1.0);
    do {
        MapChoice choice = lamp_choice(frame, lamp, receiver, from_light, level);
        lit = min(lit, shadow_at(frame, lamp, false, receiver, choice, pixel));
    } while (needs_own_place(receiver, lit));
    return lit;
}
