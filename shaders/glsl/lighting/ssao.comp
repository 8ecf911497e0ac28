#version 460
// Screen-space ambient occlusion (SSAO) of the environment's light (Therrien et al., "Screen Space Indirect Lighting
// with Visibility Bitmask", 2023). Directions are weighted by the environment's brightness, so shadows fall away from
// the light. Each pixel of a 4×4 square searches different slices, and a second dispatch denoises by summing them.

#include "common/color.glsl"
#include "common/view.glsl"
#include "lighting/environment.glsl"
#include "lighting/interface.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { SsaoPass pass; };
layout(constant_id = 0) const bool DENOISES = false;

const uint SLICES = 2;
// Depth samples on each side of the pixel, along a slice.
const uint STEPS = 8;
// A slice's visibility bitmask has 32 bits. A sector is four of them, and takes one sample of the environment.
const uint SECTORS = 8;
// The search radius, and an occluder's least thickness, as shares of the picture's height, to suit a scene of any size.
const float RADIUS = 0.3, LEAST_THICKNESS = 0.03;
// An occluder is taken to be this many times as thick as it is far from the pixel.
const float THICKNESS = 1.5;
// The sine of the least elevation at which a sample occludes. It hides the error of taking depths at pixels' centres.
const float LEAST_RISE = 0.08;

// Whether this thread's pixel is of the first-person layer. The picture does not show how that layer and the world lie
// to each other, so neither occludes the other.
bool in_first_person;

// The width and height of a pixel, in the world, at a distance from the camera.
vec2 pixel_size(float distance) {
    vec2 focal_lengths = in_first_person ? pass.frame.first_person.focal_lengths : pass.frame.focal_lengths;
    return (pass.frame.orthographic != 0 ? 1.0 : distance) / focal_lengths;
}

// A pixel's position in view space: right, down and forward. W is zero where nothing is seen.
vec4 view_position(View camera, ivec2 pixel) {
    uvec2 visibility = load_visibility(camera, clamp(pixel, ivec2(0), ivec2(camera.size) - 1));
    if (visibility.y == 0 || is_first_person(visibility) != in_first_person
        || any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return vec4(0.0);
    }
    vec4 terms = in_first_person ? pass.frame.first_person.distance_from_depth : pass.frame.distance_from_depth;
    float distance = distance_from_depth(terms, uintBitsToFloat(visibility.y));
    return vec4((vec2(pixel) + 0.5 - pass.frame.axis_pixel) * pixel_size(distance), distance, 1.0);
}

// The change of position along a screen axis, in pixels. It uses the neighbour that is likelier to be on the same
// surface.
vec3 slope(View camera, ivec2 pixel, vec3 here, ivec2 axis) {
    vec4 before = view_position(camera, pixel - axis), after = view_position(camera, pixel + axis);
    bool is_before = after.w == 0.0 || (before.w != 0.0 && abs(before.z - here.z) < abs(after.z - here.z));
    vec3 change = is_before ? here - before.xyz : after.xyz - here;
    return before.w + after.w > 0.0 ? change / pixel_size(here.z).y : vec3(axis, 0.0);
}

vec3 normal_at(View camera, ivec2 pixel, vec3 here) {
    return normalize(cross(slope(camera, pixel, here, ivec2(0, 1)), slope(camera, pixel, here, ivec2(1, 0))));
}

// A run of a visibility bitmask, between two angles that are each given from 0 to 1.
uint bits_between(vec2 places) {
    uvec2 ends = uvec2(clamp(places, 0.0, 1.0) * 32.0 + 0.5);
    uint low = min(ends.x, ends.y), count = max(ends.x, ends.y) - low;
    return count == 0 ? 0 : (NONE >> (32 - count)) << low;
}

// For one slice of the hemisphere, the light that arrives, and the light that would with nothing in the way.
vec2 gather_slice(View camera, ivec2 pixel, vec3 here, vec3 normal, vec2 screen_direction, float offset) {
    vec3 to_eye = pass.frame.orthographic != 0 ? vec3(0.0, 0.0, -1.0) : -normalize(here / here.z);
    vec3 aside = normalize(vec3(screen_direction, 0.0) - to_eye * dot(to_eye.xy, screen_direction));
    // Angles within the slice are measured from `to_eye` towards `aside`.
    vec2 leaning = vec2(dot(normal, aside), max(dot(normal, to_eye), 1e-3));
    float first_angle = atan(leaning.x, leaning.y) - 0.5 * PI;
    float height = float(camera.size.y), size = pixel_size(here.z).y;

    uint blocked = 0;
    for (uint i = 0; i < 2 * STEPS; i++) {
        float side = i % 2 == 0 ? 1.0 : -1.0, share = (float(i / 2) + offset) / float(STEPS);
        float pixels = 1.5 + RADIUS * height * share * share * share;
        vec4 other = view_position(camera, pixel + ivec2(round(screen_direction * side * pixels)));
        vec3 apart = (other.xyz - here) / size;
        if (other.w > 0.0 && dot(apart, normal) > LEAST_RISE * length(apart)) {
            float across = side * max(abs(dot(apart, aside)), 1e-3), front = dot(apart, to_eye);
            float back = front - max(THICKNESS * pixels, LEAST_THICKNESS * height);
            blocked |= bits_between((atan(vec2(across), vec2(front, back)) - first_angle) / PI);
        }
    }

    EnvironmentMap map = pass.frame.environment;
    Level level = blurred_level(map, 2);
    vec2 sum = vec2(0.0);
    for (uint sector = 0; sector < SECTORS; sector++) {
        float angle = first_angle + PI * (float(sector) + 0.5) / float(SECTORS);
        vec3 direction = to_eye * cos(angle) + aside * sin(angle);
        vec2 place = equirect_uv(map, direction * pass.frame.view_from_world);
        float light = luminance(load_texel(map, level, ivec2(floor(place * vec2(level.width, level.width / 2)))));
        float open = 1.0 - 0.25 * float(bitCount(blocked >> 4 * sector & 15));
        sum += vec2(open, 1.0) * (light * max(dot(direction, normal), 0.0) * abs(sin(angle)));
    }
    return sum;
}

vec2 gather(View camera, ivec2 pixel, vec3 here, vec3 normal) {
    uint place = uint(pixel.x & 3 | (pixel.y & 3) << 2);
    float noise = pass.frame.noise;
    vec2 sum = vec2(0.0);
    for (uint slice = 0; slice < SLICES; slice++) {
        float angle = PI * (float(slice) + (float(place * 5 % 16) + noise) / 16.0) / float(SLICES);
        float offset = fract(0.618034 * float(place * SLICES + slice) + noise);
        sum += gather_slice(camera, pixel, here, normal, vec2(cos(angle), sin(angle)), offset);
    }
    return sum;
}

// Sums the slices of the 4×4 pixels around this one that lie on its surface, and gives the share of light that arrives.
float denoise(View camera, ivec2 pixel, vec3 here, vec3 normal) {
    const float PIXELS_OFF_THE_SURFACE = 3.0;
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 place = pixel + ivec2(i % 4, i / 4) - 2;
        vec4 other = view_position(camera, place);
        if (other.w > 0.0 && abs(dot(other.xyz - here, normal)) <= PIXELS_OFF_THE_SURFACE * pixel_size(here.z).y) {
            sum += pass.gathered.at[pixel_index(camera, place)];
        }
    }
    // It never reaches zero, or the multi-bounce term would have no light to bounce.
    return sum.y > 0.0 ? max(sum.x / sum.y, 0.02) : 1.0;
}

void main() {
    View camera = pass.frame.camera;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    in_first_person = is_first_person(load_visibility(camera, min(pixel, ivec2(camera.size) - 1)));
    vec4 here = view_position(camera, pixel);
    if (here.w == 0.0) {
        return;
    }
    vec3 normal = normal_at(camera, pixel, here.xyz);
    if (DENOISES) {
        pass.ambient_occlusion.at[pixel_index(camera, pixel)] = denoise(camera, pixel, here.xyz, normal);
    } else {
        pass.gathered.at[pixel_index(camera, pixel)] = gather(camera, pixel, here.xyz, normal);
    }
}
