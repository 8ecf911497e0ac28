// Lights that have a size: a sun's disc, a lamp's ball, and a rectangle.
//
// A highlight takes the point of the light that is nearest to the mirror direction (Karis, "Real Shading in Unreal
// Engine 4", 2013). That flattens the lobe's top to the light's outline, and it is scaled to keep its energy.

#include "common/view.glsl"
#include "lighting/brdf.glsl"
#include "lighting/features.glsl"

// A light as a point sees it, at a distance of 1.
struct Incidence {
    // Where its light comes from, on the whole.
    vec3 direction;
    // The rest is zero for a light of no size.
    vec3 center;
    float radius;
    // A rectangle's half sides.
    mat2x3 half_sides;
    // How far one of several samples has moved it, and its size as a share of the true one.
    vec3 aside;
    float shrink;
};

Incidence incidence_of(Light light, vec3 to_light, float inverse_distance) {
    float radius = HAS_AREA_LIGHTS ? min(light.radius * inverse_distance, 1.0) : 0.0;
    float shrink = light.radius / max(light.true_radius, 1e-30);
    return Incidence(to_light, to_light, radius, mat2x3(0.0), light.aside * inverse_distance, shrink);
}

// A lobe that is narrower than the samples' lights would show each of them. It sees more of the true light instead.
Incidence for_lobe(Incidence light, float alpha) {
    float kept = min(2.0 * alpha / light.radius, 1.0);
    float growth = sqrt(1.0 - kept * kept * (1.0 - light.shrink * light.shrink)) / light.shrink;
    light.center -= light.aside * (1.0 - kept);
    float inverse_distance = inversesqrt(max(dot(light.center, light.center), 1e-20));
    light.center *= inverse_distance;
    light.radius = min(light.radius * growth * inverse_distance, 1.0);
    light.half_sides *= growth * inverse_distance;
    return light;
}

// The irradiance vector of a rectangle of radiance 1 around `center` (Lambert, 1760): a surface that has all of it
// above the horizon gets the dot product with its normal.
vec3 rectangle_irradiance(vec3 center, mat2x3 half_sides) {
    vec3 sum = vec3(0.0), last = normalize(center + half_sides * vec2(-1.0, 1.0));
    for (uint i = 0; i < 4; i++) {
        vec3 next = normalize(center + half_sides * vec2(i == 1 || i == 2 ? 1.0 : -1.0, i < 2 ? -1.0 : 1.0));
        // The difference keeps its precision where the light is small.
        vec3 normal = cross(last, next - last);
        float sine = length(normal);
        sum += normal * (sine > 0.01 || dot(last, next) < 0.0 ? atan(sine, dot(last, next)) / max(sine, 1e-20) : 1.0);
        last = next;
    }
    return 0.5 * (dot(sum, center) < 0.0 ? -sum : sum);
}

// The cosine of a round light that is partly below the horizon. It is the plain one once all of it is above.
float horizon_cosine(float cosine, float sine_of_radius) {
    float above = max(cosine + sine_of_radius, 0.0);
    return cosine >= sine_of_radius ? cosine : above * above / max(4.0 * sine_of_radius, 1e-20);
}

// The direction that a GGX lobe should be given, and in W what to multiply it by.
vec4 highlight(Incidence light, vec3 n, vec3 v, float alpha) {
    if (!HAS_AREA_LIGHTS || light.radius == 0.0) {
        return vec4(light.direction, 1.0);
    }
    light = light.shrink < 0.999 ? for_lobe(light, alpha) : light;
    vec3 mirror = reflect(-v, n), nearest;
    // Its solid angle over π, and its perimeter over 2π.
    vec2 size = vec2(light.radius * light.radius, light.radius);
    vec3 facing = cross(light.half_sides[0], light.half_sides[1]);
    if (facing != vec3(0.0)) {
        facing = dot(facing, light.center) < 0.0 ? -facing : facing;
        float height = dot(facing, light.center);
        vec3 hit = mirror * (height / max(dot(facing, mirror), 0.01 * height + 1e-30)) - light.center;
        vec2 squares =
            vec2(dot(light.half_sides[0], light.half_sides[0]), dot(light.half_sides[1], light.half_sides[1]));
        nearest = light.center + light.half_sides * clamp(hit * light.half_sides / squares, -1.0, 1.0);
        vec2 angles = atan(vec2(length(cross(light.half_sides[0], light.center)),
            length(cross(light.half_sides[1], light.center))));
        size.y = 2.0 / PI * (angles.x + angles.y);
    } else {
        vec3 aside = mirror * max(dot(mirror, light.center), 0.0) - light.center;
        nearest = light.center + aside * min(light.radius * inversesqrt(max(dot(aside, aside), 1e-20)), 1.0);
    }
    vec3 l = normalize(nearest);
    // A half vector turns half as far as the light does in the plane of incidence, and more than that across it.
    float stretch = 1.0 / max(dot(v, half_vector(v, l)), 0.1), a2 = alpha * alpha;
    float flat_top = 0.125 * PI * alpha * size.y * (1.0 + stretch) + 0.25 * size.x * stretch;
    // Outside the light, the lobe's tail tends to that of a point at its centre: as 1 / (gap × (gap + 2 × radius))².
    float gap = 0.5 * distance(mirror, l), lobe = a2 + gap * gap, outside = gap * gap / lobe;
    float tail = 2.0 * size.y * gap + size.x;
    return vec4(l, lobe / (lobe + mix(flat_top, tail, outside * outside)));
}
