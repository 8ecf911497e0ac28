#version 460
// Finds how much of the environment's light the picture's own surfaces keep from each pixel (Therrien et al., "Screen
// Space Indirect Lighting with Visibility Bitmask", 2023). Directions count by their brightness, so shadows fall away
// from the light. Each pixel of a 4×4 square looks its own ways, and a second dispatch adds the square up.

#include "common/color.glsl"
#include "common/view.glsl"
#include "lighting/environment.glsl"
#include "lighting/interface.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { SsaoPass pass; };
layout(constant_id = 0) const bool ADDS_UP = false;

const uint SLICES = 2;
// Each way along a slice.
const uint STEPS = 8;
// Each has four of a slice's 32 bits, and one look at the environment.
const uint SECTORS = 8;
// As shares of the picture's height, so that it suits a scene of any size.
const float REACH = 0.3, LEAST_THICKNESS = 0.03;
// What is seen is taken to be this many times as thick as it is far to the side.
const float THICKNESS = 1.5;
// The sine of the least angle over a surface that counts, since depths are of pixels' centres.
const float LEAST_RISE = 0.08;

// The length of a pixel at a distance.
vec2 pixel_size(float distance) {
    return (pass.frame.at[0].orthographic != 0 ? 1.0 : distance) / pass.frame.at[0].focal_lengths;
}

// Along the camera's right, down and forward. W is zero where nothing is seen.
vec4 point_at(View camera, ivec2 pixel) {
    uint bits = load_visibility(camera, clamp(pixel, ivec2(0), ivec2(camera.size) - 1)).y;
    if (bits == 0 || any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return vec4(0.0);
    }
    float distance = distance_from_depth(pass.frame, uintBitsToFloat(bits));
    return vec4((vec2(pixel) + 0.5 - pass.frame.at[0].axis_pixel) * pixel_size(distance), distance, 1.0);
}

// Towards whichever neighbour is likelier to be on the same surface, in pixels' lengths.
vec3 slope(View camera, ivec2 pixel, vec3 here, ivec2 axis) {
    vec4 before = point_at(camera, pixel - axis), after = point_at(camera, pixel + axis);
    bool is_before = after.w == 0.0 || (before.w != 0.0 && abs(before.z - here.z) < abs(after.z - here.z));
    vec3 change = is_before ? here - before.xyz : after.xyz - here;
    return before.w + after.w > 0.0 ? change / pixel_size(here.z).y : vec3(axis, 0.0);
}

vec3 normal_at(View camera, ivec2 pixel, vec3 here) {
    return normalize(cross(slope(camera, pixel, here, ivec2(0, 1)), slope(camera, pixel, here, ivec2(1, 0))));
}

// The bits from the first place to the second, each from 0 to 1.
uint bits_between(vec2 places) {
    uvec2 ends = uvec2(clamp(places, 0.0, 1.0) * 32.0 + 0.5);
    uint low = min(ends.x, ends.y), count = max(ends.x, ends.y) - low;
    return count == 0 ? 0 : (NONE >> (32 - count)) << low;
}

vec2 gather_slice(View camera, ivec2 pixel, vec3 here, vec3 normal, vec2 way, float offset) {
    vec3 to_eye = pass.frame.at[0].orthographic != 0 ? vec3(0.0, 0.0, -1.0) : -normalize(here / here.z);
    vec3 aside = normalize(vec3(way, 0.0) - to_eye * dot(to_eye.xy, way));
    // Angles are from the eye towards `aside`.
    vec2 leaning = vec2(dot(normal, aside), max(dot(normal, to_eye), 1e-3));
    float first_angle = atan(leaning.x, leaning.y) - 0.5 * PI, height = float(camera.size.y), size = pixel_size(here.z).y;

    uint blocked = 0;
    for (uint i = 0; i < 2 * STEPS; i++) {
        float side = i % 2 == 0 ? 1.0 : -1.0, share = (float(i / 2) + offset) / float(STEPS);
        float pixels = 1.5 + REACH * height * share * share * share;
        vec4 other = point_at(camera, pixel + ivec2(round(way * side * pixels)));
        vec3 apart = (other.xyz - here) / size;
        if (other.w > 0.0 && dot(apart, normal) > LEAST_RISE * length(apart)) {
            float across = side * max(abs(dot(apart, aside)), 1e-3), front = dot(apart, to_eye);
            float back = front - max(THICKNESS * pixels, LEAST_THICKNESS * height);
            blocked |= bits_between((atan(vec2(across), vec2(front, back)) - first_angle) / PI);
        }
    }

    EnvironmentMap map = pass.frame.at[0].environment;
    Level level = blurred_level(map, 2);
    vec2 sum = vec2(0.0);
    for (uint sector = 0; sector < SECTORS; sector++) {
        float angle = first_angle + PI * (float(sector) + 0.5) / float(SECTORS);
        vec3 direction = to_eye * cos(angle) + aside * sin(angle);
        vec2 place = place_of(map, direction * pass.frame.at[0].view_from_world);
        float light = luminance(load_texel(map, level, ivec2(floor(place * vec2(level.width, level.width / 2)))));
        float open = 1.0 - 0.25 * float(bitCount(blocked >> 4 * sector & 15));
        sum += vec2(open, 1.0) * (light * max(dot(direction, normal), 0.0) * abs(sin(angle)));
    }
    return sum;
}

vec2 gather(View camera, ivec2 pixel, vec3 here, vec3 normal) {
    uint place = uint(pixel.x & 3 | (pixel.y & 3) << 2);
    float noise = pass.frame.at[0].noise;
    vec2 sum = vec2(0.0);
    for (uint slice = 0; slice < SLICES; slice++) {
        float angle = PI * (float(slice) + (float(place * 5 % 16) + noise) / 16.0) / float(SLICES);
        float offset = fract(0.618034 * float(place * SLICES + slice) + noise);
        sum += gather_slice(camera, pixel, here, normal, vec2(cos(angle), sin(angle)), offset);
    }
    return sum;
}

float add_up(View camera, ivec2 pixel, vec3 here, vec3 normal) {
    const float PIXELS_OFF_THE_SURFACE = 3.0;
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 place = pixel + ivec2(i % 4, i / 4) - 2;
        vec4 other = point_at(camera, place);
        if (other.w > 0.0 && abs(dot(other.xyz - here, normal)) <= PIXELS_OFF_THE_SURFACE * pixel_size(here.z).y) {
            sum += pass.gathered.at[pixel_index(camera, place)];
        }
    }
    // No crevice is quite closed, or nothing could bounce into it.
    return sum.y > 0.0 ? max(sum.x / sum.y, 0.02) : 1.0;
}

void main() {
    View camera = pass.frame.at[0].camera;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 here = point_at(camera, pixel);
    if (here.w == 0.0) {
        return;
    }
    vec3 normal = normal_at(camera, pixel, here.xyz);
    if (ADDS_UP) {
        pass.ambient_occlusion.at[pixel_index(camera, pixel)] = add_up(camera, pixel, here.xyz, normal);
    } else {
        pass.gathered.at[pixel_index(camera, pixel)] = gather(camera, pixel, here.xyz, normal);
    }
}
