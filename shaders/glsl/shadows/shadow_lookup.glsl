// The share of each colour of a light that reaches a point.

#include "shadows/soft_shadow.glsl"

// The last share of the shadow distance, over which a sun's shadows fade.
const float FADING_SHARE = 0.1;

vec3 shadow_at(FrameConstants_Ptr frame, Light light, bool is_of_sun, Receiver receiver, MapChoice choice, ivec2 pixel) {
    vec3 lit;
    if (HAS_AREA_LIGHTS && light.radius > 0.0 && soft_shadow(frame, light, is_of_sun, receiver, choice, pixel, lit)) {
        return lit;
    }
    return hard_shadow(frame, map_point(frame, light, is_of_sun, receiver, choice, 0));
}

vec3 sun_shadow(FrameConstants_Ptr frame, Light sun, Receiver receiver, float view_distance, ivec2 pixel) {
    float strength = clamp((1.0 - view_distance / frame.shadows.distance) / FADING_SHARE, 0.0, 1.0);
    if (strength == 0.0) {
        return vec3(1.0);
    }
    uint level = sun_level(sun, sun_footprint(sun, receiver.footprints.x, length(receiver.position)));
    return mix(vec3(1.0), shadow_at(frame, sun, true, receiver, sun_choice(frame, sun, receiver, level), pixel), strength);
}

vec3 lamp_shadow(FrameConstants_Ptr frame, Light lamp, Receiver receiver, vec3 from_light, ivec2 pixel) {
    uint level = lamp_level(lamp, largest_part(from_light), receiver.footprints);
    return shadow_at(frame, lamp, false, receiver, lamp_choice(frame, lamp, receiver, from_light, level), pixel);
}
