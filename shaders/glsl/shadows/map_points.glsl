// From a point that may be in shadow to its place in a level of a light's map, with the biases that keep it from
// shadowing itself.

#include "shadows/page_filter.glsl"

// A point that may be in shadow.
struct Receiver {
    // Relative to the camera.
    vec3 position;
    // Its triangle's normal, on the side that takes the light.
    vec3 normal;
    // In texels, out of any corner that it lies in.
    vec3 out_of_corner;
    vec3 to_light;
    // The width of its pixel, and that times `ShadowPages::footprint_scales`. The last is for a sun that may graze it.
    float footprint;
    vec4 footprints;
    // Casters within this distance towards the light are ignored, as parts of its own surface.
    float clearance;
};

// A point's finest level in a light's map.
struct MapChoice {
    uint face;
    uint level;
    // A lamp's point is relative to the lamp.
    vec3 position;
    // The unit of the biases there, in texels.
    float bias_unit;
    // What the way out of a corner is multiplied by.
    float corner_scale;
    // The widest penumbra that the light may cast there. A lamp's is a slope.
    float widest_penumbra;
};

// Corners are found only a few pixels wide. Texels far coarser would move that band's shadows by many times its width.
float corner_scale(Receiver receiver, float texels_per_unit) {
    return min(2.0 * receiver.footprint * texels_per_unit, 1.0);
}

// In texels. A wall that faces the light lets none of it through, and its corner is left alone.
vec3 sideways_bias(Light light, Receiver receiver, MapChoice choice) {
    vec3 push = receiver.out_of_corner;
    float facing = dot(push, receiver.to_light) * inversesqrt(max(dot(push, push), 1e-9));
    float share = choice.corner_scale * clamp(6.0 - 8.0 * facing, 0.0, 1.0);
    return receiver.normal * (light.normal_bias * choice.bias_unit) + push * share;
}

vec3 biased_for_lamp(Light lamp, Receiver receiver, MapChoice choice, uint level) {
    float texel = largest_part(choice.position) / lamp_focal_length(lamp, level);
    return choice.position + sideways_bias(lamp, receiver, choice) * texel;
}

MapChoice sun_choice(FrameConstants_Ptr frame, Light sun, Receiver receiver, uint level) {
    float texels_per_unit = frame.shadows.sun_levels.at[sun.first_level + level].texels_per_unit;
    float footprint = sun_footprint(sun, receiver.footprints.zw, distance_from_focus(frame, receiver.position));
    float bias_unit = clamp(footprint * texels_per_unit, 1.0, LARGEST_BIAS_UNIT);
    float penumbra = HAS_AREA_LIGHTS ? sun.radius * distance_out(frame, receiver.position, -sun.direction, 0.0) : 0.0;
    return MapChoice(0, level, receiver.position, bias_unit, corner_scale(receiver, texels_per_unit), penumbra);
}

MapChoice lamp_choice(FrameConstants_Ptr frame, Light lamp, Receiver receiver, vec3 from_light, uint level) {
    float w = max(largest_part(from_light), 1e-30), texels_per_unit = lamp_focal_length(lamp, level) / w;
    float bias_unit = clamp(receiver.footprints.x * texels_per_unit, 1.0, LARGEST_BIAS_UNIT), penumbra = 0.0;
    if (HAS_AREA_LIGHTS) {
        float distance = length(from_light);
        float clear = distance_out(frame, receiver.position, receiver.to_light, 0.0) / distance;
        penumbra = widest_lamp_penumbra(lamp, clear) / w * min(distance / w, WIDEST_SECANT);
    }
    MapChoice choice = MapChoice(0, level, from_light, bias_unit, corner_scale(receiver, texels_per_unit), penumbra);
    choice.face = cube_face(biased_for_lamp(lamp, receiver, choice, level));
    return choice;
}

// A surface that is nearly edge-on has no useful slope. `normal` is along the map's X and Y, and the way to the light.
vec2 depth_slope(vec3 normal) {
    return -normal.xy / max(normal.z, 0.05);
}

vec3 on_grid(SunLevel grid, vec3 from_eye) {
    precise vec3 place = (from_eye + grid.eye_fraction) + grid.eye;
    return place;
}

MapPoint sun_point(FrameConstants_Ptr frame, Light sun, Receiver receiver, MapChoice choice, uint level) {
    SunLevel grid = frame.shadows.sun_levels.at[sun.first_level + level];
    mat3 axes = sun_axes(sun);
    vec3 from_eye = (choice.position * grid.texels_per_unit + sideways_bias(sun, receiver, choice)) * axes;
    vec3 place = on_grid(grid, from_eye);
    place.z += sun.depth_bias * choice.bias_unit + receiver.clearance * grid.texels_per_unit;
    place.xy = clamp(place.xy, FILTER_REACH + SOFT_REACH, float(2 * SUN_ANCHOR_TEXELS) - FILTER_REACH - SOFT_REACH);
    float penumbra = choice.widest_penumbra * grid.texels_per_unit;
    vec3 normal = receiver.normal * axes;
    vec2 unbias = normal.xy * -(sun.normal_bias * choice.bias_unit);
    return MapPoint(sun.page_key | grid.key, place, penumbra, sun.radius, depth_slope(normal), unbias, 1.0, vec2(0.0));
}

MapPoint lamp_point(Light lamp, Receiver receiver, MapChoice choice, uint level) {
    float focal_length = lamp_focal_length(lamp, level), side = float(lamp_side(level));
    vec3 point = in_face(biased_for_lamp(lamp, receiver, choice, level), choice.face);
    float texel = largest_part(choice.position) / focal_length;
    float inverse_w = 1.0 / max(point.z, 1e-30), penumbra = choice.widest_penumbra * focal_length;
    float nearer = (lamp.depth_bias * choice.bias_unit * texel + receiver.clearance) * inversesqrt(dot(point, point));
    float depth = lamp.near * inverse_w / max(1.0 - nearer, 1e-6);
    float inset = FILTER_REACH + min(penumbra, SOFT_REACH);
    vec2 place = clamp(point.xy * (inverse_w * focal_length) + 0.5 * side, inset, side - inset);

    // Depth is in proportion to 1 / W, which is linear across the picture of a plane.
    vec3 normal = in_face(receiver.normal, choice.face);
    vec2 slope = depth_slope(vec3(normal.xy, -dot(normal, point) * inverse_w)) * (depth / focal_length);
    vec2 tangent = point.xy * inverse_w;
    vec2 unbias = (tangent * normal.z - normal.xy) * (lamp.normal_bias * choice.bias_unit);
    float secant = sqrt(1.0 + dot(tangent, tangent)), per_depth = lamp.radius * focal_length / lamp.near * secant;
    vec2 squeeze = vec2(-tangent.y, tangent.x) * inversesqrt(secant * (secant + 1.0));
    uint map = lamp_map(lamp, choice.face, level);
    return MapPoint(map, vec3(place, depth), penumbra, per_depth, slope, unbias, depth / focal_length, squeeze);
}

// `is_of_sun` is a constant where this is called, so each kind of light has only its own code.
MapPoint map_point(
    FrameConstants_Ptr frame, Light light, bool is_of_sun, Receiver receiver, MapChoice choice, uint tier
) {
    uint level = tier_level(is_of_sun, choice.level, tier);
    return is_of_sun ? sun_point(frame, light, receiver, choice, level) : lamp_point(light, receiver, choice, level);
}
